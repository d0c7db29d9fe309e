#include "compiler/mlir/interpreter/Slice.h"

namespace tosafuzz::interpreter {

std::optional<Slice> sliceOf(Machine &machine,
                             mlir::OffsetSizeAndStrideOpInterface op,
                             const Shape &whole) {
  std::optional<Shape> offsets = machine.integers(op.getMixedOffsets());
  std::optional<Shape> sizes = machine.integers(op.getMixedSizes());
  std::optional<Shape> strides = machine.integers(op.getMixedStrides());
  if (!offsets || !sizes || !strides)
    return std::nullopt;
  Slice slice{*offsets, *sizes, *strides};
  if (slice.liesIn(whole))
    return slice;
  machine.undefined(op, "a slice is out of bounds",
                    "offsets " + listOf(*offsets) + ", sizes " +
                        listOf(*sizes) + ", strides " + listOf(*strides) +
                        " of " + listOf(whole));
  return std::nullopt;
}

} // namespace tosafuzz::interpreter
