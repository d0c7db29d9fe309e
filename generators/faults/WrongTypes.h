// Small changes that make a type wrong: of a size, the rank, the order of the
// sizes, or the element type.

#pragma once

#include "support/Random.h"
#include "tosa/ir/Type.h"

#include <functional>

namespace tosafuzz {

inline bool isTensor(const Type &type) {
  return type.element != Element::Index;
}

Element otherElement(Element element, Random &random);

/// A change of a type. It returns false for a type that it does not apply to.
using TypeEdit = std::function<bool(Type &)>;

/// One that suits `model`, and other types as far as they are like it.
TypeEdit drawTypeEdit(const Type &model, Random &random);

} // namespace tosafuzz
