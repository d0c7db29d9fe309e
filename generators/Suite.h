// The programs of a test suite for one target. They are fixed by a seed, and
// the most telling come first, so that any number of them is a fair suite.

#pragma once

#include "generators/Generator.h"

namespace tosafuzz {

struct SuiteTest {
  Case testCase;
  /// What it is there for: "row", "size", "values", "dot-product-3", "chain".
  std::string purpose;
};

/// Hands tests to `take` until that answers false, or no more can be made.
/// `count` is about how many will be taken. The options must have restrictions.
void drawSuite(const GeneratorOptions &options, uint64_t seed, size_t count,
               llvm::function_ref<bool(SuiteTest)> take);

/// A sweepCase that has no operator besides the row's own, if one can be found.
std::optional<Case> singleOperatorCase(size_t index,
                                       const GeneratorOptions &options,
                                       Random &random);

} // namespace tosafuzz
