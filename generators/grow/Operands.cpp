// Further operands, and the glue and guards that make a value fit a use.

#include "generators/recipes/Recipes.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {

MaybeValue emitPlain(Builder &b, Op op, ValueIds operands, Element result,
                     Attributes attrs) {
  auto matches = [&](const Row &row) {
    return row.result == result && !row.operands.empty() &&
           row.operands[0] == b.element(operands[0]) && allowsRow(b, op, row);
  };
  // The swarm thins out what is drawn, not the glue; a user's list holds.
  if ((!b.options.ops.empty() && !b.style.allows(op)) ||
      llvm::none_of(infoOf(op).rows, matches))
    return std::nullopt;
  return b.emit({op, std::move(operands), {}, std::move(attrs)}, result);
}

MaybeValue confine(Builder &b, ValueId value, const Domain &domain) {
  if (!domain.isBounded() && !domain.noNan && !domain.noZero)
    return value;
  if (domain.contains(b.allowed(value).representative()))
    return value;
  Element element = b.element(value);
  auto bound = [&](bool greatest, const Shape &shape) {
    int64_t limit =
        greatest
            ? domain.high
            : std::max<int64_t>(domain.low, domain.noZero ? 1 : domain.low);
    bool open = isFloat(element) ? !domain.isBounded()
                : greatest       ? limit >= maxOf(element)
                                 : limit <= minOf(element);
    return open ? extremeOf(element, shape, greatest, b.random.chance(0.5))
                : splatOf(element, shape, limit);
  };
  if (element == Element::I32) {
    Shape ones(b.rank(value), 1);
    MaybeValue raised = emitPlain(
        b, Op::Maximum, {value, b.constant(bound(false, ones))}, element);
    if (!raised || domain.high >= maxOf(element))
      return raised;
    return emitPlain(b, Op::Minimum, {*raised, b.constant(bound(true, ones))},
                     element);
  }
  Attributes attrs;
  attrs.set(Attr::MinVal, bound(false, {})).set(Attr::MaxVal, bound(true, {}));
  if (isFloat(element))
    attrs.set(Attr::NanMode, std::string("IGNORE"));
  return emitPlain(b, Op::Clamp, {value}, element, std::move(attrs));
}

static MaybeValue castTo(Builder &b, ValueId value, Element element) {
  if (b.element(value) == element)
    return value;
  MaybeValue safe =
      confine(b, value, domainOf({Op::Cast}, 0, b.element(value), element, {}));
  return safe ? emitPlain(b, Op::Cast, {*safe}, element) : std::nullopt;
}

MaybeValue convert(Builder &b, ValueId value, Element element,
                   const Shape &shape) {
  MaybeValue result = castTo(b, value, element);
  auto apply = [&](Op op, std::initializer_list<Shape> shapes) {
    if (!result)
      return;
    ValueIds operands{*result};
    for (const Shape &entries : shapes)
      operands.push_back(shapeOperand(b, entries));
    result = emitPlain(b, op, std::move(operands), element);
  };
  int64_t have = b.allowed(value).size();
  int64_t want = elementCount(shape);
  if (have != want) {
    if (b.rank(value) != 1)
      apply(Op::Reshape, {{have}});
    int64_t copies = (want + have - 1) / have;
    if (copies > 1)
      apply(Op::Tile, {{copies}});
    if (have * copies > want)
      apply(Op::Slice, {{b.random.between(0, have * copies - want)}, {want}});
  }
  if (result && b.shape(*result) != shape)
    apply(Op::Reshape, {shape});
  return result;
}

ValueId drawOperand(Builder &b, Element element, const Shape &shape,
                    const Domain &domain) {
  if (!b.tame && !domain.distinct && b.random.chance(policy::kReuseOperand)) {
    MaybeValue earlier = b.pick([&](ValueId id) {
      return b.element(id) == element && b.allowed(id).shape() == shape;
    });
    if (earlier && (b.random.chance(policy::kGuard) ||
                    domain.contains(b.allowed(*earlier).representative())))
      if (MaybeValue safe =
              b.attempt([&] { return confine(b, *earlier, domain); }))
        return *safe;
  }
  return b.leaf(b.drawValues(element, shape, domain));
}

ValueId addOperand(Builder &b, Draft &draft, const Shape &shape) {
  size_t index = draft.node.operands.size();
  Element element = draft.row.operands[index];
  Domain domain =
      domainOf(draft.node, index, element, draft.row.result, draft.shape);
  const OperatorLimits *limits = limitsOf(b.options, draft.node.op);
  ValueId id =
      limits && llvm::is_contained(limits->constants,
                                   operandInfo(draft.node.op, index).name)
          ? b.constant(b.drawValues(element, shape, domain))
          : drawOperand(b, element, shape, domain);
  draft.node.operands.push_back(id);
  return id;
}

void addZeroPoint(Builder &b, Draft &draft) {
  size_t index = draft.node.operands.size();
  Element element = draft.row.operands[index];
  Domain domain = domainOf(draft.node, index, element, draft.row.result, {});
  Tensor value = splatOf(element, {1}, 0);
  if (!domain.isBounded() && !draft.noOp &&
      !b.random.chance(policy::kZeroPointOfZero))
    value =
        drawTensor(element, {1},
                   b.random.pick({Flavor::Small, Flavor::Wide, Flavor::Edges}),
                   domain, b.random);
  // Padding with the zero point is the same as the operator's own padding.
  if (const Node *pad = b.echo(draft.input, Op::Pad)) {
    Tensor fill = b.allowed(pad->operands[2]).representative();
    if (fill.element() == element && !domain.isBounded())
      value = fill;
  }
  draft.node.operands.push_back(b.parameter(value));
}

void setKeyword(Node &node, Attr key, llvm::StringRef keyword) {
  node.attrs.set(key, keyword.str());
}

void drawNanMode(Builder &b, Draft &draft) {
  if (!llvm::is_contained(infoOf(draft.node.op).attrs, Attr::NanMode))
    return;
  // Integers take the attribute too, and must ignore it.
  double chance =
      policy::kIgnoreNan / (isFloat(b.element(draft.input)) ? 1 : 4);
  if (b.random.chance(chance))
    setKeyword(draft.node, Attr::NanMode, "IGNORE");
}

} // namespace tosafuzz
