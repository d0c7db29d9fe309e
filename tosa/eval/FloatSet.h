// The values that one floating-point element may hold.
//
// An implementation may keep an intermediate wider than its declared type, so a
// set holds reals. It always holds their roundings too, and `rounded` gives
// what may be seen in a result.

#pragma once

#include "tosa/ir/Format.h"

namespace tosafuzz {

struct FloatSet {
  enum Special : uint8_t {
    MinusZero = 1,
    PlusZero = 2,
    MinusInfinity = 4,
    PlusInfinity = 8,
    NaN = 16,
    Zeros = MinusZero | PlusZero,
    NonFinite = MinusInfinity | PlusInfinity | NaN,
  };
  /// In the order of their bits.
  static constexpr double kSpecialValues[] = {-0.0, 0.0, -kInfinity, kInfinity,
                                              kNaN};
  /// As an end of the interval, kTiny stands for reals arbitrarily close to
  /// zero, and kHuge for arbitrarily large ones.
  static constexpr double kTiny = std::numeric_limits<double>::denorm_min();
  static constexpr double kHuge = std::numeric_limits<double>::max();

  /// The finite values besides zero. Neither end is zero.
  double low = kInfinity;
  double high = -kInfinity;
  uint8_t specials = 0;

  static FloatSet only(unsigned specials) {
    return {kInfinity, -kInfinity, static_cast<uint8_t>(specials)};
  }
  static FloatSet of(double value) {
    if (value == 0)
      return only(std::signbit(value) ? MinusZero : PlusZero);
    if (std::isfinite(value))
      return {value, value};
    if (std::isnan(value))
      return only(NaN);
    return only(value < 0 ? MinusInfinity : PlusInfinity);
  }
  static FloatSet anything() { return {-kHuge, kHuge, Zeros | NonFinite}; }

  bool hasInterval() const { return low <= high; }
  bool may(unsigned mask) const { return (specials & mask) != 0; }
  /// Whether it holds nothing besides these specials.
  bool must(unsigned mask) const {
    return !hasInterval() && (specials & ~mask) == 0;
  }
  bool isSingle() const {
    return hasInterval() ? low == high && specials == 0
                         : std::has_single_bit(specials);
  }

  /// The one member of a set that isSingle.
  double single() const {
    return hasInterval() ? low : kSpecialValues[std::countr_zero(specials)];
  }

  /// The extremes besides NaN. With nothing else, min() > max().
  double min() const {
    if (may(MinusInfinity))
      return -kInfinity;
    return may(Zeros) ? std::min(low, 0.0) : low;
  }
  double max() const {
    if (may(PlusInfinity))
      return kInfinity;
    return may(Zeros) ? std::max(high, 0.0) : high;
  }
  /// The largest magnitude, or infinity if a member is not finite.
  double magnitude() const {
    return may(NonFinite) ? kInfinity : std::max(-min(), max());
  }

  FloatSet &operator|=(const FloatSet &other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    specials |= other.specials;
    return *this;
  }
  FloatSet operator-() const {
    unsigned minus = specials & (MinusZero | MinusInfinity);
    unsigned plus = specials & (PlusZero | PlusInfinity);
    return {-high, -low,
            static_cast<uint8_t>(minus << 1 | plus >> 1 | (specials & NaN))};
  }

  /// Adds the zeros that its subnormal members may be flushed to.
  FloatSet flushed(const Format &format) const {
    FloatSet set = *this;
    if (format.flushes && low < format.leastNormal &&
        high > -format.leastNormal)
      set.specials |= (low < 0 ? MinusZero : 0) | (high > 0 ? PlusZero : 0);
    return set;
  }
  FloatSet withEitherZero() const {
    FloatSet set = *this;
    if (may(Zeros))
      set.specials |= Zeros;
    return set;
  }

  /// The members that are not below `bound`, and not NaN.
  [[gnu::always_inline]] FloatSet atLeast(double bound) const {
    FloatSet set = only(specials & (PlusInfinity | (bound <= 0 ? Zeros : 0) |
                                    (bound == -kInfinity ? MinusInfinity : 0)));
    double first = std::max(low, bound == 0 ? kTiny : bound);
    if (first <= high)
      set |= {first, high};
    return set;
  }
  /// The members that the format can hold.
  FloatSet rounded(const Format &format) const;
  bool intersects(const FloatSet &other) const {
    return may(other.specials) ||
           std::max(low, other.low) <= std::min(high, other.high);
  }
  /// One member that the format can hold.
  double pick(const Format &format) const;
};

} // namespace tosafuzz
