// The memory of one run of compiled code, and the memref descriptors through
// which tensors enter and leave it.

#pragma once

#include "tosa/ir/Tensor.h"

#include "llvm/Support/Allocator.h"
#include "llvm/Support/Error.h"

namespace tosafuzz {

/// Everything is freed together, so results may alias arguments or each other.
class Buffers {
public:
  /// What fresh memory holds, so that a read of it is the same in every run.
  static constexpr uint8_t kFill = 0xA5;

  char *allocate(size_t size);
  /// Whether something was written just before or after an allocation.
  bool wereOverrun() const;

  /// Appends the words that a function takes for an argument of this type.
  void pass(const Tensor &tensor, const Type &type,
            std::vector<int64_t> &words);

  /// How many words a descriptor has.
  static size_t wordCount(const Type &type);

  /// Copies the tensor out of a descriptor.
  static llvm::Expected<Tensor> receive(const Type &type, const int64_t *words);

private:
  llvm::BumpPtrAllocator arena;
  std::vector<llvm::ArrayRef<char>> allocations;
};

} // namespace tosafuzz
