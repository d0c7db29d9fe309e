// The promises of generateCase and of the opening sweep.

#include "corpus/Traits.h"
#include "tests/generators/Expectations.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <set>

namespace tosafuzz {
namespace {

/// The operations of other dialects that only a pass or a user's file brings.
bool isOnlyImported(Op op) {
  return infoOf(op).family == Family::Foreign && op != Op::TensorCast;
}

void forEachCase(int count, const GeneratorOptions &options,
                 llvm::function_ref<void(const Case &)> visit) {
  for (int seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    visit(generateCase(kLegalOracles[seed % 4], options, random));
  }
}

void forEachNode(
    int count, const GeneratorOptions &options,
    llvm::function_ref<void(const Program &, const Node &)> visit) {
  forEachCase(count, options, [&](const Case &testCase) {
    walk(testCase.program.body,
         [&](const Node &node) { visit(testCase.program, node); });
  });
}

TEST(Generator, TenThousandProgramsAreLegalAndPredictable) {
  forEachCase(10000, {}, [](const Case &testCase) {
    EXPECT_TRUE(isLegalAndPredictable(testCase));
  });
}

TEST(Generator, TheSameSeedGivesTheSameCase) {
  for (int seed = 0; seed < 500; ++seed) {
    Random first(seed);
    Random second(seed);
    Oracle oracle = allOracles()[seed % 5];
    GeneratorOptions options{.swarm = static_cast<uint64_t>(seed % 3)};
    ASSERT_TRUE(generateCase(oracle, options, first) ==
                generateCase(oracle, options, second))
        << seed;
  }
}

TEST(Generator, ResultsAreTightAlthoughInputsHoldSpecialValues) {
  int64_t tight = 0;
  int64_t size = 0;
  std::set<int> classes;
  forEachCase(2000, {}, [&](const Case &testCase) {
    if (!comparesValues(testCase.oracle))
      return;
    for (const Allowed &result :
         evaluate(testCase.program, testCase.inputs).results) {
      tight += result.tightCount();
      size += result.size();
    }
    for (const Tensor &input : testCase.inputs)
      if (input.element() == Element::F32)
        for (int64_t i = 0; i < input.size(); ++i)
          classes.insert(std::fpclassify(static_cast<float>(input.floatAt(i))));
  });
  EXPECT_GE(tight, 0.9 * size);
  EXPECT_EQ(classes, (std::set<int>{FP_NAN, FP_INFINITE, FP_ZERO, FP_SUBNORMAL,
                                    FP_NORMAL}));
}

TEST(Generator, TheSweepReachesEveryRow) {
  std::set<const Row *> reached;
  std::set<Op> ops;
  GeneratorOptions options{.target = kDraft};
  Random random(1);
  for (size_t index = 0, end = sweepLength(options); index < end; ++index) {
    std::optional<Case> testCase =
        sweepCase(index, Oracle::Rewrite, options, random);
    if (!testCase)
      continue;
    ASSERT_TRUE(isLegalAndPredictable(*testCase)) << index;
    walk(testCase->program.body, [&](const Node &node) {
      reached.insert(rowOf(testCase->program, node));
      ops.insert(node.op);
    });
  }
  for (Op op : allOps()) {
    // Only passes make these.
    if (isOnlyImported(op))
      continue;
    EXPECT_TRUE(ops.contains(op)) << nameOf(op).str();
    for (const Row &row : infoOf(op).rows)
      EXPECT_TRUE(infoOf(op).regions != 0 || reached.contains(&row))
          << nameOf(op).str() << " " << toString(op, row);
  }
}

TEST(Generator, EveryFormOccurs) {
  std::set<std::string> seen;
  forEachNode(3000, {}, [&](const Program &program, const Node &node) {
    if (node.op == Op::Const)
      seen.insert(node.attrs.text(Attr::Form).str());
    if (node.op == Op::CondIf)
      seen.insert(node.operands.size() == 1 ? "captures" : "passes values");
    if (node.op == Op::Concat && node.operands.size() > 8)
      seen.insert("long list");
    for (const Graph &region : node.regions)
      for (const Node &inner : region.nodes)
        if (!inner.regions.empty())
          seen.insert("nested");
    for (ValueId id : node.results) {
      const Type &type = program.types[id];
      seen.insert(!type.quantized.empty() ? "quantized"
                  : !type.ranked          ? "unranked"
                  : !type.isStatic()      ? "hidden"
                                          : std::to_string(type.shape.size()));
    }
  });
  EXPECT_EQ(seen, (std::set<std::string>{
                      "0", "1", "2", "3", "4", "5", "6", "ARITH", "DENSE",
                      "RESOURCE", "captures", "hidden", "long list", "nested",
                      "passes values", "quantized", "unranked"}));
}

TEST(Generator, SlicesOfPadsTakeEveryGeometry) {
  std::set<std::pair<int, int>> places;
  forEachCase(600, {.ops = {Op::Pad, Op::Slice}}, [&](const Case &testCase) {
    std::vector<const Node *> producers = definitions(testCase.program);
    auto entry = [&](ValueId id) {
      return producers[id]->attrs.tensor(Attr::Values)->intAt(0);
    };
    walk(testCase.program.body, [&](const Node &slice) {
      const Node *pad =
          slice.op == Op::Slice ? producers[slice.operands[0]] : nullptr;
      if (!pad || pad->op != Op::Pad ||
          !testCase.program.types[pad->operands[0]].isStatic())
        return;
      int64_t size = testCase.program.types[pad->operands[0]].shape[0];
      int64_t first = entry(slice.operands[1]) - entry(pad->operands[1]);
      auto place = [&](int64_t at) { return at < 0 ? -1 : at < size ? 0 : 1; };
      if (entry(slice.operands[2]) > 0)
        places.insert(
            {place(first), place(first + entry(slice.operands[2]) - 1)});
    });
  });
  EXPECT_EQ(places.size(), 6U);
}

TEST(Generator, ANarrowTargetGetsOnlyConformingPrograms) {
  GeneratorOptions options;
  options.target.features = featuresOf({Feature::ProInt, Feature::ControlFlow});
  forEachCase(800, options, [&](const Case &testCase) {
    EXPECT_EQ(testCase.target, options.target);
    Legality legality = checkProgram(testCase.program, options.target);
    EXPECT_EQ(legality.conformance, Conformance::Conforming) << legality.reason;
  });
}

TEST(Generator, KeepsToTheGivenOperatorsAndTypes) {
  GeneratorOptions options{.ops = {Op::Conv2D, Op::Pad},
                           .types = {Element::F16}};
  forEachNode(200, options, [](const Program &program, const Node &node) {
    if (isConstant(node.op))
      return;
    EXPECT_TRUE(node.op == Op::Conv2D || node.op == Op::Pad)
        << nameOf(node.op).str();
    EXPECT_EQ(program.types[node.operands[0]].element, Element::F16);
  });
}

TEST(Generator, EachOperatorCanBeTheOnlyOne) {
  for (Op op : allOps()) {
    // An assertion has no result, so it cannot be all there is.
    if (isOnlyImported(op) || isConstant(op) || op == Op::AssertEqualShape)
      continue;
    bool found = false;
    forEachNode(
        4,
        {.ops = {op},
         .target = isNew(op) ? kDraft : Target(),
         .meanOperators = 2},
        [&](const Program &, const Node &node) { found |= node.op == op; });
    EXPECT_TRUE(found) << nameOf(op).str();
  }
}

TEST(Generator, SteeringKeepsNodesOut) {
  auto traitsIn = [](const GeneratorOptions &options) {
    std::set<uint64_t> traits;
    forEachCase(200, options, [&](const Case &testCase) {
      std::vector<const Node *> producers = definitions(testCase.program);
      for (const Node &node : testCase.program.body.nodes)
        if (!isConstant(node.op))
          traits.insert(nodeTraits(testCase.program, node,
                                   [&](ValueId id) { return producers[id]; }));
    });
    return traits;
  };
  auto isOdd = [](uint64_t traits) { return traits % 2 == 1; };
  EXPECT_TRUE(llvm::any_of(traitsIn({}), isOdd));
  EXPECT_TRUE(llvm::none_of(traitsIn({.keepChance =
                                          [&](Oracle, uint64_t traits) {
                                            return isOdd(traits) ? 0.0 : 1.0;
                                          }}),
                            isOdd));
}

TEST(Generator, ASwarmLeavesOperatorsOut) {
  auto opsIn = [](uint64_t swarm) {
    std::set<Op> ops;
    forEachNode(400, {.swarm = swarm}, [&](const Program &, const Node &node) {
      ops.insert(node.op);
    });
    return ops;
  };
  EXPECT_LT(opsIn(1).size(), opsIn(0).size());
  EXPECT_NE(opsIn(1), opsIn(2));
}

TEST(Generator, OnlyRewriteAndShapesCasesHideRanks) {
  forEachCase(2000, {}, [](const Case &testCase) {
    if (lowersPrograms(testCase.oracle))
      for (const Type &type : testCase.program.types)
        EXPECT_TRUE(type.ranked);
  });
}

} // namespace
} // namespace tosafuzz
