#include "tosa/ops/Accuracy.h"

namespace tosafuzz {
namespace {

/// The neighbouring doubles of a positive one.
double above(double value, unsigned steps = 1) {
  return std::bit_cast<double>(std::bit_cast<uint64_t>(value) + steps);
}
double below(double value, unsigned steps = 1) {
  return std::bit_cast<double>(std::bit_cast<uint64_t>(value) - steps);
}

/// The format's values in least..most, where 0 <= least, with the overflow
/// rule, and all the reals that round to one of them. Zeros are the caller's.
[[gnu::always_inline]] inline FloatSet
acceptedMagnitudes(const Format &format, double least, double most) {
  FloatSet set;
  if (most > format.largest)
    set.specials = format.hasInfinity ? FloatSet::PlusInfinity : FloatSet::NaN;
  // A format without infinities may be held in one that has them.
  if (!format.hasInfinity && most > formatOf(Element::F16).largest)
    set.specials |= FloatSet::PlusInfinity;
  if (format.isDouble()) {
    set.low = std::clamp(least, FloatSet::kTiny, below(FloatSet::kHuge));
    set.high = std::clamp(most, FloatSet::kTiny, FloatSet::kHuge);
    return set;
  }

  if (least > format.largest) {
    double overflows = format.largest + format.spacing(format.largest) / 2;
    set.low = std::clamp(least * (1 - format.epsilon), above(overflows),
                         FloatSet::kHuge / 2);
  } else if (least == 0) {
    set.low = FloatSet::kTiny;
  } else {
    double first = format.nearestMagnitude(least);
    first += format.spacing(least) * (first < least);
    double edge = first - format.spacing(below(first)) / 2;
    set.low = above(edge, format.nearestMagnitude(edge) != first);
  }

  if (most > format.largest) {
    set.high =
        std::clamp(most * (1 + format.epsilon), set.low, FloatSet::kHuge);
  } else {
    double last = format.nearestMagnitude(most);
    last -= format.spacing(most) * (last > most);
    double edge = last + format.spacing(last) / 2;
    set.high = below(edge, format.nearestMagnitude(edge) != last);
  }
  return set;
}

/// The results that pass when the check's ref_min and ref_max are as given.
[[gnu::always_inline]] inline FloatSet accepted(const Format &format,
                                                double low, double high) {
  if (!(low <= high))
    return FloatSet::anything();
  // The usual case: normal values of one sign. Which sign it is cannot be
  // predicted, so this does without a branch on it.
  double least = std::max(low, -high), most = std::max(-low, high);
  if (least >= format.leastNormal && most <= format.largest) {
    FloatSet magnitudes = acceptedMagnitudes(format, least, most);
    double near = std::copysign(magnitudes.low, low),
           far = std::copysign(magnitudes.high, low);
    return {std::min(near, far), std::max(near, far)};
  }
  FloatSet set;
  if (high > 0)
    set |= acceptedMagnitudes(format, std::max(low, 0.0), high);
  if (low < 0)
    set |= -acceptedMagnitudes(format, std::max(-high, 0.0), -low);
  if (format.flushes ? low < format.leastNormal && high > -format.leastNormal
                     : low <= 0 && high >= 0)
    set.specials |= FloatSet::Zeros;
  return set;
}

/// Moves an upper end out by what the host's arithmetic and libm may have lost.
double outward(const Format &format, double high) {
  high = std::max(high, -FloatSet::kHuge);
  if (format.isDouble())
    return high + 2 * format.spacing(std::abs(high));
  return high + (std::abs(high) * 0x1p-50 + std::numeric_limits<double>::min());
}

/// The most that a reference in low..high plus its ulps can be. Below zero that
/// may be at a power of two inside the interval, where the ulp doubles.
[[gnu::always_inline]] inline double upperEnd(const Format &format, double low,
                                              double high, double ulps) {
  if (std::isinf(high))
    return high;
  double end = high + ulps * format.spacing(std::abs(high));
  double power = 2 * binadeOf(std::abs(high));
  if (high < 0 && -power >= low && power > 0)
    end = std::max(end, ulps * format.spacing(power) - power);
  return end;
}

} // namespace

FloatSet withinBound(const Format &format, double low, double high,
                     double bound) {
  if (!std::isfinite(bound))
    return FloatSet::anything();
  // The bound may cancel the reference, and leave only the host's errors.
  bound *= 1 + 0x1p-40;
  return accepted(format, -outward(format, bound - low),
                  outward(format, high + bound));
}

FloatSet withinUlps(const Format &format, double low, double high, double ulps,
                    bool exact) {
  exact &= low == high;
  if (exact && low == 0)
    return FloatSet::only(FloatSet::Zeros);
  if (exact && ulps == 0.5 && format.round(low) == low &&
      std::abs(low) < format.largest) {
    // No wider type rounds such a result, so nothing lies between it and the
    // one other value that can pass: the next below a power of two.
    double magnitude = std::abs(low);
    FloatSet set = FloatSet::of(magnitude);
    if (magnitude == binadeOf(magnitude) && magnitude > format.leastNormal)
      set.low -= format.spacing(magnitude) / 2;
    if (format.flushes && magnitude <= format.leastNormal)
      set.specials = FloatSet::Zeros;
    return low < 0 ? -set : set;
  }
  return accepted(format, -outward(format, upperEnd(format, -high, -low, ulps)),
                  outward(format, upperEnd(format, low, high, ulps)));
}

FloatSet converted(const Format &format, const FloatSet &value) {
  FloatSet set;
  forEachPiece(value, [&](Piece x) {
    if (x.isSpecial()) {
      set |= FloatSet::of(x.low);
      set |= FloatSet::of(format.round(x.low));
      return;
    }
    bool negative = x.low < 0;
    double least = negative ? -x.high : x.low, most = x.magnitude();
    double first = std::max(0.0, -upperEnd(format, -most, -least, 1));
    // A cast does not saturate. Once no rounding of the mantissa brings a value
    // into range, only a wider intermediate type can keep it finite.
    if (double overflow = format.largest + format.spacing(format.largest);
        least >= overflow)
      first = std::max(first, overflow);
    double last = upperEnd(format, least, most, 0.5);
    if (most <= format.largest)
      last = std::min(last, format.largest);
    FloatSet part = acceptedMagnitudes(format, first, last);
    if (first == 0 || (format.flushes && first < format.leastNormal))
      part.specials |= FloatSet::PlusZero;
    set |= negative ? -part : part;
  });
  return set;
}

} // namespace tosafuzz
