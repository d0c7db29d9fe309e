// Mutation and crossover keep a case legal and predictable, and change it.

#include "generators/mutate/Mutation.h"
#include "tests/generators/Expectations.h"

#include <set>

namespace tosafuzz {
namespace {

TEST(Mutation, LongLineagesStayLegalAndSmall) {
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    Oracle oracle = kLegalOracles[seed % 4];
    Case testCase = generateCase(oracle, {}, random);
    for (int step = 0; step < 25; ++step) {
      testCase = mutateCase(testCase, {}, random);
      ASSERT_EQ(testCase.oracle, oracle);
      ASSERT_TRUE(isLegalAndPredictable(testCase)) << seed << ", " << step;
      ASSERT_LT(operatorCount(testCase.program), 100U);
    }
  }
}

TEST(Mutation, ChangesEachPartOfACaseOnItsOwn) {
  std::set<std::string> changes;
  for (int seed = 0; seed < 500; ++seed) {
    Random random(seed);
    Case parent = generateCase(Oracle::Rewrite, {}, random);
    Case child = mutateCase(parent, {}, random);
    bool sameBody = child.program.body == parent.program.body;
    if (child.program == parent.program && child.passes != parent.passes)
      changes.insert("passes");
    else if (child.program == parent.program && child.inputs != parent.inputs)
      changes.insert("inputs");
    else if (sameBody && child.program.types != parent.program.types)
      changes.insert("types");
    else if (!sameBody && child.program.types == parent.program.types)
      changes.insert("attributes");
    else if (operatorCount(child.program) == operatorCount(parent.program) + 1)
      changes.insert("structure");
  }
  EXPECT_EQ(changes.size(), 5U);
}

TEST(Mutation, KeepsToANarrowTarget) {
  GeneratorOptions options;
  options.target.features = featuresOf({Feature::ProFp});
  for (int seed = 0; seed < 500; ++seed) {
    Random random(seed);
    Case child =
        mutateCase(generateCase(Oracle::Lowering, {}, random), options, random);
    ASSERT_EQ(checkProgram(child.program, options.target).conformance,
              Conformance::Conforming)
        << seed;
  }
}

TEST(Mutation, TakesIllegalVerifierCases) {
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    Case first = generateCase(Oracle::Verifier, {}, random);
    Case second = mutateCase(first, {}, random);
    Case child = crossCases(first, second, {}, random);
    ASSERT_EQ(child.oracle, Oracle::Verifier);
    ASSERT_FALSE(llvm::errorToBool(checkStructure(child.program))) << seed;
  }
}

TEST(Crossover, ChildrenAreLegalAndHavePartsOfBoth) {
  int mixed = 0;
  for (int seed = 0; seed < 500; ++seed) {
    Random random(seed);
    Case first = generateCase(kLegalOracles[seed % 4], {}, random);
    Case second = generateCase(kLegalOracles[seed / 4 % 4], {}, random);
    Case child = crossCases(first, second, {}, random);
    ASSERT_EQ(child.oracle, first.oracle);
    ASSERT_TRUE(isLegalAndPredictable(child)) << seed;

    child = crossCases(
        generateCase(Oracle::Rewrite, {.ops = {Op::Abs}}, random),
        generateCase(Oracle::Rewrite, {.ops = {Op::Sub}}, random), {}, random);
    std::set<Op> ops;
    walk(child.program.body, [&](const Node &node) { ops.insert(node.op); });
    mixed += ops.contains(Op::Abs) && ops.contains(Op::Sub);
  }
  EXPECT_GT(mixed, 400);
}

TEST(Retargeting, KeepsTheInputsAndStatesRanksForALowering) {
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    Case original = generateCase(Oracle::Shapes, {}, random);
    Case lowered = retargetCase(original, Oracle::Lowering, {}, random);
    ASSERT_TRUE(isLegalAndPredictable(lowered)) << seed;
    ASSERT_TRUE(lowered.inputs == original.inputs);
    ASSERT_FALSE(lowered.passes.empty());
    for (const Type &type : lowered.program.types)
      ASSERT_TRUE(type.ranked);
  }
}

} // namespace
} // namespace tosafuzz
