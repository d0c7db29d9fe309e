// Mutation and crossover. Each edits a copy or splices while it replays, and a
// child that does not come out legal is thrown away for another.

#include "generators/mutate/Mutation.h"

#include "generators/faults/Faults.h"
#include "generators/grow/HiddenTypes.h"
#include "generators/mutate/Mutators.h"
#include "generators/mutate/Rebuild.h"
#include "generators/pipelines/Pipelines.h"
#include "generators/recipes/Recipes.h"
#include "tosa/spec/Legality.h"
#include "tosa/spec/TrueShapes.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {
namespace {

constexpr int kChildAttempts = 8;

/// A change made while replaying, in place of copying one top-level operator.
using Splice = bool (*)(Builder &, Replay &, const Node &, size_t position);

bool redraw(Builder &, Replay &replay, const Node &node, size_t position) {
  return replay.regrow(position, node.op);
}

/// Another operator in its place, most often one of the same family.
bool replace(Builder &b, Replay &replay, const Node &node, size_t position) {
  bool sibling = b.random.chance(0.6);
  for (int attempt = 0; attempt < 30; ++attempt)
    if (std::optional<Op> op = drawOp(b);
        op && (!sibling || infoOf(*op).family == infoOf(node.op).family) &&
        replay.regrow(position, *op))
      return true;
  return false;
}

bool insertAfter(Builder &b, Replay &replay, const Node &node,
                 size_t position) {
  replay.copy(position);
  MaybeValue value = replay.copyOf(node.results[0]);
  if (!value)
    return false;
  MaybeValue next =
      b.random.chance(0.3) ? grow(b, {node.op, value}) : growFrom(b, *value);
  if (next)
    replay.redirect(node.results[0], *next);
  return next.has_value();
}

bool insertBefore(Builder &b, Replay &replay, const Node &node,
                  size_t position) {
  if (node.operands.empty())
    return false;
  ValueId operand =
      node.operands[b.random.chance(0.7) ? 0 : node.operands.size() / 2];
  MaybeValue value = replay.copyOf(operand);
  if (!value || b.element(*value) == Element::Index)
    return false;
  MaybeValue next = growFrom(b, *value);
  if (!next)
    return false;
  replay.redirect(operand, *next);
  replay.copy(position);
  return true;
}

bool bypass(Builder &, Replay &replay, const Node &node, size_t position) {
  MaybeValue input = replay.inputOf(position);
  if (input)
    for (ValueId id : node.results)
      replay.redirect(id, *input);
  return input.has_value();
}

/// A leaf in place of a computed value, which parts its producer from its
/// users.
bool freeze(Builder &b, Replay &replay, const Node &node, size_t position) {
  std::optional<Tensor> values;
  b.attempt([&]() -> MaybeValue {
    replay.copy(position);
    if (MaybeValue value = replay.copyOf(node.results[0]))
      values = b.allowed(*value).representative();
    return std::nullopt;
  });
  if (!values)
    return false;
  ValueId leaf = b.leaf(*values);
  for (ValueId id : node.results)
    replay.redirect(id, leaf);
  return true;
}

bool addMotif(Builder &b, Replay &replay, const Node &, size_t position) {
  replay.copy(position);
  return b.attempt([&] { return growMotif(b); }).has_value();
}

struct Mutator {
  double weight;
  bool (*edit)(Builder &, Case &) = nullptr;
  Splice splice = nullptr;
  bool grows = false;
};

constexpr Mutator kMutators[] = {
    {5, editValues},
    {3, editAttribute},
    {2, editForm},
    {2, editLeafTypes},
    {1, editOperands},
    {4, nullptr, redraw},
    {2, nullptr, replace},
    {2, nullptr, insertAfter, true},
    {1.5, nullptr, insertBefore, true},
    {1, nullptr, addMotif, true},
    {2, nullptr, bypass},
    {1, nullptr, freeze},
};

bool isRunnable(const Case &testCase) {
  return testCase.inputs.size() == testCase.program.body.arguments.size() &&
         (testCase.oracle != Oracle::Verifier ||
          (!testCase.inputs.empty() &&
           checkProgram(testCase.program).isLegal()));
}

bool isQuantized(const Program &program) {
  return llvm::any_of(program.types,
                      [](const Type &type) { return !type.quantized.empty(); });
}

/// The position of a top-level operator that gives a tensor.
std::optional<size_t> pickOperator(const Program &program, Random &random) {
  std::optional<size_t> picked;
  unsigned seen = 0;
  for (auto [position, node] : llvm::enumerate(program.body.nodes))
    if (!isConstant(node.op) && !node.results.empty() &&
        program.types[node.results[0]].element != Element::Index &&
        random.below(++seen) == 0)
      picked = position;
  return picked;
}

/// Turns what `build` adds to a builder into a child of `parent`, if it is
/// good. `build` gives the results.
std::optional<Case>
makeChild(const Case &parent, const GeneratorOptions &options, Random &random,
          llvm::function_ref<std::optional<ValueIds>(Builder &)> build) {
  // The campaign is asked once, about the finished child.
  GeneratorOptions unsteered = options;
  unsteered.keepChance = nullptr;
  unsteered.sizes = sizeClassOf(parent.program);
  Builder b(parent.oracle, unsteered,
            drawStyle(parent.oracle, unsteered, random), random);
  // What the parent has may be regrown.
  for (const Type &type : parent.program.types) {
    if (isExotic(type.element) && mayLeaveSpec(options)) {
      b.style.beyondSpecRows = true;
      b.style.focus = type.element;
    }
  }
  std::optional<ValueIds> results = build(b);
  if (!results || !b.keepsSharp(*results))
    return std::nullopt;
  Case child = b.finish(*results);
  if (child.program.body.results.empty() ||
      llvm::errorToBool(updateShapes(child.program, argumentShapes(child))))
    return std::nullopt;
  matchCalls(child.program);
  if (isQuantized(parent.program))
    quantize(child.program, random);
  child.passes = parent.passes;
  child.userPasses = parent.userPasses;
  child.anyLevel = parent.anyLevel;
  child.optLevel = parent.optLevel;
  child.options = parent.options;
  return child;
}

std::optional<ValueIds> applyMutator(Builder &b, const Mutator &mutator,
                                     const Case &parent) {
  if (mutator.edit) {
    Case edited = parent;
    if (!mutator.edit(b, edited))
      return std::nullopt;
    Replay replay(b, edited);
    replay.copyRange(0, edited.program.body.nodes.size());
    return replay.results();
  }
  const std::vector<Node> &nodes = parent.program.body.nodes;
  std::optional<size_t> position = pickOperator(parent.program, b.random);
  if (!position ||
      (mutator.grows && operatorCount(parent.program) >= policy::kMaxOperators))
    return std::nullopt;
  Replay replay(b, parent);
  replay.copyRange(0, *position);
  if (!mutator.splice(b, replay, nodes[*position], *position))
    return std::nullopt;
  replay.copyRange(*position + 1, nodes.size());
  return replay.results();
}

Case withOtherHiding(Case child, Random &random) {
  if (random.chance(0.6)) {
    toggleOneSize(child, random);
    return child;
  }
  revealShapes(child, true);
  if (child.oracle == Oracle::Shapes || random.chance(0.6))
    hideShapes(child.program, drawHiding(child.oracle, random), random);
  return child;
}

std::optional<Case> mutateProgram(const Case &parent,
                                  const GeneratorOptions &options,
                                  Random &random) {
  if (mayLeaveSpec(options) && parent.oracle != Oracle::Verifier &&
      random.chance(parent.oracle == Oracle::Shapes ? 0.5 : 0.06))
    return withOtherHiding(parent, random);
  const Mutator &mutator = drawEntry(kMutators, random);
  return makeChild(parent, options, random, [&](Builder &b) {
    return applyMutator(b, mutator, parent);
  });
}

/// The first few operators of `second`, fed by values of `first`.
std::optional<ValueIds> graft(Builder &b, const Case &first,
                              const Case &second) {
  Random &random = b.random;
  auto cut = [&](const Case &parent) {
    size_t end = 0;
    unsigned room = random.between(1, policy::kMaxOperators / 2);
    for (const Node &node : parent.program.body.nodes)
      if (++end; !isConstant(node.op) && --room == 0)
        break;
    return end;
  };
  Replay(b, first).copyRange(0, cut(first));
  Replay replay(b, second);
  for (auto [id, input] :
       llvm::zip(second.program.body.arguments, second.inputs)) {
    MaybeValue value =
        b.pick([&](ValueId own) { return b.element(own) == input.element(); });
    if (value && random.chance(0.6))
      if (MaybeValue fitted = b.attempt([&] {
            return convert(b, *value, input.element(), input.shape());
          }))
        replay.redirect(id, *fitted);
  }
  replay.copyRange(0, cut(second));
  MaybeValue last = b.pick();
  return last ? std::optional(ValueIds{*last}) : std::nullopt;
}

/// Draws children until one is legal, new and wanted. FailingCase that, it
/// generates a case.
Case breed(const Case &parent, const GeneratorOptions &options, Random &random,
           llvm::function_ref<std::optional<Case>()> drawChild) {
  for (int attempt = 0; attempt < kChildAttempts; ++attempt) {
    std::optional<Case> child = drawChild();
    if (!child || child->program.types.empty() ||
        (child->program == parent.program && child->inputs == parent.inputs))
      continue;
    child->target = options.target;
    if (lowersPrograms(child->oracle))
      revealShapes(*child, false);
    Legality legality = checkProgram(child->program, child->target);
    if (!legality.isLegal() || !isInside(options, child->program) ||
        (!mayLeaveSpec(options) &&
         legality.conformance != Conformance::Conforming) ||
        !random.chance(keepChanceOfChange(parent.program, *child, options)))
      continue;
    refitPipeline(*child, options, random);
    if (child->oracle != Oracle::Verifier)
      return std::move(*child);
    revealShapes(*child, true);
    return injectFault(*child, random);
  }
  return generateCase(parent.oracle, options, random);
}

} // namespace

Case mutateCase(const Case &parent, const GeneratorOptions &options,
                Random &random) {
  if (!isRunnable(parent))
    return generateCase(parent.oracle, options, random);
  if (comparesValues(parent.oracle) && !options.passes &&
      parent.target == options.target &&
      random.chance(parent.oracle == Oracle::Optimizer ? 0.45 : 0.1)) {
    Case child = parent;
    mutatePipeline(child, options, random);
    return child;
  }
  return breed(parent, options, random,
               [&] { return mutateProgram(parent, options, random); });
}

Case crossCases(const Case &first, const Case &second,
                const GeneratorOptions &options, Random &random) {
  if (!isRunnable(first) || !isRunnable(second))
    return mutateCase(first, options, random);
  return breed(first, options, random, [&] {
    return makeChild(first, options, random,
                     [&](Builder &b) { return graft(b, first, second); });
  });
}

} // namespace tosafuzz
