// Bugs that need size or a rare value, `check --exhaustive`, and programs that
// are too large for their budget.

#include "support/Files.h"
#include "tests/commands/Campaigns.h"

#include "llvm/Support/FormatVariadic.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

using ::testing::IsSubstring;

CommandResult runPlanted(Words arguments, llvm::StringRef input = "") {
  arguments.insert(arguments.begin(), buildPath("bin/tosafuzz-planted"));
  return runCommand(arguments, input);
}

/// The finding of a campaign on one planted bug.
Json hunt(const std::string &bug, const std::string &ops,
          const std::string &sizes) {
  ScratchDir out;
  CommandResult result = runPlanted(
      {"fuzz", "--out", out.path(), "--from-scratch", "--seed", "1", "--runs",
       "5000", "--stop-at-first", "--fail-on", "miscompile", "--passes",
       "planted-" + bug, "--ops", ops, "--sizes", sizes});
  for (const auto &[signature, finding] : findingsIn(out.path()))
    if (finding.at("pattern") == bug)
      return finding;
  ADD_FAILURE() << result.out << result.err;
  return Json::object();
}

std::string unary(llvm::StringRef op, llvm::StringRef from,
                  llvm::StringRef to) {
  return llvm::formatv(R"(func.func @main(%x: tensor<{1}>) -> tensor<{2}> {{
      %r = tosa.{0} %x : (tensor<{1}>) -> tensor<{2}>
      return %r : tensor<{2}>
    })",
                       op, from, to);
}

Json checked(const std::string &program, Words flags, int status) {
  flags.insert(flags.begin(), {"check", "-", "--json"});
  return Json::parse(expectRun(flags, status, {}, program).out);
}

TEST(Sizes, ABugIsReducedToTheSmallestSizeThatShowsIt) {
  std::string finding = hunt("conv-17-channels", "conv2d", "tile").dump();
  EXPECT_PRED_FORMAT2(IsSubstring, "17 input channels", finding);
  EXPECT_PRED_FORMAT2(IsSubstring, "17 output channels", finding);
}

TEST(Sizes, AConstantOfTheCompiledCodeBecomesAnInput) {
  EXPECT_EQ(hunt("not-of-sentinel", "bitwise_not", "tiny").at("kind"),
            "miscompile");
}

TEST(Sizes, StatisticsCountEachClassAndOptimisationLevel) {
  ScratchDir out;
  expectRun({"fuzz", "--out", out.path(), "--seed", "1", "--runs", "60",
             "--oracle", "codegen", "--ops", "bitwise_and", "--types", "i32",
             "--sizes", "tile", "--fail-on", "none"},
            0);
  Json stats = objectIn(out.path(), "stats.json");
  EXPECT_GT(stats.at("size_classes").at("tile"), 10);
  EXPECT_GT(stats.at("opt_level_cases").at("O0"), 30);
  double seconds = 0;
  for (const Json &level : stats.at("opt_level_seconds"))
    seconds += level.get<double>();
  EXPECT_NEAR(seconds, stats.at("oracle_seconds").at("codegen"), 1e-3);
}

TEST(Exhaustive, TriesEveryInputAndSaysSo) {
  Json line = checked(unary("bitwise_not", "3xi16", "3xi16"),
                      {"--exhaustive", "--oracle", "codegen"}, 0);
  EXPECT_EQ(line.at("exhaustive"), true);
  EXPECT_EQ(line.at("inputs_tried"), 65536);

  line = checked(unary("bitwise_not", "3xi16", "3xi16"),
                 {"--oracle", "codegen"}, 0);
  EXPECT_EQ(line.at("exhaustive"), false);
  EXPECT_EQ(line.at("inputs_tried"), 1);
}

TEST(Exhaustive, SaysWhenItsTimeRanOut) {
  Json line =
      checked(unary("bitwise_not", "1xi32", "1xi32"),
              {"--exhaustive", "--oracle", "codegen", "--budget", "1s"}, 0);
  EXPECT_EQ(line.at("exhaustive"), false);
  EXPECT_LT(line.at("inputs_tried"), uint64_t(1) << 32);
}

TEST(Exhaustive, CountsTheInputsThatBreakARequire) {
  Json line = checked(R"(
    func.func @main(%x: tensor<1xi8>, %y: tensor<1xi8>) -> tensor<1xi8> {
      %r = tosa.logical_left_shift %x, %y : (tensor<1xi8>, tensor<1xi8>) -> tensor<1xi8>
      return %r : tensor<1xi8>
    })",
                      {"--exhaustive", "--oracle", "codegen"}, 0);
  EXPECT_EQ(line.at("inputs_tried"), 256 * 256);
  // Only shifts by 0 to 7 are defined.
  EXPECT_EQ(line.at("inputs_unpredictable"), 256 * 248);
}

TEST(Exhaustive, FindsWhatOneInputMisses) {
  std::string program = R"(
    func.func @main(%x: tensor<1xi16> {tosafuzz.input = dense<1> : tensor<1xi16>}) -> tensor<1xi32> {
      %s = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
      %r = tosa.mul %x, %x, %s : (tensor<1xi16>, tensor<1xi16>, tensor<1xi8>) -> tensor<1xi32>
      return %r : tensor<1xi32>
    })";
  Words check{"check", "-", "--passes", "planted-mul-doubled-product"};
  EXPECT_EQ(runPlanted(check, program).status, 0);
  check.emplace_back("--exhaustive");
  EXPECT_EQ(runPlanted(check, program).status, 1);
}

TEST(Budget, AProgramThatIsTooLargeIsCheckedAtSmallerSizes) {
  Json line = checked(unary("bitwise_not", "40000x40000xi8", "40000x40000xi8"),
                      {"--oracle", "lowering"}, 0);
  EXPECT_EQ(line.at("checked_share"), 1);
  EXPECT_EQ(line.at("shrunk_share"), 1);
}

} // namespace
} // namespace tosafuzz::testing
