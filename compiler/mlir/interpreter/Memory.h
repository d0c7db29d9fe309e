// Buffers, and the checks on each access to one: that it is in bounds, that the
// memory is still there and may be written, and that no other iteration of a
// parallel loop touches it.

#pragma once

#include "compiler/mlir/interpreter/Machine.h"

namespace tosafuzz::interpreter {

/// One allocation.
struct Storage {
  enum class Owner : uint8_t { Heap, Stack, Caller, Global, Constant };
  Owner owner = Owner::Heap;
  bool freed = false;
  /// For each cell, the Machine::time of a write and of a read inside a
  /// parallel loop, or 0. They are empty until there is one.
  std::vector<uint32_t> writes;
  std::vector<uint32_t> reads;
};

/// Where a buffer's elements lie among the cells of its allocation.
struct View {
  std::shared_ptr<Storage> storage;
  int64_t offset = 0;
  Shape strides;
  /// For a buffer of vectors their shape. Each takes that many cells.
  Shape lanes;
};

/// Makes a tensor's cells a buffer, which nothing else may then share.
Array asBuffer(Array tensor, Storage::Owner owner);
/// Another view of a buffer's allocation.
Array viewOf(const Array &buffer, Shape shape, int64_t offset, Shape strides);

/// Those of a buffer, or the row-major ones of anything else.
Shape stridesOf(const Array &array);
inline int64_t offsetOf(const Array &array) {
  return array.view ? array.view->offset : 0;
}
/// Whether the strides and the offset that a type states are the array's.
bool admitsLayout(mlir::Type type, const Array &array);

bool isInBounds(llvm::ArrayRef<int64_t> index, llvm::ArrayRef<int64_t> shape);
/// The position of an element among the array's cells. The run stops if it is
/// out of bounds.
std::optional<int64_t> positionOf(Machine &machine, mlir::Operation *op,
                                  const Array &array,
                                  llvm::ArrayRef<int64_t> index);

/// These take tensors too. A tensor that is stored to must not be shared.
bool load(Machine &machine, mlir::Operation *op, const Array &array,
          int64_t position, Cell &cell);
bool store(Machine &machine, mlir::Operation *op, const Array &array,
           int64_t position, Cell cell);
bool loadAt(Machine &machine, mlir::Operation *op, const Array &array,
            llvm::ArrayRef<int64_t> index, Cell &cell);
bool storeAt(Machine &machine, mlir::Operation *op, const Array &array,
             llvm::ArrayRef<int64_t> index, Cell cell);

/// Makes `tensor` a copy of the elements of a buffer.
bool snapshot(Machine &machine, mlir::Operation *op, const Array &buffer,
              Array &tensor);
bool copyInto(Machine &machine, mlir::Operation *op, const Array &from,
              const Array &buffer);
bool release(Machine &machine, mlir::Operation *op, const Array &buffer);

} // namespace tosafuzz::interpreter
