// Targets that only just have, or only just lack, what a program needs.

#include "generators/faults/Faults.h"

#include "tosa/spec/Legality.h"

namespace tosafuzz {

/// Removes a feature, and with a profile the extensions of that profile alone.
/// The last profile stays.
static Target without(Target target, Feature feature) {
  using enum Feature;
  Features lost = featuresOf({feature});
  if (feature == ProInt)
    lost |= featuresOf({Int16, Int4, DoubleRound, InexactRound});
  if (feature == ProFp)
    lost |= featuresOf({Bf16, Fp8E4M3, Fp8E5M2, Fft});
  if (target.features & ~lost & featuresOf({ProInt, ProFp}))
    target.features &= ~lost;
  return target;
}

Target edgeTarget(const Program &program, const Target &whole, Random &random) {
  std::vector<Feature> features = allFeatures().vec();
  llvm::erase_if(features,
                 [&](Feature feature) { return !whole.lists(feature); });
  random.shuffle(features);
  Target least = whole;
  std::vector<Feature> needed;
  for (Feature feature : features) {
    Target smaller = without(least, feature);
    if (smaller == least)
      continue;
    if (checkProgram(program, smaller).isLegal())
      least = smaller;
    else
      needed.push_back(feature);
  }
  if (needed.empty() || random.chance(0.5))
    return least;
  return without(whole, random.pick(needed));
}

} // namespace tosafuzz
