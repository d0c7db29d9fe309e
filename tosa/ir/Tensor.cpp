#include "tosa/ir/Tensor.h"

#include "llvm/ADT/STLExtras.h"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace tosafuzz {

Tensor::Tensor() : Tensor(Element::I32, {}, {0}) {}

Tensor::Tensor(Element element, Shape shape, std::vector<int64_t> words)
    : elementType(element), sizes(std::move(shape)) {
  // NaNs have no sign or payload that TOSA defines, so they are one value.
  if (isFloat(element))
    for (int64_t &word : words)
      if (std::isnan(std::bit_cast<double>(word)))
        word = std::bit_cast<int64_t>(std::numeric_limits<double>::quiet_NaN());
  if (words.size() > 1 && llvm::all_equal(words))
    words = std::vector<int64_t>{words.front()};
  storage = std::make_shared<const std::vector<int64_t>>(std::move(words));
}

Tensor Tensor::ofWords(Element element, Shape shape,
                       std::vector<int64_t> words) {
  return {element, std::move(shape), std::move(words)};
}

Tensor Tensor::ofInts(Element element, Shape shape,
                      std::vector<int64_t> values) {
  for (int64_t &value : values)
    value = wrapTo(element, value);
  return {element, std::move(shape), std::move(values)};
}

Tensor Tensor::ofFloats(Element element, Shape shape,
                        llvm::ArrayRef<double> values) {
  std::vector<int64_t> words;
  words.reserve(values.size());
  for (double value : values)
    words.push_back(std::bit_cast<int64_t>(roundTo(element, value)));
  return {element, std::move(shape), std::move(words)};
}

std::vector<int64_t> Tensor::expandedWords() const {
  return isSplat() ? std::vector<int64_t>(size(), intAt(0)) : *storage;
}

bool Tensor::operator==(const Tensor &other) const {
  return elementType == other.elementType && sizes == other.sizes &&
         (storage == other.storage || *storage == *other.storage);
}

std::string formatFloat(Element element, double value) {
  if (std::isnan(value))
    return "nan";
  std::array<char, 32> text{};
  char *end =
      element == Element::F64
          ? std::to_chars(text.begin(), text.end(), value).ptr
          : std::to_chars(text.begin(), text.end(), static_cast<float>(value))
                .ptr;
  return {text.begin(), end};
}

std::string formatElement(const Tensor &tensor, int64_t index) {
  if (isFloat(tensor.element()))
    return formatFloat(tensor.element(), tensor.floatAt(index));
  return std::to_string(tensor.intAt(index));
}

std::string toString(const Tensor &tensor, int64_t limit) {
  std::string text;
  for (int64_t size : tensor.shape())
    text += std::to_string(size) + "x";
  text += nameOf(tensor.element()).str() + " [";
  for (int64_t i = 0; i < std::min(tensor.size(), limit); ++i)
    text += (i ? ", " : "") + formatElement(tensor, i);
  return text + (tensor.size() > limit ? ", ...]" : "]");
}

} // namespace tosafuzz
