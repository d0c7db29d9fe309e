// The `optimizer` oracle as a user meets it: its contracts, its reports, and a
// campaign that judges what it draws.

#include "support/Files.h"
#include "tests/commands/Campaigns.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

const std::string kLowering =
    "func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-tensor,"
    "tosa-to-arith),";

std::string unary(const std::string &op, const std::string &input) {
  return "!t = tensor<1xf32>\n"
         "func.func @main(%x: !t {tosafuzz.input = dense<" +
         input + "> : !t}) -> !t {\n%r = tosa." + op +
         " %x : (!t) -> !t\nreturn %r : !t\n}";
}

TEST(Optimizer, ACampaignJudgesNearlyAllOfItsCases) {
  ScratchDir out;
  expectRun({"fuzz", "--out", out.path(), "--oracle", "optimizer", "--seed",
             "1", "--runs", "150", "--ops", "add,abs,maximum,transpose",
             "--fail-on", "none", "--min-judged", "0.9"},
            0);
  EXPECT_GT(objectIn(out.path(), "stats.json").at("compared_cases"), 100);
}

TEST(Optimizer, APassThatMayApproximateIsHeldToEverythingElse) {
  Words check{"check", "-", "--passes", kLowering + "math-expand-ops"};
  expectRun(check, 3, {"it may approximate tanh"}, unary("tanh", "0.001"));
  expectRun(check, 0, {}, unary("ceil", "2.5"));
}

TEST(Optimizer, ZeroKeepsTheSignThatItsLoweringGaveIt) {
  expectRun({"check", "-", "--oracle", "optimizer"}, 1, {"math-expand-ops"},
            unary("ceil", "-0.0"));
}

TEST(Optimizer, AnInfinityThatOnlyShowsABugDoesNotNameIt) {
  // Fusion repeats the rsqrt in place, which is wrong for most inputs.
  expectRun({"check", "-", "--passes",
             kLowering +
                 "cse,one-shot-bufferize{bufferize-function-boundaries "
                 "function-boundary-type-conversion=identity-layout-map},"
                 "convert-linalg-to-affine-loops,"
                 "func.func(affine-loop-fusion)"},
            1, {"miscompile/affine-loop-fusion/move/values"}, R"(
func.func @main(%x: tensor<1xf32> {tosafuzz.input = dense<0.0> : tensor<1xf32>}) -> tensor<2xf32> {
  %a = tosa.abs %x : (tensor<1xf32>) -> tensor<1xf32>
  %b = tosa.rsqrt %a : (tensor<1xf32>) -> tensor<1xf32>
  %two = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %r = tosa.tile %b, %two : (tensor<1xf32>, !tosa.shape<1>) -> tensor<2xf32>
  return %r : tensor<2xf32>
})");
}

TEST(Optimizer, AReportStartsFromTheIRBeforeTheGuiltyPass) {
  ScratchDir out;
  expectRun({"reduce", "-", "--out", out.path(), "--passes",
             kLowering + "cse,math-expand-ops"},
            1, {}, unary("ceil", "-0.0"));
  std::vector<std::string> folders =
      llvm::cantFail(listFolder(out.path("findings")));
  ASSERT_EQ(folders.size(), 1U);
  std::string input = contentsOf(joinPath(folders[0], "pass-input.mlir"));
  EXPECT_TRUE(llvm::StringRef(input).contains("math.ceil")) << input;
  EXPECT_FALSE(llvm::StringRef(input).contains("tosa.ceil")) << input;
}

TEST(Optimizer, AScheduleRunsInStockMlirOptAsInTheLinkedOne) {
  Words check{"check", "-", "--passes",
              kLowering + "schedule-tile-and-vectorize{sizes=4}"};
  expectRun(check, 0, {}, unary("ceil", "2.5"));
  check.insert(check.end(), {"--opt", joinPath(mlirBin(), "mlir-opt")});
  expectRun(check, 0, {}, unary("ceil", "2.5"));
}

} // namespace
} // namespace tosafuzz::testing
