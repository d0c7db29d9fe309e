// Whole cases: a grown program, its hidden or quantized types, and its passes
// or its fault.

#include "generators/Generator.h"

#include "generators/faults/Faults.h"
#include "generators/grow/Growth.h"
#include "generators/grow/HiddenTypes.h"
#include "generators/pipelines/Pipelines.h"
#include "generators/values/Batch.h"
#include "generators/values/ValueSweep.h"
#include "tosa/spec/Legality.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {
namespace {

/// Applies the style's hiding and quantization, unless the campaign has had
/// enough of what that gives.
void hideAndQuantize(Case &testCase, const Style &style,
                     const GeneratorOptions &options, Random &random) {
  if (!style.quantized && style.hiding.mode == Hiding::Mode::Nothing)
    return;
  const Program plain = testCase.program;
  for (int attempt = 0; attempt < 2; ++attempt) {
    if (style.quantized)
      quantize(testCase.program, random);
    hideShapes(testCase.program, style.hiding, random);
    if (random.chance(keepChanceOfChange(plain, testCase, options)) &&
        checkProgram(testCase.program, testCase.target).isLegal())
      return;
    testCase.program = plain;
  }
}

/// Regions and variables must agree with their operands' types in every
/// respect, so a program that has any is left alone.
void addEncodings(Program &program) {
  if (!program.variables.empty() ||
      llvm::any_of(program.body.nodes,
                   [](const Node &node) { return !node.regions.empty(); }))
    return;
  std::vector<const Node *> definedBy = definitions(program);
  for (auto [type, definition] : llvm::zip(program.types, definedBy))
    if (type.ranked && type.element != Element::Index &&
        (!definition || !isConstant(definition->op)))
      type.encoding = "\"tag\"";
}

std::optional<Case> complete(Builder &b, ValueIds results = {}) {
  Case testCase = b.finish(std::move(results));
  if (testCase.program.body.results.empty())
    return std::nullopt;
  hideAndQuantize(testCase, b.style, b.options, b.random);
  if (mayLeaveSpec(b.options) && b.random.chance(policy::kEncodedProgram))
    addEncodings(testCase.program);
  if (!isInside(b.options, testCase.program))
    return std::nullopt;
  drawPipeline(testCase, b.options, b.random);
  return testCase;
}

Case faultyCase(const Case &legal, const GeneratorOptions &options,
                Random &random) {
  Case faulty = injectFault(legal, random);
  if (mayLeaveSpec(options) && random.chance(policy::kHiddenInFaultyCase)) {
    // A fault that hiding puts out of our sight is still there, and a compiler
    // that sees it is right to refuse the program.
    Program hidden = faulty.program;
    hideShapes(hidden, drawHiding(Oracle::Verifier, random), random);
    if (!checkProgram(hidden, faulty.target).isLegal())
      faulty.program = std::move(hidden);
  } else if (random.chance(policy::kPassesOnFaultyCase)) {
    Oracle like = random.pick({Oracle::Rewrite, Oracle::Lowering});
    faulty.passes = options.passes.value_or(
        standardPipelines(like, legal.program, *options.available).front());
    if (!options.available->hasAll(faulty.passes))
      faulty.passes.clear();
  }
  return faulty;
}

/// The program that is left when the options allow no other.
Case constantCase(Oracle oracle, const GeneratorOptions &options,
                  Random &random) {
  Builder b(oracle, options, {}, random);
  Case testCase = b.finish({b.constant(b.drawValues(Element::I32, {2}))});
  drawPipeline(testCase, options, random);
  return testCase;
}

struct SweepEntry {
  Op op;
  /// Null for an operator without typed rows.
  const Row *row;
};

std::vector<SweepEntry> sweepEntries(const GeneratorOptions &options) {
  std::vector<SweepEntry> entries;
  // The specification's rows first.
  for (bool beyondSpec : {false, true}) {
    if (beyondSpec && !mayLeaveSpec(options))
      break;
    for (Op op : options.ops.empty() ? allOps() : llvm::ArrayRef(options.ops)) {
      if (!isGenerated(op) || (options.restrictions && !limitsOf(options, op)))
        continue;
      if (infoOf(op).rows.empty() && beyondSpec)
        entries.push_back({op, nullptr});
      for (const Row &row : infoOf(op).rows) {
        bool typed = hasTypedRows(op);
        if (row.existsIn(options.target.version) &&
            row.isBeyondSpec(options.target.version) == beyondSpec &&
            (beyondSpec || row.isIn(options.target)) &&
            (!options.restrictions || options.restrictions->has(op, row)) &&
            (!typed || options.types.empty() ||
             llvm::is_contained(options.types, inputElement(op, row))))
          entries.push_back({op, typed ? &row : nullptr});
      }
    }
  }
  return entries;
}

/// Leaves out whatever could stand between an operator and its comparison.
void makePlain(Style &style) {
  style.quantized = style.shapedConditions = false;
  style.resource = style.arithConstant = style.runtimeParameter = 0;
  style.inferredSize = 0;
}

unsigned inputBits(Op op, const Row &row) {
  unsigned bits = 0;
  for (auto [index, element] : llvm::enumerate(row.operands))
    if (operandInfo(op, index).role == Role::Data)
      bits += bitWidth(element);
  return bits;
}

/// A case of SizeClass::Values, on the entry's row alone if there is one.
std::optional<Case> valuesCase(Oracle oracle, const GeneratorOptions &options,
                               Random &random, const SweepEntry *entry) {
  for (int attempt = 0; attempt < 24; ++attempt) {
    Style style = drawStyle(oracle, options, random);
    makePlain(style);
    style.hiding = {};
    style.argument = 1;
    style.freshInput = 0;
    for (Op op : allOps())
      if (!isElementwise(infoOf(op).family))
        style.ops.reset(static_cast<size_t>(op));
    if (entry) {
      style.ops.set(static_cast<size_t>(entry->op));
      style.beyondSpecRows = entry->row->isBeyondSpec(options.target.version);
      style.focus = inputElement(entry->op, *entry->row);
    }
    Builder b(oracle, options, style, random);
    std::optional<Op> op = entry ? entry->op : drawOp(b);
    MaybeValue result =
        op ? grow(b, {*op, std::nullopt, entry ? entry->row : nullptr})
           : std::nullopt;
    if (result && !entry && random.chance(0.2))
      result = growFrom(b, *result);
    std::optional<Case> small = result ? complete(b, {*result}) : std::nullopt;
    std::optional<Batch> batch = small ? Batch::of(*small) : std::nullopt;
    if (!batch ||
        (entry && (batch->bits() != inputBits(entry->op, *entry->row) ||
                   batch->rowSize() != 1)))
      continue;
    if (std::optional<Case> swept = sweepValues(
            *small,
            random.between(policy::kSweptValues / 4, policy::kSweptValues),
            random);
        swept && isInside(options, swept->program))
      return swept;
  }
  return std::nullopt;
}

} // namespace

Case generateCase(Oracle oracle, const GeneratorOptions &options,
                  Random &random) {
  if (options.sizes == SizeClass::Values && comparesValues(oracle))
    if (std::optional<Case> swept =
            valuesCase(oracle, options, random, nullptr))
      return std::move(*swept);
  if (oracle == Oracle::Verifier && random.chance(policy::kLevelLimitCase))
    return levelLimitCase(options, random);
  if (oracle == Oracle::Verifier && random.chance(policy::kFaultInSmallestCase))
    if (std::optional<Case> smallest = smallestCase(options, random))
      return faultyCase(*smallest, options, random);
  GeneratorOptions relaxed;
  const GeneratorOptions *current = &options;
  for (int attempt = 0; attempt < 24; ++attempt) {
    if (attempt == 4) {
      // The swarm and the steering may have left nothing.
      relaxed = options;
      relaxed.swarm = 0;
      relaxed.keepChance = nullptr;
      current = &relaxed;
    }
    Builder b(oracle, *current, drawStyle(oracle, *current, random), random);
    growOperators(b, b.style.operators);
    std::optional<Case> testCase =
        b.operators() == 0 ? std::nullopt : complete(b);
    if (!testCase)
      continue;
    if (oracle != Oracle::Verifier)
      return std::move(*testCase);
    if (!random.chance(policy::kLegalCase))
      return faultyCase(*testCase, *current, random);
    if (mayLeaveSpec(options) && random.chance(policy::kHiddenInLegalCase))
      hideAndQuantize(*testCase, {.hiding = drawHiding(oracle, random)},
                      *current, random);
    return std::move(*testCase);
  }
  return constantCase(oracle, options, random);
}

size_t sweepLength(const GeneratorOptions &options) {
  return sweepEntries(options).size();
}

std::optional<Case> sweepCase(size_t index, Oracle oracle,
                              const GeneratorOptions &options, Random &random) {
  SweepEntry entry = sweepEntries(options)[index];
  if (lowersPrograms(oracle) && !options.passes &&
      !canLower(entry.op, *options.available))
    return std::nullopt;
  GeneratorOptions whole = options;
  whole.swarm = 0;
  whole.keepChance = nullptr;
  if (options.sizes == SizeClass::Values &&
      isElementwise(infoOf(entry.op).family))
    return valuesCase(oracle, whole, random, &entry);
  for (int attempt = 0; attempt < 16; ++attempt) {
    Style style = drawStyle(oracle, whole, random);
    style.beyondSpecRows =
        entry.row && entry.row->isBeyondSpec(options.target.version);
    if (entry.row)
      style.focus = inputElement(entry.op, *entry.row);
    style.ops.set(static_cast<size_t>(entry.op));
    makePlain(style);
    style.shapeExpression =
        infoOf(entry.op).family == Family::Shape ? policy::kNoOp : 0;
    if (entry.op == Op::TensorCast)
      style.hiding = drawHiding(oracle, random);
    else if (oracle != Oracle::Shapes)
      style.hiding = {};
    // One operator alone can only be rewritten if it has constants to fold.
    if (oracle == Oracle::Rewrite)
      style.argument = 0;
    Builder b(oracle, whole, style, random);
    MaybeValue result = grow(b, {entry.op, std::nullopt, entry.row});
    if (!result)
      continue;
    std::optional<Case> testCase = complete(b, {*result});
    if (!testCase)
      continue;
    if (oracle == Oracle::Rewrite && !options.passes)
      useAllRewrites(*testCase, *options.available);
    return testCase;
  }
  return std::nullopt;
}

std::vector<size_t> narrowRows(const GeneratorOptions &options) {
  std::vector<size_t> indices;
  for (auto [index, entry] : llvm::enumerate(sweepEntries(options)))
    if (isElementwise(infoOf(entry.op).family) &&
        inputBits(entry.op, *entry.row) <= kFullSweepBits)
      indices.push_back(index);
  return indices;
}

Case retargetCase(const Case &original, Oracle oracle,
                  const GeneratorOptions &options, Random &random) {
  Case testCase = original;
  testCase.oracle = oracle;
  if (lowersPrograms(oracle))
    revealShapes(testCase, false);
  if (oracle == Oracle::Shapes && mayLeaveSpec(options))
    hideShapes(testCase.program, drawHiding(oracle, random), random);
  drawPipeline(testCase, options, random);
  return testCase;
}

} // namespace tosafuzz
