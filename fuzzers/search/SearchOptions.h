// What a search is to cover.

#pragma once

#include "generators/Generator.h"

namespace tosafuzz {

struct SearchOptions {
  std::vector<Oracle> oracles;
  GeneratorOptions generator;
  /// Programs to try first and then to mutate around, for any oracle.
  std::vector<Case> starts;
  /// The size classes to draw evenly from, or none for the usual mix.
  std::vector<SizeClass> sizes;
  /// The compiler is a whole back end, which shows no steps.
  bool isBlackBox = false;
  /// Without it nothing is kept, bred or promoted.
  bool feedback = true;

  /// Whether a stored case is one that these options could have made.
  bool admits(const Case &testCase) const;
};

} // namespace tosafuzz
