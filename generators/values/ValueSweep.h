// Other values for a program that has been made: many at once for an
// elementwise one, and further sets of inputs for any.

#pragma once

#include "corpus/Case.h"
#include "support/Random.h"

namespace tosafuzz {

/// Up to this many bits of input, a sweep has every input.
inline constexpr unsigned kFullSweepBits = 16;

/// The case on about `rows` values of each argument, if it can be a Batch. Some
/// of them are drawn near `constants`.
std::optional<Case> sweepValues(const Case &testCase, int64_t rows,
                                Random &random,
                                llvm::ArrayRef<Tensor> constants = {});

/// Other inputs of the same shapes, with the same parameters and loop counts.
/// They may be unpredictable.
std::vector<Tensor> varyInputs(const Case &testCase, Random &random,
                               llvm::ArrayRef<Tensor> constants = {});

} // namespace tosafuzz
