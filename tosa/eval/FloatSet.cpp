#include "tosa/eval/FloatSet.h"

namespace tosafuzz {

FloatSet FloatSet::rounded(const Format &format) const {
  FloatSet set = *this;
  if (!format.hasInfinity)
    set.specials &= ~(MinusInfinity | PlusInfinity);
  if (!hasInterval() || format.isDouble())
    return set;
  // What rounds to a zero or overflows is among the specials already.
  auto round = [&](double value) {
    double nearest = format.round(value);
    return std::isfinite(nearest) ? nearest : std::copysign(kInfinity, value);
  };
  double first = round(low), last = round(high), least = format.spacing(0);
  first = first == 0 ? least : std::max(first, -format.largest);
  last = last == 0 ? -least : std::min(last, format.largest);
  return first <= last ? FloatSet{first, last, set.specials}
                       : only(set.specials);
}

double FloatSet::pick(const Format &format) const {
  FloatSet set = rounded(format);
  if (set.hasInterval()) {
    double middle = format.round(set.low / 2 + set.high / 2);
    bool inside = middle == 0 ? may(PlusZero) && set.low < 0 && set.high > 0
                              : set.low <= middle && middle <= set.high;
    return !inside ? set.high : middle == 0 ? 0.0 : middle;
  }
  if (may(Zeros))
    return may(PlusZero) ? 0.0 : -0.0;
  if (may(NaN))
    return kNaN;
  return may(PlusInfinity) ? kInfinity : -kInfinity;
}

} // namespace tosafuzz
