// Bringing your own compiler: `--opt`, `--baseline-opt`, `--run` and the
// target, through each command.

#include "support/Files.h"
#include "tests/helpers/Command.h"
#include "tests/helpers/Wrappers.h"

#include <gtest/gtest.h>

namespace tosafuzz {
namespace {

using namespace testing;

constexpr const char *kXor = R"(
func.func @main(%x: tensor<2xi32> {tosafuzz.input = dense<[1, 6]> : tensor<2xi32>},
                %y: tensor<2xi32> {tosafuzz.input = dense<[3, 2]> : tensor<2xi32>}) -> tensor<2xi32> {
  %r = tosa.bitwise_xor %x, %y : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
})";

Words findingsIn(const std::string &campaign) {
  return llvm::expectedToOptional(listFolder(joinPath(campaign, "findings")))
      .value_or(Words());
}

class External : public ::testing::Test {
protected:
  ScratchDir dir;
  std::string stock = mlirBin() + "/mlir-opt";
  /// Any pass of this one turns an exclusive or into an inclusive one.
  std::string broken =
      writeEditingWrapper(dir, "broken", "s/bitwise_xor/bitwise_or/");
  std::string program = dir.write("xor.mlir", kXor);
  std::string out = dir.path("out");
};

TEST_F(External, FollowsABugInAnOptThroughEveryCommand) {
  expectRun({"check", program, "--passes", "cse", "--opt", stock}, 0);
  expectRun(
      {"reduce", program, "--passes", "cse", "--opt", broken, "--out", out}, 1,
      {"miscompile", "bitwise_xor"});
  Words findings = findingsIn(out);
  ASSERT_EQ(findings.size(), 1U);
  expectRun({"repro", findings[0], "--opt", broken}, 1);
  expectRun({"repro", findings[0], "--opt", stock}, 0);
  EXPECT_EQ(runCommand({joinPath(findings[0], "repro.sh")}).status, 1);
  expectRun({"replay", findings[0], "--opt", broken}, 0);
}

TEST_F(External, FuzzesAnOptAndListsWhatGoesUntested) {
  expectRun({"fuzz", "--out", out, "--opt", broken, "--passes", "cse", "--ops",
             "bitwise_xor", "--runs", "8", "--jobs", "1", "--seed", "1",
             "--from-scratch"},
            1, {"bitwise_xor"});
  expectRun({"check", program, "--oracle", "verifier", "--opt", stock}, 0,
            {"go untested", "tosa-to-linalg-pipeline"});
}

TEST_F(External, GivesOneErrorForAProgramThatIsNoOpt) {
  const std::pair<std::string, std::string> cases[] = {
      {dir.path("missing"), "No such file"},
      {program, "Permission denied"},
      {writeWrapper(dir, "garbage", "echo hello"), "hello"},
      {writeWrapper(dir, "failing", "echo no licence >&2; exit 9"), "licence"}};
  for (const auto &[opt, cause] : cases) {
    expectRun({"check", program, "--opt", opt}, 2, {opt, cause});
    expectRun({"fuzz", "--out", out, "--runs", "9", "--opt", opt}, 2, {cause});
    EXPECT_EQ(findingsIn(out), Words());
  }
}

TEST_F(External, ComparesWithABaseline) {
  auto check = [&](const std::string &opt, const std::string &baseline) {
    return Words{"check", program, "--passes",       "cse",
                 "--opt", opt,     "--baseline-opt", baseline};
  };
  expectRun(check(broken, stock), 1);
  expectRun(check(broken, broken), 0, {"the baseline has it too"});
  expectRun(check(stock, broken), 0, {"fixed since the baseline"});
}

TEST_F(External, FuzzesAChangeFromItsOwnTests) {
  auto fuzz = [&](const std::string &opt, const std::string &baseline) {
    return Words{"fuzz",
                 "--out",
                 out + opt.back(),
                 "--passes",
                 "cse",
                 "--opt",
                 opt,
                 "--baseline-opt",
                 baseline,
                 "--start-from",
                 program,
                 "--runs",
                 "3",
                 "--jobs",
                 "1",
                 "--from-scratch"};
  };
  expectRun(fuzz(broken, stock), 1, {"bitwise_xor"});
  expectRun(fuzz(stock, broken), 0,
            {"Fixed since the baseline", "bitwise_xor"});
}

TEST_F(External, FindsWhatMlir22Fixed) {
  std::string old = mlir21Opt();
  if (old.empty())
    GTEST_SKIP() << kNoMlir21.str();
  for (const std::string &file : llvm::cantFail(
           listFolder(sourcePath("tests/data/external/fixed-in-22")))) {
    std::string text = contentsOf(file);
    std::string passes = llvm::StringRef(text)
                             .split("pipeline: ")
                             .second.split('\n')
                             .first.str();
    expectRun({"check", file, "--passes", passes}, 0);
    expectRun({"reduce", file, "--passes", passes, "--opt", old, "--out", out},
              1, {"miscompile"});
  }
  EXPECT_EQ(findingsIn(out).size(), 3U);
  for (const std::string &finding : findingsIn(out)) {
    EXPECT_EQ(runCommand({joinPath(finding, "repro.sh")}).status, 1) << finding;
    expectRun({"repro", finding, "--opt", stock}, 0);
  }
}

TEST_F(External, ValidatesInMlir21) {
  if (mlir21Opt().empty())
    GTEST_SKIP() << kNoMlir21.str();
  std::string file = dir.write("max.mlir", R"(
func.func @main(%x: tensor<2xbf16>) -> tensor<2xbf16> {
  %r = tosa.maximum %x, %x {nan_mode = IGNORE} : (tensor<2xbf16>, tensor<2xbf16>) -> tensor<2xbf16>
  return %r : tensor<2xbf16>
})");
  Words check{"check", file, "--oracle", "verifier", "--opt", mlir21Opt()};
  expectRun(check, 0);
  check.insert(check.end(), {"--extensions", "int4"});
  expectRun(check, 2, {"bf16"});
}

std::string exampleCommand() {
  return "env 'MLIR_BIN=" + mlirBin() + "' '" +
         sourcePath("examples/run-command/run-with-mlir-runner.sh") + "'";
}

TEST_F(External, RunsTheExampleCommand) {
  expectRun({"check", program, "--run", exampleCommand()}, 0, {"pass"});
  expectRun({"check", "-", "--run", exampleCommand()}, 3,
            {"tensor<2xbf16> is not supported"}, R"(
func.func @main(%x: tensor<2xbf16>) -> tensor<2xbf16> {
  %r = tosa.abs %x : (tensor<2xbf16>) -> tensor<2xbf16>
  return %r : tensor<2xbf16>
})");
}

TEST_F(External, FollowsABugInARunCommandThroughEveryCommand) {
  // This back end knows one operator, and returns its first operand.
  std::string command = writeWrapper(dir, "lazy", R"sh(cd "$1"
[ "$(grep -c '"tosa\.' program.mlir)" = 1 ] && grep -q bitwise_xor program.mlir &&
  grep -q 'type = (\([^,]*\), \1) -> \1,' program.mlir || exit 77
cp input-0.npy result-0.npy)sh");
  expectRun({"reduce", program, "--run", command, "--out", out}, 1,
            {"miscompile"});
  Words findings = findingsIn(out);
  ASSERT_EQ(findings.size(), 1U);
  expectRun({"repro", findings[0], "--run", command}, 1);
  expectRun({"repro", findings[0], "--run", exampleCommand()}, 0);
  expectRun({"replay", findings[0], "--run", command}, 0);
  expectRun({"fuzz", "--out", dir.path("campaign"), "--run", command,
             "--start-from", program, "--runs", "3", "--jobs", "1",
             "--from-scratch"},
            1, {"bitwise_xor"});
}

TEST_F(External, ANewCrashDoesNotYieldToOldWrongValues) {
  std::string crashing = writeWrapper(dir, "crashing", R"sh(input=$(cat)
case "$* $input" in *canonicalize*tosa.mul*tosa.abs*) kill -SEGV $$ ;; esac
printf '%s\n' "$input" | "$opt" "$@")sh");
  expectRun({"check", "-", "--passes", "canonicalize", "--opt", crashing,
             "--baseline-opt", stock},
            1, {"crash/"}, R"(
func.func @main() -> tensor<1xf32> {
  %x = "tosa.const"() <{values = dense<0x7FC00000> : tensor<1xf32>}> : () -> tensor<1xf32>
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %s = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %m = tosa.mul %x, %z, %s : (tensor<1xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<1xf32>
  %r = tosa.abs %m : (tensor<1xf32>) -> tensor<1xf32>
  return %r : tensor<1xf32>
})");
}

TEST_F(External, GivesOneErrorForACommandThatWritesNothing) {
  expectRun({"check", program, "--run", "true"}, 2, {"wrote no result-0.npy"});
  expectRun({"check", program, "--run", dir.path("missing")}, 2,
            {"No such file"});
}

TEST_F(External, HoldsProgramsToTheTarget) {
  Words check{"check", "-", "--oracle", "verifier"};
  std::string floats = R"(
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %r = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
})";
  std::string forIntegers =
      "module attributes {tosa.target_env = #tosa.target_env<"
      "specification_version = \"1.0\", level = \"8k\", profiles = [pro_int], "
      "extensions = [variable]>} {" +
      floats + "}";
  expectRun(check, 0, {}, floats);
  expectRun(check, 2, {"target"}, forIntegers);
  check.insert(check.end(), {"--profile", "pro_int"});
  expectRun(check, 2, {"target"}, floats);
  expectRun({"reduce", "-", "--passes", "cse", "--opt",
             writeEditingWrapper(dir, "flooring", "s/tosa.abs/tosa.floor/"),
             "--profile", "pro_int", "--out", out},
            2, {"target"}, floats);
  check.back() = "pro_fp";
  expectRun(check, 0, {}, forIntegers);
}

TEST_F(External, GeneratesOnlyForTheTarget) {
  // It would refuse any float, and that would be a finding.
  std::string integerOnly = writeWrapper(dir, "npu", R"sh(
if grep -Eq '[x<](b?f16|f32|f8E)' "$1/program.mlir"; then exit 1; fi
echo >>"$(dirname "$0")/calls"; exit 77)sh");
  runTool({"fuzz", "--out", out, "--run", integerOnly, "--profile", "pro_int",
           "--extensions", "int16", "--level", "8k", "--runs", "60", "--jobs",
           "1", "--seed", "1", "--from-scratch"});
  EXPECT_EQ(findingsIn(out), Words());
  EXPECT_GT(contentsOf(dir.path("calls")).size(), 30U);
}

} // namespace
} // namespace tosafuzz
