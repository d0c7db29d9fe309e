#include "compiler/opt/Booleans.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

namespace tosafuzz {

/// The number of elements, if `type` starts as "tensor<2x3xi1>" does. Else 0.
static uint64_t booleansIn(llvm::StringRef type) {
  type = type.split('<').second;
  uint64_t count = 1;
  for (uint64_t size = 0;
       !type.consumeInteger(10, size) && type.consume_front("x");)
    count = llvm::SaturatingMultiply(count, size);
  return type.starts_with("i1>") || type.starts_with("i1,") ? count : 0;
}

static std::string repack(llvm::StringRef text, bool packs) {
  constexpr llvm::StringLiteral kOpening = "dense<\"0x";
  std::string result;
  for (size_t at = 0; (at = text.find(kOpening)) != llvm::StringRef::npos;) {
    result += text.take_front(at + kOpening.size());
    text = text.drop_front(at + kOpening.size());
    llvm::StringRef digits = text.take_while(llvm::isHexDigit);
    uint64_t count = booleansIn(text.drop_front(digits.size()));
    uint64_t packed = llvm::divideCeil(count, 8);
    if (count < 2 || digits.size() / 2 != (packs ? count : packed))
      continue;
    std::string from = llvm::fromHex(digits), to(packs ? packed : count, 0);
    for (uint64_t i = 0; i < count; ++i) {
      if (packs)
        to[i / 8] = char(to[i / 8] | (from[i] != 0) << i % 8);
      else
        to[i] = char(from[i / 8] >> i % 8 & 1);
    }
    result += llvm::toHex(to);
    text = text.drop_front(digits.size());
  }
  return result.append(text);
}

std::string packBooleans(llvm::StringRef text) { return repack(text, true); }
std::string unpackBooleans(llvm::StringRef text) { return repack(text, false); }

} // namespace tosafuzz
