// Converts between the 64-bit word that a Tensor holds for an element, and the
// element's own bit pattern, as in memory and in files.

#pragma once

#include "tosa/ir/Type.h"

namespace tosafuzz {

/// Bits above the type's width are zero.
uint64_t toBits(Element element, int64_t word);

/// Bits above the type's width are ignored.
int64_t fromBits(Element element, uint64_t bits);

/// The same for whole arrays, whose elements are little-endian and `size` bytes
/// apart.
void storeBits(Element element, llvm::ArrayRef<int64_t> words, size_t size,
               char *to);
void loadBits(Element element, const char *from, size_t size,
              llvm::MutableArrayRef<int64_t> words);

} // namespace tosafuzz
