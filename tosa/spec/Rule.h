// The specification's conditions, each with a name that messages, statistics
// and signatures cite.

#pragma once

#include "tosa/ir/Op.h"

#include <string>

namespace tosafuzz {

enum class RuleKind : uint8_t {
  /// An ERROR_IF, or a rank or shape that the argument table fixes.
  Error,
  /// The element types are not a row, or not a row of the target.
  Type,
  /// A LEVEL_CHECK. The specification calls the result unpredictable, and
  /// `tosa-validate` promises to refuse the program at every level but `none`.
  Level,
  /// A REQUIRE: breaking it makes the whole program unpredictable.
  Require,
};

struct Rule {
  /// Such as "broadcast.same-rank". Signatures hold it, so it never changes.
  llvm::StringLiteral name;
  RuleKind kind;
  /// What must hold: "elementwise operands have the same rank".
  llvm::StringLiteral text;
  /// What is wrong when it does not: "the operands differ in rank".
  llvm::StringLiteral complaint;
};

llvm::ArrayRef<const Rule *> allRules();
const Rule *findRule(llvm::StringRef name);

struct Violation {
  const Rule *rule = nullptr;
  /// Empty where no operator is at fault, as for a variable's declaration or
  /// the program's arguments.
  std::optional<Op> op;
  /// The offending values.
  std::string detail;
  /// The operator's line in the file that it was read from, or 0.
  uint32_t line = 0;
  /// False when only some of the allowed intermediate values break the rule.
  bool certain = true;
};

/// "add breaks broadcast.same-rank: <complaint> (<detail>)".
std::string toString(const Violation &violation);

} // namespace tosafuzz
