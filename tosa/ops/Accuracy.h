// The specification's floating-point checks, inverted. The specification tests
// one result against a reference value and an error bound; these functions give
// the set of all results that pass that test.

#pragma once

#include "tosa/eval/FloatSet.h"

namespace tosafuzz {

/// Reals of one sign, or a single special value. An end that is zero or
/// infinite is approached but not reached.
struct Piece {
  double low, high;

  bool isPoint() const { return !(low < high); }
  bool isSpecial() const {
    return isPoint() && (low == 0 || !std::isfinite(low));
  }
  double magnitude() const { return std::max(-low, high); }
};

/// Splits a set where the operators have poles and special cases.
template <typename Visit>
void forEachPiece(const FloatSet &set, Visit visit) {
  if (set.low == set.high && set.specials == 0)
    return visit(Piece{set.low, set.low});
  Piece pieces[7];
  int count = 0;
  auto magnitudes = [](double least, double most) {
    return Piece{least <= std::numeric_limits<double>::min() ? 0 : least,
                 most == FloatSet::kHuge ? kInfinity : most};
  };
  if (set.low == set.high) {
    pieces[count++] = {set.low, set.low};
  } else {
    if (set.high > 0)
      pieces[count++] = magnitudes(set.low, set.high);
    if (set.low < 0) {
      Piece mirror = magnitudes(-set.high, -set.low);
      pieces[count++] = {-mirror.high, -mirror.low};
    }
  }
  for (unsigned bits = set.specials; bits != 0; bits &= bits - 1) {
    double special = FloatSet::kSpecialValues[std::countr_zero(bits)];
    pieces[count++] = {special, special};
  }
  for (int i = 0; i < count; ++i)
    visit(pieces[i]);
}

/// tosa_reference_check_fp_bnd, for any reference in low..high.
FloatSet withinBound(const Format &format, double low, double high,
                     double bound);

/// tosa_reference_check_fp, for any reference in low..high. `exact` says that
/// the host computed them without rounding.
FloatSet withinUlps(const Format &format, double low, double high, double ulps,
                    bool exact = false);

/// calcAbsErrorBound, with a normal_divisor of 1.
inline double absErrorBound(const Format &format, double magnitude,
                            double factor, double lowerBound = 0) {
  return format.epsilon *
         std::max(lowerBound,
                  factor * std::max(std::abs(magnitude), format.leastNormal));
}

/// The err_base of EXP, TANH and POW.
inline double expErrorBase(const Format &format) {
  return format.fractionBits >= 23 ? 3 : 1;
}

/// What a CAST to the format may make of a float.
FloatSet converted(const Format &format, const FloatSet &value);

/// The members of `one` that may be the maximum of it and `other`.
[[gnu::always_inline]] inline FloatSet
membersNotBelow(const FloatSet &one, const FloatSet &other, bool ignoreNan) {
  if (ignoreNan && other.may(FloatSet::NaN))
    return one.atLeast(-kInfinity);
  return other.must(FloatSet::NaN) ? FloatSet() : one.atLeast(other.min());
}

/// apply_max_s and apply_min_s.
[[gnu::always_inline]] inline FloatSet
applyMax(const FloatSet &a, const FloatSet &b, bool ignoreNan) {
  bool aMay = a.may(FloatSet::NaN), bMay = b.may(FloatSet::NaN);
  FloatSet set;
  if (ignoreNan ? aMay && bMay : aMay || bMay)
    set.specials = FloatSet::NaN;
  set |= membersNotBelow(a, b, ignoreNan);
  set |= membersNotBelow(b, a, ignoreNan);
  return set.withEitherZero();
}
[[gnu::always_inline]] inline FloatSet
applyMin(const FloatSet &a, const FloatSet &b, bool ignoreNan) {
  return -applyMax(-a, -b, ignoreNan);
}

} // namespace tosafuzz
