// What one back end takes, where that is less than its profiles and level
// allow. A target file states it, and docs/targets.md describes that.

#pragma once

#include "tosa/spec/Legality.h"

#include <limits>
#include <map>

namespace tosafuzz {

/// Both ends belong to it.
struct Bounds {
  int64_t low = std::numeric_limits<int64_t>::min();
  int64_t high = std::numeric_limits<int64_t>::max();

  bool holds(int64_t value) const { return low <= value && value <= high; }
  bool operator==(const Bounds &) const = default;
};

/// The names of the measures that are no attribute's or operand's.
namespace measure {
/// Of each operand that is data, and of each result.
inline constexpr llvm::StringLiteral kRank = "rank";
inline constexpr llvm::StringLiteral kSize = "size";
inline constexpr llvm::StringLiteral kElements = "elements";
/// The first and the last axis of the first operand, from rank 3 on.
inline constexpr llvm::StringLiteral kBatch = "batch";
inline constexpr llvm::StringLiteral kChannels = "channels";
/// A convolution's, which only its weights show.
inline constexpr llvm::StringLiteral kKernel = "kernel";
/// 1 if the operands of an elementwise operator differ in shape, and else 0.
inline constexpr llvm::StringLiteral kBroadcast = "broadcast";
} // namespace measure

struct OperatorLimits {
  /// By the name of a measure. A flag measures 0 or 1.
  std::map<std::string, Bounds, std::less<>> bounds;
  std::map<Attr, std::vector<std::string>> keywords;
  /// Never empty, except for an operator without rows.
  std::vector<const Row *> rows;
  /// The names of the operands that must be constants.
  std::vector<std::string> constants;

  Bounds boundsOf(llvm::StringRef name) const;
};

struct Restrictions {
  std::string name;
  Target target;
  /// What it takes of that which only the dialect has.
  std::vector<Departure::Kind> departures;
  /// Each operator that it has. The limits for all are copied into each.
  std::map<Op, OperatorLimits> operators;

  /// Null for an operator that it lacks.
  const OperatorLimits *find(Op op) const;
  bool has(Op op, const Row &row) const;
};

/// The node that defines a value, or null for an argument.
using DefinitionOf = llvm::function_ref<const Node *(ValueId)>;

/// The names that forEachMeasure may give for the operator.
std::vector<llvm::StringRef> measuresOf(Op op);
/// Each number about a node that a back end may limit: the measures above, its
/// attributes, and the values of its constant parameters and shapes.
void forEachMeasure(const Program &program, const Node &node,
                    DefinitionOf definitionOf,
                    llvm::function_ref<void(llvm::StringRef, int64_t)> visit);

/// The first limit that is passed, in words; or nothing. The node or the
/// program must be legal.
std::string whyOutside(const Restrictions &restrictions, const Program &program,
                       const Node &node, DefinitionOf definitionOf);
std::string whyOutside(const Restrictions &restrictions,
                       const Program &program);

} // namespace tosafuzz
