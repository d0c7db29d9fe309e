// Arrangements of a few operators that rewrites look for, and that uniform
// growth seldom makes. The recipes add the matching attributes, by looking at
// the producer of their input.

#include "generators/recipes/Recipes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace tosafuzz {
namespace {

/// Producers and consumers that undo each other or that can be merged.
constexpr std::pair<Op, Op> kPairs[] = {
    {Op::Pad, Op::Slice},
    {Op::Pad, Op::Slice},
    {Op::Pad, Op::Slice},
    {Op::Concat, Op::Slice},
    {Op::Concat, Op::Slice},
    {Op::Tile, Op::Slice},
    {Op::Slice, Op::Pad},
    {Op::Slice, Op::Concat},
    {Op::Pad, Op::Conv2D},
    {Op::Pad, Op::Conv3D},
    {Op::Pad, Op::DepthwiseConv2D},
    {Op::Pad, Op::TransposeConv2D},
    {Op::Pad, Op::AvgPool2D},
    {Op::Pad, Op::MaxPool2D},
    {Op::Pad, Op::MaxPool2D},
    {Op::Clamp, Op::Clamp},
    {Op::Clamp, Op::Clamp},
    {Op::Clamp, Op::Cast},
    {Op::Maximum, Op::Minimum},
    {Op::Minimum, Op::Maximum},
    {Op::Exp, Op::Log},
    {Op::Log, Op::Exp},
    {Op::Add, Op::Sub},
    {Op::Sub, Op::Add},
    {Op::Mul, Op::Add},
    {Op::Mul, Op::IntDiv},
    {Op::Negate, Op::Add},
    {Op::Negate, Op::Abs},
    {Op::Reciprocal, Op::Mul},
    {Op::LogicalLeftShift, Op::LogicalRightShift},
    {Op::LogicalLeftShift, Op::ArithmeticRightShift},
    {Op::Transpose, Op::Reshape},
    {Op::Reshape, Op::Transpose},
    {Op::Transpose, Op::MatMul},
    {Op::Scatter, Op::Gather},
    {Op::Scatter, Op::RowGather},
    {Op::Transpose, Op::MatMulT},
    {Op::Pad, Op::AvgPool2DAdaptive},
    {Op::Pad, Op::MaxPool2DAdaptive},
    {Op::Conv2D, Op::Rescale},
    {Op::MatMul, Op::Rescale},
    {Op::Rescale, Op::Clamp},
    {Op::Rescale, Op::Table},
};

/// Grows the operator on an earlier value if one fits, or on a fresh one.
MaybeValue growAnywhere(Builder &b, Op op) {
  if (MaybeValue input = b.pick();
      input && !b.random.chance(b.style.freshInput))
    if (MaybeValue result = grow(b, {op, input}))
      return result;
  return grow(b, {op});
}

MaybeValue pair(Builder &b) {
  llvm::SmallVector<std::pair<Op, Op>> favored;
  llvm::copy_if(kPairs, std::back_inserter(favored),
                [&](auto each) { return each.second == b.options.favored; });
  auto [first, second] =
      favored.empty() ? b.random.pick(kPairs) : b.random.pick(favored);
  if (!b.style.allows(first) || !b.style.allows(second))
    return std::nullopt;
  MaybeValue middle;
  if (infoOf(first).family == Family::Layout && b.random.chance(0.6)) {
    // Layout operators keep the type, so the consumer can choose it.
    if (const Row *row = drawRow(b, second, [](const Row &) { return true; }))
      middle = grow(b, {first, freshInput(b, second, *row)});
  } else {
    middle = growAnywhere(b, first);
  }
  return middle ? grow(b, {second, middle}) : std::nullopt;
}

/// An operator after itself, two or three times.
MaybeValue repeated(Builder &b) {
  std::optional<Op> op = drawOp(b);
  MaybeValue value = op ? growAnywhere(b, *op) : std::nullopt;
  for (int times = b.random.pick({1, 1, 1, 2}); value && times > 0; --times)
    value = grow(b, {*op, value});
  return value;
}

/// A conversion to another type and back.
MaybeValue roundTrip(Builder &b) {
  Op op = b.random.pick({Op::Cast, Op::Cast, Op::Cast, Op::Rescale});
  MaybeValue there = growAnywhere(b, op);
  if (!there)
    return std::nullopt;
  Element origin = b.element(b.producer(*there)->operands[0]);
  const Row *back = drawRow(b, op, [&](const Row &row) {
    return row.operands[0] == b.element(*there) && row.result == origin;
  });
  return grow(b, {op, there, back});
}

bool isElementwiseOp(Op op) { return isElementwise(infoOf(op).family); }

MaybeValue transposed(Builder &b, ValueId value, const Shape &perms) {
  return emitPlain(b, Op::Transpose, {value}, b.element(value),
                   Attributes().set(Attr::Perms, perms));
}

/// Elementwise operators between a transpose and its inverse, with further
/// operands that are constants, reshaped vectors or transposes of their own.
MaybeValue transposedChain(Builder &b) {
  Random &random = b.random;
  MaybeValue value = growAnywhere(b, Op::Transpose);
  if (!value)
    return std::nullopt;
  const Node &first = *b.producer(*value);
  Shape perms(first.attrs.ints(Attr::Perms));
  Shape inverse = perms;
  for (auto [to, from] : llvm::enumerate(perms))
    inverse[from] = to;
  Shape shape = b.shape(*value);

  llvm::SaveAndRestore fewArguments(b.style.argument, b.style.argument / 4);
  for (int64_t length = random.between(1, 3), tries = 0;
       length > 0 && tries < 20; ++tries) {
    std::optional<Op> op = drawOp(b);
    if (!op || !isElementwiseOp(*op))
      continue;
    Element element = b.element(*value);
    MaybeValue next = b.attempt([&]() -> MaybeValue {
      MaybeValue result = grow(b, {*op, value});
      if (!result || infoOf(*op).family != Family::Binary || *op == Op::Table ||
          random.chance(0.4))
        return result;
      MaybeValue side;
      if (random.chance(0.5)) {
        side = transposed(
            b, b.leaf(b.drawValues(element, b.shape(first.operands[0]))),
            perms);
      } else {
        size_t axis = random.below(shape.size());
        Shape spread(shape.size(), 1);
        spread[axis] = shape[axis];
        side = convert(b, b.leaf(b.drawValues(element, {shape[axis]})), element,
                       spread);
      }
      if (!side)
        return std::nullopt;
      Node again = *b.producer(*result);
      again.operands[0] = *result;
      again.operands[1] = *side;
      again.results.clear();
      return b.emit(std::move(again), b.element(*result));
    });
    if (next) {
      value = next;
      --length;
    }
  }
  if (random.chance(0.15))
    b.attempt([&] { return grow(b, {Op::Transpose, value}); });
  return random.chance(0.85) ? transposed(b, *value, inverse)
                             : grow(b, {Op::Transpose, value});
}

/// A comparison, and what goes on to use its truth values.
MaybeValue predicate(Builder &b) {
  MaybeValue truth =
      grow(b, {b.random.pick({Op::Equal, Op::Greater, Op::GreaterEqual})});
  Op user =
      b.random.pick({Op::Cast, Op::LogicalAnd, Op::LogicalNot, Op::LogicalOr,
                     Op::LogicalXor, Op::ReduceAll, Op::ReduceAny});
  if (!truth || b.random.chance(0.7))
    return truth ? grow(b, {user, truth}) : std::nullopt;
  // Choosing between the two that were compared is a minimum or a maximum, or
  // nearly.
  ValueIds operands = b.producer(*truth)->operands;
  b.random.shuffle(operands);
  operands.insert(operands.begin(), *truth);
  return emitPlain(b, Op::Select, operands, b.element(operands[1]));
}

/// Operators on constants alone, all of them splats or none.
MaybeValue constantSubgraph(Builder &b) {
  llvm::SaveAndRestore noArguments(b.style.argument, 0.0);
  llvm::SaveAndRestore splats(b.style.splat, b.random.pick({0.0, 1.0}));
  std::optional<Op> op = drawOp(b);
  MaybeValue value = op ? grow(b, {*op}) : std::nullopt;
  return value && b.random.chance(0.5) ? growFrom(b, *value) : value;
}

/// An elementwise operator that feeds a sum or a window, into which it can be
/// fused.
MaybeValue fusable(Builder &b) {
  Op user =
      b.random.pick({Op::MatMul, Op::MatMul, Op::Conv2D, Op::DepthwiseConv2D,
                     Op::ReduceSum, Op::ReduceMax, Op::MaxPool2D});
  const Row *row = b.style.allows(user)
                       ? drawRow(b, user, [](const Row &) { return true; })
                       : nullptr;
  if (!row)
    return std::nullopt;
  ValueId input = freshInput(b, user, *row);
  for (int tries = 0; tries < 20; ++tries)
    if (std::optional<Op> op = drawOp(b); op && isElementwiseOp(*op))
      if (MaybeValue value = grow(b, {*op, input}))
        return grow(b, {user, value});
  return std::nullopt;
}

/// A value with two users.
MaybeValue fanOut(Builder &b) {
  MaybeValue value = b.pick();
  if (!value || !growFrom(b, *value))
    return std::nullopt;
  return growFrom(b, *value);
}

/// The same node twice, or twice but for its attributes, for CSE.
MaybeValue twin(Builder &b) {
  MaybeValue value = b.pick([&](ValueId id) {
    const Node *node = b.producer(id);
    return node && node->regions.empty() && node->results.size() == 1 &&
           !node->operands.empty();
  });
  if (!value)
    return std::nullopt;
  Node copy = *b.producer(*value);
  if (b.random.chance(0.5))
    return grow(b, {copy.op, copy.operands[0]});
  copy.results.clear();
  return b.emit(std::move(copy), b.element(*value));
}

struct Motif {
  MaybeValue (*grow)(Builder &);
  double weight;
};

constexpr Motif kMotifs[] = {
    {pair, 7},
    {repeated, 4},
    {roundTrip, 1.5},
    {transposedChain, 2.5},
    {fanOut, 1},
    {twin, 0.7},
    {constantSubgraph, 2.5},
    {predicate, 1.2},
    {growNetwork, 0.3},
    {fusable, 0.5},
};

} // namespace

MaybeValue growMotif(Builder &b) {
  if (b.oracle == Oracle::Optimizer && b.random.chance(0.3))
    return fusable(b);
  return drawEntry(kMotifs, b.random).grow(b);
}

} // namespace tosafuzz
