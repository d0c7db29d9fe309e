#include "generators/grow/TensorValues.h"

#include "tosa/spec/Operators.h"

#include "llvm/ADT/APFloat.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tosafuzz {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct FloatFormat {
  int fractionBits;
  int minExponent;
  int maxExponent;
  double largest;

  explicit FloatFormat(Element element) {
    const llvm::fltSemantics &semantics = semanticsOf(element);
    fractionBits = llvm::APFloat::semanticsPrecision(semantics) - 1;
    minExponent = llvm::APFloat::semanticsMinExponent(semantics);
    maxExponent = llvm::APFloat::semanticsMaxExponent(semantics);
    // The top significand of fp8e4m3 is its NaN.
    int spare = element == Element::F8E4M3 ? 2 : 1;
    largest = std::ldexp(2 - std::ldexp(spare, -fractionBits), maxExponent);
  }

  double spacingAt(double value) const {
    int exponent = value == 0 ? minExponent : std::ilogb(value);
    return std::ldexp(1, std::max(exponent, minExponent) - fractionBits);
  }
};

double randomSign(Random &random) { return random.chance(0.5) ? 1 : -1; }

/// Where rounding to an integer or to a narrower float changes its mind.
double roundingBoundary(Random &random) {
  switch (random.below(4)) {
  case 0:
    return random.between(0, 4) + 0.5;
  case 1:
    return std::ldexp(1, random.pick({7, 8, 15, 16, 23, 24, 31, 32, 47, 63})) -
           random.pick({0.0, 0.0, 0.5, 1.0});
  case 2:
    return 1 + std::ldexp(random.pick({1, 3}), -random.pick({3, 4, 8, 11, 24}));
  default:
    return random.pick(
        {448.0, 464.0, 57344.0, 61440.0, 65504.0, 65520.0, 0x1p-14, 0x1p-25});
  }
}

double specialFloat(Element element, Random &random) {
  double nan = std::nan("");
  double largest = FloatFormat(element).largest;
  return randomSign(random) *
         random.pick({nan, nan, nan, kInfinity, kInfinity, kInfinity, kInfinity,
                      kInfinity, 0.0, 0.0, largest, largest});
}

double edgeFloat(Element element, Random &random) {
  if (random.chance(0.4))
    return specialFloat(element, random);
  FloatFormat format(element);
  double sign = randomSign(random);
  switch (random.below(6)) {
  case 0:
    return sign * random.pick({format.spacingAt(0),
                               std::ldexp(0.5, format.minExponent),
                               std::ldexp(1, format.minExponent)});
  case 1:
    return sign;
  default:
    double value = std::min(roundingBoundary(random), format.largest / 2);
    return sign * (value + random.pick({-0.5, -1.0, 0.0, 0.0, 0.0, 1.0}) *
                               format.spacingAt(value));
  }
}

double drawFloat(Element element, Flavor flavor, Random &random) {
  switch (flavor) {
  case Flavor::Edges:
    return edgeFloat(element, random);
  case Flavor::Special:
    return specialFloat(element, random);
  case Flavor::Natural:
    return random.unit() + random.unit() + random.unit() + random.unit() - 2;
  case Flavor::Wide: {
    FloatFormat format(element);
    int reach = random.chance(0.7) ? 8 : format.maxExponent;
    return randomSign(random) *
           std::ldexp(1 + random.unit(),
                      random.between(std::max(-reach, format.minExponent),
                                     std::min(reach, format.maxExponent - 1)));
  }
  default:
    return random.between(-12, 16) / 4.0;
  }
}

int64_t drawInt(int64_t low, int64_t high, Flavor flavor, Random &random) {
  auto near = [&](int64_t reach) {
    int64_t centre = std::clamp<int64_t>(0, low, high);
    return random.between(std::max(low, centre - reach),
                          std::min(high, centre + reach));
  };
  int bits = std::bit_width(static_cast<uint64_t>(high | 1));
  int64_t value = 0;
  switch (flavor) {
  case Flavor::Natural:
    return near(255);
  case Flavor::Wide:
    if (random.chance(0.4))
      return random.between(low, high);
    value = static_cast<int64_t>(random.next()) >> (63 - random.below(bits));
    break;
  case Flavor::Special:
    return std::clamp(random.pick<int64_t>({low, low, high, high, 0, -1}), low,
                      high);
  case Flavor::Edges:
    if (random.chance(0.55))
      return std::clamp(random.pick<int64_t>({low, low, low + 1, high, high,
                                              high - 1, 0, 1, -1}),
                        low, high);
    value = random.chance(0.5) ? random.pick({7, 8, 15, 16, 24, 30, 31, 32})
                               : random.below(bits);
    value = (int64_t{random.pick({1, -1})} << value) + random.between(-1, 1);
    break;
  default:
    return near(6);
  }
  return value < low || value > high ? random.between(low, high) : value;
}

/// Distinct values from the domain along each row.
std::vector<int64_t> distinctWords(const Shape &shape, const Domain &domain,
                                   Random &random) {
  std::vector<int64_t> choices(domain.high - domain.low + 1);
  std::iota(choices.begin(), choices.end(), domain.low);
  std::vector<int64_t> words(elementCount(shape));
  size_t row = shape.empty() ? 1 : shape.back();
  for (size_t i = 0; i < words.size(); ++i) {
    if (i % row == 0)
      random.shuffle(choices);
    words[i] = choices[i % row % choices.size()];
  }
  return words;
}

int64_t wordOf(Element element, double value) {
  return isFloat(element) ? std::bit_cast<int64_t>(roundTo(element, value))
                          : wrapTo(element, static_cast<int64_t>(value));
}

bool containsWord(const Domain &domain, Element element, int64_t word) {
  if (!isFloat(element))
    return word >= std::max(domain.low, minOf(element)) &&
           word <= domain.high && !(domain.noZero && word == 0);
  double value = std::bit_cast<double>(word);
  if (domain.isBounded() && !(value >= domain.low && value <= domain.high))
    return false;
  return !(domain.noNan && std::isnan(value)) && !(domain.noZero && value == 0);
}

void fillLine(std::vector<int64_t> &words, const Shape &shape, int64_t word,
              Random &random) {
  size_t axis = random.below(shape.size());
  int64_t stride = elementCount(llvm::ArrayRef(shape).drop_front(axis + 1));
  int64_t start = random.below(words.size());
  start -= start / stride % shape[axis] * stride;
  for (int64_t i = 0; i < shape[axis]; ++i)
    words[start + i * stride] = word;
}

} // namespace

bool Domain::contains(const Tensor &tensor) const {
  return llvm::all_of(tensor.words(), [&](int64_t word) {
    return containsWord(*this, tensor.element(), word);
  });
}

bool Domain::contains(Element element, int64_t word) const {
  return containsWord(*this, element, word);
}

static Domain parameterDomain(const Node &node, size_t operand, Element element,
                              Element result) {
  switch (node.op) {
  case Op::Mul:
    return {0, isFloat(result) ? 0 : 31};
  case Op::Pad:
    return {};
  case Op::Table:
    // Neighbouring entries of an i16 table must differ by what fits an i16.
    return {-16384, 16383};
  case Op::Rescale:
    if (operand <= 2)
      return operand == 1 ? Domain{0} : Domain{2, 62};
    break;
  default:
    break;
  }
  return bitWidth(element) == 8 && !isFloat(element) ? Domain{} : Domain{0, 0};
}

Domain domainOf(const Node &node, size_t operand, Element element,
                Element result, llvm::ArrayRef<int64_t> first) {
  switch (node.op) {
  case Op::ArithmeticRightShift:
  case Op::LogicalLeftShift:
  case Op::LogicalRightShift:
    return operand == 1 ? Domain{0, bitWidth(element) - 1} : Domain{};
  case Op::IntDiv:
    return {.noZero = operand == 1};
  case Op::Pow:
    return operand == 0 ? Domain{0, 256} : Domain{-8, 8};
  case Op::Cast:
    return {.noNan = isFloat(element) && !isFloat(result)};
  case Op::Gather:
  case Op::Scatter:
    if (operand != 1 || first.size() < 2)
      return {};
    return {0, first[1] - 1, false, false, node.op == Op::Scatter};
  case Op::RowGather:
    // The first row is in range for every count.
    return operand == 0 ? Domain{} : operand == 1 ? Domain{0, 0} : Domain{1, 1};
  case Op::ApplyScale:
    return operand == 0 ? Domain{} : operand == 1 ? Domain{0} : Domain{2, 62};
  default:
    break;
  }
  const OpInfo &info = infoOf(node.op);
  if (operand < info.operands.size() &&
      info.operands[operand].role == Role::Parameter)
    return parameterDomain(node, operand, element, result);
  return {};
}

Flavor drawFlavor(double edgeChance, Random &random) {
  if (random.chance(edgeChance))
    return random.pick({Flavor::Wide, Flavor::Edges, Flavor::Edges,
                        Flavor::Sprinkled, Flavor::Palette, Flavor::Palette,
                        Flavor::Palette, Flavor::Special, Flavor::Cluster,
                        Flavor::Line});
  return random.pick({Flavor::Small, Flavor::Natural, Flavor::Ramp});
}

int64_t drawWord(Element element, Flavor flavor, const Domain &domain,
                 Random &random) {
  if (flavor > Flavor::Special)
    flavor = random.pick({Flavor::Edges, Flavor::Special});
  for (int attempt = 0; attempt < 8; ++attempt) {
    int64_t word = 0;
    if (isFloat(element)) {
      double value = drawFloat(element, flavor, random);
      word = wordOf(element, domain.low >= 0 ? std::abs(value) : value);
    } else {
      int64_t high = std::min(domain.high, maxOf(element));
      int64_t low = std::clamp(domain.low, minOf(element), high);
      word = drawInt(low, high, flavor, random);
    }
    if (containsWord(domain, element, word))
      return word;
  }
  return wordOf(element, std::clamp<int64_t>(1, domain.low, domain.high));
}

Tensor drawTensor(Element element, const Shape &shape, Flavor flavor,
                  const Domain &domain, Random &random) {
  if (domain.distinct)
    return Tensor::ofWords(element, shape,
                           distinctWords(shape, domain, random));
  auto draw = [&](Flavor kind) {
    return drawWord(element, kind, domain, random);
  };
  llvm::SmallVector<int64_t, 3> palette;
  if (flavor == Flavor::Palette) {
    Flavor kind =
        random.pick({Flavor::Edges, Flavor::Special, Flavor::Special});
    palette = {draw(kind), draw(kind)};
    if (random.chance(0.4))
      palette.push_back(draw(Flavor::Small));
  }
  if (flavor == Flavor::Cluster)
    palette = {
        draw(random.pick({Flavor::Natural, Flavor::Wide, Flavor::Edges}))};
  std::vector<int64_t> words(elementCount(shape));
  int64_t ramp = random.pick<int64_t>({1, 1, -std::ssize(words) / 2});
  for (int64_t &word : words) {
    switch (flavor) {
    case Flavor::Ramp:
      word = wordOf(element, ramp++);
      if (element == Element::Bool || !containsWord(domain, element, word))
        word = draw(Flavor::Natural);
      break;
    case Flavor::Sprinkled:
      word = draw(random.chance(0.2) ? Flavor::Edges : Flavor::Small);
      break;
    case Flavor::Palette:
      word = random.pick(palette);
      break;
    case Flavor::Cluster:
      word = palette[0];
      for (int steps = random.below(4); steps > 0; --steps)
        word = neighbourOf(element, word, random);
      word = containsWord(domain, element, word) ? word : palette[0];
      break;
    case Flavor::Line:
      word = draw(Flavor::Small);
      break;
    default:
      word = draw(flavor);
    }
  }
  if (flavor == Flavor::Line && !shape.empty() && !words.empty())
    fillLine(words, shape, draw(flavor), random);
  if (flavor == Flavor::Ramp && random.chance(0.5))
    random.shuffle(words);
  return Tensor::ofWords(element, shape, std::move(words));
}

Tensor splatOf(Element element, Shape shape, double value) {
  return Tensor::ofWords(element, std::move(shape), {wordOf(element, value)});
}

Tensor extremeOf(Element element, Shape shape, bool greatest, bool infinite) {
  if (!isFloat(element))
    return Tensor::ofWords(element, std::move(shape),
                           {greatest ? maxOf(element) : minOf(element)});
  double magnitude = infinite && element != Element::F8E4M3
                         ? kInfinity
                         : FloatFormat(element).largest;
  return splatOf(element, std::move(shape), greatest ? magnitude : -magnitude);
}

int64_t neighbourOf(Element element, int64_t word, Random &random) {
  if (!isFloat(element)) {
    bool up = word == minOf(element) ||
              (word != maxOf(element) && random.chance(0.5));
    return up ? word + 1 : word - 1;
  }
  double value = std::bit_cast<double>(word);
  if (!std::isfinite(value))
    return word;
  return wordOf(element, value + randomSign(random) *
                                     FloatFormat(element).spacingAt(value));
}

} // namespace tosafuzz
