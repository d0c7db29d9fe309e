// Choosing the operator, its row and its input.

#include "generators/grow/Growth.h"

#include "generators/recipes/Recipes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

namespace tosafuzz {
namespace {

/// Either `draft` fills in one node, or `grow` adds several around the input.
struct Recipe {
  bool (*draft)(Builder &, Draft &) = nullptr;
  int64_t minRank = 0;
  int64_t maxRank = policy::kMaxRank;
  MaybeValue (*grow)(Builder &, Op, ValueId) = nullptr;
};

MaybeValue growConstant(Builder &b, Op /*op*/, ValueId input) {
  return b.constant(b.drawValues(b.element(input), b.shape(input)));
}

Recipe recipeOf(Op op) {
  switch (op) {
  case Op::Clamp:
    return {draftClamp};
  case Op::Table:
    return {draftTable};
  case Op::Cast:
  case Op::Identity:
  case Op::TensorCast:
    return {draftUnary};
  case Op::Rescale:
    return {draftRescale};
  case Op::ApplyScale:
    return {draftApplyScale};
  case Op::ArgMax:
  case Op::Reverse:
    return {draftAlongAxis, 1};
  case Op::Concat:
    return {draftConcat, 1};
  case Op::Pad:
    return {draftPad, 1};
  case Op::Reshape:
    return {draftReshape};
  case Op::Slice:
    return {draftSlice, 1};
  case Op::Tile:
    return {draftTile, 1};
  case Op::Transpose:
    return {draftTranspose, 1};
  case Op::Conv3D:
    return {draftConvolution, 5, 5};
  case Op::Gather:
  case Op::RowGather:
    return {draftGather, 3, 3};
  case Op::Scatter:
    return {draftScatter, 3, 3};
  case Op::Const:
    return {.grow = growConstant};
  case Op::ConstShape:
    return {};
  case Op::CondIf:
    return {.grow = growCondIf};
  case Op::WhileLoop:
    return {.grow = growWhileLoop};
  case Op::Call:
    return {.grow = growCall};
  default:
    break;
  }
  switch (infoOf(op).family) {
  case Family::Unary:
    return {draftUnary};
  case Family::Binary:
  case Family::Comparison:
    return {draftBinary};
  case Family::Select:
    return {draftSelect};
  case Family::Reduction:
    return {draftAlongAxis, 1};
  case Family::Convolution:
    return {draftConvolution, 4, 4};
  case Family::Pooling:
    return {draftPool, 4, 4};
  case Family::Image:
    return {draftResize, 4, 4};
  case Family::MatMul:
    return {draftMatMul, 3, 3};
  case Family::Fft:
    return {draftFft, 3, 3};
  case Family::Variable:
    return {.grow = growVariable};
  case Family::Shape:
    return {nullptr, 1, policy::kMaxRank, growShapeOperator};
  default:
    return {};
  }
}

/// The operator whose rows stand for those of `op`.
Op rowSource(Op op) { return hasTypedRows(op) ? op : Op::Reshape; }

bool isAvailable(const Builder &b, Op op) {
  if (!b.style.allows(op) || !isGenerated(op) ||
      !infoOf(op).rows.front().existsIn(b.options.target.version))
    return false;
  bool asked =
      !b.options.ops.empty() &&
      (mayLeaveSpec(b.options) || (infoOf(op).family == Family::Shape &&
                                   b.options.target.has(Feature::Shape)));
  switch (infoOf(op).family) {
  case Family::Control:
  case Family::Foreign:
    if (op == Op::TensorCast)
      return asked || b.style.hiding.mode != Hiding::Mode::Nothing;
    return b.nesting() < policy::kMaxNesting &&
           (op == Op::Call ? mayLeaveSpec(b.options)
                           : b.options.target.has(Feature::ControlFlow));
  case Family::Shape:
    return asked || b.style.shapeExpression > 0;
  default:
    return op != Op::ApplyScale || asked || b.style.beyondSpecRows;
  }
}

bool isEveryday(Element element) {
  return llvm::is_contained({Element::Bool, Element::I8, Element::I16,
                             Element::I32, Element::F16, Element::BF16,
                             Element::F32, Element::Index},
                            element);
}

/// Brings a fresh shape inside the limits, and now and then right up to one.
void fitShape(Builder &b, const OperatorLimits &limits, Shape &shape) {
  if (shape.empty())
    return;
  std::vector<Bounds> axes(shape.size(), limits.boundsOf(measure::kSize));
  auto narrow = [&](Bounds &axis, llvm::StringRef name) {
    Bounds more = limits.boundsOf(name);
    axis = {std::max(axis.low, more.low), std::min(axis.high, more.high)};
  };
  if (shape.size() >= 3) {
    narrow(axes.front(), measure::kBatch);
    narrow(axes.back(), measure::kChannels);
  }
  size_t longest = b.random.below(shape.size());
  int64_t most = std::min(limits.boundsOf(measure::kElements).high,
                          policy::kResultGrowth * b.style.maxElements);
  if (b.style.isLarge() && axes[longest].high <= most &&
      b.random.chance(policy::kAtLimit))
    shape[longest] = axes[longest].high;
  for (auto [size, axis] : llvm::zip(shape, axes))
    size = std::max<int64_t>({std::min(size, axis.high), axis.low, 1});
  for (int tries = 0; elementCount(shape) > most && tries < 100; ++tries)
    if (size_t axis = b.random.below(shape.size());
        axis != longest || tries > 50)
      shape[axis] = std::max((shape[axis] + 1) / 2, axes[axis].low);
}

bool fitsRank(const Recipe &recipe, int64_t rank) {
  return rank >= recipe.minRank && rank <= recipe.maxRank;
}

MaybeValue growOnce(Builder &b, Op op, const Row &row, MaybeValue given) {
  Recipe recipe = recipeOf(op);
  MaybeValue input = given ? *given : freshInput(b, op, row);
  if (!fitsRank(recipe, b.rank(*input)))
    input =
        convert(b, *input, b.element(*input),
                factorize(b.allowed(*input).size(), recipe.minRank, b.random));
  if (!input)
    return std::nullopt;
  if (recipe.grow)
    return recipe.grow(b, op, *input);
  Draft draft{
      {op}, row, *input, b.shape(*input), b.random.chance(policy::kNoOp)};
  if (row.accumulator && llvm::is_contained(infoOf(op).attrs, Attr::AccType))
    draft.node.attrs.set(Attr::AccType, *row.accumulator);
  if (!recipe.draft(b, draft))
    return std::nullopt;
  llvm::SmallVector<Element, 2> results(
      infoOf(op).family == Family::Fft ? 2 : 1, row.result);
  return b.emit(std::move(draft.node), results);
}

/// Whether its attributes decide if the result has the input's shape.
bool mayResize(Op op) {
  Family family = infoOf(op).family;
  return op == Op::Transpose || family == Family::Image ||
         family == Family::Pooling || family == Family::Convolution;
}

MaybeValue ifShapeIsKept(const Builder &b, MaybeValue result) {
  return result && b.shape(*result) == b.shape(b.producer(*result)->operands[0])
             ? result
             : std::nullopt;
}

bool takesElement(const Builder &b, Op op, Element element) {
  Op source = rowSource(op);
  return llvm::any_of(infoOf(source).rows, [&](const Row &row) {
    return inputElement(source, row) == element && allowsRow(b, source, row);
  });
}

/// Grows the operator on a cast of the value.
MaybeValue growAfterCast(Builder &b, Op op, ValueId input) {
  const Row *row = drawRow(b, op, [](const Row &) { return true; });
  if (!row)
    return std::nullopt;
  return b.attempt([&]() -> MaybeValue {
    MaybeValue cast = convert(b, input, inputElement(op, *row), b.shape(input));
    return cast ? grow(b, {op, cast, row}) : std::nullopt;
  });
}

} // namespace

bool hasTypedRows(Op op) {
  Family family = infoOf(op).family;
  return family != Family::Control && op != Op::Call &&
         (family != Family::Shape || op == Op::Dim);
}

bool isGenerated(Op op) {
  Recipe recipe = recipeOf(op);
  return recipe.draft || recipe.grow;
}

Element inputElement(Op op, const Row &row) {
  if (row.operands.empty())
    return row.result;
  return row.operands[op == Op::Select ? 1 : 0];
}

bool allowsRow(const Builder &b, Op op, const Row &row) {
  // `--types` names what operators work on, whatever they give.
  if (!b.style.allows(inputElement(op, row)))
    return false;
  if (const OperatorLimits *limits = limitsOf(b.options, op);
      limits && !llvm::is_contained(limits->rows, &row))
    return false;
  SpecVersion version = b.options.target.version;
  if (!row.isBeyondSpec(version) || row.isNew)
    return row.isIn(b.options.target);
  // Where the operator itself is beyond the specification, isAvailable decides.
  Element element = inputElement(op, row);
  auto belongs = [&](Element type) {
    return type == b.style.focus || isEveryday(type);
  };
  return (b.style.beyondSpecRows && belongs(element) && belongs(row.result)) ||
         (isBeyondSpec(op, version) &&
          (element == Element::I32 || element == Element::F32));
}

const Row *drawRow(Builder &b, Op op,
                   llvm::function_ref<bool(const Row &)> fits) {
  op = rowSource(op);
  const std::vector<Row> &rows = infoOf(op).rows;
  auto weightOf = [&](Element element) {
    double focus = isExotic(element) ? policy::kExoticFocus : policy::kFocus;
    return policy::weightOf(element) * (element == b.style.focus ? focus : 1);
  };
  llvm::SmallVector<double, 32> weights;
  for (const Row &row : rows)
    weights.push_back(fits(row) && allowsRow(b, op, row)
                          ? weightOf(inputElement(op, row)) +
                                weightOf(row.result)
                          : 0);
  std::optional<size_t> index = drawWeighted(weights, b.random);
  return index ? &rows[*index] : nullptr;
}

std::optional<Op> drawOp(Builder &b) {
  if (std::optional<Op> favored = b.options.favored;
      favored && b.random.chance(policy::kFavored) && isAvailable(b, *favored))
    return favored;
  // Rejection sampling, since the style differs from one program to the next.
  llvm::ArrayRef<Op> ops = b.options.ops;
  for (int attempt = 0; attempt < 1000; ++attempt) {
    Op op = b.random.pick(ops.empty() ? allOps() : ops);
    if (b.style.allows(op) &&
        (!ops.empty() ||
         b.random.chance(policy::weightOf(op) / policy::kHeaviest)) &&
        isAvailable(b, op))
      return op;
  }
  return std::nullopt;
}

ValueId freshInput(Builder &b, Op op, const Row &row) {
  Recipe recipe = recipeOf(op);
  const OperatorLimits *limits = limitsOf(b.options, op);
  int64_t rank = drawRank(b.random);
  if (Bounds ranks = limits ? limits->boundsOf(measure::kRank) : Bounds();
      !ranks.holds(rank))
    rank = std::clamp(rank, ranks.low, ranks.high);
  Shape shape = b.drawShape(std::clamp(rank, recipe.minRank, recipe.maxRank));
  if (limits)
    fitShape(b, *limits, shape);
  if (infoOf(op).family == Family::Fft)
    for (int64_t &size : llvm::drop_begin(shape))
      size = llvm::bit_floor<uint64_t>(size * b.random.between(1, 2));
  Element element = inputElement(rowSource(op), row);
  Domain domain = domainOf({op}, 0, element, row.result, shape);
  if (policy::turnsOnEdges(op) && !b.tame &&
      b.random.chance(std::sqrt(b.style.edgeValues)))
    return b.leaf(
        b.drawValues(element, shape, domain,
                     b.random.pick({Flavor::Special, Flavor::Special,
                                    Flavor::Edges, Flavor::Palette})));
  return b.leaf(b.drawValues(element, shape, domain));
}

MaybeValue freshValue(Builder &b) {
  const Row *row = drawRow(b, Op::Reshape, [](const Row &) { return true; });
  if (!row)
    return std::nullopt;
  return freshInput(b, Op::Reshape, *row);
}

MaybeValue grow(Builder &b, const Request &request) {
  Op op = request.op;
  if (!isAvailable(b, op))
    return std::nullopt;
  auto fits = [&](const Row &row) {
    return !request.input ||
           inputElement(rowSource(op), row) == b.element(*request.input);
  };
  // The row stays through the attempts, or rows that seldom succeed would be
  // crowded out.
  const Row *row = request.row ? request.row : drawRow(b, op, fits);
  if (!row)
    return std::nullopt;
  auto once = [&] { return growOnce(b, op, *row, request.input); };
  if (mayResize(op) && b.random.chance(policy::kKeepShape))
    for (unsigned i = 0; i < policy::kKeepShapeAttempts; ++i)
      if (MaybeValue result =
              b.attempt([&] { return ifShapeIsKept(b, once()); }))
        return result;
  return b.retry(once);
}

MaybeValue growFrom(Builder &b, ValueId input) {
  for (int attempt = 0; attempt < 12; ++attempt) {
    std::optional<Op> op = drawOp(b);
    if (!op)
      break;
    if (!fitsRank(recipeOf(*op), b.rank(input)) &&
        !b.random.chance(policy::kGlue))
      continue;
    MaybeValue result;
    if (takesElement(b, *op, b.element(input)))
      result = grow(b, {*op, input});
    else if (b.random.chance(policy::kGlue * policy::kGlue))
      result = growAfterCast(b, *op, input);
    if (result)
      return result;
  }
  return std::nullopt;
}

void growOperators(Builder &b, unsigned count) {
  unsigned goal = b.operators() + count;
  for (unsigned steps = 4 * count + 8; steps > 0 && b.operators() < goal;
       --steps) {
    if (b.style.isLarge() && b.nesting() == 0 &&
        b.random.chance(b.style.sizes == SizeClass::Layer
                            ? policy::kNetworkInLayers
                            : policy::kNetworkInTiles) &&
        b.attempt([&] { return growNetwork(b); }))
      continue;
    if (goal - b.operators() >= 2 && b.random.chance(policy::kMotif)) {
      b.attempt([&] { return growMotif(b); });
      continue;
    }
    MaybeValue input =
        b.random.chance(b.style.freshInput) ? std::nullopt : b.pick();
    if (input && growFrom(b, *input))
      continue;
    if (std::optional<Op> op = drawOp(b))
      grow(b, {*op});
  }
}

} // namespace tosafuzz
