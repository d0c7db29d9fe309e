#include "fuzzers/search/SizeMix.h"

#include "generators/Policy.h"

namespace tosafuzz {

/// The chances of tiny, tile, layer and values.
using Mix = std::array<double, 4>;

/// Where a tiny case takes a millisecond, a tile takes thirty and a layer three
/// hundred. So small chances are a fair share of the time.
static Mix mixFor(Oracle oracle, const SearchOptions &options) {
  if (options.isBlackBox)
    return {0.18, 0.47, 0.25, 0.1};
  if (options.generator.passes)
    return {0.94, 0.03, 0.001, 0.029};
  switch (*infoOf(oracle).runsAt) {
  case IRLevel::Tosa:
    return {0.998, 0.002, 0.0001, 0};
  case IRLevel::Llvm:
    return {0.42, 0.45, 0.05, 0.08};
  case IRLevel::Loops:
    return {0.985, 0.01, 0, 0.005};
  default:
    return {0.989, 0.004, 0.0001, 0.007};
  }
}

SizeClass drawSizeClass(Oracle oracle, const SearchOptions &options,
                        Random &random) {
  if (!comparesValues(oracle))
    return SizeClass::Tiny;
  if (!options.sizes.empty())
    return random.pick(options.sizes);
  return allSizeClasses()[*drawWeighted(mixFor(oracle, options), random)];
}

} // namespace tosafuzz
