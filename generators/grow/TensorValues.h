// Tensor values that favour the edges of their type, and the domains that keep
// an operand clear of a REQUIRE.

#pragma once

#include "support/Random.h"
#include "tosa/ir/Program.h"

#include <limits>

namespace tosafuzz {

/// The values that an operand may take, within those of its type. The bounds
/// hold for floats too, which then are finite.
struct Domain {
  int64_t low = std::numeric_limits<int64_t>::min();
  int64_t high = std::numeric_limits<int64_t>::max();
  bool noNan = false;
  bool noZero = false;
  /// No value repeats along the last axis.
  bool distinct = false;

  bool isBounded() const {
    return low != Domain().low || high != Domain().high;
  }
  bool contains(const Tensor &tensor) const;
  bool contains(Element element, int64_t word) const;
};

/// The domain of a node's operand, whose type is `element`. `result` is the
/// type of the node's result, and `first` the shape of its first operand.
Domain domainOf(const Node &node, size_t operand, Element element,
                Element result, llvm::ArrayRef<int64_t> first);

/// How the elements of a tensor are drawn.
enum class Flavor : uint8_t {
  /// Small integers and quarters, on which most arithmetic is exact.
  Small,
  /// Like a model's data: floats near zero, integers of up to eight bits.
  Natural,
  /// All different, so that a misplaced element shows.
  Ramp,
  /// Every magnitude that the type has.
  Wide,
  /// Extremes, ties and their neighbours, NaN, infinities and subnormals.
  Edges,
  /// Only the edges that operators treat apart: NaN, infinities, zeros and
  /// extremes.
  Special,
  /// Small values with a few edges among them.
  Sprinkled,
  /// Two or three values in all, so that ties and whole windows of one edge
  /// value are common.
  Palette,
  /// Close together around one value, so that sums grow and orders are fine.
  Cluster,
  /// Small values, with one edge value filling a line along an axis.
  Line,
};

Flavor drawFlavor(double edgeChance, Random &random);

/// One element, as Tensor stores it.
int64_t drawWord(Element element, Flavor flavor, const Domain &domain,
                 Random &random);

Tensor drawTensor(Element element, const Shape &shape, Flavor flavor,
                  const Domain &domain, Random &random);

/// A tensor filled with a number, rounded or wrapped to the type.
Tensor splatOf(Element element, Shape shape, double value);

/// A tensor filled with the least or the greatest value: an infinity if
/// `infinite` and the type has one.
Tensor extremeOf(Element element, Shape shape, bool greatest, bool infinite);

/// A value of the type next to the given one.
int64_t neighbourOf(Element element, int64_t word, Random &random);

} // namespace tosafuzz
