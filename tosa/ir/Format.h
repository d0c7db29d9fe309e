// The floating-point formats, and rounding to them without APFloat.

#pragma once

#include "tosa/ir/Type.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace tosafuzz {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// The largest power of two that is at most a normal magnitude.
inline double binadeOf(double magnitude) {
  return std::bit_cast<double>(std::bit_cast<uint64_t>(magnitude) &
                               0x7FF0000000000000);
}

struct Format {
  int fractionBits;
  /// 2^-fractionBits.
  double epsilon;
  double leastNormal;
  double largest;
  /// Whether subnormal values may be flushed to zero.
  bool flushes;
  bool hasInfinity;

  bool isDouble() const { return fractionBits == 52; }

  /// One ulp: the distance between neighbouring values at this magnitude.
  double spacing(double magnitude) const {
    return std::max(binadeOf(magnitude), leastNormal) * epsilon;
  }

  /// Rounds a magnitude of at most twice `largest`, ignoring overflow. Adding
  /// 2^52 spacings makes the host's own rounding drop the right bits.
  double nearestMagnitude(double magnitude) const {
    double shifter = spacing(magnitude) * 0x1p52;
    return (magnitude + shifter) - shifter;
  }

  /// Whether a magnitude is not finite once it is rounded.
  bool overflows(double magnitude) const {
    return !(magnitude <= largest) && !std::isfinite(round(magnitude));
  }

  /// To nearest, ties to even. Overflow gives infinity, or NaN without one.
  double round(double value) const {
    if (isDouble())
      return value;
    double magnitude = std::abs(value);
    if (magnitude <= 2 * largest)
      magnitude = nearestMagnitude(magnitude);
    if (magnitude > largest)
      magnitude = hasInfinity ? kInfinity : kNaN;
    return std::copysign(magnitude, value);
  }
};

/// The format of a float type. Any other type gets that of f64.
inline const Format &formatOf(Element element) {
  using Double = std::numeric_limits<double>;
  static constexpr Format kF8E4M3{3, 0x1p-3, 0x1p-6, 448, false, false};
  static constexpr Format kF8E5M2{2, 0x1p-2, 0x1p-14, 57344, false, true};
  static constexpr Format kF16{10, 0x1p-10, 0x1p-14, 65504, true, true};
  static constexpr Format kBF16{7, 0x1p-7, 0x1p-126, 0x1.FEp127, true, true};
  static constexpr Format kF32{23,   0x1p-23, 0x1p-126, 0x1.FFFFFEp127,
                               true, true};
  static constexpr Format kF64{52,   0x1p-52, Double::min(), Double::max(),
                               true, true};
  switch (element) {
  case Element::F8E4M3:
    return kF8E4M3;
  case Element::F8E5M2:
    return kF8E5M2;
  case Element::F16:
    return kF16;
  case Element::BF16:
    return kBF16;
  case Element::F32:
    return kF32;
  default:
    return kF64;
  }
}

} // namespace tosafuzz
