// Drawn pipelines are complete and in a legal order, and the standard ones
// cover each pass.

#include "generators/pipelines/Pipelines.h"
#include "generators/mutate/Mutation.h"
#include "passes/Catalog.h"
#include "passes/Pipeline.h"
#include "tests/generators/Expectations.h"

#include "llvm/ADT/STLExtras.h"

#include <set>

namespace tosafuzz {
namespace {

/// The position of the last pass of that name, or -1.
int lastOf(const Case &testCase, llvm::StringRef name) {
  int last = -1;
  for (auto [index, pass] : llvm::enumerate(testCase.passes))
    if (pass.name() == name)
      last = index;
  return last;
}

void expectCompleteLowering(const Case &testCase) {
  int linalg = lastOf(testCase, "tosa-to-linalg");
  ASSERT_GE(linalg, 0);
  EXPECT_GT(lastOf(testCase, "tosa-to-tensor"), linalg);
  EXPECT_GT(lastOf(testCase, "tosa-to-arith"),
            lastOf(testCase, "tosa-to-tensor"));
  auto expectBefore = [&](llvm::StringRef name, int position) {
    EXPECT_GE(lastOf(testCase, name), 0) << name.str();
    EXPECT_LT(lastOf(testCase, name), position) << name.str();
  };
  walk(testCase.program.body, [&](const Node &node) {
    Family family = infoOf(node.op).family;
    if (family == Family::Control || node.op == Op::Scatter)
      expectBefore("tosa-to-scf", linalg);
    if (family == Family::Shape && !isConstant(node.op))
      EXPECT_TRUE(llvm::any_of(
          llvm::ArrayRef(testCase.passes).take_front(linalg),
          [](const Pass &pass) { return pass.name() == "canonicalize"; }));
    if (family == Family::Variable)
      expectBefore("tosa-to-mlprogram", linalg);
    if (family == Family::Convolution || family == Family::Pooling ||
        node.op == Op::MatMul || node.op == Op::Transpose)
      expectBefore("tosa-to-linalg-named", linalg);
    if (node.op == Op::TransposeConv2D)
      expectBefore("tosa-optional-decompositions",
                   lastOf(testCase, "tosa-to-linalg-named"));
  });
}

TEST(Pipelines, LoweringsStayCompleteThroughMutation) {
  for (int seed = 0; seed < 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Case testCase =
        generateCase(seed % 2 ? Oracle::Lowering : Oracle::Codegen, {}, random);
    for (int step = 0; step < 10; ++step) {
      expectCompleteLowering(testCase);
      testCase = mutateCase(testCase, {}, random);
    }
  }
}

TEST(Pipelines, TheOptimiserWalksDownTheLevelsAndDrawsEveryRow) {
  std::set<std::string> undrawn;
  for (const PassInfo &row : optimizerPasses())
    undrawn.insert(row.name().str());
  for (int seed = 0; seed < 3000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Case testCase = generateCase(Oracle::Optimizer, {}, random);
    for (int step = 0; step < 8; ++step) {
      int buffers = lastOf(testCase, "one-shot-bufferize");
      for (const Pass &pass : llvm::ArrayRef(testCase.passes)
                                  .take_front(size_t(std::max(buffers, 0))))
        if (const PassInfo *row = findOptimizerPass(pass.name()))
          EXPECT_EQ(row->takes, IRLevel::Tensors) << pass;
      for (const Pass &pass : testCase.passes)
        undrawn.erase(pass.name().str());
      mutatePipeline(testCase, {}, random);
    }
  }
  EXPECT_EQ(undrawn, std::set<std::string>());
}

TEST(Pipelines, TheStandardOnesCoverEveryRewritePassThatIsDrawn) {
  std::set<std::string> drawn;
  for (int seed = 0; seed < 1000; ++seed) {
    Random random(seed);
    Case testCase = generateCase(Oracle::Rewrite, {}, random);
    std::set<std::string> standard;
    for (const auto &passes :
         standardPipelines(Oracle::Rewrite, testCase.program))
      for (const Pass &pass : passes)
        standard.insert(pass.name().str());
    for (const Pass &pass : testCase.passes) {
      drawn.insert(pass.name().str());
      ASSERT_TRUE(standard.contains(pass.name().str())) << pass;
    }
  }
  EXPECT_EQ(drawn.size(), 14U);
}

TEST(Pipelines, AUsersPassesAreNeverChanged) {
  GeneratorOptions options{.passes = {{"cse", "func.func(my-pass)"}}};
  Random random(1);
  Case testCase = generateCase(Oracle::Rewrite, {}, random);
  for (int step = 0; step < 100; ++step) {
    testCase = step % 2 ? generateCase(Oracle::Rewrite, options, random)
                        : mutateCase(testCase, options, random);
    ASSERT_EQ(testCase.passes, *options.passes);
    ASSERT_TRUE(testCase.userPasses);
  }
}

} // namespace
} // namespace tosafuzz
