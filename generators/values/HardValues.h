// Values that random bits seldom hit, and on which arithmetic goes wrong. Each
// is a word of the given type, as Tensor stores it.

#pragma once

#include "support/Random.h"
#include "tosa/ir/Tensor.h"

namespace tosafuzz {

/// Just beside a tie of the rounding to the type `to`. Rounding first to a type
/// in between makes a tie of it, which may then go the other way.
int64_t drawNearTie(Element element, Element to, Random &random);

/// One whose double, square or exponential is close to the limit of some type.
int64_t drawNearOverflow(Element element, Random &random);

/// One whose sum, difference or product with `other` is close to such a limit.
int64_t drawOverflowPartner(Element element, int64_t other, Random &random);

/// A constant of compiled code, one of its neighbours, or what else it may
/// stand for: its negative, a shift by it, the float that has its bits.
int64_t drawNear(Element element, const Tensor &constant, Random &random);

} // namespace tosafuzz
