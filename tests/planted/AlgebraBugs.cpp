// Wrong TOSA rewrites that rest on identities of arithmetic and logic.

#include "tests/planted/Planted.h"

namespace planted {
namespace {

using namespace tosa;

/// The fault intersects the ranges, which is wrong when they are disjoint.
Values clampOfClamp(ClampOp outer, Builder &b, bool faulty) {
  auto inner = producer<ClampOp>(outer.getInput());
  if (!inner || holdsFloats(outer))
    return {};
  auto number = [](Attribute bound) {
    return cast<IntegerAttr>(bound).getInt();
  };
  int64_t least = number(outer.getMinVal()), most = number(outer.getMaxVal());
  int64_t low = std::max(number(inner.getMinVal()), least);
  if (!faulty)
    low = std::min(low, most);
  int64_t high = std::max(low, std::min(number(inner.getMaxVal()), most));
  ClampOp merged = copyWith(b, outer, inner.getInput());
  merged.setMinValAttr(b.getIntegerAttr(elementOf(outer), low));
  merged.setMaxValAttr(b.getIntegerAttr(elementOf(outer), high));
  return {merged};
}

/// x - x is 0. The fault says so of floats, infinities and NaN included.
Values subtractSelf(SubOp sub, Builder &b, bool faulty) {
  if (sub.getInput1() != sub.getInput2() || (!faulty && holdsFloats(sub)))
    return {};
  return {makeZeros(b, typeOf(sub))};
}

/// The fault also drops a round trip through a narrower integer.
Values castRoundTrip(CastOp outer, Builder &, bool faulty) {
  auto inner = producer<CastOp>(outer.getInput());
  if (!inner || inner.getInput().getType() != outer.getType() ||
      holdsFloats(inner) || holdsFloats(outer) ||
      (!faulty && typeOf(inner).getElementTypeBitWidth() <
                      typeOf(outer).getElementTypeBitWidth()))
    return {};
  return {inner.getInput()};
}

/// not (a > b) is b >= a. The fault says so of floats, which may be NaN.
Values notGreater(LogicalNotOp negation, Builder &b, bool faulty) {
  auto greater = producer<GreaterOp>(negation.getInput1());
  if (!greater || (!faulty && holdsFloats(greater.getInput1())))
    return {};
  return {GreaterEqualOp::create(b, negation.getType(), greater.getInput2(),
                                 greater.getInput1())};
}

/// The fault drops the negation and leaves the arms as they were.
Values selectOfNot(SelectOp select, Builder &b, bool faulty) {
  auto negation = producer<LogicalNotOp>(select.getInput1());
  if (!negation)
    return {};
  return {copyWith(b, select,
                   {negation.getInput1(), select->getOperand(faulty ? 1 : 2),
                    select->getOperand(faulty ? 2 : 1)})};
}

/// The fault divides by any power of two with a shift, which rounds negative
/// quotients down. That is right only for 1.
Values divideByShift(IntDivOp divide, Builder &b, bool faulty) {
  int64_t divisor = splatOf(divide.getInput2()).value_or(0);
  if (divisor < 1 || !llvm::isPowerOf2_64(divisor) || (!faulty && divisor != 1))
    return {};
  Value shift =
      makeSplat(b, typeOf(divide.getInput2()),
                b.getIntegerAttr(elementOf(divide), llvm::Log2_64(divisor)));
  return {ArithmeticRightShiftOp::create(b, divide.getType(),
                                         divide.getInput1(), shift, false)};
}

/// Double rounding changes nothing up to a shift of 31. The fault says 32.
Values singleRound(RescaleOp rescale, Builder &b, bool faulty) {
  DenseElementsAttr shifts = constantOf(rescale.getShift());
  if (rescale.getRoundingMode() != RoundingMode::DOUBLE_ROUND || !shifts ||
      *llvm::max_element(shifts.getValues<int8_t>()) > (faulty ? 32 : 31))
    return {};
  RescaleOp single = copyWith(b, rescale, {});
  single.setRoundingMode(RoundingMode::SINGLE_ROUND);
  return {single};
}

/// An inverse transform is a forward one with the real and imaginary parts
/// swapped on both sides. The fault swaps only the inputs.
Values inverseFft(FFT2dOp fft, Builder &b, bool faulty) {
  if (!fft.getInverse())
    return {};
  FFT2dOp forward = copyWith(b, fft, {fft.getInputImag(), fft.getInputReal()});
  forward.setInverse(false);
  return {forward->getResult(faulty ? 0 : 1),
          forward->getResult(faulty ? 1 : 0)};
}

} // namespace

std::vector<Bug> algebraBugs() {
  return {
      plant("clamp-of-disjoint-clamp", clampOfClamp),
      plant("sub-self-infinity", subtractSelf),
      plant("cast-round-trip", castRoundTrip),
      plant("not-greater-nan", notGreater),
      plant("select-of-not-arms", selectOfNot),
      plant("intdiv-by-shift", divideByShift),
      plant("double-round-threshold", singleRound),
      plant("inverse-fft-swap", inverseFft),
  };
}

} // namespace planted
