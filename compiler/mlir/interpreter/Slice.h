// A strided part of a tensor or of a buffer.

#pragma once

#include "compiler/mlir/interpreter/Machine.h"

#include "mlir/Interfaces/ViewLikeInterface.h"
#include "llvm/ADT/SmallBitVector.h"

namespace tosafuzz::interpreter {

struct Slice {
  Shape offsets, sizes, strides;

  bool liesIn(const Shape &shape) const {
    for (auto [offset, size, stride, extent] :
         llvm::zip(offsets, sizes, strides, shape)) {
      __int128 last = offset + __int128(size - 1) * stride;
      if (size < 0 || (size > 0 && (offset < 0 || offset >= extent ||
                                    last < 0 || last >= extent)))
        return false;
    }
    return true;
  }

  /// Visits each element's position in the slice and in the whole.
  template <typename Visit>
  void forEach(const Shape &shape, Visit visit) const {
    Shape index(sizes.size());
    for (int64_t i = 0, count = elementCount(sizes); i < count; ++i) {
      int64_t position = 0;
      for (size_t axis = 0; axis < shape.size(); ++axis)
        position = position * shape[axis] + offsets[axis] +
                   index[axis] * strides[axis];
      visit(i, position);
      advance(index, sizes);
    }
  }

  void paste(const Array &part, Array &whole) const {
    Cells &cells = whole.edit();
    forEach(whole.shape,
            [&](int64_t from, int64_t to) { cells[to] = (*part.cells)[from]; });
  }

  Shape sizesWithout(const llvm::SmallBitVector &dropped) const {
    Shape kept;
    for (auto [axis, size] : llvm::enumerate(sizes))
      if (!dropped[axis])
        kept.push_back(size);
    return kept;
  }
};

/// The part that an operation names. The run stops if it is not within `whole`.
std::optional<Slice> sliceOf(Machine &machine,
                             mlir::OffsetSizeAndStrideOpInterface op,
                             const Shape &whole);

} // namespace tosafuzz::interpreter
