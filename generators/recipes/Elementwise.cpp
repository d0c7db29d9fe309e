// Recipes for the operators that work element by element.

#include "generators/recipes/Recipes.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace tosafuzz {

/// Appends the input as the first operand, guarded if a REQUIRE needs it.
static bool addInput(Builder &b, Draft &draft) {
  MaybeValue safe = confine(b, draft.input,
                            domainOf(draft.node, 0, b.element(draft.input),
                                     draft.row.result, draft.shape));
  draft.node.operands.push_back(safe.value_or(draft.input));
  return safe.has_value();
}

bool draftUnary(Builder &b, Draft &draft) {
  if (!addInput(b, draft))
    return false;
  if (draft.node.op == Op::Negate) {
    addZeroPoint(b, draft);
    addZeroPoint(b, draft);
  }
  return true;
}

/// A bound near the data, near a bound of the clamp before, or at an edge.
static Tensor drawBound(Builder &b, const Draft &draft, bool upper) {
  Element element = draft.row.result;
  Random &random = b.random;
  if (draft.noOp || random.chance(0.15))
    return extremeOf(element, {}, upper, random.chance(0.7));
  int64_t word = 0;
  if (const Node *inner = b.echo(draft.input, Op::Clamp)) {
    word = inner->attrs.tensor(random.pick({Attr::MinVal, Attr::MaxVal}))
               ->intAt(0);
  } else if (random.chance(0.4)) {
    Tensor data = b.allowed(draft.input).representative();
    word = random.pick(data.words());
  } else {
    word = drawWord(element, drawFlavor(b.style.edgeValues, random),
                    {.noNan = true}, random);
  }
  if (random.chance(0.3))
    word = neighbourOf(element, word, random);
  Tensor bound = Tensor::ofWords(element, {}, {word});
  return Domain{.noNan = true}.contains(bound) ? bound
                                               : splatOf(element, {}, 0);
}

bool draftClamp(Builder &b, Draft &draft) {
  Tensor low = drawBound(b, draft, false);
  Tensor high = drawBound(b, draft, true);
  if (isFloat(low.element()) ? low.floatAt(0) > high.floatAt(0)
                             : low.intAt(0) > high.intAt(0))
    std::swap(low, high);
  draft.node.operands = {draft.input};
  draft.node.attrs.set(Attr::MinVal, low).set(Attr::MaxVal, high);
  drawNanMode(b, draft);
  return true;
}

/// A shape that broadcasts with the given one, on either side.
static Shape drawBroadcast(Builder &b, Shape shape) {
  // Only an input with a unit dimension can be the side that grows.
  bool canGrow = llvm::is_contained(shape, 1);
  if (!b.random.chance(canGrow ? policy::kBroadcastOfUnits
                               : policy::kBroadcast))
    return shape;
  if (b.random.chance(0.25))
    return Shape(shape.size(), 1);
  int64_t room = 2 * b.style.maxElements / elementCount(shape);
  for (int64_t &size : shape) {
    if (!b.random.chance(0.5))
      continue;
    size = size == 1
               ? std::clamp<int64_t>(room, 1,
                                     b.style.isLarge() ? b.drawSize()
                                                       : b.random.between(2, 4))
               : 1;
    room /= size;
  }
  return shape;
}

/// A value that leaves the other operand alone, or decides the result, for
/// some operator.
static Tensor algebraicConstant(Builder &b, Element element, const Shape &shape,
                                int64_t shift) {
  Random &random = b.random;
  if (shift > 0 && shift < 31 && random.chance(0.5))
    return splatOf(element, shape, std::ldexp(1, shift));
  if (random.chance(0.2))
    return extremeOf(element, shape, random.chance(0.5), random.chance(0.7));
  return splatOf(
      element, shape,
      random.pick({0.0, 0.0, 0.0, -0.0, 1.0, 1.0, 1.0, -1.0, -1.0, 2.0, 0.5}));
}

static int64_t drawMulShift(Builder &b, const Draft &draft) {
  if (b.element(draft.input) != Element::I32 || b.random.chance(0.5))
    return 0;
  return b.random.chance(0.7)
             ? b.random.between(1, 8)
             : b.random.pick<int64_t>(
                   {15, 16, 30, 31, 32, 33, 62, 63, b.random.between(1, 63)});
}

static ValueId drawOtherOperand(Builder &b, const Draft &draft, size_t index,
                                int64_t shift) {
  Element element = draft.row.operands[index];
  Domain domain =
      domainOf(draft.node, index, element, draft.row.result, draft.shape);
  Random &random = b.random;
  if (random.chance(policy::kSameOperand))
    return draft.input;
  // (x + y) - y and the like.
  const Node *inner = b.producer(draft.input);
  if (inner && inner->regions.empty() && !inner->operands.empty() &&
      random.chance(policy::kSameOperand * 2)) {
    ValueId again = random.pick(inner->operands);
    if (b.element(again) == element && b.rank(again) == b.rank(draft.input))
      return again;
  }
  Shape shape = drawBroadcast(b, draft.shape);
  if (random.chance(policy::kAlgebraicConstant)) {
    Tensor constant = algebraicConstant(b, element, shape, shift);
    // A near miss, which a rewrite must leave alone.
    if (random.chance(0.1)) {
      std::vector<int64_t> words = random.chance(0.5)
                                       ? constant.words().vec()
                                       : constant.expandedWords();
      words.back() = neighbourOf(element, words.back(), random);
      constant = Tensor::ofWords(element, shape, std::move(words));
    }
    if (domain.contains(constant))
      return b.constant(constant);
  }
  // Comparisons turn on values that are equal, or nearly so.
  if (infoOf(draft.node.op).family == Family::Comparison &&
      random.chance(0.4)) {
    std::vector<int64_t> words =
        b.allowed(draft.input).representative().words();
    for (int64_t &word : words)
      if (random.chance(0.5))
        word = neighbourOf(element, word, random);
    return b.leaf(Tensor::ofWords(element, draft.shape, std::move(words)));
  }
  return drawOperand(b, element, shape, domain);
}

bool draftBinary(Builder &b, Draft &draft) {
  Node &node = draft.node;
  int64_t shift = node.op == Op::Mul ? drawMulShift(b, draft) : 0;
  size_t side = b.random.chance(0.35) ? 1 : 0;
  MaybeValue input = confine(b, draft.input,
                             domainOf(node, side, b.element(draft.input),
                                      draft.row.result, draft.shape));
  if (!input)
    return false;
  node.operands = {*input, drawOtherOperand(b, draft, 1 - side, shift)};
  if (side == 1)
    std::swap(node.operands[0], node.operands[1]);
  if (node.op == Op::Mul)
    node.operands.push_back(b.parameter(splatOf(Element::I8, {1}, shift)));
  if (node.op == Op::ArithmeticRightShift)
    node.attrs.set(Attr::Round, b.random.chance(0.5));
  drawNanMode(b, draft);
  return true;
}

bool draftSelect(Builder &b, Draft &draft) {
  Random &random = b.random;
  ValueId other = drawOtherOperand(b, draft, 2, 0);
  MaybeValue condition;
  if (random.chance(0.3))
    condition = b.attempt([&] {
      return emitPlain(b,
                       random.pick({Op::Equal, Op::Greater, Op::GreaterEqual}),
                       {draft.input, other}, Element::Bool);
    });
  if (!condition) {
    Shape shape = random.chance(0.5) ? b.shape(other) : draft.shape;
    for (int64_t &size : shape)
      size = random.chance(policy::kBroadcast / 2) ? 1 : size;
    if (b.shape(other) == draft.shape)
      shape = drawBroadcast(b, draft.shape);
    condition = random.chance(policy::kAlgebraicConstant)
                    ? b.constant(splatOf(Element::Bool, shape, random.below(2)))
                    : drawOperand(b, Element::Bool, shape);
  }
  if (random.chance(0.2))
    condition =
        b.attempt([&] {
           return emitPlain(b, Op::LogicalNot, {*condition}, Element::Bool);
         }).value_or(*condition);
  draft.node.operands = {*condition, draft.input, other};
  if (random.chance(0.5))
    std::swap(draft.node.operands[1], draft.node.operands[2]);
  return true;
}

bool draftTable(Builder &b, Draft &draft) {
  Element element = draft.row.operands[1];
  bool interpolates = bitWidth(b.element(draft.input)) > 8;
  Domain domain;
  if (interpolates && b.random.chance(0.8))
    domain = b.random.pick({Domain{-32768, -1}, Domain{0, 32767},
                            domainOf(draft.node, 1, element, element, {})});
  Flavor flavor = b.random.pick({Flavor::Wide, Flavor::Ramp, Flavor::Palette});
  Shape shape{interpolates ? 513 : 256};
  Tensor table = b.random.chance(policy::kNoOp)
                     ? b.drawValues(element, shape, domain)
                     : drawTensor(element, shape, flavor, domain, b.random);
  draft.node.operands = {draft.input, b.parameter(table)};
  return true;
}

} // namespace tosafuzz
