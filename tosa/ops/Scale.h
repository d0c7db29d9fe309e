// The specification's scaling helpers, shared by RESCALE and AVG_POOL2D.

#pragma once

#include "tosa/ops/Call.h"

namespace tosafuzz {

struct Scale {
  int64_t multiplier, shift;
  bool is32 = true;
  bool doubleRound = false;
};

/// apply_scale_32 and apply_scale_16, which are monotone in the value.
inline IntRange applyScale(Call &call, WideRange value, Scale scale) {
  call.require(scale.multiplier, 0, INT32_MAX, "scale.multiplier");
  int64_t shift = call.require(scale.shift, 2, 62, "scale.shift").low;
  int64_t half = int64_t{1} << (shift - 1);
  if (scale.is32)
    call.require(value, -half, half - 1, "scale.value");
  auto scaled = [&](Wide x) {
    int64_t round = half;
    if (scale.doubleRound && shift > 31)
      round += x >= 0 ? 1 << 30 : -(1 << 30);
    return (x * scale.multiplier + round) >> shift;
  };
  return call.require({scaled(value.low), scaled(value.high)}, INT32_MIN,
                      INT32_MAX, "integer.overflow");
}

} // namespace tosafuzz
