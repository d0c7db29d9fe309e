// Shape operands. An expression is built backwards, from the entries that its
// user needs.

#include "generators/recipes/Recipes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace tosafuzz {

static MaybeValue emitShape(Builder &b, Op op, ValueIds operands,
                            Attributes attrs = {}) {
  return b.emit({op, std::move(operands), {}, std::move(attrs)},
                Element::Index);
}

/// Operands for which an elementwise shape operator gives `entry`.
static std::pair<int64_t, int64_t> solve(Op op, int64_t entry, Random &random) {
  int64_t other = random.between(1, 4);
  int64_t slack = random.below(other);
  int64_t power = int64_t{1} << std::min<int64_t>(entry, 30);
  switch (op) {
  case Op::AddShape:
    other = random.between(0, entry);
    return {entry - other, other};
  case Op::SubShape:
    return {entry + other, other};
  case Op::MulShape:
    other = entry % other == 0 ? other : 1;
    return {entry / other, other};
  case Op::DivFloorShape:
    return {entry * other + slack, other};
  case Op::DivCeilShape:
    return {std::max<int64_t>(entry * other - slack, 0), other};
  case Op::ModShape:
    return {entry + slack * (entry + other), entry + other};
  case Op::MaxShape:
  case Op::MinShape:
    other = op == Op::MaxShape ? random.between(0, entry) : entry + slack;
    return random.chance(0.5) ? std::pair(entry, other)
                              : std::pair(other, entry);
  case Op::Exp2Shape:
    return {llvm::Log2_64(entry | 1), 0};
  case Op::Log2CeilShape:
    return {random.between(power / 2 + 1, power), 0};
  default:
    return {random.between(power, 2 * power - 1), 0};
  }
}

/// The size of a dimension of some tensor, as a shape of one entry.
static MaybeValue dimension(Builder &b, int64_t size) {
  if (size < 1 || size > b.style.maxElements)
    return shapeOperand(b, {size});
  MaybeValue tensor =
      b.pick([&](ValueId id) { return llvm::is_contained(b.shape(id), size); });
  if (!tensor)
    tensor = b.leaf(b.drawValues(Element::I32, {size}));
  Shape shape = b.shape(*tensor);
  return emitShape(
      b, Op::Dim, {*tensor},
      Attributes().set(Attr::Axis, llvm::find(shape, size) - shape.begin()));
}

static MaybeValue joined(Builder &b, Op op, const Shape &entries) {
  ValueIds parts;
  for (llvm::ArrayRef<int64_t> rest = entries; !rest.empty();) {
    size_t count = op == Op::Dim ? 1 : b.random.between(1, rest.size());
    MaybeValue part = op == Op::Dim
                          ? dimension(b, rest.front())
                          : shapeOperand(b, Shape(rest.take_front(count)));
    if (!part)
      return std::nullopt;
    parts.push_back(*part);
    rest = rest.drop_front(count);
  }
  if (op == Op::Dim && parts.size() == 1)
    return parts.front();
  return emitShape(b, Op::ConcatShape, parts);
}

static MaybeValue sliced(Builder &b, Shape entries) {
  int64_t size = entries.size();
  int64_t start = b.random.between(0, 2);
  entries.insert(entries.begin(), start, b.drawSize());
  entries.append(b.random.below(2), b.drawSize());
  return emitShape(b, Op::SliceShape,
                   {shapeOperand(b, entries),
                    b.constant(splatOf(Element::I32, {1}, start)),
                    b.constant(splatOf(Element::I32, {1}, size))});
}

static MaybeValue elementwise(Builder &b, Op op, const Shape &entries) {
  Shape first;
  Shape second;
  for (int64_t entry : entries) {
    if (entry < 0)
      return std::nullopt;
    auto [left, right] = solve(op, entry, b.random);
    first.push_back(left);
    second.push_back(right);
  }
  ValueIds operands{shapeOperand(b, first)};
  if (infoOf(op).operands.size() == 2)
    operands.push_back(shapeOperand(b, second));
  return emitShape(b, op, operands);
}

static Tensor indexTensor(const Shape &entries) {
  return Tensor::ofWords(Element::Index, {std::ssize(entries)},
                         {entries.begin(), entries.end()});
}

static MaybeValue expression(Builder &b, Op op, const Shape &entries) {
  llvm::SaveAndRestore shallower(b.style.shapeExpression,
                                 b.style.shapeExpression / 3);
  MaybeValue result = op == Op::Dim || op == Op::ConcatShape
                          ? joined(b, op, entries)
                      : op == Op::SliceShape ? sliced(b, entries)
                                             : elementwise(b, op, entries);
  // Not every operator can give every entry.
  if (result && b.allowed(*result).representative() == indexTensor(entries))
    return result;
  return std::nullopt;
}

ValueId shapeOperand(Builder &b, const Shape &entries) {
  if (!entries.empty() && b.random.chance(b.style.shapeExpression)) {
    Op op = static_cast<Op>(
        b.random.between(static_cast<int64_t>(Op::Dim),
                         static_cast<int64_t>(Op::Log2FloorShape)));
    if (b.style.allows(op))
      if (MaybeValue result =
              b.attempt([&] { return expression(b, op, entries); }))
        return *result;
  }
  return b.constant(indexTensor(entries));
}

/// Asserts something true of the input's shape, and passes the input on.
static MaybeValue growAssertion(Builder &b, ValueId input) {
  Shape own = b.shape(input), other = own;
  bool broadcasts = b.random.chance(0.5);
  if (broadcasts)
    b.random.pick(b.random.chance(0.5) ? own : other) = 1;
  Node node{Op::AssertEqualShape,
            {shapeOperand(b, own), shapeOperand(b, other)}};
  node.attrs.set(Attr::AllowBroadcast, broadcasts);
  if (!b.emit(std::move(node), {}))
    return std::nullopt;
  return b.emit({Op::Identity, {input}}, b.element(input));
}

MaybeValue growShapeOperator(Builder &b, Op op, ValueId input) {
  if (op == Op::AssertEqualShape)
    return growAssertion(b, input);
  Op user = op == Op::Exp2Shape ? Op::Tile
            : op == Op::Dim     ? Op::Reshape
                                : b.random.pick({Op::Reshape, Op::Tile});
  Shape entries(b.rank(input), 1);
  if (user == Op::Tile)
    b.random.pick(entries) = 2;
  else if (op == Op::Dim)
    entries = b.shape(input);
  else
    entries =
        factorize(b.allowed(input).size(), b.random.between(1, 3), b.random);
  MaybeValue shape = expression(b, op, entries);
  if (!shape)
    return std::nullopt;
  return b.emit({user, {input, *shape}}, b.element(input));
}

} // namespace tosafuzz
