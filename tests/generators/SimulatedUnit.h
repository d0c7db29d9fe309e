// The arithmetic unit of a simulated implementation, while it runs one
// operator.

#pragma once

#include "SimulatedFloats.h"

#include "llvm/ADT/APFloat.h"

#include <cmath>

namespace tosafuzz::testing {

inline int fractionBits(Element type) {
  return llvm::APFloat::semanticsPrecision(semanticsOf(type)) - 1;
}
inline double epsilon(Element type) { return std::exp2(-fractionBits(type)); }
inline double leastNormal(Element type) {
  return std::exp2(llvm::APFloat::semanticsMinExponent(semanticsOf(type)));
}
inline double largest(Element type) {
  return llvm::APFloat::getLargest(semanticsOf(type)).convertToDouble();
}
inline double ulp(Element type, double value) {
  if (!std::isnormal(value))
    return 0;
  return std::max(std::exp2(std::logb(value)), leastNormal(type)) *
         epsilon(type);
}
inline double roundToward(llvm::RoundingMode mode, Element type, double value) {
  llvm::APFloat rounded(value);
  bool inexact = false;
  rounded.convert(semanticsOf(type), mode, &inexact);
  return rounded.convertToDouble();
}

/// The position in a shape of a row-major index, and back. A size of 1
/// broadcasts.
inline Shape positionOf(int64_t index, llvm::ArrayRef<int64_t> shape) {
  Shape position(shape.size());
  for (size_t i = shape.size(); i-- > 0; index /= shape[i])
    position[i] = index % shape[i];
  return position;
}
inline int64_t indexOf(llvm::ArrayRef<int64_t> position,
                       llvm::ArrayRef<int64_t> shape) {
  int64_t index = 0;
  for (size_t i = 0; i < shape.size(); ++i)
    index = index * shape[i] + (shape[i] == 1 ? 0 : position[i]);
  return index;
}

struct Unit {
  const Node &node;
  llvm::ArrayRef<Tensor> operands;
  const Type &result;
  const Style &style;
  Random &random;

  Element held(Element declared) const {
    return style.wide && fractionBits(*style.wide) > fractionBits(declared)
               ? *style.wide
               : declared;
  }

  /// Rounds to where a value of the declared type is kept.
  double store(Element declared, double value) const {
    Element type = held(declared);
    // A wide value must pass once it is narrowed, which rounding twice may not.
    if (roundTo(declared, roundTo(type, value)) == roundTo(declared, value) ||
        type == declared)
      value = roundTo(type, value);
    bool flushes = style.flush && bitWidth(type) > 8 &&
                   std::abs(value) < leastNormal(type);
    return flushes ? std::copysign(0.0, value) : value;
  }

  double read(size_t operand, llvm::ArrayRef<int64_t> position) const {
    const Tensor &tensor = operands[operand];
    int64_t index = indexOf(position, tensor.shape());
    return isFloat(tensor.element())
               ? store(tensor.element(), tensor.floatAt(index))
               : static_cast<double>(tensor.intAt(index));
  }

  /// The cells of a pooling window that are not padding.
  std::vector<double> window(const Shape &at) const {
    llvm::ArrayRef<int64_t> kernel = node.attrs.ints(Attr::Kernel),
                            stride = node.attrs.ints(Attr::Stride),
                            pad = node.attrs.ints(Attr::Pad);
    const Shape &input = operands[0].shape();
    std::vector<double> cells;
    for (int64_t y = 0; y < input[1]; ++y)
      for (int64_t x = 0; x < input[2]; ++x) {
        int64_t ky = y - at[1] * stride[0] + pad[0];
        int64_t kx = x - at[2] * stride[1] + pad[2];
        if (0 <= ky && ky < kernel[0] && 0 <= kx && kx < kernel[1])
          cells.push_back(read(0, {at[0], y, x, at[3]}));
      }
    return cells;
  }

  /// The largest magnitude in an operand, or NaN if it holds one.
  double largestIn(size_t operand) const {
    double most = 0;
    for (int64_t i = 0; i < operands[operand].size(); ++i) {
      double value = read(operand, positionOf(i, operands[operand].shape()));
      most = std::isnan(value) ? value : std::max(most, std::abs(value));
    }
    return most;
  }

  /// `computed`, or in the edge style the last value on either side of
  /// `reference` that tosa_reference_check_fp_bnd passes.
  double finish(double computed, double reference, double bound) const {
    Element type = result.element;
    if (!style.edge || held(type) != type || !std::isfinite(reference + bound))
      return store(type, computed);
    bool up = random.chance(0.5);
    double end = up ? reference + bound : reference - bound;
    if (std::abs(end) > largest(type))
      return roundTo(type, end * INFINITY);
    double edge = roundToward(up ? llvm::RoundingMode::TowardNegative
                                 : llvm::RoundingMode::TowardPositive,
                              type, end);
    if (edge == 0)
      return up ? 0.0 : -0.0;
    return std::abs(edge - reference) <= bound ? edge : store(type, computed);
  }
  double finish(double reference, double bound) const {
    return finish(reference, reference, bound);
  }

  /// A result tensor from a function of the position.
  Tensor map(llvm::function_ref<double(const Shape &)> at) const {
    std::vector<int64_t> words(elementCount(result.shape));
    for (size_t i = 0; i < words.size(); ++i) {
      double value = at(positionOf(i, result.shape));
      words[i] = isFloat(result.element) ? std::bit_cast<int64_t>(value)
                 : value >= 0x1p63       ? INT64_MAX
                                         : static_cast<int64_t>(value);
    }
    return Tensor::ofWords(result.element, result.shape, std::move(words));
  }
};

/// The convolutions, MATMUL, REDUCE_SUM, AVG_POOL2D and the FFTs.
std::optional<std::vector<Tensor>> simulateDotProducts(const Unit &unit);

} // namespace tosafuzz::testing
