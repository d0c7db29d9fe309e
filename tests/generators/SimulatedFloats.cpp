#include "SimulatedUnit.h"
#include "tosa/spec/Operators.h"

#include <algorithm>
#include <numbers>

namespace tosafuzz::testing {
namespace {

/// calcAbsErrorBound, with a normal_divisor of 1.
double absBound(Element type, double magnitude, double factor,
                double lower = 0) {
  return epsilon(type) * factor *
         std::max({std::abs(magnitude), leastNormal(type), lower / factor});
}

double maximum(const Unit &unit, double a, double b) {
  if (std::isnan(a) || std::isnan(b))
    return unit.node.attrs.text(Attr::NanMode) == "IGNORE" ? std::fmax(a, b)
                                                           : NAN;
  double most = std::max(a, b);
  return most == 0 && unit.style.edge ? -most : most;
}

double minimum(const Unit &unit, double a, double b) {
  return -maximum(unit, -a, -b);
}

double unary(const Unit &unit, double x) {
  Element type = unit.result.element;
  double base = type == Element::F32 ? 3 : 1;
  double half = std::exp2(-fractionBits(type) / 2.0);
  auto within = [&](double r, double bound) {
    bool tabulated = x == 0 || !std::isfinite(x);
    return tabulated ? unit.store(type, r) : unit.finish(r, bound);
  };
  auto ulps = [&](double r, double n) { return within(r, n * ulp(type, r)); };
  auto relative = [&](double r, double factor, double lower = 0) {
    return within(r, absBound(type, r, factor, lower));
  };
  switch (unit.node.op) {
  case Op::Abs:
    return std::abs(x);
  case Op::Negate:
    return -x;
  case Op::Identity:
    return x;
  case Op::Ceil:
    return ulps(std::ceil(x), 0.5);
  case Op::Floor:
    return ulps(std::floor(x), 0.5);
  case Op::Reciprocal:
    return ulps(1 / x, 1);
  case Op::Rsqrt:
    return ulps(1 / std::sqrt(x), 2);
  case Op::Erf:
    return ulps(std::erf(x), 5);
  case Op::Exp:
    return relative(std::exp(x), base + 2 * std::abs(x));
  case Op::Log:
    return relative(std::log(x), 5, 0.5);
  case Op::Sigmoid:
    return relative(1 / (1 + std::exp(-x)), 2 * (1 + std::abs(x)));
  case Op::Tanh:
    return relative(std::tanh(x), 4 * (base + 2 * std::abs(x)), 0.5);
  case Op::Sin:
    return within(std::sin(x), std::max(2 * half * std::abs(x),
                                        std::numbers::pi * leastNormal(type)));
  case Op::Cos:
    return within(std::cos(x), half * (1 + std::abs(x)));
  default:
    auto limit = [&](Attr attr) {
      return unit.store(type, unit.node.attrs.tensor(attr)->floatAt(0));
    };
    return minimum(unit, maximum(unit, x, limit(Attr::MinVal)),
                   limit(Attr::MaxVal));
  }
}

double cast(const Unit &unit, double x) {
  Element to = unit.result.element;
  if (to == Element::Bool)
    return x != 0;
  if (!isFloat(to))
    return std::clamp<double>(std::nearbyint(x), minOf(to), maxOf(to));
  if (!isFloat(unit.operands[0].element()))
    return unit.finish(x, ulp(to, x) / 2);
  if (unit.style.truncateCasts && std::abs(x) <= largest(to))
    x = roundToward(llvm::RoundingMode::TowardZero, to, x);
  return unit.store(to, x);
}

double power(const Unit &unit, double x, double y) {
  Element type = unit.result.element;
  double r = std::pow(x, y), t = y * std::log(x);
  if (x == 0 || y == 0)
    return r;
  double mulError = absBound(type, t, 5.5, std::abs(0.55 * y));
  double expError = absBound(
      type, r, (type == Element::F32 ? 3 : 1) + 2 * std::abs(t + mulError));
  return unit.finish(r, r * std::expm1(mulError) + expError);
}

double binary(const Unit &unit, double x, double y) {
  auto rounded = [&](double r) {
    return unit.finish(r, ulp(unit.result.element, r) / 2);
  };
  switch (unit.node.op) {
  case Op::Add:
    return rounded(x + y);
  case Op::Sub:
    return rounded(x - y);
  case Op::Mul:
    return rounded(x * y);
  case Op::Pow:
    return power(unit, x, y);
  case Op::Maximum:
    return maximum(unit, x, y);
  case Op::Minimum:
    return minimum(unit, x, y);
  case Op::Equal:
    return x == y;
  case Op::Greater:
    return x > y;
  default:
    return x >= y;
  }
}

double product(const Unit &unit, const std::vector<double> &factors) {
  Element type = unit.result.element;
  double acc = 1, reference = 1;
  for (double factor : factors) {
    acc = unit.store(type, acc * factor);
    reference *= factor;
  }
  return unit.finish(acc, reference,
                     std::max(std::abs(reference), leastNormal(type)) *
                         (std::pow(1 + epsilon(type) / 2, factors.size()) - 1));
}

double reduce(const Unit &unit, std::vector<double> line) {
  if (unit.node.op == Op::ArgMax) {
    size_t best = 0;
    for (size_t i = 1; i < line.size(); ++i) {
      double most = maximum(unit, line[i], line[best]);
      if (most != line[best] && !(std::isnan(most) && std::isnan(line[best])))
        best = i;
    }
    return static_cast<double>(best);
  }
  if (unit.style.reverseSums)
    std::ranges::reverse(line);
  if (unit.node.op == Op::ReduceProduct)
    return product(unit, line);
  double acc = line[0];
  for (double value : line)
    acc = (unit.node.op == Op::ReduceMin ? minimum : maximum)(unit, acc, value);
  return acc;
}

std::vector<double> lineAt(const Unit &unit, Shape at) {
  int64_t axis = unit.node.attrs.integer(Attr::Axis);
  if (unit.node.op == Op::ArgMax)
    at.insert(at.begin() + axis, 0);
  std::vector<double> line;
  for (; at[axis] < unit.operands[0].shape()[axis]; ++at[axis])
    line.push_back(unit.read(0, at));
  return line;
}

double resize(const Unit &unit, const Shape &at) {
  Element type = unit.result.element;
  auto rounded = [&](double value) { return unit.store(type, value); };
  bool bilinear = unit.node.attrs.text(Attr::Mode) == "BILINEAR";
  int64_t taps[2][2];
  double exact[2], fraction[2];
  for (int i : {0, 1}) {
    int64_t n = unit.operands[1].intAt(2 * i);
    int64_t y = at[i + 1] * unit.operands[1].intAt(2 * i + 1) +
                unit.operands[2].intAt(i);
    int64_t first = y < 0 ? -1 : y / n;
    taps[i][0] = std::max<int64_t>(first, 0);
    taps[i][1] = std::min(first + 1, unit.operands[0].shape()[i + 1] - 1);
    exact[i] = static_cast<double>(y - first * n) / static_cast<double>(n);
    fraction[i] = rounded(rounded(y - first * n) / rounded(n));
  }
  auto tap = [&](int i, int j) {
    return unit.read(0, {at[0], taps[0][i], taps[1][j], at[3]});
  };
  double acc = tap(fraction[0] >= 0.5, fraction[1] >= 0.5), reference = acc;
  if (bilinear) {
    acc = reference = 0;
    for (int i : {0, 1})
      for (int j : {0, 1}) {
        double wy = i ? fraction[0] : rounded(1 - fraction[0]);
        double wx = j ? fraction[1] : rounded(1 - fraction[1]);
        acc = rounded(acc + rounded(rounded(tap(i, j) * wy) * wx));
        reference += tap(i, j) * (i ? exact[0] : 1 - exact[0]) *
                     (j ? exact[1] : 1 - exact[1]);
      }
  }
  double most = unit.largestIn(0);
  double bound = std::max(absBound(type, most, 20), 0.006 * most);
  // The pseudocode in the declared type can overflow where its check cannot.
  return unit.finish(std::abs(acc - reference) > bound ? reference : acc,
                     reference, bound);
}

double elementAt(const Unit &unit, const Shape &at) {
  switch (unit.node.op) {
  case Op::Cast:
    return cast(unit, unit.read(0, at));
  case Op::Select:
    return unit.read(unit.read(0, at) != 0 ? 1 : 2, at);
  case Op::Resize:
    return resize(unit, at);
  case Op::MaxPool2D:
    return reduce(unit, unit.window(at));
  default:
    break;
  }
  if (infoOf(unit.node.op).family == Family::Reduction)
    return reduce(unit, lineAt(unit, at));
  if (infoOf(unit.node.op).family == Family::Unary ||
      unit.node.op == Op::Identity)
    return unary(unit, unit.read(0, at));
  return binary(unit, unit.read(0, at), unit.read(1, at));
}

} // namespace

std::optional<std::vector<Tensor>>
simulateFloats(const Node &node, llvm::ArrayRef<Tensor> operands,
               const Type &result, const Style &style, Random &random) {
  Family family = infoOf(node.op).family;
  if (operands.empty() || family == Family::Layout ||
      family == Family::Indexing ||
      llvm::is_contained(
          {Family::Control, Family::Variable, Family::Shape, Family::Foreign},
          family) ||
      !(isFloat(operands[0].element()) || isFloat(result.element)))
    return std::nullopt;
  Unit unit{node, operands, result, style, random};
  if (std::optional<std::vector<Tensor>> results = simulateDotProducts(unit))
    return results;
  return {{unit.map([&](const Shape &at) { return elementAt(unit, at); })}};
}

} // namespace tosafuzz::testing
