// Concrete tensor values.

#pragma once

#include "tosa/ir/Type.h"

#include <bit>
#include <memory>
#include <tuple>
#include <vector>

namespace tosafuzz {

/// An immutable row-major tensor that is cheap to copy. Each element is one
/// 64-bit word: an integer's value, or the bits of the double that equals a
/// float. A tensor whose elements are all the same stores a single word.
class Tensor {
public:
  /// A rank-0 i32 zero.
  Tensor();

  /// Each takes one value per element, or a single value for all of them.
  /// `ofFloats` rounds to the element type; `ofInts` wraps.
  static Tensor ofWords(Element element, Shape shape,
                        std::vector<int64_t> words);
  static Tensor ofInts(Element element, Shape shape,
                       std::vector<int64_t> values);
  static Tensor ofFloats(Element element, Shape shape,
                         llvm::ArrayRef<double> values);

  Element element() const { return elementType; }
  const Shape &shape() const { return sizes; }
  Type type() const { return {elementType, sizes}; }
  int64_t size() const { return elementCount(sizes); }
  bool isSplat() const { return storage->size() == 1; }

  int64_t intAt(int64_t index) const {
    return (*storage)[isSplat() ? 0 : index];
  }
  double floatAt(int64_t index) const {
    return std::bit_cast<double>(intAt(index));
  }
  /// The stored words: one for a splat, otherwise one per element.
  llvm::ArrayRef<int64_t> words() const { return *storage; }
  /// One word per element.
  std::vector<int64_t> expandedWords() const;

  /// The same elements under a shape of the same size; any shape for a splat.
  Tensor reshaped(Shape shape) const {
    Tensor tensor = *this;
    tensor.sizes = std::move(shape);
    return tensor;
  }

  /// Bitwise: NaN equals NaN, and the zeros differ.
  bool operator==(const Tensor &other) const;

  /// For support/Wire.h.
  using WireParts = std::tuple<Element, Shape, std::vector<int64_t>>;
  auto wireParts() const { return std::tie(elementType, sizes, *storage); }
  static Tensor fromWireParts(WireParts parts) {
    return std::apply(ofWords, std::move(parts));
  }

private:
  Tensor(Element element, Shape shape, std::vector<int64_t> words);

  Element elementType;
  Shape sizes;
  std::shared_ptr<const std::vector<int64_t>> storage;
};

/// A short decimal that reads back to the same value of a float type, or "nan",
/// "inf" or "-inf".
std::string formatFloat(Element element, double value);
/// One element as text.
std::string formatElement(const Tensor &tensor, int64_t index);
/// "2x2xi32 [1, 2, 3, 4]", cut after `limit` elements.
std::string toString(const Tensor &tensor, int64_t limit = 32);

} // namespace tosafuzz
