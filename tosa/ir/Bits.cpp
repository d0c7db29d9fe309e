#include "tosa/ir/Bits.h"

#include "llvm/ADT/APFloat.h"

#include <bit>

namespace tosafuzz {

static uint64_t maskOf(Element element) {
  return llvm::maskTrailingOnes<uint64_t>(bitWidth(element));
}

uint64_t toBits(Element element, int64_t word) {
  if (!isFloat(element) || element == Element::F64)
    return word & maskOf(element);
  auto value = std::bit_cast<double>(word);
  if (element == Element::F32)
    return std::bit_cast<uint32_t>(static_cast<float>(value));
  llvm::APFloat narrow(value);
  bool inexact = false;
  narrow.convert(semanticsOf(element), llvm::APFloat::rmNearestTiesToEven,
                 &inexact);
  return narrow.bitcastToAPInt().getZExtValue();
}

int64_t fromBits(Element element, uint64_t bits) {
  if (element == Element::F64)
    return static_cast<int64_t>(bits);
  if (!isFloat(element))
    return wrapTo(element, static_cast<int64_t>(bits));
  if (element == Element::F32)
    return std::bit_cast<int64_t>(
        double(std::bit_cast<float>(static_cast<uint32_t>(bits))));
  llvm::APFloat value(semanticsOf(element),
                      llvm::APInt(bitWidth(element), bits & maskOf(element)));
  return std::bit_cast<int64_t>(value.convertToDouble());
}

} // namespace tosafuzz
