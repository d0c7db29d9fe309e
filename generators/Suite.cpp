#include "generators/Suite.h"

#include "generators/Policy.h"
#include "generators/values/DotProductSets.h"
#include "tosa/eval/Evaluator.h"
#include "tosa/ir/SideBySide.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

namespace tosafuzz {
namespace {

constexpr Oracle kOracle = Oracle::Codegen;
/// The least share of a suite that is drawn freely, after each row has a test.
constexpr double kDrawnShare = 0.6;
/// The share of those that go to the operators in turn.
constexpr double kVariantsShare = 0.3;
constexpr unsigned kVariants = 40;
constexpr unsigned kChains = 8;
constexpr unsigned kChainOperators = 12;

/// One more test that a row is to get.
struct Plan {
  size_t index;
  SizeClass sizes;
  std::optional<unsigned> dotProductSet;
};

const Node &lastNode(const Case &testCase) {
  return testCase.program.body.nodes.back();
}

std::optional<SuiteTest> plannedTest(const Plan &plan, GeneratorOptions options,
                                     Random &random) {
  options.sizes = plan.sizes;
  std::optional<Case> testCase =
      singleOperatorCase(plan.index, options, random);
  if (!testCase)
    return std::nullopt;
  if (!plan.dotProductSet)
    return SuiteTest{std::move(*testCase),
                     plan.sizes == SizeClass::Values ? "values" : "size"};
  if (operatorCount(testCase->program) != 1)
    return std::nullopt;
  fillDotProductSet(*testCase, *plan.dotProductSet);
  if (evaluate(testCase->program, testCase->inputs).stop)
    return std::nullopt;
  return SuiteTest{std::move(*testCase),
                   "dot-product-" + std::to_string(*plan.dotProductSet)};
}

/// A suite is limited in programs, so small ones are put side by side.
Case sideBySide(unsigned count, const GeneratorOptions &options,
                Random &random) {
  // A program for rewrites has constants, and the single uses that fusions
  // need.
  Case whole = generateCase(Oracle::Rewrite, options, random);
  while (--count > 0)
    if (Case part = generateCase(Oracle::Rewrite, options, random);
        part.program.variables.empty()) {
      addBeside(whole.program, std::move(part.program));
      llvm::append_range(whole.inputs, part.inputs);
    }
  return whole;
}

/// Single operators vary their attributes and values, and chains meet fusions.
SuiteTest drawnTest(GeneratorOptions options, Random &random) {
  bool isChain = random.chance(0.75);
  options.meanOperators = isChain ? kChainOperators : 1;
  options.sizes = allSizeClasses()[*drawWeighted(
      {isChain ? 60.0 : 3.0, 6, 0.3, isChain ? 0.0 : 0.5}, random)];
  if (!isChain)
    return {generateCase(kOracle, options, random), "drawn"};
  bool isTiny = options.sizes == SizeClass::Tiny;
  if (!isTiny)
    options.meanOperators = 0;
  return {sideBySide(isTiny ? kChains : 1, options, random), "chain"};
}

/// One operator many times side by side, often on constants. Compilers have a
/// special path for many an attribute and constant, and each use may meet one.
SuiteTest variantsTest(Op op, GeneratorOptions options, Random &random) {
  options.ops = {op};
  options.meanOperators = 1;
  options.sizes = SizeClass::Tiny;
  return {sideBySide(kVariants, options, random), "variants"};
}

} // namespace

std::optional<Case> singleOperatorCase(size_t index,
                                       const GeneratorOptions &options,
                                       Random &random) {
  std::optional<Case> testCase;
  for (unsigned attempt = 0; attempt < policy::kAttempts; ++attempt) {
    if (std::optional<Case> swept = sweepCase(index, kOracle, options, random))
      testCase = std::move(swept);
    if (testCase && operatorCount(testCase->program) <= 1)
      break;
  }
  return testCase;
}

void drawSuite(const GeneratorOptions &options, uint64_t seed, size_t count,
               llvm::function_ref<bool(SuiteTest)> take) {
  Random random(seed);
  std::vector<Plan> plans;
  llvm::SetVector<Op> ops;
  size_t taken = 0;
  for (size_t index = 0, rows = sweepLength(options); index < rows; ++index) {
    std::optional<Case> testCase = singleOperatorCase(index, options, random);
    if (!testCase)
      continue;
    Op op = lastNode(*testCase).op;
    const Row *row = rowOf(testCase->program, lastNode(*testCase));
    if (!isConstant(op))
      ops.insert(op);
    plans.push_back({index, SizeClass::Tile});
    if (isElementwise(infoOf(op).family))
      plans.push_back({index, SizeClass::Values});
    for (unsigned set = 0;
         row && hasDotProductSets(op, *row) && set < kDotProductSets; ++set)
      plans.push_back({index, SizeClass::Tile, set});
    ++taken;
    if (!take({std::move(*testCase), "row"}))
      return;
  }
  if (taken == 0)
    return;
  random.shuffle(plans);
  auto left = static_cast<double>(count - std::min(count - 1, taken));
  double planned = std::min(1 - kDrawnShare,
                            1.25 * static_cast<double>(plans.size()) / left);
  for (size_t turn = 0;;) {
    std::optional<SuiteTest> test;
    if (!plans.empty() && random.chance(planned)) {
      test = plannedTest(plans.back(), options, random);
      plans.pop_back();
    } else if (!ops.empty() && random.chance(kVariantsShare)) {
      test = variantsTest(ops[turn++ % ops.size()], options, random);
    } else {
      test = drawnTest(options, random);
    }
    if (test && !take(std::move(*test)))
      return;
  }
}

} // namespace tosafuzz
