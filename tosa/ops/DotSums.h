// The plain sums inside dot products, for all lanes of a Dot at once. This is
// where a model's time goes. Each lane adds its terms in the order of the
// pseudocode, so the results are the same on every processor.

#pragma once

#include "tosa/ops/Dot.h"

namespace tosafuzz {

/// For operands whose sums fit 32 bits.
void sumProducts(const Dot &dot, const int16_t *inputs, const int16_t *weights,
                 int32_t *sums);

/// Sets of floats, each as a middle and a radius, with its magnitude in the
/// error bound. That is infinite for a set that is not finite.
struct Balls {
  std::vector<double> middle, radius, bound;
  /// Whether each radius is zero, and each bound the middle's magnitude or else
  /// `leastBound`. The middles then say everything.
  bool arePoints = true;
  double leastBound = 0;
};

/// For each lane: the sum of the middles' products, how far the radii can move
/// it, the sum of the bounds' products, and the sum of the weights' bounds.
struct FloatSums {
  std::vector<double> middle, radius, bound, weights;
};

void sumProducts(const Dot &dot, const Balls &inputs, const Balls &weights,
                 FloatSums &sums);

} // namespace tosafuzz
