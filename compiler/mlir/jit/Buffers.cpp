#include "compiler/mlir/jit/Buffers.h"

#include "compiler/mlir/Bytes.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {

/// Room on both sides of an allocation, and its alignment.
static constexpr size_t kMargin = 64;
/// No run of ours has larger results, so such sizes are garbage.
static constexpr int64_t kMaxResultElements = int64_t(1) << 28;
static constexpr int64_t kMaxResultRank = 64;

// A ranked descriptor is two pointers and an offset, then sizes, then strides.
// An unranked one is a rank and the address of a ranked one.
enum : size_t { AlignedWord = 1, OffsetWord, SizeWords };

char *Buffers::allocate(size_t size) {
  if (size > SIZE_MAX / 2)
    return nullptr;
  auto *start =
      static_cast<char *>(arena.Allocate(size + 2 * kMargin, kMargin));
  std::memset(start, kFill, size + 2 * kMargin);
  allocations.emplace_back(start + kMargin, size);
  return start + kMargin;
}

bool Buffers::wereOverrun() const {
  auto isIntact = [](const char *margin) {
    return std::all_of(margin, margin + kMargin,
                       [](char byte) { return uint8_t(byte) == kFill; });
  };
  return !llvm::all_of(allocations, [&](llvm::ArrayRef<char> bytes) {
    return isIntact(bytes.begin() - kMargin) && isIntact(bytes.end());
  });
}

void Buffers::pass(const Tensor &tensor, const Type &type,
                   std::vector<int64_t> &words) {
  size_t size = bufferBytes(type.element);
  char *data = allocate(tensor.size() * size);
  storeElements(tensor, tensor.size(), type.element, size, data);

  auto address = reinterpret_cast<int64_t>(data);
  llvm::ArrayRef<int64_t> shape = tensor.shape();
  std::vector<int64_t> descriptor = {address, address, 0};
  llvm::append_range(descriptor, shape);
  for (size_t i = 0; i < shape.size(); ++i)
    descriptor.push_back(elementCount(shape.drop_front(i + 1)));
  if (type.ranked) {
    llvm::append_range(words, descriptor);
    return;
  }
  char *copy = allocate(descriptor.size() * sizeof(int64_t));
  std::memcpy(copy, descriptor.data(), descriptor.size() * sizeof(int64_t));
  words.push_back(static_cast<int64_t>(shape.size()));
  words.push_back(reinterpret_cast<int64_t>(copy));
}

size_t Buffers::wordCount(const Type &type) {
  return type.ranked ? SizeWords + 2 * type.shape.size() : 2;
}

llvm::Expected<Tensor> Buffers::receive(const Type &type,
                                        const int64_t *words) {
  int64_t rank = type.ranked ? std::ssize(type.shape) : words[0];
  if (rank < 0 || rank > kMaxResultRank)
    return llvm::createStringError("a result has rank " + llvm::Twine(rank));
  if (!type.ranked)
    words = reinterpret_cast<const int64_t *>(words[1]);
  Shape shape(words + SizeWords, words + SizeWords + rank);
  const int64_t *strides = words + SizeWords + rank;
  for (int64_t size : shape)
    if (size < 0 || elementCount(shape) > kMaxResultElements)
      return llvm::createStringError("a result has an impossible size");

  const auto *data = reinterpret_cast<const char *>(words[AlignedWord]);
  auto size = static_cast<int64_t>(bufferBytes(type.element));
  std::vector<int64_t> values(elementCount(shape));
  Shape index(rank, 0);
  int64_t offset = words[OffsetWord];
  bool isContiguous = true;
  for (int64_t axis = 0; axis < rank; ++axis)
    isContiguous &= strides[axis] ==
                    elementCount(llvm::ArrayRef(shape).drop_front(axis + 1));
  if (isContiguous) {
    loadBits(type.element, data + offset * size, size, values);
    return Tensor::ofWords(type.element, shape, std::move(values));
  }
  for (int64_t &value : values) {
    value = loadElement(type.element, size, data + offset * size);
    for (int64_t axis = rank - 1; axis >= 0; --axis) {
      offset += strides[axis];
      if (++index[axis] < shape[axis])
        break;
      offset -= strides[axis] * std::exchange(index[axis], 0);
    }
  }
  return Tensor::ofWords(type.element, shape, std::move(values));
}

} // namespace tosafuzz
