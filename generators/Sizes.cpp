#include "generators/Sizes.h"

#include "generators/Policy.h"
#include "tosa/eval/Work.h"

namespace tosafuzz {

llvm::ArrayRef<SizeClass> allSizeClasses() {
  using enum SizeClass;
  static constexpr SizeClass kAll[] = {Tiny, Tile, Layer, Values};
  return kAll;
}

llvm::StringRef nameOf(SizeClass sizes) {
  static constexpr llvm::StringLiteral kNames[] = {"tiny", "tile", "layer",
                                                   "values"};
  return kNames[static_cast<size_t>(sizes)];
}

SizeClass sizeClassOf(const Program &program) {
  int64_t largest = largestTensor(program);
  if (largest <= policy::kResultGrowth * policy::kLargeElements)
    return SizeClass::Tiny;
  return largest <= policy::kResultGrowth * policy::kTileElements
             ? SizeClass::Tile
             : SizeClass::Layer;
}

int64_t drawLargeSize(SizeClass sizes, Random &random) {
  if (sizes == SizeClass::Layer)
    return random.pick(
        {3, 10, 16, 24, 32, 32, 48, 64, 64, 96, 128, 144, 192, 256, 384});
  if (random.chance(0.2))
    return random.pick({5, 7, 11, 13, 19, 23, 29, 37, 47, 61, 97, 131});
  if (random.chance(0.1))
    return random.between(2, 70);
  return random.pick({4, 8, 16, 16, 32, 32, 64, 128}) +
         random.pick({-1, 0, 0, 1, 1, 2});
}

static Shape drawLayerShape(int64_t rank, Random &random) {
  Shape shape(rank, 1);
  if (rank >= 3)
    shape[0] = random.pick({1, 1, 1, 2, 4, 8, 12});
  if (rank >= 4) {
    shape[rank - 3] = random.pick({7, 7, 8, 14, 14, 16, 25, 28, 32, 56});
    shape[rank - 2] =
        random.chance(0.8) ? shape[rank - 3] : random.pick({1, 5, 10});
  } else if (rank >= 2) {
    shape[rank - 2] = random.pick({1, 16, 40, 49, 64, 77, 128, 197});
  }
  shape.back() = drawLargeSize(SizeClass::Layer, random);
  return shape;
}

Shape drawLargeShape(SizeClass sizes, int64_t rank, int64_t maxElements,
                     Random &random) {
  if (rank == 0)
    return {};
  Shape shape = drawLayerShape(rank, random);
  if (sizes == SizeClass::Tile)
    for (auto [axis, size] : llvm::enumerate(shape))
      size = axis == 0 && rank >= 3 && random.chance(0.7)
                 ? random.between(1, 2)
                 : drawLargeSize(sizes, random);
  // Two axes keep their sizes for as long as the others can give way.
  std::array<int64_t, 2> kept = {
      random.chance(0.85) ? rank - 1 : random.between(0, rank - 1),
      random.between(rank >= 3 && random.chance(0.8),
                     std::max<int64_t>(rank - 2, 0))};
  for (int tries = 0; elementCount(shape) > maxElements; ++tries)
    if (int64_t axis = random.below(rank);
        tries > 8 * rank || !llvm::is_contained(kept, axis))
      shape[axis] = (shape[axis] + 1) / 2;
  return shape;
}

} // namespace tosafuzz
