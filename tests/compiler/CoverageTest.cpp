// Blocks are attributed to their files, reported once, and only by recording
// children.

#include "compiler/coverage/Coverage.h"

#include "compiler/mlir/LinkedCompiler.h"
#include "compiler/mlir/Text.h"
#include "support/sandbox/Sandbox.h"
#include "tests/compiler/Programs.h"

#include <csignal>

namespace tosafuzz::testing {
namespace {

constexpr const char *kSliceOfConcat = R"(
  func.func @main(%x: tensor<2xi8>) -> tensor<1xi8> {
    %one = tosa.const_shape {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
    %c = tosa.concat %x, %x {axis = 0 : i32} : (tensor<2xi8>, tensor<2xi8>) -> tensor<4xi8>
    %s = tosa.slice %c, %one, %one : (tensor<4xi8>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi8>
    return %s : tensor<1xi8>
  })";

class CoverageTest : public ::testing::Test {
protected:
  void SetUp() override {
    if (coverage->blockCount() == 0)
      GTEST_SKIP() << coverage->note();
  }

  /// "file: function" for each function that was newly entered.
  std::string newlyEntered() {
    std::vector<uint32_t> blocks = coverage->takeNewBlocks();
    std::string entered;
    for (const Coverage::Function &function : coverage->functions())
      if (llvm::binary_search(blocks, function.firstBlock))
        entered += function.file + ": " + function.name + "\n";
    return entered;
  }

  std::unique_ptr<Coverage> coverage = Coverage::arm();
};

TEST_F(CoverageTest, ReportsEachBlockOnceAndOnlyWhenRecording) {
  const char *pattern =
      "TosaCanonicalizations.cpp: ConcatSliceOptimization::matchAndRewrite";
  Job job{.text = kSliceOfConcat, .passes = {"canonicalize"}};
  ASSERT_EQ(makeLinkedCompiler({})->run(job).status, Status::Done);
  EXPECT_EQ(newlyEntered(), "");

  auto recording = makeLinkedCompiler({.coverage = coverage.get()});
  ASSERT_EQ(recording->run(job).status, Status::Done);
  std::string entered = newlyEntered();
  EXPECT_TRUE(mentions(entered, pattern));
  EXPECT_FALSE(mentions(entered, "TosaToLinalg.cpp: (anonymous"));

  recording->restart();
  ASSERT_EQ(recording->run(job).status, Status::Done);
  EXPECT_FALSE(mentions(newlyEntered(), pattern));
}

TEST_F(CoverageTest, KeepsTheBlocksOfAChildThatTrapsForReal) {
  Program program = parseProgram(kSliceOfConcat);
  Sandbox sandbox(
      [&](llvm::StringRef, Breadcrumbs &) {
        std::string text = printProgram(program, {.generic = false});
        std::raise(SIGTRAP);
        return text;
      },
      {.onStart = [&] { Coverage::enterChild(coverage.get()); }});
  EXPECT_EQ(sandbox.call("").end, SandboxReply::End::Crashed);
  EXPECT_TRUE(
      mentions(newlyEntered(), "TosaOps.cpp: mlir::tosa::SliceOp::print"));
}

TEST_F(CoverageTest, NamesPatternsAsRewritesDo) {
  Compilation result = linked().run(
      {.text = kSliceOfConcat, .passes = {"func.func(tosa-to-tensor)"}});
  ASSERT_FALSE(result.rewrites.empty());
  std::vector<std::string> patterns = coverage->patterns();
  for (const Rewrite &rewrite : result.rewrites)
    EXPECT_TRUE(llvm::is_contained(patterns, rewrite.name)) << rewrite.name;
  EXPECT_TRUE(llvm::is_contained(patterns, "PointwiseConverter<AddOp>"));
}

} // namespace
} // namespace tosafuzz::testing
