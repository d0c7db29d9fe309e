// Single faults, edge targets and programs at level limits.

#include "generators/faults/Faults.h"
#include "generators/faults/FaultSite.h"
#include "tests/generators/Expectations.h"
#include "tosa/spec/Legality.h"

#include "llvm/ADT/STLExtras.h"

#include <gtest/gtest.h>
#include <map>
#include <set>

namespace tosafuzz {
namespace {

/// abs(neg(x)), with zero points of their own.
Program chainOf(Element element) {
  Program program;
  Type type{element, {2, 3}};
  ValueId input = program.addValue(type);
  Node zero = makeConstant(program, zerosOf({element, {1}}));
  Node negate{Op::Negate,
              {input, zero.results[0], zero.results[0]},
              {program.addValue(type)}};
  Node abs{Op::Abs, negate.results, {program.addValue(type)}};
  program.body = {{input}, {zero, negate, abs}, abs.results};
  return program;
}

TEST(FaultSite, AWrongResultLeavesItsUsersLegal) {
  Program program = chainOf(Element::F32);
  FaultSite(program, program.body, 1).setResultType(0, {Element::F32, {5}});
  Legality legality = checkProgram(program);
  ASSERT_EQ(legality.violations.size(), 1U);
  EXPECT_EQ(legality.violations[0].op, Op::Negate);
}

TEST(FaultSite, RefitsResultsToNewOperands) {
  Program program = chainOf(Element::F32);
  FaultSite site(program, program.body, 1);
  site.setOperandType(0, {Element::F32, {7}});
  EXPECT_FALSE(checkProgram(program).isLegal());
  site.refitResults();
  EXPECT_EQ(site.resultType(0).shape, Shape{7});
  EXPECT_TRUE(checkProgram(program).isLegal());
}

TEST(FaultSite, AnIsolatedNodeKeepsItsConstants) {
  Program program = chainOf(Element::F32);
  Program alone = isolateNode(program, program.body.nodes[1]);
  ASSERT_EQ(alone.body.nodes.size(), 2U);
  EXPECT_EQ(alone.body.nodes[0].op, Op::Const);
  EXPECT_EQ(alone.body.arguments.size(), 1U);
  EXPECT_EQ(checkProgram(alone).conformance, Conformance::Conforming);
}

TEST(Faults, EdgeTargetsHaveJustEnoughOrOneFeatureLess) {
  Program program = chainOf(Element::BF16);
  std::set<Features> legal, illegal;
  Random random(1);
  for (int i = 0; i < 50; ++i) {
    Target target = edgeTarget(program, {}, random);
    (checkProgram(program, target).isLegal() ? legal : illegal)
        .insert(target.features);
    EXPECT_TRUE(target.has(Feature::ProFp) || !target.has(Feature::Bf16));
  }
  EXPECT_EQ(legal, std::set{featuresOf({Feature::ProFp, Feature::Bf16})});
  EXPECT_TRUE(
      illegal.contains(kDefaultFeatures & ~featuresOf({Feature::Bf16})));
}

TEST(Faults, LimitCasesAreConformingOrBreakOnlyALimit) {
  Random random(2);
  std::map<Op, std::set<bool>> sides;
  for (int i = 0; i < 4000; ++i) {
    Case edge = levelLimitCase({}, random);
    ASSERT_FALSE(llvm::errorToBool(checkStructure(edge.program)));
    EXPECT_TRUE(edge.inputs.empty());
    Legality legality = checkProgram(edge.program);
    ASSERT_NE(legality.conformance, Conformance::BeyondSpec) << legality.reason;
    for (const Violation &violation : legality.violations)
      ASSERT_TRUE(violation.rule->kind == RuleKind::Level ||
                  violation.op == Op::Resize)
          << toString(violation);
    sides[edge.program.body.nodes.back().op].insert(legality.isLegal());
  }
  // All of the specification but CUSTOM, VARIABLE and CONST_SHAPE.
  EXPECT_EQ(sides.size(), 72U);
  for (const auto &[op, seen] : sides)
    EXPECT_EQ(seen.size(), 2U) << nameOf(op).str();
}

TEST(Faults, SmallestCasesAreConforming) {
  Random random(4);
  for (int i = 0; i < 2000; ++i) {
    Legality legality = checkProgram(smallestCase({}, random).value().program);
    ASSERT_TRUE(legality.isLegal()) << toString(legality.violations.front());
    EXPECT_EQ(legality.conformance, Conformance::Conforming);
    EXPECT_TRUE(legality.unpredictable.empty());
  }
}

TEST(Faults, BreakEveryStaticRule) {
  std::set<std::string> unbroken;
  for (const Rule *rule : allRules())
    if (rule->kind != RuleKind::Require)
      unbroken.insert(rule->name.str());
  // This one is about inputs, which are no part of a program.
  unbroken.erase("input.type");
  auto record = [&](const Case &faulty) {
    ASSERT_FALSE(llvm::errorToBool(checkStructure(faulty.program)));
    for (const Violation &violation :
         checkProgram(faulty.program, faulty.target).violations)
      unbroken.erase(violation.rule->name.str());
  };
  Random random(3);
  for (int i = 0; i < 100000 && !unbroken.empty(); ++i) {
    GeneratorOptions options{.target = i % 2 == 0 ? Target() : kDraft};
    record(levelLimitCase(options, random));
    // Each operator in turn, since some rules are one operator's alone.
    if (i % 4 == 1)
      options.ops = {allOps()[i / 4 % allOps().size()]};
    record(generateCase(Oracle::Verifier, options, random));
  }
  EXPECT_EQ(unbroken, std::set<std::string>());
}

TEST(Faults, TheSameSeedGivesTheSameFault) {
  Case legal{chainOf(Element::I32)};
  for (uint64_t seed = 0; seed < 50; ++seed) {
    Random first(seed), second(seed);
    EXPECT_EQ(injectFault(legal, first), injectFault(legal, second));
  }
}

} // namespace
} // namespace tosafuzz
