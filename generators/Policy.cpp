#include "generators/Policy.h"

#include "generators/pipelines/Pipelines.h"

#include "generators/grow/HiddenTypes.h"
#include "tosa/spec/Operators.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace tosafuzz {

// An operator weighs as much as it has attributes, parameters and rewrites.
double policy::weightOf(Op op) {
  switch (op) {
  case Op::Cast:
    return kHeaviest;
  case Op::Rescale:
  case Op::Slice:
    return 4;
  case Op::Add:
  case Op::Clamp:
  case Op::Mul:
  case Op::Resize:
  case Op::Select:
    return 3;
  case Op::ArgMax:
  case Op::IntDiv:
  case Op::Negate:
  case Op::Sub:
  case Op::Table:
    return 2;
  case Op::Cos:
  case Op::Sin:
    return 0.5;
  case Op::Call:
  case Op::TensorCast:
    return 0.4;
  case Op::Const:
    return 0.1;
  default:
    break;
  }
  switch (infoOf(op).family) {
  case Family::Convolution:
  case Family::Pooling:
    return 3;
  case Family::Layout:
    return 2.5;
  case Family::Indexing:
  case Family::MatMul:
    return 2;
  case Family::Control:
    return 1.4;
  case Family::Variable:
    return 0.5;
  case Family::Shape:
    return 0.3;
  default:
    return 1;
  }
}

bool policy::turnsOnEdges(Op op) {
  const OpInfo &info = infoOf(op);
  return llvm::is_contained(info.attrs, Attr::NanMode) ||
         info.family == Family::Comparison || info.family == Family::Conversion;
}

double policy::weightOf(Element element) {
  switch (element) {
  case Element::F32:
  case Element::I8:
  case Element::I32:
    return 4;
  case Element::Bool:
  case Element::F16:
  case Element::I16:
  case Element::I64:
    return 2;
  case Element::F8E4M3:
  case Element::F8E5M2:
    return 0.7;
  default:
    return 1.2;
  }
}

std::optional<size_t> drawWeighted(llvm::ArrayRef<double> weights,
                                   Random &random) {
  double total = 0;
  for (double weight : weights)
    total += weight;
  double point = random.unit() * total;
  std::optional<size_t> drawn;
  for (size_t i = 0; i < weights.size() && point >= 0; ++i) {
    if (weights[i] > 0)
      drawn = i;
    point -= weights[i];
  }
  return drawn;
}

int64_t drawRank(Random &random) {
  return *drawWeighted({1.2, 4, 5, 4, 4, 1.2, 0.8}, random);
}

/// Tiny programs reach one rewrite with nothing in the way, and long ones reach
/// combinations. Machine code costs the same for both, so it gets more.
static unsigned drawOperatorCount(Oracle oracle, unsigned mean,
                                  Random &random) {
  if (mean != 0)
    return random.between(mean - mean / 2, mean + mean / 2);
  if (oracle == Oracle::Verifier)
    return random.pick({1, 1, 1, 1, 1, 2, 3});
  if (random.chance(oracle == Oracle::Codegen ? 0.1 : 0.3))
    return random.between(1, 3);
  return random.between(4, oracle == Oracle::Shapes ? 8 : 20);
}

Hiding drawHiding(Oracle oracle, Random &random) {
  Hiding hiding{Hiding::Mode::Independent};
  bool lowered = lowersPrograms(oracle);
  if (random.chance(lowered ? 0.6 : 0.15))
    hiding.mode = random.pick({Hiding::Mode::Batch, Hiding::Mode::OneSize});
  hiding.onArguments = random.pick({0.0, 0.2, 0.5, 0.5, 1.0});
  hiding.onResults = random.pick({0.0, 0.2, 0.5, 1.0, 1.0});
  if (hiding.onArguments == 0 && hiding.onResults == 0)
    hiding.onArguments = hiding.onResults = 0.3;
  // With every size hidden, types that are equal say nothing of their values.
  if (random.chance(0.25))
    hiding.onArguments = hiding.onResults = 1;
  if (!lowered && random.chance(0.3))
    hiding.unranked = random.pick({0.1, 0.4});
  return hiding;
}

static void allowOptions(Style &style, const GeneratorOptions &options) {
  for (Op op : options.ops.empty() ? allOps() : llvm::ArrayRef(options.ops))
    if (!options.restrictions || options.restrictions->find(op))
      style.ops.set(static_cast<size_t>(op));
  for (Element type :
       options.types.empty() ? allElements() : llvm::ArrayRef(options.types))
    style.elements.set(static_cast<size_t>(type));
}

/// Drops operators and types, so that those that stay meet each other often. A
/// user's own focus is left alone.
static void applySwarm(Style &style, const GeneratorOptions &options,
                       Random &swarm) {
  double keepOp = swarm.pick({0.15, 0.3, 0.5, 0.8});
  if (options.ops.empty() && options.types.empty()) {
    for (Op op : allOps())
      if (!swarm.chance(keepOp))
        style.ops.reset(static_cast<size_t>(op));
    for (Element type : allElements())
      style.elements[static_cast<size_t>(type)] = swarm.chance(0.8);
  }
  for (double *chance : {&style.splat, &style.resource, &style.unitDimension,
                         &style.runtimeParameter, &style.edgeValues})
    if (swarm.chance(0.15))
      *chance = 0;
}

/// Whether the operator moves, selects or converts values, without arithmetic.
static bool movesData(Op op) {
  return llvm::is_contained({Family::Layout, Family::Data, Family::Control,
                             Family::Indexing, Family::Conversion,
                             Family::Variable},
                            infoOf(op).family) ||
         op == Op::Clamp || op == Op::ArgMax || op == Op::Select;
}

/// Some programs keep to the operators that their types are made for.
static void applyTheme(Style &style, Random &random) {
  bool (*fits)(Op) = nullptr;
  if (style.quantized && random.chance(0.7))
    fits = takesQuantized;
  else if (random.chance(isExotic(style.focus) ? 0.35 : 0.03))
    fits = movesData;
  if (fits)
    for (Op op : allOps())
      style.ops[static_cast<size_t>(op)] = fits(op);
}

static void drawDialectFeatures(Style &style, Oracle oracle,
                                const GeneratorOptions &options,
                                Random &random) {
  bool lowered = lowersPrograms(oracle);
  // A focus on something that only the dialect has must not starve.
  bool asked = llvm::any_of(options.types, isExotic);
  style.beyondSpecRows = random.chance(asked ? 0.9 : lowered ? 0.12 : 0.2);
  style.quantized =
      !style.beyondSpecRows && random.chance(lowered ? 0.02 : 0.06);

  style.captures = random.chance(0.4);
  style.arithConstant = random.chance(0.04) ? 0.5 : 0;
  style.inferredSize = random.chance(0.1) ? 0.5 : 0;
  // No pass lowers the shape operators.
  style.shapeExpression = random.chance(lowered ? 0.005 : 0.05) ? 0.5 : 0;
  if (oracle == Oracle::Shapes ||
      random.chance(oracle == Oracle::Verifier  ? 0
                    : oracle == Oracle::Rewrite ? 0.25
                                                : 0.15))
    style.hiding = drawHiding(oracle, random);

  if (!options.restrictions)
    return;
  auto keepIf = [&](Departure::Kind kind, auto &feature) {
    if (!llvm::is_contained(options.restrictions->departures, kind))
      feature = {};
  };
  using enum Departure::Kind;
  keepIf(TypeRow, style.beyondSpecRows);
  keepIf(QuantizedType, style.quantized);
  keepIf(OuterValue, style.captures);
  keepIf(OtherDialect, style.arithConstant);
  keepIf(InferredSize, style.inferredSize);
  keepIf(Operator, style.shapeExpression);
  keepIf(HiddenSize, style.hiding);
}

static Element drawFocus(const Style &style, const GeneratorOptions &options,
                         Random &random) {
  if (!options.types.empty())
    return random.pick(options.types);
  if (style.quantized)
    return random.pick({Element::I8, Element::I8, Element::I16});
  if (style.beyondSpecRows && random.chance(0.6))
    return random.pick({Element::I64, Element::I64, Element::I64, Element::F64,
                        Element::F64, Element::F64, Element::U8, Element::U8,
                        Element::U16, Element::U32});
  if (style.beyondSpecRows && random.chance(0.25))
    return random.pick({Element::I4, Element::I48, Element::I48,
                        Element::F8E4M3, Element::F8E5M2});
  return random.pick({Element::F32, Element::F32, Element::I8, Element::I8,
                      Element::I32, Element::I32, Element::I16, Element::F16,
                      Element::BF16, Element::Bool});
}

/// What reaches the passes below TOSA unharmed, and gives them work: few
/// operators on arguments, with loops long enough to tile and to unroll.
static void suitOptimizer(Style &style, const GeneratorOptions &options,
                          Random &random) {
  if (options.meanOperators == 0)
    style.operators = random.pick({1, 2, 2, 3, 3, 4, 5, 7});
  style.argument = random.pick({0.7, 0.9, 1.0});
  style.resource = style.runtimeParameter = style.shapeExpression = 0;
  style.quantized = style.shapedConditions = style.longAxis = false;
  if (options.types.empty()) {
    style.beyondSpecRows = false;
    for (Element type : {Element::F8E4M3, Element::F8E5M2, Element::I4})
      style.elements.reset(static_cast<size_t>(type));
  }
  if (style.hiding.mode == Hiding::Mode::Independent)
    style.hiding = {};
  style.maxSize = random.pick({5, 9, 13});
  style.maxElements = policy::kUsualElements;
}

/// A large program is short and plain, since what it is after is its sizes.
static void enlarge(Style &style, const GeneratorOptions &options,
                    Random &random) {
  bool isLayer = options.sizes == SizeClass::Layer;
  style.sizes = options.sizes;
  style.maxElements = isLayer
                          ? policy::kLayerElements
                          : policy::kTileElements / random.pick({1, 2, 4, 8});
  if (options.meanOperators == 0)
    style.operators = random.between(1, isLayer ? 4 : 6);
  style.longAxis = style.equalSizes = false;
  style.freshInput = random.pick({0.2, 0.5, 0.8});
  style.splat = 0.02;
  style.edgeValues = random.pick({0.0, 0.1, 0.3});
  style.unitDimension = 0.05;
}

Style drawStyle(Oracle oracle, const GeneratorOptions &options,
                Random &random) {
  Style style;
  allowOptions(style, options);
  style.operators = drawOperatorCount(oracle, options.meanOperators, random);

  // Rewrites and fusions need chains with single uses. A lowering works on one
  // operator, and is best seen on fresh values with nothing after it.
  bool shallow = random.chance(oracle == Oracle::Lowering ? 0.5 : 0.15);
  style.freshInput = shallow ? random.pick({0.4, 0.8}) : 0.06;
  style.extraResult =
      random.chance(oracle == Oracle::Lowering ? 0.4 : 0.1) ? 0.6 : 0.04;

  // Folders want constants, and lowerings and shape inference want arguments.
  style.argument = oracle == Oracle::Rewrite
                       ? random.pick({0.0, 0.0, 0.3, 0.5, 0.7, 0.9})
                       : random.pick({0.2, 0.5, 0.7, 0.9, 1.0});
  style.splat = oracle == Oracle::Rewrite ? random.pick({0.1, 0.3, 0.5, 1.0})
                                          : random.pick({0.05, 0.1, 0.3});
  style.resource = random.chance(0.08) ? random.pick({0.4, 1.0}) : 0;
  if (options.target.has(Feature::Dynamic) && random.chance(0.12))
    style.runtimeParameter = random.pick({0.3, 0.7});
  if (mayLeaveSpec(options))
    drawDialectFeatures(style, oracle, options, random);
  if (options.target.has(Feature::Shape) && !lowersPrograms(oracle) &&
      random.chance(0.2))
    style.shapeExpression = 0.5;
  style.focus = drawFocus(style, options, random);
  if (options.target.has(Feature::Int64) && options.types.empty() &&
      !style.quantized && random.chance(0.15))
    style.focus = Element::I64;
  if (options.ops.empty())
    applyTheme(style, random);
  style.shapedConditions = random.chance(0.12);

  style.unitDimension = random.pick({0.05, 0.2, 0.2, 0.4, 0.7});
  style.edgeValues = random.pick({0.1, 0.3, 0.5, 0.8});
  style.narrowValues = random.chance(0.6);
  if (random.chance(oracle == Oracle::Codegen ? 0.15 : 0.02)) {
    style.maxElements = policy::kLargeElements;
    style.maxSize = 35;
  } else if (comparesValues(oracle) && random.chance(0.05)) {
    style.maxElements = policy::kLargeElements;
    style.longAxis = true;
    if (options.meanOperators == 0)
      style.operators = random.between(1, 4);
  } else {
    style.equalSizes = comparesValues(oracle) && random.chance(0.12);
  }
  if (oracle == Oracle::Optimizer)
    suitOptimizer(style, options, random);
  if (comparesValues(oracle) &&
      (options.sizes == SizeClass::Tile || options.sizes == SizeClass::Layer))
    enlarge(style, options, random);
  if (oracle == Oracle::Shapes) {
    style.distinctSizes = random.chance(0.8);
    style.maxElements = 130;
    style.maxSize = 7;
    style.edgeValues = 0;
  }
  if (options.swarm != 0) {
    Random swarm(options.swarm);
    applySwarm(style, options, swarm);
  }
  if (lowersPrograms(oracle) && !options.passes &&
      options.available != &PassSet::linked())
    for (Op op : allOps())
      if (!canLower(op, *options.available))
        style.ops.reset(static_cast<size_t>(op));
  return style;
}

} // namespace tosafuzz
