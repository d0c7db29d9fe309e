// What the JIT changes in a program's LLVM IR in order to call it.

#pragma once

#include <cstddef>
#include <cstdint>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace tosafuzz {

class Buffers;

inline constexpr const char *kEntry = "tosafuzz_entry";
using Entry = void(const int64_t *arguments, int64_t *results);

/// Makes an Entry of `main`, which may then be gone. Descriptors are all 64-bit
/// words, so it need not know what they describe. False if `main` takes or
/// gives others.
bool addEntry(llvm::Function &main, size_t argumentWords, size_t resultWords);

/// Has the program allocate from `buffers`. It comes after optimization, which
/// should know malloc for what it is.
void redirectAllocation(llvm::Module &module, Buffers &buffers);

/// Takes each field of a memref's descriptor from where it was put in, and
/// drops the descriptors. The fast instruction selector knows no aggregates,
/// and hands each block that has one to the slow selector.
void dissolveDescriptors(llvm::Module &module);

} // namespace tosafuzz
