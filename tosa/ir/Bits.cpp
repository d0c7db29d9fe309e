#include "tosa/ir/Bits.h"

#include "tosa/ir/Format.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <bit>
#include <cstring>

namespace tosafuzz {

static uint64_t maskOf(Element element) {
  return llvm::maskTrailingOnes<uint64_t>(bitWidth(element));
}

/// What to add to a narrow normal float's bits, once they are shifted into a
/// double's places.
static uint64_t biasOf(const Format &format) {
  return std::bit_cast<uint64_t>(format.leastNormal / 2);
}

uint64_t toBits(Element element, int64_t word) {
  if (!isFloat(element) || element == Element::F64)
    return word & maskOf(element);
  auto value = std::bit_cast<double>(word);
  if (element == Element::F32)
    return std::bit_cast<uint32_t>(static_cast<float>(value));
  const Format &format = formatOf(element);
  double magnitude = std::abs(format.round(value));
  unsigned shift = 52 - format.fractionBits;
  uint64_t sign = uint64_t(1) << (bitWidth(element) - 1);
  uint64_t infinity = (sign - 1) >> format.fractionBits << format.fractionBits;
  uint64_t bits = 0;
  if (std::isnan(magnitude))
    bits = format.hasInfinity
               ? infinity | uint64_t(1) << (format.fractionBits - 1)
               : sign - 1;
  else if (std::isinf(magnitude))
    bits = infinity;
  else if (magnitude < format.leastNormal)
    bits = static_cast<uint64_t>(magnitude / format.spacing(0));
  else
    bits = (std::bit_cast<uint64_t>(magnitude) - biasOf(format)) >> shift;
  return std::signbit(value) ? bits | sign : bits;
}

int64_t fromBits(Element element, uint64_t bits) {
  if (element == Element::F64)
    return static_cast<int64_t>(bits);
  if (!isFloat(element))
    return wrapTo(element, static_cast<int64_t>(bits));
  if (element == Element::F32)
    return std::bit_cast<int64_t>(
        double(std::bit_cast<float>(static_cast<uint32_t>(bits))));
  const Format &format = formatOf(element);
  uint64_t sign = uint64_t(1) << (bitWidth(element) - 1);
  uint64_t magnitude = bits & (sign - 1);
  // As a double's bits, it differs only by the bias of its exponent.
  double value =
      magnitude >> format.fractionBits == 0
          ? double(magnitude) * format.spacing(0)
          : std::bit_cast<double>((magnitude << (52 - format.fractionBits)) +
                                  biasOf(format));
  if (value > format.largest)
    value = format.hasInfinity && value == binadeOf(value) ? kInfinity : kNaN;
  return std::bit_cast<int64_t>(bits & sign ? -value : value);
}

/// Calls `loop` with the size, and with f32, as constants where that is
/// possible. The compiler then makes a tight loop of each.
template <typename Loop>
static void specialize(Element element, size_t size, Loop loop) {
  if (element == Element::F32 && size == 4)
    loop(std::integral_constant<Element, Element::F32>(),
         std::integral_constant<size_t, 4>());
  else if (size == 8)
    loop(element, std::integral_constant<size_t, 8>());
  else if (size == 4)
    loop(element, std::integral_constant<size_t, 4>());
  else if (size == 2)
    loop(element, std::integral_constant<size_t, 2>());
  else if (size == 1)
    loop(element, std::integral_constant<size_t, 1>());
  else
    loop(element, size);
}

void storeBits(Element element, llvm::ArrayRef<int64_t> words, size_t size,
               char *to) {
  uint64_t mask = maskOf(element);
  specialize(element, size, [&](auto type, auto bytes) {
    for (auto [index, word] : llvm::enumerate(words)) {
      uint64_t bits = isFloat(type) ? toBits(type, word) : word & mask;
      std::memcpy(to + index * bytes, &bits, bytes);
    }
  });
}

void loadBits(Element element, const char *from, size_t size,
              llvm::MutableArrayRef<int64_t> words) {
  unsigned spare = 64 - bitWidth(element);
  bool isSigned = !isFloat(element) && minOf(element) < 0;
  specialize(element, size, [&](auto type, auto bytes) {
    for (auto [index, word] : llvm::enumerate(words)) {
      uint64_t bits = 0;
      std::memcpy(&bits, from + index * bytes, bytes);
      word = isSigned ? int64_t(bits << spare) >> spare : fromBits(type, bits);
    }
  });
}

} // namespace tosafuzz
