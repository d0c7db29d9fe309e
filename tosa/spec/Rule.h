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
  /// A limit of the level.
  Level,
  /// A REQUIRE: breaking it makes the whole program unpredictable.
  Require,
};

struct Rule {
  /// Such as "broadcast.same-rank". Signatures hold it, so it never changes.
  llvm::StringLiteral name;
  RuleKind kind;
  /// What must hold, in a sentence.
  llvm::StringLiteral text;
};

llvm::ArrayRef<const Rule *> allRules();
const Rule *findRule(llvm::StringRef name);

struct Violation {
  const Rule *rule = nullptr;
  /// Empty for the declaration of a variable.
  std::optional<Op> op;
  /// The offending values.
  std::string detail;
  uint32_t line = 0;
  /// False when only some of the allowed intermediate values break the rule.
  bool certain = true;
};

/// "add breaks broadcast.same-rank: <text> (<detail>)".
std::string toString(const Violation &violation);

} // namespace tosafuzz
