#include "generators/values/HardValues.h"

#include "generators/grow/TensorValues.h"
#include "tosa/ir/Bits.h"
#include "tosa/ir/Format.h"

namespace tosafuzz {

/// It holds every i64 and every f64.
using Real = long double;

static Real valueOf(Element element, int64_t word) {
  return isFloat(element) ? Real(std::bit_cast<double>(word)) : Real(word);
}

static int64_t nearestWord(Element element, Real value) {
  if (isFloat(element))
    return std::bit_cast<int64_t>(roundTo(element, double(value)));
  return std::isnan(value)
             ? 0
             : int64_t(std::clamp<Real>(std::round(value), minOf(element),
                                        maxOf(element)));
}

/// The nearest value of the type, or one up to two steps from it.
static int64_t around(Element element, Real value, Random &random) {
  int64_t word = nearestWord(element, value);
  for (int steps = random.pick({0, 0, 1, 1, 2}); steps > 0; --steps)
    word = neighbourOf(element, word, random);
  return word;
}

static Real largestOf(Element element) {
  return isFloat(element) ? Real(formatOf(element).largest)
                          : Real(maxOf(element));
}

static Real drawSign(Random &random) { return random.chance(0.5) ? 1 : -1; }

int64_t drawNearTie(Element element, Element to, Random &random) {
  int most = std::ilogb(std::min(largestOf(element), largestOf(to)));
  int least = isFloat(element) && isFloat(to)
                  ? std::ilogb(formatOf(to).spacing(0))
                  : -1;
  double magnitude = std::ldexp(1 + random.unit(), random.between(least, most));
  Real spacing = isFloat(to) ? formatOf(to).spacing(magnitude) : 1;
  Real tie = (std::floor(magnitude / spacing) + 0.5) * spacing;
  return around(element, drawSign(random) * tie, random);
}

static Real drawLimit(Element element, Random &random) {
  using enum Element;
  Element type = random.chance(0.5) ? element
                 : isFloat(element) ? random.pick({F16, F32, I32})
                                    : random.pick({I8, I16, I32, I48, I64});
  return largestOf(type);
}

int64_t drawNearOverflow(Element element, Random &random) {
  Real limit = drawLimit(element, random);
  Real value =
      random.pick<Real>({limit, limit / 2, std::sqrt(limit), std::log(limit),
                         std::log(limit) / 2, 1 / limit});
  return around(element, drawSign(random) * value, random);
}

int64_t drawOverflowPartner(Element element, int64_t other, Random &random) {
  Real limit = drawSign(random) * drawLimit(element, random);
  Real value = valueOf(element, other);
  return around(element,
                random.pick<Real>({limit - value, value - limit, value + limit,
                                   limit / value}),
                random);
}

int64_t drawNear(Element element, const Tensor &constant, Random &random) {
  int64_t word = constant.intAt(0);
  Real value = valueOf(constant.element(), word);
  if (!isFloat(constant.element()) && random.chance(0.3)) {
    if (word >= 0 && word < 64)
      value = std::ldexp(Real(1), word - random.below(2));
    else
      value = valueOf(element, fromBits(element, word));
  }
  return around(element, random.chance(0.8) ? value : -value, random);
}

} // namespace tosafuzz
