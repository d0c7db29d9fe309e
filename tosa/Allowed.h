// The set of values that conforming implementations may give for a tensor.

#pragma once

#include "tosa/Tensor.h"

namespace tosafuzz {

struct IntRange {
  int64_t low = 0;
  int64_t high = 0;
};

/// Immutable and cheap to copy.
class Allowed {
public:
  /// Exactly the given values.
  explicit Allowed(const Tensor &tensor);

  Element element() const;
  const Shape &shape() const;
  int64_t size() const { return elementCount(shape()); }

  /// For an integer or boolean element.
  IntRange rangeAt(int64_t index) const;

  /// One allowed value per element; after a nominal evaluation, the only one.
  Tensor representative() const;

  /// How many elements are tight: one integer, or floats within 2^-10 relative
  /// for f32 and 8 ulp for narrower types.
  int64_t tightCount() const;

  /// "3", "1.5 .. 1.75", "0 or nan".
  std::string describe(int64_t index) const;
};

} // namespace tosafuzz
