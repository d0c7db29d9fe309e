// Generation inside a target, and the programs of a suite.

#include "generators/Suite.h"
#include "generators/mutate/Mutation.h"
#include "generators/values/DotProductSets.h"
#include "tests/helpers/Paths.h"
#include "tosa/eval/Evaluator.h"
#include "tosa/io/TargetFile.h"

#include <gtest/gtest.h>

#include <set>

namespace tosafuzz::testing {
namespace {

GeneratorOptions inside(llvm::StringRef file) {
  auto target =
      std::make_shared<Restrictions>(llvm::cantFail(parseTarget(file)));
  return {.target = target->target, .restrictions = target};
}

TEST(Target, GenerationAndMutationStayInsideAndReachTheLimits) {
  GeneratorOptions options =
      inside(contentsOf(sourcePath("examples/target/npu.json")));
  Random random(1);
  std::map<std::string, int64_t> most;
  for (int i = 0; i < 200; ++i) {
    options.sizes = i % 2 == 0 ? SizeClass::Tiny : SizeClass::Tile;
    Case parent = generateCase(Oracle::Codegen, options, random);
    for (const Case &each : {parent, mutateCase(parent, options, random)}) {
      EXPECT_EQ(whyOutside(*options.restrictions, each.program), "");
      for (const Node &node : each.program.body.nodes)
        if (node.op == Op::Conv2D)
          forEachMeasure(
              each.program, node, [](ValueId) { return nullptr; },
              [&](llvm::StringRef name, int64_t value) {
                most[name.str()] = std::max(most[name.str()], value);
              });
    }
  }
  EXPECT_EQ(most["kernel"], 7);
  EXPECT_EQ(most["stride"], 2);
  EXPECT_EQ(most["size"], 64);
}

std::vector<SuiteTest> suiteOf(const GeneratorOptions &options, size_t count) {
  std::vector<SuiteTest> tests;
  drawSuite(options, 1, count, [&](SuiteTest test) {
    tests.push_back(std::move(test));
    return tests.size() < count;
  });
  return tests;
}

TEST(Suite, HasEveryPurposeAndIsFixedByItsSeed) {
  GeneratorOptions options = inside(
      R"({"version": 1, "types": ["f32"], "size": 20, "operators": ["matmul", "abs"]})");
  std::vector<SuiteTest> tests = suiteOf(options, 50);
  std::set<std::string> purposes;
  for (auto [test, again] : llvm::zip_equal(tests, suiteOf(options, 50))) {
    purposes.insert(test.purpose);
    EXPECT_TRUE(test.testCase == again.testCase);
    EXPECT_FALSE(evaluate(test.testCase.program, test.testCase.inputs).stop);
  }
  for (const char *purpose : {"row", "size", "dot-product-0", "dot-product-5",
                              "chain", "drawn", "variants"})
    EXPECT_TRUE(purposes.contains(purpose)) << purpose;
}

TEST(DotProductSets, FollowTheAppendix) {
  // r = 0x705A5E76, and then r * 0x705A5E75 + 1.
  constexpr uint32_t kSecond = 0x705A5E76U * 0x705A5E75U + 1;
  std::vector<double> data = setData(0, 2);
  EXPECT_NEAR(data[0], double(0x705A5E76) / 0x7FFFFFFF, 1e-7);
  EXPECT_NEAR(std::abs(data[1]), double(kSecond & 0x7FFFFFFF) / 0x7FFFFFFF,
              1e-7);
  EXPECT_EQ(data[1] < 0, kSecond >> 31 == 1);

  // In set 2 each sum starts with a product of ones.
  Case product;
  Program &program = product.program;
  for (const Shape &shape :
       {Shape{1, 2, 3}, Shape{1, 3, 2}, Shape{1}, Shape{1}}) {
    product.inputs.push_back(Tensor::ofFloats(Element::F32, shape, {0.0}));
    program.body.arguments.push_back(program.addValue({Element::F32, shape}));
  }
  program.body.nodes = {{Op::MatMul,
                         program.body.arguments,
                         {program.addValue({Element::F32, {1, 2, 2}})}}};
  fillDotProductSet(product, 2);
  for (int64_t i = 0; i < 6; ++i) {
    EXPECT_EQ(product.inputs[0].floatAt(i) == 1, i % 3 == 0) << i;
    EXPECT_EQ(product.inputs[1].floatAt(i) == 1, i < 2) << i;
  }
}

} // namespace
} // namespace tosafuzz::testing
