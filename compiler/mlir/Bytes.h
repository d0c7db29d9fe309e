// Tensors as the arrays that MLIR's attributes and buffers hold: little-endian
// elements of a whole number of bytes.

#pragma once

#include "tosa/ir/Bits.h"
#include "tosa/ir/Tensor.h"

#include <cstring>

namespace tosafuzz {

/// An element's size in an attribute: 6 for i48.
inline size_t attributeBytes(Element element) {
  return (bitWidth(element) + 7) / 8;
}

/// An element's size in a buffer: 8 for i48.
inline size_t bufferBytes(Element element) {
  return std::bit_ceil(attributeBytes(element));
}

/// Writes the first `count` elements, as `element`s of `size` bytes.
inline void storeElements(const Tensor &tensor, int64_t count, Element element,
                          size_t size, char *to) {
  if (tensor.isSplat())
    storeBits(element, std::vector<int64_t>(count, tensor.intAt(0)), size, to);
  else
    storeBits(element, tensor.words().take_front(count), size, to);
}

inline int64_t loadElement(Element element, size_t size, const char *from) {
  uint64_t bits = 0;
  std::memcpy(&bits, from, size);
  return fromBits(element, bits);
}

} // namespace tosafuzz
