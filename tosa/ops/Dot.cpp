#include "tosa/ops/Dot.h"

#include "tosa/ops/DotSums.h"

#include <numeric>

namespace tosafuzz {
namespace {

using ForEach = llvm::function_ref<void(DotSink)>;

/// Visits the input and weight positions of one lane's products.
template <typename Visit>
void forEachProduct(const Dot &dot, int64_t lane, Visit visit) {
  for (const Terms &terms : dot.terms)
    for (int64_t i = 0; i < terms.count && !terms.extra; ++i)
      visit(dot.inputAt(terms, i, lane), dot.weightAt(terms, i, lane));
}

/// Exact integers less their zero point, if those fit 16 bits.
struct Centred {
  std::vector<int16_t> values;
  int64_t magnitude = 0;

  static std::optional<Centred> of(const Allowed &operand, int64_t zeroPoint) {
    if (!operand.exact() || bitWidth(operand.element()) > 32)
      return std::nullopt;
    Centred centred{std::vector<int16_t>(operand.size())};
    llvm::ArrayRef<int64_t> words = operand.exact()->words();
    int64_t magnitude = 0;
    for (auto [word, value] : llvm::zip(words, centred.values)) {
      value = static_cast<int16_t>(word - zeroPoint);
      magnitude = std::max(magnitude, std::abs(word - zeroPoint));
    }
    if (operand.isSplat())
      llvm::fill(centred.values, centred.values.front());
    centred.magnitude = magnitude;
    return magnitude <= INT16_MAX ? std::optional(std::move(centred))
                                  : std::nullopt;
  }
};

Allowed integerDots(Call &call, const DotProducts &dots, const Allowed &weight,
                    ForEach forEach) {
  int64_t least = minOf(dots.accumulator), most = maxOf(dots.accumulator);
  std::optional<Centred> a = Centred::of(*dots.input, dots.inputZeroPoint);
  std::optional<Centred> b = Centred::of(weight, dots.weightZeroPoint);
  bool cannotOverflow = a && b &&
                        Wide{a->magnitude} * b->magnitude * dots.length <=
                            std::min<int64_t>(most, INT32_MAX);
  AllowedBuilder<IntRange> results(dots.accumulator, elementCount(call.shape));
  std::vector<int32_t> sums;
  forEach([&](const Dot &dot) {
    sums.resize(dot.lanes);
    if (cannotOverflow)
      sumProducts(dot, a->values.data(), b->values.data(), sums.data());
    for (int64_t lane = 0; lane < dot.lanes; ++lane) {
      WideRange sum = sums[lane];
      if (!cannotOverflow)
        forEachProduct(dot, lane, [&](int64_t i, int64_t j) {
          WideRange product =
              (dots.input->rangeAt(i) - WideRange(dots.inputZeroPoint)) *
              (weight.rangeAt(j) - WideRange(dots.weightZeroPoint));
          sum =
              call.require(sum + product, least, most, "accumulator.overflow");
        });
      if (dots.bias)
        sum = sum + dots.bias->rangeAt(lane);
      results.add(call.require(sum, least, most, "accumulator.overflow"));
    }
  });
  return results.finish(call.shape);
}

Balls ballsOf(const Call &call, const Allowed &operand, double leastNormal,
              double floor = 0) {
  int64_t size = operand.size();
  Balls balls{std::vector<double>(size), std::vector<double>(size),
              std::vector<double>(size, kInfinity), floor == 0, leastNormal};
  const Format &format = formatOf(operand.element());
  for (int64_t i = 0; i < size; ++i) {
    FloatSet set = call.read(operand, format, i);
    if (!set.may(FloatSet::NonFinite)) {
      double low = set.min(), high = set.max(),
             magnitude = std::max(-low, high);
      double middle = balls.middle[i] = low == high ? low : low / 2 + high / 2;
      balls.radius[i] = std::max(high - middle, middle - low);
      balls.bound[i] =
          std::max({magnitude, leastNormal, magnitude ? floor : 0});
    } else if (call.options.nominal) {
      balls.middle[i] = set.pick(format);
    }
  }
  balls.arePoints &=
      llvm::all_of(balls.radius, [](double radius) { return radius == 0; }) &&
      !llvm::is_contained(balls.bound, kInfinity);
  return balls;
}

/// Whether the reference is NaN for every choice of the operands.
bool mustBeNan(const Call &call, const DotProducts &dots, const Allowed &weight,
               const Dot &dot, int64_t lane) {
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
  forEachProduct(dot, lane, [&](int64_t i, int64_t j) {
    FloatSet a = call.read(*dots.input, i), b = call.read(weight, j);
    add(a, b);
    add(b, a);
  });
  if (dots.bias)
    add(call.read(*dots.bias, lane), FloatSet::of(1));
  return nan || (plus && minus);
}

/// tosa_reference_check_dotproduct's absolute bound; see docs/judging.md.
Allowed floatDots(Call &call, const DotProducts &dots, const Allowed &weight,
                  ForEach forEach) {
  const Format &out = call.format, &acc = formatOf(dots.accumulator);
  double leastNormal = formatOf(dots.input->element()).leastNormal;
  Balls a = ballsOf(call, *dots.input, leastNormal);
  // The draft of 1.1 mixes types, and gives each operand its own least value.
  Balls b = ballsOf(call, weight, formatOf(weight.element()).leastNormal,
                    dots.weightFloor);
  Balls bias = dots.bias ? ballsOf(call, *dots.bias,
                                   std::max(leastNormal, out.leastNormal))
                         : Balls{{0}, {0}, {0}};
  double largestInput = std::ranges::max(a.bound);
  bool weightsFinite = std::isfinite(std::ranges::max(b.bound));
  bool mayBeNan = !std::isfinite(largestInput) || !weightsFinite ||
                  !std::isfinite(std::ranges::max(bias.bound));

  auto length = static_cast<double>(dots.length);
  int spareBits = (acc.fractionBits - out.fractionBits) / 2;
  double absBound = 2 * (std::ceil(std::ldexp(length, -spareBits)) + 1);
  if (call.options.lenient && call.element == Element::F32)
    absBound *= 3;

  FloatSums sums;
  // What an implementation may multiply besides the reference's products.
  auto addExtraProducts = [&](const Dot &dot, const Terms &terms) {
    bool padding = terms.input == Terms::kPadding;
    for (int64_t i = 0; i < terms.count && !(padding && weightsFinite); ++i)
      for (int64_t lane = 0; lane < dot.lanes; ++lane) {
        int64_t w = dot.weightAt(terms, i, lane);
        sums.bound[lane] +=
            b.bound[w] * (padding ? 0 : a.bound[dot.inputAt(terms, i, lane)]);
        sums.weights[lane] += padding ? 0 * b.bound[w] : b.bound[w];
        // Like an explicit `pad`, so that merging one changes no nominal
        // result.
        if (padding && call.options.nominal)
          sums.middle[lane] += 0 * b.middle[w];
      }
  };
  auto resultOf = [&](const Dot &dot, int64_t lane) {
    double bound =
        dots.localBound ? sums.bound[lane] : largestInput * sums.weights[lane];
    bool fits = bound * (1 + (length + 1) * acc.epsilon) <= acc.largest;
    double middle = sums.middle[lane], radius = sums.radius[lane];
    if (dot.divisor != 1)
      for (double *sum : {&middle, &radius, &bound})
        *sum /= static_cast<double>(dot.divisor);
    size_t added = bias.bound.size() == 1 ? 0 : lane;
    middle += bias.middle[added];
    radius += bias.radius[added];
    bound += bias.bound[added];
    if (call.options.nominal)
      return FloatSet::of(out.round(middle));
    if (!fits || out.overflows(bound * (1 + absBound * out.epsilon / 2)))
      return mayBeNan && mustBeNan(call, dots, weight, dot, lane)
                 ? FloatSet::of(kNaN)
                 : FloatSet::anything();
    double unit = std::max(bound * out.epsilon / 2, out.leastNormal);
    double flushed = 2 * length * acc.leastNormal;
    double host = (length + 2) * 0x1p-52 * bound;
    return withinBound(out, middle - radius, middle + radius,
                       absBound * unit + flushed + host);
  };

  AllowedBuilder<FloatSet> results(call.element, elementCount(call.shape));
  forEach([&](const Dot &dot) {
    sumProducts(dot, a, b, sums);
    for (const Terms &terms : dot.terms)
      if (terms.extra)
        addExtraProducts(dot, terms);
    for (int64_t lane = 0; lane < dot.lanes; ++lane)
      results.add(resultOf(dot, lane));
  });
  return results.finish(call.shape);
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
