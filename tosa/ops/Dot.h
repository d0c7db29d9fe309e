// Dot products: the integer REQUIREs and the floating-point accuracy rule, for
// every operator that the specification defines through them. An operator only
// says which elements meet in each result.

#pragma once

#include "tosa/ops/Call.h"

namespace tosafuzz {

/// Consecutive input elements, times as many consecutive rows of weights.
struct Terms {
  static constexpr int64_t kPadding = -1;

  int64_t input;
  int64_t weight;
  int64_t count = 1;
  /// Multiplied only under tosa_extra_multiplies, as padding is.
  bool extra = false;
};

/// Consecutive elements of a result, such as the channels of one pixel. Each is
/// a lane. They have the same terms, so a processor can sum them side by side.
struct Dot {
  /// In the order of the pseudocode.
  llvm::ArrayRef<Terms> terms;
  /// Added to the positions in `terms`.
  int64_t inputOffset = 0;
  int64_t weightOffset = 0;
  /// A float sum is divided by it.
  int64_t divisor = 1;
  /// The weights have that many columns, and the bias that many entries or one.
  int64_t lanes = 1;
  /// Each lane has the next input element, rather than all the same one.
  bool inputPerLane = false;

  int64_t inputAt(const Terms &run, int64_t i, int64_t lane) const {
    return inputOffset + run.input + i + (inputPerLane ? lane : 0);
  }
  int64_t weightAt(const Terms &run, int64_t i, int64_t lane) const {
    return weightOffset + (run.weight + i) * lanes + lane;
  }
};

using DotSink = llvm::function_ref<void(const Dot &)>;

struct DotProducts {
  const Allowed *input;
  /// Null for a plain sum.
  const Allowed *weight = nullptr;
  const Allowed *bias = nullptr;
  int64_t inputZeroPoint = 0;
  int64_t weightZeroPoint = 0;
  Element accumulator;
  /// The specification's KS.
  int64_t length;
  bool localBound = true;
  /// In the error bound, the least magnitude of a weight other than zero.
  double weightFloor = 0;

  /// `forEach` gives the elements of the result in order. The answer has the
  /// result's shape, and for integers the accumulator's type.
  Allowed evaluate(Call &call, llvm::function_ref<void(DotSink)> forEach) const;
};

} // namespace tosafuzz
