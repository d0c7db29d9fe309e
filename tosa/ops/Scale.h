// The specification's scaling helpers, shared by RESCALE and AVG_POOL2D.

#pragma once

#include "tosa/ops/Call.h"

namespace tosafuzz {

struct Scale {
  int64_t multiplier, shift;
  bool is32 = true;
  bool doubleRound = false;
};

/// The arithmetic of apply_scale_32 and apply_scale_16, in an integer type that
/// holds the product.
template <typename Integer>
Integer scaledBy(Integer value, const Scale &scale) {
  int64_t round = int64_t{1} << (scale.shift - 1);
  if (scale.doubleRound && scale.shift > 31)
    round += value >= 0 ? 1 << 30 : -(1 << 30);
  return (value * scale.multiplier + round) >> scale.shift;
}

/// The same with their REQUIREs. Both are monotone in the value.
inline IntRange applyScale(Call &call, WideRange value, Scale scale) {
  call.require(scale.multiplier, 0, INT32_MAX, "scale.multiplier");
  scale.shift = call.require(scale.shift, 2, 62, "scale.shift").low;
  int64_t half = int64_t{1} << (scale.shift - 1);
  if (scale.is32)
    call.require(value, -half, half - 1, "scale.value");
  return call.require({scaledBy(value.low, scale), scaledBy(value.high, scale)},
                      INT32_MIN, INT32_MAX, "integer.overflow");
}

} // namespace tosafuzz
