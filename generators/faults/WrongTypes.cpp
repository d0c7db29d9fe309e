#include "generators/faults/WrongTypes.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {

Element otherElement(Element element, Random &random) {
  Element other = element;
  while (other == element || other == Element::Index)
    other = random.pick(allElements());
  return other;
}

static int64_t otherSize(int64_t size, Random &random) {
  if (random.chance(0.03))
    return 0;
  int64_t other = random.pick<int64_t>(
      {1, size - 1, size + 1, size + 1, size * 2, random.between(2, 9)});
  return other < 1 || other == size ? std::max<int64_t>(size, 1) + 1 : other;
}

static TypeEdit sizeEdit(const Type &model, Random &random) {
  size_t axis = random.below(std::max<size_t>(model.shape.size(), 1));
  int64_t from = model.shape.empty() ? 1 : model.shape[axis];
  return [=, to = otherSize(from, random)](Type &type) {
    if (type.element != model.element && !(isTensor(type) && isTensor(model)))
      return false;
    if (type.shape.size() != model.shape.size() || type.shape.empty() ||
        type.shape[axis] != from)
      return false;
    type.shape[axis] = to;
    return true;
  };
}

static TypeEdit rankEdit(const Type &model, Random &random) {
  Shape shape = model.shape;
  if (shape.empty() || random.chance(0.4))
    shape.insert(shape.begin() + random.below(shape.size() + 1),
                 random.pick({1, 1, 1, 2}));
  else if (random.chance(0.2))
    shape.clear();
  else if (auto *unit = llvm::find(shape, 1);
           unit != shape.end() && random.chance(0.5))
    shape.erase(unit);
  else
    shape.erase(shape.begin() + random.below(shape.size()));
  return [=](Type &type) {
    if (!isTensor(type) || !type.ranked || type.shape != model.shape)
      return false;
    type.shape = shape;
    return true;
  };
}

/// The same number of elements, in another arrangement.
static TypeEdit orderEdit(const Type &model, Random &random) {
  Shape shape = model.shape;
  random.shuffle(shape);
  return [=](Type &type) {
    if (type.shape != model.shape || shape == model.shape)
      return false;
    type.shape = shape;
    return true;
  };
}

static TypeEdit elementEdit(const Type &model, Random &random) {
  return [=, to = otherElement(model.element, random)](Type &type) {
    if (!isTensor(type) || type.element != model.element)
      return false;
    type.element = to;
    type.quantized.clear();
    return true;
  };
}

TypeEdit drawTypeEdit(const Type &model, Random &random) {
  return random.pick({sizeEdit, sizeEdit, sizeEdit, rankEdit, rankEdit,
                      orderEdit, elementEdit, elementEdit})(model, random);
}

} // namespace tosafuzz
