// The size classes of generated programs, and the sizes and shapes of the large
// ones. Back ends go wrong at a tile's edge and in a vector's tail, where tiny
// programs never get.

#pragma once

#include "support/Random.h"
#include "tosa/ir/Program.h"

namespace tosafuzz {

enum class SizeClass : uint8_t {
  /// A few elements along each axis: enough for folds and verifiers.
  Tiny,
  /// Several axes at once around the sizes of vectors and tiles.
  Tile,
  /// The shapes of real networks' layers.
  Layer,
  /// An elementwise operator or two, on thousands of values in one tensor.
  Values,
};

llvm::ArrayRef<SizeClass> allSizeClasses();
llvm::StringRef nameOf(SizeClass sizes);

/// Tiny, Tile or Layer, going by the program's largest tensor.
SizeClass sizeClassOf(const Program &program);

/// For Tile and Layer: one size, such as a number of channels; and a shape of
/// at most `maxElements`, with the batch first and the channels last.
int64_t drawLargeSize(SizeClass sizes, Random &random);
Shape drawLargeShape(SizeClass sizes, int64_t rank, int64_t maxElements,
                     Random &random);

} // namespace tosafuzz
