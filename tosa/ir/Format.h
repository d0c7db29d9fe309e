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

  /// The distance from a magnitude's binade to the next value in it: one ulp.
  double spacing(double magnitude) const {
    return std::max(binadeOf(magnitude), leastNormal) * epsilon;
  }

  /// Rounds a magnitude of at most twice `largest`, ignoring overflow. Adding
  /// 2^52 spacings makes the host's own rounding drop the right bits.
  double nearestMagnitude(double magnitude) const {
    double shifter = spacing(magnitude) * 0x1p52;
    return (magnitude + shifter) - shifter;
  }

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

/// For a float type.
inline const Format &formatOf(Element element) {
  using Double = std::numeric_limits<double>;
  static constexpr Format kFormats[] = {
      {3, 0x1p-3, 0x1p-6, 448, false, false},
      {2, 0x1p-2, 0x1p-14, 57344, false, true},
      {10, 0x1p-10, 0x1p-14, 65504, true, true},
      {7, 0x1p-7, 0x1p-126, 0x1.FEp127, true, true},
      {23, 0x1p-23, 0x1p-126, 0x1.FFFFFEp127, true, true},
      {52, 0x1p-52, Double::min(), Double::max(), true, true}};
  Element known = isFloat(element) ? element : Element::F64;
  return kFormats[static_cast<int>(known) - static_cast<int>(Element::F8E4M3)];
}

} // namespace tosafuzz
