// The style of a program, which is drawn once for each, and the limits and
// chances that several generators share. A chance that only one recipe, motif
// or mutation uses stands where it is used.

#pragma once

#include "generators/Generator.h"
#include "tosa/spec/Restrictions.h"

#include <bitset>

namespace tosafuzz {
namespace policy {

// Sizes, in elements of one tensor.
inline constexpr int64_t kUsualElements = 48;
inline constexpr int64_t kLargeElements = 512;
inline constexpr int64_t kTileElements = 18'000;
inline constexpr int64_t kLayerElements = 110'000;
inline constexpr int64_t kSweptValues = 16'000;
/// The multiply-adds of one operator, for each element that a tensor may have.
inline constexpr int64_t kStepsPerElement = 100;
/// A result may be this many times as large as a fresh tensor.
inline constexpr int64_t kResultGrowth = 4;
inline constexpr int64_t kMaxRank = 6;
inline constexpr unsigned kMaxOperators = 40;
inline constexpr unsigned kMaxNesting = 3;
inline constexpr int64_t kMaxLoopIterations = 16;

// Redrawing. From the tame attempt on, fresh values are small and finite.
inline constexpr unsigned kAttempts = 5;
inline constexpr unsigned kTameAttempt = 3;
/// A value is loose when less than this share of its elements is tight.
inline constexpr double kTightShare = 0.8;
/// Some operators, such as SIN, are never tight, so a few loose results stay.
inline constexpr double kKeepLoose = 0.12;
inline constexpr double kUseLoose = 0.1;

// The shape of the graph.

/// An earlier value is the latest that fits, rather than any.
inline constexpr double kLatestValue = 0.7;
/// A further operand is an earlier value, if one fits.
inline constexpr double kReuseOperand = 0.35;
/// An earlier value outside an operand's domain is clamped into it.
inline constexpr double kGuard = 0.5;
/// A value of the wrong rank or type is reshaped or cast to fit.
inline constexpr double kGlue = 0.35;
/// A step of growth is a motif rather than one operator.
inline constexpr double kMotif = 0.4;
/// An operator is GeneratorOptions::favored, if there is one.
inline constexpr double kFavored = 0.4;
/// A step of growth in a large program is a piece of a real network.
inline constexpr double kNetworkInTiles = 0.12;
inline constexpr double kNetworkInLayers = 0.4;
/// A large tensor of floats has no negative ones. Sums of those stay tight.
inline constexpr double kOneSign = 0.6;
/// Attributes are drawn from those of the input's producer: the same axis, the
/// inverse permutation, a slice at the seams of a pad.
inline constexpr double kEchoProducer = 0.55;
/// Attributes make the operator do nothing.
inline constexpr double kNoOp = 0.1;
/// Attributes are redrawn until the result has the input's shape, so that the
/// operator looks as if it did nothing.
inline constexpr double kKeepShape = 0.1;
inline constexpr unsigned kKeepShapeAttempts = 8;
/// A binary operator meets one of its identity or absorbing constants.
inline constexpr double kAlgebraicConstant = 0.25;
inline constexpr double kSameOperand = 0.06;
inline constexpr double kBroadcast = 0.35;
inline constexpr double kBroadcastOfUnits = 0.6;
/// An attribute is drawn from the far end of its legal range.
inline constexpr double kExtremeAttribute = 0.05;
/// A run-time parameter is computed from a constant, rather than an argument.
inline constexpr double kComputedParameter = 0.25;
inline constexpr double kLongList = 0.04;
inline constexpr double kLocalBound = 0.8;
inline constexpr double kIgnoreNan = 0.4;
inline constexpr double kZeroPointOfZero = 0.3;
/// Where data constants are resources, a parameter is one too. Models keep
/// their weights that way, and seldom a zero point.
inline constexpr double kResourceParameter = 0.1;

/// A program also returns a result twice, or an argument or a constant.
inline constexpr double kOddResult = 0.03;
/// For the optimiser, where two results then share a buffer: one is returned
/// twice.
inline constexpr double kSharedResult = 0.08;
/// An unused value is left dead instead of being a result.
inline constexpr double kDeadValue = 0.03;

// Pipelines.
inline constexpr double kPassOption = 0.3;
/// The IR after each pass is also printed and parsed again, which is dear.
inline constexpr double kReparse = 0.03;
/// The custom syntax of a region leaves out types that a pass may change.
inline constexpr double kReparseRegions = 0.25;
/// A lowering is preceded by TOSA-to-TOSA passes.
inline constexpr double kPassesBeforeLowering = 0.25;
/// A pass is drawn from those that have something to work on in the program.
inline constexpr double kRelevantPass = 0.85;
inline constexpr double kBufferize = 0.5;
/// A `codegen` case is compiled at -O1 to -O3. That costs five times as much,
/// all of it in LLVM, so this many still get a fifth of the oracle's time.
inline constexpr double kOptimized = 0.05;
/// A case has one of a group of a back end's options.
inline constexpr double kBackEndOption = 0.4;
/// A size or an attribute is at a limit of the target file.
inline constexpr double kAtLimit = 0.3;

// The `verifier` oracle's cases. The rest have a fault injected.
inline constexpr double kLevelLimitCase = 0.06;
/// Of those with a fault: sizes are hidden too, or passes have to survive it.
inline constexpr double kHiddenInFaultyCase = 0.08;
inline constexpr double kPassesOnFaultyCase = 0.25;
/// Of any oracle's programs that may leave the specification: each tensor that
/// is no constant has an encoding.
inline constexpr double kEncodedProgram = 0.004;
inline constexpr double kFaultInSmallestCase = 0.25;
inline constexpr double kLegalCase = 0.15;
/// A compiler need not notice a fault among hidden sizes, so only legal cases
/// have them.
inline constexpr double kHiddenInLegalCase = 0.35;

/// How often an operator is drawn, relative to an elementwise one.
double weightOf(Op op);
inline constexpr double kHeaviest = 7;
/// Whether the operator orders or converts values, so that the edges of their
/// type are where it can go wrong. Its fresh inputs hold more of them.
bool turnsOnEdges(Op op);
/// How often a row with this element type is drawn.
double weightOf(Element element);
/// How much more often the style's focus is drawn.
inline constexpr double kFocus = 3;
inline constexpr double kExoticFocus = 12;

} // namespace policy

/// Which sizes a program's types hide.
struct Hiding {
  enum class Mode : uint8_t {
    Nothing,
    /// Each size of an argument or a result by its own chance.
    Independent,
    /// The first dimension of everything, as in a batched model.
    Batch,
    /// Every dimension of one size, so that it is hidden consistently.
    OneSize,
  };
  Mode mode = Mode::Nothing;
  double onArguments = 0;
  double onResults = 0;
  double unranked = 0;
};

/// The choices that hold for a whole program. A feature that often stops a
/// pipeline early is switched on per program, so that most have none of them.
struct Style {
  unsigned operators = 1;
  /// By Op and by Element: what the options and the swarm leave.
  std::bitset<128> ops;
  std::bitset<32> elements;
  /// Fresh values prefer this type. It is the only unusual one that a row
  /// beyond the specification may have, so that oddities do not pile up.
  Element focus = Element::F32;

  /// The chance that an operator starts from a fresh value rather than an
  /// earlier one, and that a value with other uses is a result too.
  double freshInput = 0;
  double extraResult = 0;
  /// The chances that a fresh operand is an argument, and that its elements
  /// are all the same.
  double argument = 0;
  double splat = 0;
  /// The chances that a constant is a `dense_resource` or an `arith.constant`.
  double resource = 0;
  double arithConstant = 0;
  /// The chance that a zero point, shift or the like is not a constant.
  double runtimeParameter = 0;
  /// The chances that a shape holds a -1, and that shape operators compute it.
  double inferredSize = 0;
  double shapeExpression = 0;
  bool beyondSpecRows = false;
  bool quantized = false;
  /// Regions may use the values around them.
  bool captures = false;
  /// Conditions have any shape of one element, rather than rank 0.
  bool shapedConditions = false;
  Hiding hiding;

  SizeClass sizes = SizeClass::Tiny;
  int64_t maxElements = policy::kUsualElements;
  int64_t maxSize = 5;
  /// Fresh tensors have one long axis, along which errors pile up and indices
  /// outgrow narrow types.
  bool longAxis = false;
  double unitDimension = 0;
  /// No two dimensions of a fresh tensor have the same size.
  bool distinctSizes = false;
  /// All have the same, so that only the values show a mix-up of axes.
  bool equalSizes = false;
  /// The chance that a fresh tensor holds extremes, NaN and the like.
  double edgeValues = 0;
  /// i64 and f64 values fit i32 and f32.
  bool narrowValues = false;

  bool isLarge() const {
    return sizes == SizeClass::Tile || sizes == SizeClass::Layer;
  }
  bool allows(Op op) const { return ops[static_cast<size_t>(op)]; }
  bool allows(Element type) const {
    return elements[static_cast<size_t>(type)];
  }
};

/// Whether programs may use what only the dialect has. A narrowed target stands
/// for a compiler that takes nothing else.
inline bool mayLeaveSpec(const GeneratorOptions &options) {
  if (options.restrictions)
    return !options.restrictions->departures.empty();
  return options.target.features == featuresIn(options.target.version);
}

/// The operator's limits in the target file, or null.
inline const OperatorLimits *limitsOf(const GeneratorOptions &options, Op op) {
  return options.restrictions ? options.restrictions->find(op) : nullptr;
}

inline bool isInside(const GeneratorOptions &options, const Program &program) {
  return !options.restrictions ||
         whyOutside(*options.restrictions, program).empty();
}

/// Whether no row of the specification has the type.
inline bool isExotic(Element element) {
  return isUnsigned(element) || element == Element::I64 ||
         element == Element::F64;
}

Style drawStyle(Oracle oracle, const GeneratorOptions &options, Random &random);
Hiding drawHiding(Oracle oracle, Random &random);
int64_t drawRank(Random &random);

/// An index drawn in proportion to the weights, or nothing if all are zero.
std::optional<size_t> drawWeighted(llvm::ArrayRef<double> weights,
                                   Random &random);

/// A table's entry, drawn in proportion to the member `weight`.
template <typename Table>
const auto &drawEntry(const Table &table, Random &random) {
  llvm::SmallVector<double, 32> weights;
  for (const auto &entry : table)
    weights.push_back(entry.weight);
  return table[*drawWeighted(weights, random)];
}

} // namespace tosafuzz
