// The floating-point operators of simulated conforming implementations. They
// are written from the specification's pseudocode and checks on single values,
// and share nothing with the evaluator's arithmetic on sets.

#pragma once

#include "support/Random.h"
#include "tosa/ir/Program.h"

namespace tosafuzz::testing {

/// The liberties that an implementation takes with one operator.
struct Style {
  /// Flush subnormal operands and results.
  bool flush = false;
  /// Compute in this type and keep the result in it, where it is wider than the
  /// declared one.
  std::optional<Element> wide;
  /// Do not round products before they are added.
  bool fuse = false;
  bool reverseSums = false;
  bool truncateCasts = false;
  bool multiplyPadding = false;
  /// Move each result as far as the operator's error bound allows.
  bool edge = false;
};

/// The results of an operator that computes with floats, or nothing for any
/// other. Tensors may hold values that are wider than their element type.
std::optional<std::vector<Tensor>>
simulateFloats(const Node &node, llvm::ArrayRef<Tensor> operands,
               const Type &result, const Style &style, Random &random);

} // namespace tosafuzz::testing
