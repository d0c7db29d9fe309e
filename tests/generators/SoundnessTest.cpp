// The judge never blames a conforming implementation, and does blame a faulty
// one. TOSAFUZZ_SOUNDNESS_PROGRAMS and TOSAFUZZ_SOUNDNESS_SEED set the number
// of programs and the first seed.

#include "SimulatedFloats.h"
#include "generators/Generator.h"
#include "tosa/eval/Judge.h"
#include "tosa/spec/Legality.h"

#include "llvm/ADT/STLExtras.h"

#include <gtest/gtest.h>

#include <cstdlib>

namespace tosafuzz::testing {
namespace {

uint64_t setting(const char *name, uint64_t otherwise) {
  const char *text = std::getenv(name);
  return text ? std::strtoull(text, nullptr, 10) : otherwise;
}

/// Runs a program on single values. Floats are computed by simulateFloats, and
/// the exact operators by the evaluator, which then never meets a set.
class Simulation {
public:
  Simulation(const Case &testCase, const Evaluation &reference,
             std::function<Style()> nextStyle, Random &random)
      : program(testCase.program), reference(reference),
        exact(program, {.nominal = true}), nextStyle(std::move(nextStyle)),
        random(random) {
    results = run(program.body, testCase.inputs);
    for (Tensor &result : results)
      result = narrowed(result);
  }

  std::vector<Tensor> results;
  /// What went wrong first, if anything.
  std::string trouble;

private:
  static Tensor narrowed(const Tensor &wide) {
    if (!isFloat(wide.element()))
      return wide;
    std::vector<double> values;
    for (int64_t word : wide.words())
      values.push_back(std::bit_cast<double>(word));
    return Tensor::ofFloats(wide.element(), wide.shape(), values);
  }

  std::vector<Tensor> valuesOf(llvm::ArrayRef<ValueId> ids) const {
    std::vector<Tensor> values;
    for (ValueId id : ids)
      values.push_back(*exact[id].exact());
    return values;
  }

  void bind(const ValueIds &ids, const std::vector<Tensor> &values) {
    for (auto [id, value] : llvm::zip(ids, values))
      exact.bind(id, Allowed(value));
  }

  std::vector<Tensor> run(const Graph &graph,
                          const std::vector<Tensor> &arguments) {
    bind(graph.arguments, arguments);
    for (const Node &node : graph.nodes)
      if (trouble.empty())
        step(node);
    return trouble.empty() ? valuesOf(graph.results) : std::vector<Tensor>();
  }

  void step(const Node &node) {
    std::vector<Tensor> operands = valuesOf(node.operands);
    if (node.op == Op::WhileLoop) {
      for (auto more = run(node.regions[0], operands);
           trouble.empty() && more[0].intAt(0) != 0;
           more = run(node.regions[0], operands))
        operands = run(node.regions[1], operands);
      return bind(node.results, operands);
    }
    if (node.op == Op::CondIf)
      return bind(node.results, run(node.regions[operands[0].intAt(0) ? 0 : 1],
                                    {operands.begin() + 1, operands.end()}));
    if (node.op == Op::Call)
      return bind(node.results, run(node.regions[0], operands));
    if (!node.results.empty()) {
      const Allowed &allowed = *reference.values[node.results[0]];
      if (auto results = simulateFloats(node, operands,
                                        {allowed.element(), allowed.shape()},
                                        nextStyle(), random))
        return bind(node.results, *results);
    }
    if (std::optional<Stop> stop = exact.step(node))
      trouble = stop->message;
  }

  const Program &program;
  const Evaluation &reference;
  Evaluator exact;
  std::function<Style()> nextStyle;
  Random &random;
};

Style randomStyle(Random &random) {
  return {random.chance(0.5),
          random.pick<std::optional<Element>>(
              {std::nullopt, std::nullopt, Element::F32, Element::F64}),
          random.chance(0.5),
          random.chance(0.5),
          random.chance(0.5),
          random.chance(0.5),
          random.chance(0.5)};
}

/// Every value is a result, so that no later operator can hide a wrong one.
Case observedCase(uint64_t seed) {
  Random random(seed);
  GeneratorOptions options;
  options.swarm = seed % 2 ? seed : 0;
  Case testCase = generateCase(Oracle::Lowering, options, random);
  Graph &body = testCase.program.body;
  body.results.clear();
  for (const Node &node : body.nodes)
    if (!isConstant(node.op))
      body.results.append(node.results);
  return testCase;
}

std::string blame(const Case &testCase, const Evaluation &reference,
                  const std::vector<Tensor> &results) {
  Judgement judgement =
      judgeResults(testCase.program, testCase.inputs, reference, results);
  if (judgement.wrong.empty())
    return judgement.disputed ? "disputed" : "";
  const WrongResult &wrong = judgement.wrong.front();
  const Node &node = *definitions(
      testCase.program)[testCase.program.body.results[wrong.result]];
  std::string text = toString(wrong) + ", from " + nameOf(node.op).str();
  for (ValueId id : node.operands)
    text += "\n  " + toString(reference.values[id]->representative());
  return text;
}

TEST(Soundness, ConformingImplementationsPass) {
  const Style uniform[] = {{},
                           {.flush = true},
                           {.wide = Element::F32},
                           {.wide = Element::F64},
                           {.fuse = true, .multiplyPadding = true},
                           {.reverseSums = true, .truncateCasts = true},
                           {.edge = true}};
  uint64_t first = setting("TOSAFUZZ_SOUNDNESS_SEED", 0);
  uint64_t count = setting("TOSAFUZZ_SOUNDNESS_PROGRAMS", 2000);
  int failures = 0;
  for (uint64_t seed = first; seed < first + count && failures < 10; ++seed) {
    Case testCase = observedCase(seed);
    Evaluation reference =
        evaluate(testCase.program, testCase.inputs, {.keepValues = true});
    ASSERT_FALSE(reference.stop) << seed << ": " << reference.stop->message;
    auto expectPass = [&](const char *name, const std::string &problem) {
      EXPECT_EQ(problem, "") << name << " implementation, seed " << seed;
      failures += problem.empty() ? 0 : 1;
    };
    Random random(~seed);
    auto simulate = [&](const char *name, std::function<Style()> nextStyle) {
      Simulation run(testCase, reference, std::move(nextStyle), random);
      expectPass(name, run.trouble.empty()
                           ? blame(testCase, reference, run.results)
                           : run.trouble);
    };
    simulate("uniform", [&] { return uniform[seed % std::size(uniform)]; });
    simulate("mixed", [&] { return randomStyle(random); });

    Evaluation nominal =
        evaluate(testCase.program, testCase.inputs, {.nominal = true});
    std::vector<Tensor> results;
    results.reserve(nominal.results.size());
    for (const Allowed &result : nominal.results)
      results.push_back(result.representative());
    expectPass("nominal", nominal.stop ? nominal.stop->message
                                       : blame(testCase, reference, results));
  }
}

TEST(Sharpness, MostElementsAreTightAndAChangedOneIsCaught) {
  int64_t elements = 0, tight = 0, changed = 0, caught = 0;
  for (uint64_t seed = 0; seed < 2000; ++seed) {
    Random random(seed);
    Case testCase = generateCase(Oracle::Lowering, {}, random);
    Evaluation reference = evaluate(testCase.program, testCase.inputs);
    std::vector<Tensor> results;
    for (const Allowed &result : reference.results) {
      elements += result.size();
      tight += result.tightCount();
      results.push_back(result.representative());
    }
    if (results.empty())
      continue;
    // Flips an integer's lowest bit, or a float's lowest exponent bit.
    Tensor &victim = random.pick(results);
    std::vector<int64_t> words = victim.expandedWords();
    random.pick(words) ^= isFloat(victim.element()) ? int64_t{1} << 52 : 1;
    victim = Tensor::ofWords(victim.element(), victim.shape(), words);
    ++changed;
    caught +=
        !judgeResults(testCase.program, testCase.inputs, reference, results)
             .wrong.empty();
  }
  RecordProperty("tight_percent", 100 * tight / elements);
  RecordProperty("caught_percent", 100 * caught / changed);
  EXPECT_GE(100 * tight / elements, 90);
  EXPECT_GE(100 * caught / changed, 85);
}

} // namespace
} // namespace tosafuzz::testing
