// The explorer, with the feedback and the steering that it is made of.

#include "corpus/CaseWriter.h"
#include "corpus/Traits.h"
#include "fuzzers/search/Explorer.h"

#include <cmath>
#include <gtest/gtest.h>
#include <map>

using namespace tosafuzz;

static Case unary(Op op, double input, Oracle oracle = Oracle::Rewrite) {
  Case made{.inputs = {Tensor::ofFloats(Element::F32, {1}, {input})},
            .oracle = oracle,
            .passes = {"canonicalize"}};
  Program &program = made.program;
  program.body.arguments = {program.addValue(made.inputs[0].type())};
  program.body.results = {program.addValue(made.inputs[0].type())};
  program.body.nodes = {{op, program.body.arguments, program.body.results}};
  return made;
}

static uint64_t traitsOf(const Case &one) {
  return nodeTraits(one.program, one.program.body.nodes[0],
                    [](ValueId) { return nullptr; });
}

TEST(Feedback, KeepsWhatIsNewAndOnlyOnce) {
  Feedback feedback;
  EXPECT_TRUE(feedback.observe(unary(Op::Abs, 1), {}, {}));
  EXPECT_FALSE(feedback.observe(unary(Op::Abs, 2), {}, {}));
  EXPECT_TRUE(feedback.observe(unary(Op::Abs, NAN), {}, {}));
  EXPECT_TRUE(feedback.observe(unary(Op::Abs, 1e-40), {}, {}));
  EXPECT_TRUE(feedback.observe(unary(Op::Abs, 1, Oracle::Lowering), {}, {}));
  EXPECT_TRUE(feedback.observe(unary(Op::Abs, 1), {.features = {5}}, {}));
  EXPECT_EQ(feedback.observe(unary(Op::Abs, 1), {}, {3, 4}).blocks, 2U);
}

TEST(Feedback, AFullCorpusAdmitsOnlyNewBlocks) {
  Feedback feedback;
  Case same = unary(Op::Abs, 1);
  size_t kept = 0;
  for (uint32_t feature = 0; feature < 2 * Feedback::kFullCorpus; ++feature)
    kept += bool(feedback.observe(same, {.features = {feature}}, {}));
  EXPECT_EQ(kept, Feedback::kFullCorpus);
  EXPECT_TRUE(feedback.observe(same, {}, {1}));
}

TEST(Steering, GoesByTheRateOfFailureAndBansNothing) {
  Steering steering;
  Case always = unary(Op::Abs, 1);
  Case seldom = unary(Op::Exp, 1);
  for (int i = 0; i < 10'000; ++i) {
    steering.noteTried(always);
    steering.noteCulprit(Oracle::Rewrite, traitsOf(always));
    steering.noteTried(seldom);
    if (i % 100 == 0)
      steering.noteCulprit(Oracle::Rewrite, traitsOf(seldom));
  }
  EXPECT_LT(steering.keepChance(Oracle::Rewrite, traitsOf(always)), 0.05);
  EXPECT_GT(steering.keepChance(Oracle::Rewrite, traitsOf(always)), 0);
  EXPECT_EQ(steering.keepChance(Oracle::Rewrite, traitsOf(seldom)), 1);
  EXPECT_EQ(steering.keepChance(Oracle::Lowering, traitsOf(always)), 1);
}

TEST(SearchOptions, AdmitsOnlyCasesInItsFocus) {
  SearchOptions options{.oracles = {Oracle::Rewrite}};
  EXPECT_TRUE(options.admits(unary(Op::Abs, 1)));
  EXPECT_FALSE(options.admits(unary(Op::Abs, 1, Oracle::Codegen)));
  options.generator.ops = {Op::Exp};
  EXPECT_FALSE(options.admits(unary(Op::Abs, 1)));
  EXPECT_TRUE(options.admits(unary(Op::Exp, 1)));
  options.generator.types = {Element::I8};
  EXPECT_FALSE(options.admits(unary(Op::Exp, 1)));
  options.generator = {.passes = Passes{"cse"}};
  EXPECT_FALSE(options.admits(unary(Op::Exp, 1)));
}

/// Where 300 cases come from, when the corpus is one entry that went as given.
static std::map<Origin, int> originsAfter(const Outcome &outcome,
                                          bool feedback = true) {
  SearchOptions options{.oracles = {Oracle::Rewrite, Oracle::Lowering},
                        .feedback = feedback};
  Explorer explorer(options, 1);
  Candidate entry{unary(Op::Abs, 1)};
  std::string bytes = toCbor(entry.testCase);
  EXPECT_EQ(explorer.observe(entry, bytes, outcome, {1}), feedback);
  std::map<Origin, int> origins;
  for (int i = 0; i < 300; ++i) {
    Candidate next = explorer.propose({bytes});
    explorer.scheduler.charge(next.testCase.oracle, 1e-3);
    ++origins[next.origin];
    if (next.origin == Origin::Promotion)
      EXPECT_EQ(next.testCase.oracle, Oracle::Lowering);
  }
  return origins;
}

TEST(Explorer, BreedsAndPromotesAnEntryButMostlyGenerates) {
  std::map<Origin, int> origins = originsAfter({});
  EXPECT_EQ(origins[Origin::Promotion], 1);
  EXPECT_GT(origins[Origin::Mutation], 20);
  EXPECT_GT(origins[Origin::Fresh], 150);
}

TEST(Explorer, HardlyBreedsAFailingEntry) {
  std::map<Origin, int> origins =
      originsAfter({.verdict = Verdict::Finding, .failure = Failure()});
  EXPECT_EQ(origins[Origin::Promotion], 0);
  EXPECT_LT(origins[Origin::Mutation], originsAfter({})[Origin::Mutation] / 2);
}

TEST(Explorer, HardlyBreedsAnEntryThatIsDearToEvaluate) {
  auto childrenOf = [](int64_t side) {
    SearchOptions options{.oracles = {Oracle::Rewrite}};
    Explorer explorer(options, 1);
    Case fft{.inputs = {Tensor::ofFloats(Element::F32, {1, side, side}, 1.0)},
             .oracle = Oracle::Rewrite};
    Program &program = fft.program;
    Type type = fft.inputs[0].type();
    ValueId input = program.addValue(type);
    program.body.arguments = {input};
    program.body.results = {program.addValue(type), program.addValue(type)};
    program.body.nodes = {{Op::FFT2D,
                           {input, input},
                           program.body.results,
                           Attributes().set(Attr::Inverse, false)}};
    std::string bytes = toCbor(fft);
    explorer.observe({fft}, bytes, {}, {1});
    int children = 0;
    for (int i = 0; i < 200; ++i)
      children += explorer.propose({bytes}).origin == Origin::Mutation;
    return children;
  };
  EXPECT_GT(childrenOf(2), 30);
  EXPECT_LT(childrenOf(32), 8);
}

TEST(Explorer, FavorsAnOperatorThatTheUsersPassesTryAPatternOn) {
  auto casesWithGather = [](const Outcome &outcome) {
    SearchOptions options{.oracles = {Oracle::Rewrite}};
    options.generator.passes = Passes{"cse"};
    Explorer explorer(options, 1);
    Candidate first{unary(Op::Abs, 1)};
    explorer.observe(first, toCbor(first.testCase), outcome, {});
    int count = 0;
    for (int i = 0; i < 600; ++i)
      count += llvm::is_contained(
          llvm::map_range(explorer.propose({}).testCase.program.body.nodes,
                          std::mem_fn(&Node::op)),
          Op::Gather);
    return count;
  };
  EXPECT_GT(casesWithGather({.triedOps = {Op::Gather}}),
            2 * casesWithGather({}));
}

TEST(Explorer, SearchesAroundAReducedCaseWithOtherInputs) {
  SearchOptions options{.oracles = {Oracle::Lowering}};
  Random random(1);
  Case reduced;
  while (reduced.inputs.empty())
    reduced = generateCase(Oracle::Lowering,
                           {.ops = {Op::Floor}, .meanOperators = 1}, random);
  Explorer explorer(options, 1);
  explorer.searchAround(reduced);
  int variants = 0;
  for (int i = 0; i < 200; ++i) {
    Case next = explorer.propose({}).testCase;
    variants +=
        next.program == reduced.program && next.inputs != reduced.inputs;
  }
  EXPECT_GT(variants, 30);
}

TEST(Explorer, OnlyGeneratesWithoutFeedback) {
  EXPECT_EQ(originsAfter({}, /*feedback=*/false)[Origin::Fresh], 300);
}
