#include "tosa/ops/Dot.h"

#include <numeric>

namespace tosafuzz {
namespace {

using ForEach = llvm::function_ref<void(DotSink)>;

/// Visits the input and weight positions of the reference's products.
template <typename Visit>
void forEachProduct(const Dot &dot, Visit visit) {
  for (const Terms &terms : dot.terms)
    for (int64_t i = 0; i < terms.count && !terms.extra; ++i)
      visit(dot.inputOffset + terms.input + i,
            dot.weightOffset + terms.weight + i);
}

/// Exact integers less their zero point, for sums that cannot overflow.
struct Centred {
  std::vector<int32_t> values;
  Wide magnitude = 0;

  Centred(const Allowed &operand, int64_t zeroPoint) : values(operand.size()) {
    for (size_t i = 0; i < values.size(); ++i) {
      Wide value = Wide{operand.rangeAt(i).low} - zeroPoint;
      values[i] = static_cast<int32_t>(value);
      magnitude = std::max({magnitude, value, -value});
    }
  }
};

Allowed integerDots(Call &call, const DotProducts &dots, const Allowed &weight,
                    ForEach forEach) {
  int64_t least = minOf(dots.accumulator), most = maxOf(dots.accumulator);
  Centred a(*dots.input, dots.inputZeroPoint), b(weight, dots.weightZeroPoint);
  bool safe = dots.input->exact() && weight.exact() &&
              std::max(a.magnitude, b.magnitude) <= INT32_MAX &&
              a.magnitude * b.magnitude * dots.length <= most;
  std::vector<IntRange> results;
  results.reserve(elementCount(call.shape));
  forEach([&](const Dot &dot) {
    WideRange sum = 0;
    if (safe) {
      int64_t total = 0;
      forEachProduct(dot, [&](int64_t i, int64_t j) {
        total += int64_t{a.values[i]} * b.values[j];
      });
      sum = total;
    } else {
      forEachProduct(dot, [&](int64_t i, int64_t j) {
        WideRange product =
            (dots.input->rangeAt(i) - WideRange(dots.inputZeroPoint)) *
            (weight.rangeAt(j) - WideRange(dots.weightZeroPoint));
        sum = call.require(sum + product, least, most, "accumulator.overflow");
      });
    }
    if (dots.bias)
      sum = sum + dots.bias->rangeAt(dot.biasIndex);
    results.push_back(call.require(sum, least, most, "accumulator.overflow"));
  });
  return Allowed::of(dots.accumulator, call.shape, std::move(results));
}

/// A float set as a middle and a radius, with its magnitude in the error bound.
struct Ball {
  double middle = 0, radius = 0, bound = kInfinity;
};

std::vector<Ball> ballsOf(const Call &call, const Allowed &operand,
                          double leastNormal, double floor = 0) {
  std::vector<Ball> balls(operand.size());
  for (size_t i = 0; i < balls.size(); ++i) {
    FloatSet set = call.read(operand, i);
    double magnitude = set.magnitude();
    if (std::isfinite(magnitude)) {
      double middle = std::midpoint(set.min(), set.max());
      balls[i] = {middle, std::max(set.max() - middle, middle - set.min()),
                  std::max({magnitude, leastNormal, magnitude ? floor : 0})};
    } else if (call.options.nominal) {
      balls[i].middle = set.pick(formatOf(operand.element()));
    }
  }
  return balls;
}

/// Whether the reference is NaN for every choice of the operands.
bool mustBeNan(const Call &call, const DotProducts &dots, const Allowed &weight,
               const Dot &dot) {
  bool nan = false, plus = false, minus = false;
  auto add = [&](const FloatSet &a, const FloatSet &b) {
    nan |= a.must(FloatSet::NaN) ||
           (a.must(FloatSet::NonFinite) && b.must(FloatSet::Zeros));
    if (!a.isSingle() || !a.may(FloatSet::NonFinite))
      return;
    FloatSet signs = a.may(FloatSet::MinusInfinity) ? -b : b;
    plus |= signs.min() > 0;
    minus |= signs.max() < 0;
  };
  forEachProduct(dot, [&](int64_t i, int64_t j) {
    FloatSet a = call.read(*dots.input, i), b = call.read(weight, j);
    add(a, b);
    add(b, a);
  });
  if (dots.bias)
    add(call.read(*dots.bias, dot.biasIndex), FloatSet::of(1));
  return nan || (plus && minus);
}

/// tosa_reference_check_dotproduct's absolute bound; see docs/judging.md.
Allowed floatDots(Call &call, const DotProducts &dots, const Allowed &weight,
                  ForEach forEach) {
  const Format &out = call.format, &acc = formatOf(dots.accumulator);
  double leastNormal = formatOf(dots.input->element()).leastNormal;
  std::vector<Ball> a = ballsOf(call, *dots.input, leastNormal), bias;
  std::vector<Ball> b = ballsOf(call, weight, leastNormal, dots.weightFloor);
  if (dots.bias)
    bias = ballsOf(call, *dots.bias, leastNormal);
  double largestInput = std::ranges::max(a, {}, &Ball::bound).bound;
  bool weightsFinite =
      std::isfinite(std::ranges::max(b, {}, &Ball::bound).bound);
  bool mayBeNan = !std::isfinite(largestInput) || !weightsFinite ||
                  std::ranges::any_of(bias, [](const Ball &ball) {
                    return std::isinf(ball.bound);
                  });

  auto length = static_cast<double>(dots.length);
  int spareBits = (acc.fractionBits - out.fractionBits) / 2;
  double absBound = 2 * (std::ceil(std::ldexp(length, -spareBits)) + 1);
  if (call.options.lenient && call.element == Element::F32)
    absBound *= 3;

  std::vector<FloatSet> results;
  results.reserve(elementCount(call.shape));
  forEach([&](const Dot &dot) {
    double middle = 0, radius = 0, bound = 0, weights = 0;
    forEachProduct(dot, [&](int64_t i, int64_t j) {
      middle += a[i].middle * b[j].middle;
      radius += a[i].radius * b[j].bound + a[i].bound * b[j].radius;
      bound += a[i].bound * b[j].bound;
      weights += b[j].bound;
    });
    for (const Terms &terms : dot.terms) {
      bool padding = terms.input == Terms::kPadding;
      if (!terms.extra || (padding && weightsFinite))
        continue;
      for (int64_t i = 0; i < terms.count; ++i) {
        double magnitude = b[dot.weightOffset + terms.weight + i].bound;
        bound += magnitude *
                 (padding ? 0 : a[dot.inputOffset + terms.input + i].bound);
        weights += padding ? 0 * magnitude : magnitude;
        // Like an explicit `pad`, so that merging one changes no nominal
        // result.
        if (padding && call.options.nominal)
          middle += 0 * b[dot.weightOffset + terms.weight + i].middle;
      }
    }
    if (!dots.localBound)
      bound = largestInput * weights;
    bool fits = bound * (1 + (length + 1) * acc.epsilon) <= acc.largest;
    Ball added = dots.bias ? bias[dot.biasIndex] : Ball{0, 0, 0};
    auto divisor = static_cast<double>(dot.divisor);
    middle = middle / divisor + added.middle;
    radius = radius / divisor + added.radius;
    bound = bound / divisor + added.bound;
    fits &= std::isfinite(out.round(bound * (1 + absBound * out.epsilon / 2)));

    if (call.options.nominal) {
      results.push_back(FloatSet::of(out.round(middle)));
    } else if (!fits) {
      results.push_back(mayBeNan && mustBeNan(call, dots, weight, dot)
                            ? FloatSet::of(kNaN)
                            : FloatSet::anything());
    } else {
      double unit = std::max(bound * out.epsilon / 2, out.leastNormal);
      double flushed = 2 * length * acc.leastNormal;
      double host = (length + 2) * 0x1p-52 * bound;
      results.push_back(withinBound(out, middle - radius, middle + radius,
                                    absBound * unit + flushed + host));
    }
  });
  return Allowed::of(call.element, call.shape, std::move(results));
}

} // namespace

Allowed DotProducts::evaluate(Call &call, ForEach forEach) const {
  Element element = input->element();
  Allowed one(isFloat(element) ? Tensor::ofFloats(element, {}, {1.0})
                               : Tensor::ofInts(element, {}, {1}));
  return (isFloat(element) ? floatDots : integerDots)(
      call, *this, weight ? *weight : one, forEach);
}

} // namespace tosafuzz
