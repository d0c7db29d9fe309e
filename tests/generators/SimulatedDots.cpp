// Dot products in simulated implementations, rounded step by step.

#include "SimulatedUnit.h"

#include <algorithm>
#include <numbers>

namespace tosafuzz::testing {
namespace {

using Products = std::vector<std::pair<double, double>>;

struct Sum {
  Products products;
  Element accumulator;
  /// The specification's KS.
  int64_t length = 0;
  double bias = 0;
  double divisor = 1;
};

double evaluate(const Unit &unit, Sum sum) {
  if (unit.style.reverseSums)
    std::ranges::reverse(sum.products);
  Element out = unit.result.element;
  double least = leastNormal(unit.operands[0].element());
  bool local = unit.node.op == Op::MatMul || unit.node.op == Op::ReduceSum ||
               unit.node.op == Op::AvgPool2D ||
               unit.node.attrs.flag(Attr::LocalBound);
  double most = unit.style.edge && !local ? unit.largestIn(0) : 0;
  double acc = 0, reference = 0, bound = 0;
  for (auto [x, w] : sum.products) {
    double product = x * w;
    acc = unit.store(sum.accumulator,
                     unit.style.fuse
                         ? std::fma(x, w, acc)
                         : acc + unit.store(sum.accumulator, product));
    reference += product;
    bound += (x == 0 ? 0 : std::max({most, std::abs(x), least})) * std::abs(w);
  }
  double computed = unit.store(out, acc / sum.divisor) + sum.bias;
  reference = reference / sum.divisor + sum.bias;
  bound = bound / sum.divisor + std::abs(sum.bias);
  double ksb =
      std::ceil(sum.length /
                std::exp2((fractionBits(sum.accumulator) - fractionBits(out)) /
                          2.0)) +
      1;
  return unit.finish(computed, reference,
                     2 * ksb *
                         std::max(bound * epsilon(out) / 2, leastNormal(out)));
}

Sum convolution(const Unit &unit, const Shape &at) {
  const Attributes &attrs = unit.node.attrs;
  const Shape &input = unit.operands[0].shape(),
              &weight = unit.operands[1].shape();
  bool depthwise = unit.node.op == Op::DepthwiseConv2D;
  int64_t oc = at.back();
  Sum sum{.accumulator = *attrs.element(Attr::AccType),
          .bias = unit.read(2, {oc})};
  Shape taps = depthwise ? Shape{weight[0], weight[1]}
                         : Shape(weight.begin() + 1, weight.end());
  sum.length = elementCount(taps);
  for (int64_t k = 0; k < sum.length; ++k) {
    Shape tap = positionOf(k, taps), from = {at[0]};
    bool inside = true;
    for (size_t i = 0; i + 2 < input.size(); ++i) {
      int64_t stride = attrs.ints(Attr::Stride)[i], y = 0;
      if (unit.node.op == Op::TransposeConv2D) {
        y = at[i + 1] - attrs.ints(Attr::OutPad)[2 * i] - tap[i];
        inside &= y % stride == 0;
        y /= stride;
      } else {
        y = at[i + 1] * stride - attrs.ints(Attr::Pad)[2 * i] +
            tap[i] * attrs.ints(Attr::Dilation)[i];
      }
      inside &= 0 <= y && y < input[i + 1];
      from.push_back(y);
    }
    from.push_back(depthwise ? oc / weight[3] : tap.back());
    if (depthwise)
      tap.append({oc / weight[3], oc % weight[3]});
    else
      tap.insert(tap.begin(), oc);
    if (inside || unit.style.multiplyPadding)
      sum.products.emplace_back(inside ? unit.read(0, from) : 0,
                                unit.read(1, tap));
  }
  return sum;
}

Sum matMul(const Unit &unit, const Shape &at) {
  Sum sum{.accumulator = unit.result.element,
          .length = unit.operands[0].shape()[2]};
  for (int64_t c = 0; c < sum.length; ++c)
    sum.products.emplace_back(unit.read(0, {at[0], at[1], c}),
                              unit.read(1, {at[0], c, at[2]}));
  return sum;
}

Sum reduceSum(const Unit &unit, const Shape &at) {
  int64_t axis = unit.node.attrs.integer(Attr::Axis);
  Element type = unit.result.element;
  Sum sum{.accumulator = type == Element::BF16 ? Element::F32 : type,
          .length = unit.operands[0].shape()[axis]};
  for (Shape from = at; from[axis] < sum.length; ++from[axis])
    sum.products.emplace_back(unit.read(0, from), 1);
  return sum;
}

Sum avgPool(const Unit &unit, const Shape &at) {
  Sum sum{.accumulator = *unit.node.attrs.element(Attr::AccType),
          .length = elementCount(unit.node.attrs.ints(Attr::Kernel))};
  for (double value : unit.window(at))
    sum.products.emplace_back(value, 1);
  sum.divisor = static_cast<double>(sum.products.size());
  return sum;
}

Sum fft(const Unit &unit, const Shape &at, bool imaginary) {
  int64_t height = unit.operands[0].shape()[1],
          width = unit.operands[0].shape()[2];
  Sum sum{.accumulator = Element::F32,
          .length = height * width * std::ssize(unit.operands)};
  float turn = 2 * std::numbers::pi_v<float> *
               (unit.node.attrs.flag(Attr::Inverse) ? -1.0F : 1.0F);
  for (int64_t iy = 0; iy < height; ++iy)
    for (int64_t ix = 0; ix < width; ++ix) {
      int64_t ay = iy * at[1] % height, ax = ix * at[2] % width;
      float angle =
          turn * (static_cast<float>(ay) / static_cast<float>(height) +
                  static_cast<float>(ax) / static_cast<float>(width));
      double real = unit.read(0, {at[0], iy, ix});
      if (unit.node.op == Op::FFT2D) {
        sum.products.emplace_back(real, imaginary ? -sinf(angle) : cosf(angle));
        sum.products.emplace_back(unit.read(1, {at[0], iy, ix}),
                                  imaginary ? cosf(angle) : sinf(angle));
      } else if (!imaginary) {
        sum.products.emplace_back(real, cosf(angle));
      } else if ((height > 1 && ay % (height / 2) > 0) ||
                 (width > 1 && ax % (width / 2) > 0)) {
        sum.products.emplace_back(real, -sinf(angle));
      } else if (unit.style.multiplyPadding) {
        sum.products.emplace_back(real, 0);
      }
    }
  return sum;
}

} // namespace

std::optional<std::vector<Tensor>> simulateDotProducts(const Unit &unit) {
  auto each = [&](auto sumAt, auto... more) {
    return unit.map([&](const Shape &at) {
      return evaluate(unit, sumAt(unit, at, more...));
    });
  };
  switch (unit.node.op) {
  case Op::Conv2D:
  case Op::Conv3D:
  case Op::DepthwiseConv2D:
  case Op::TransposeConv2D:
    return {{each(convolution)}};
  case Op::MatMul:
    return {{each(matMul)}};
  case Op::ReduceSum:
    return {{each(reduceSum)}};
  case Op::AvgPool2D:
    return {{each(avgPool)}};
  case Op::FFT2D:
  case Op::RFFT2D:
    return {{each(fft, false), each(fft, true)}};
  default:
    return std::nullopt;
  }
}

} // namespace tosafuzz::testing
