// Scalar operations on floats. Each is computed in double and then rounded to
// its type. For the basic operations that is the correctly rounded result,
// since a double has more than twice the digits of every narrower type.

#include "compiler/mlir/interpreter/Scalar.h"

#include "tosa/ir/Bits.h"

namespace tosafuzz::interpreter {
namespace {

using In = const ScalarOperands &;

Computed real(double value) { return {std::bit_cast<int64_t>(value)}; }

template <double (*Function)(double)>
Computed unary(In in) {
  return real(Function(in.x()));
}

template <double (*Function)(double, double)>
Computed binary(In in) {
  return real(Function(in.x(), in.y()));
}

/// Orders -0 below +0.
template <bool Largest, bool PropagatesNaN>
Computed extreme(In in) {
  double x = in.x(), y = in.y();
  if (std::isnan(x) || std::isnan(y))
    return real(std::isnan(x) == PropagatesNaN ? x : y);
  bool less = x == y ? std::signbit(x) : x < y;
  return real(less == Largest ? y : x);
}

Computed compare(In in) {
  double x = in.x(), y = in.y();
  bool unordered = std::isunordered(x, y);
  bool ordered[] = {x == y, x > y, x >= y, x < y, x <= y, x < y || x > y};
  // false, six ordered relations, ord, six unordered relations, uno, true.
  unsigned predicate = in.form.predicate;
  if (predicate == 0 || predicate == 15)
    return {predicate == 15};
  if (predicate == 7 || predicate == 14)
    return {unordered == (predicate == 14)};
  return {predicate < 7 ? ordered[predicate - 1]
                        : unordered || ordered[predicate - 8]};
}

/// A double that rounds to the result type as `magnitude` itself would: the
/// bits that do not fit are folded into the last one that does.
double fromMagnitude(In in, uint64_t magnitude) {
  if (in.form.out.real != Element::F64 && magnitude >> 53 && magnitude & 0x7FF)
    magnitude = (magnitude & ~uint64_t(0x7FF)) | 0x800;
  return static_cast<double>(magnitude);
}

Computed fromSigned(In in) {
  return real(in.a < 0 ? -fromMagnitude(in, -uint64_t(in.a))
                       : fromMagnitude(in, in.a));
}

template <bool Signed>
Computed toInteger(In in) {
  double whole = std::trunc(in.x());
  double limit = std::ldexp(1.0, in.form.out.width - Signed);
  if (!(whole >= (Signed ? -limit : 0) && whole < limit))
    return {0, Fault::Poison};
  return {Signed ? static_cast<int64_t>(whole)
                 : static_cast<int64_t>(static_cast<uint64_t>(whole))};
}

Computed bitcast(In in) {
  const ScalarForm &form = in.form;
  uint64_t bits = form.in.real ? toBits(*form.in.real, in.a) : in.ua();
  return {form.out.real ? fromBits(*form.out.real, bits)
                        : static_cast<int64_t>(bits)};
}

/// The product of two narrower floats is exact in double. The sum is rounded to
/// odd, so that rounding it again is harmless.
Computed fusedMultiplyAdd(In in) {
  double product = in.x() * in.y();
  double sum = product + in.z();
  if (in.form.out.real == Element::F64 || !std::isfinite(sum))
    return real(std::fma(in.x(), in.y(), in.z()));
  double part = sum - product;
  double error = (product - (sum - part)) + (in.z() - part);
  if (error != 0 && !(std::bit_cast<uint64_t>(sum) & 1))
    sum = std::nextafter(sum, error * kInfinity);
  return real(sum);
}

Computed clamp(In in) {
  if (in.y() > in.z())
    return {0, Fault::Poison};
  return real(std::min(std::max(in.x(), in.y()), in.z()));
}

Computed isNormal(In in) {
  return {std::isfinite(in.x()) &&
          std::abs(in.x()) >= formatOf(*in.form.in.real).leastNormal};
}

constexpr ScalarOp kOps[] = {
    {"arith.addf", [](In in) { return real(in.x() + in.y()); }},
    {"arith.subf", [](In in) { return real(in.x() - in.y()); }},
    {"arith.mulf", [](In in) { return real(in.x() * in.y()); }},
    {"arith.divf", [](In in) { return real(in.x() / in.y()); }},
    {"arith.negf", [](In in) { return real(-in.x()); }},
    {"arith.remf", binary<std::fmod>},
    {"arith.maximumf", extreme<true, true>},
    {"arith.minimumf", extreme<false, true>},
    {"arith.maxnumf", extreme<true, false>},
    {"arith.minnumf", extreme<false, false>},
    {"arith.cmpf", compare},
    {"arith.extf", [](In in) { return real(in.x()); }},
    {"arith.truncf", [](In in) { return real(in.x()); }},
    {"arith.sitofp", fromSigned},
    {"arith.uitofp", [](In in) { return real(fromMagnitude(in, in.ua())); }},
    {"arith.fptosi", toInteger<true>},
    {"arith.fptoui", toInteger<false>},
    {"arith.bitcast", bitcast},
    {"tensor.bitcast", bitcast},

    {"math.absf", unary<std::fabs>},
    {"math.acos", unary<std::acos>},
    {"math.acosh", unary<std::acosh>},
    {"math.asin", unary<std::asin>},
    {"math.asinh", unary<std::asinh>},
    {"math.atan", unary<std::atan>},
    {"math.atan2", binary<std::atan2>},
    {"math.atanh", unary<std::atanh>},
    {"math.cbrt", unary<std::cbrt>},
    {"math.ceil", unary<std::ceil>},
    {"math.clampf", clamp},
    {"math.copysign", binary<std::copysign>},
    {"math.cos", unary<std::cos>},
    {"math.cosh", unary<std::cosh>},
    {"math.erf", unary<std::erf>},
    {"math.erfc", unary<std::erfc>},
    {"math.exp", unary<std::exp>},
    {"math.exp2", unary<std::exp2>},
    {"math.expm1", unary<std::expm1>},
    {"math.floor", unary<std::floor>},
    {"math.fma", fusedMultiplyAdd},
    {"vector.fma", fusedMultiplyAdd},
    {"math.fpowi", [](In in) { return real(std::pow(in.x(), in.b)); }},
    {"math.isfinite", [](In in) { return Computed{std::isfinite(in.x())}; }},
    {"math.isinf", [](In in) { return Computed{std::isinf(in.x())}; }},
    {"math.isnan", [](In in) { return Computed{std::isnan(in.x())}; }},
    {"math.isnormal", isNormal},
    {"math.log", unary<std::log>},
    {"math.log10", unary<std::log10>},
    {"math.log1p", unary<std::log1p>},
    {"math.log2", unary<std::log2>},
    {"math.powf", binary<std::pow>},
    {"math.round", unary<std::round>},
    {"math.roundeven", unary<std::nearbyint>},
    {"math.rsqrt", [](In in) { return real(1 / std::sqrt(in.x())); }},
    {"math.sin", unary<std::sin>},
    {"math.sincos", unary<std::sin>, unary<std::cos>},
    {"math.sinh", unary<std::sinh>},
    {"math.sqrt", unary<std::sqrt>},
    {"math.tan", unary<std::tan>},
    {"math.tanh", unary<std::tanh>},
    {"math.trunc", unary<std::trunc>},
};

} // namespace

llvm::ArrayRef<ScalarOp> floatOps() { return kOps; }

} // namespace tosafuzz::interpreter
