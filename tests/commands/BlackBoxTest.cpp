// Triage of a `--run` command, which shows nothing but results and messages.

#include "support/Files.h"
#include "tests/commands/Campaigns.h"
#include "tests/commands/Programs.h"
#include "tests/helpers/Command.h"
#include "tests/helpers/Paths.h"
#include "tests/helpers/Wrappers.h"
#include <set>

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

/// A back end with five bugs.
constexpr const char *kBackEnd = R"sh(
if has 'tosa\.clz'; then
  printf 'Traceback (most recent call last):\n  File "%s/npu.py", line %s, in lower\n    go()\nKeyError: no kernel\n' "$1" $$ >&2
  exit 1
fi
if has 'tosa\.(add|sub|maximum|minimum)".*<[0-9]+x[0-9]+x'; then
  echo "npu: fatal: cannot place buffer $$ at $1/scratch" >&2
  exit 1
fi
has 'tosa\.intdiv' && kill -SEGV $$
# Wrong values: one operator for another, and an argument that is never copied.
sed -i 's/bitwise_xor/bitwise_or/' "$program"
has '"func.return"\(%arg' && sed -i -E 's/^( *)"func.return"\((%arg[0-9]+)\) : \((.*)\) -> \(\)/\1%w = "tosa.bitwise_not"(\2) : (\3) -> \3\n\1"func.return"(%w) : (\3) -> ()/' "$program"
)sh";

class BlackBox : public ::testing::Test {
protected:
  ScratchDir dir;
  std::string out = dir.path("out");
  std::string backEnd = writeBackEnd(dir, "npu", kBackEnd);
};

TEST_F(BlackBox, FiveBugsAreFiveFindings) {
  std::string copy = dir.write("copy.mlir", R"(
func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
  %a = tosa.abs %x : (tensor<2xi32>) -> tensor<2xi32>
  return %x : tensor<2xi32>
})");
  expectRun({"fuzz", "--out", out, "--run", backEnd, "--runs", "150", "--seed",
             "1", "--types", "i32", "--ops",
             "clz,add,sub,maximum,minimum,intdiv,bitwise_xor,abs",
             "--from-scratch"},
            1);
  expectRun({"reduce", copy, "--run", backEnd, "--out", out}, 1);
  std::set<std::string> signatures;
  for (const auto &[signature, finding] : findingsIn(out)) {
    signatures.insert(signature);
    if (signature.find("KeyError") != std::string::npos) {
      EXPECT_EQ(finding.at("failure").at("message"),
                "exit status 1: KeyError: no kernel");
      EXPECT_TRUE(
          finding.at("failure").at("output").get<std::string>().starts_with(
              "Traceback"));
    }
  }
  EXPECT_EQ(signatures,
            (std::set<std::string>{"crash/run/lower/KeyError-no-kernel",
                                   "crash/run/npu-fatal-cannot-place-buffer-at",
                                   "crash/run/intdiv",
                                   "miscompile/codegen/bitwise_xor/int/values",
                                   "miscompile/codegen/values"}));
}

TEST_F(BlackBox, TheLinkedMlirReducesWhatIsInheritedFromIt) {
  // Like MLIR's lowering, it starts a maximum from the lowest finite value.
  std::string heir = writeBackEnd(dir, "heir", R"sh(
echo >>"$(dirname "$0")/calls"
sed -i -E 's/^( *)(%[0-9]+) = ("tosa.reduce_max".* -> (.*))/\1%m = \3\n\1\2 = "tosa.clamp"(%m) <{min_val = -3.40282347E+38 : f32, max_val = 0x7F800000 : f32}> : (\4) -> \4/' "$program"
)sh");
  expectRun({"reduce", "-", "--run", heir, "--out", out}, 1, {}, R"(
func.func @main(%x: tensor<3x4xf32> {tosafuzz.input = dense<0.0> : tensor<3x4xf32>}) -> tensor<3x1xf32> {
  %a = tosa.abs %x : (tensor<3x4xf32>) -> tensor<3x4xf32>
  %b = tosa.log %a : (tensor<3x4xf32>) -> tensor<3x4xf32>
  %c = tosa.reverse %b {axis = 0 : i32} : (tensor<3x4xf32>) -> tensor<3x4xf32>
  %d = tosa.reduce_max %c {axis = 1 : i32} : (tensor<3x4xf32>) -> tensor<3x1xf32>
  return %d : tensor<3x1xf32>
})");
  auto findings = findingsIn(out);
  ASSERT_EQ(findings.size(), 1U);
  const Json &finding = findings.begin()->second;
  EXPECT_EQ(finding.at("family"), "inherited-from-mlir");
  EXPECT_EQ(finding.at("ops"), Json::array({"reduce_max"}));
  EXPECT_LT(contentsOf(dir.path("calls")).size(), 20U);
}

TEST_F(BlackBox, ReducesAProgramThatMustReturnAValueTwice) {
  std::string forgetful = writeBackEnd(dir, "forgetful", R"sh(
has '"func.return"\(%arg' && exit 77
sed -i -E 's/^( *)"func.return"\((%[0-9]+), \2\) : \(([^,]*), .*/\1%w = "tosa.bitwise_not"(\2) : (\3) -> \3\n\1"func.return"(\2, %w) : (\3, \3) -> ()/' "$program"
)sh");
  expectRun({"reduce", "-", "--run", forgetful, "--out", out}, 1,
            {"repeated-result"}, R"(
func.func @main(%x: tensor<3x4xi32>) -> (tensor<3x4xi32>, tensor<3x4xi32>) {
  %a = tosa.clz %x : (tensor<3x4xi32>) -> tensor<3x4xi32>
  %b = tosa.abs %a : (tensor<3x4xi32>) -> tensor<3x4xi32>
  return %b, %b : tensor<3x4xi32>, tensor<3x4xi32>
})");
  auto findings = findingsIn(out);
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_LE(findings.begin()->second.at("ops").size(), 1U);
}

TEST_F(BlackBox, TheScriptKnowsAWrongNanWhateverItsBits) {
  std::string negative = writeWrapper(dir, "negative", R"sh(
grep -q 'tosa.abs.*(tensor<f32>)' "$1/program.mlir" && [ -e "$1/input-0.npy" ] || exit 77
{ head -n 1 "$1/input-0.npy"; printf '\001\000\300\377'; } >"$1/result-0.npy"
exit 0)sh");
  expectRun({"reduce", "-", "--run", negative, "--out", out}, 1, {}, R"(
func.func @main(%x: tensor<f32> {tosafuzz.input = dense<1.0> : tensor<f32>}) -> tensor<f32> {
  %r = tosa.abs %x : (tensor<f32>) -> tensor<f32>
  return %r : tensor<f32>
})");
  std::vector<std::string> names = namesIn(out, "findings");
  ASSERT_EQ(names.size(), 1U);
  EXPECT_EQ(runCommand({out + "/findings/" + names[0] + "/repro.sh"}).status,
            1);
}

TEST_F(BlackBox, MayRefuseAProgramBeyondTheSpecification) {
  std::string strict = writeWrapper(dir, "strict", R"sh(
grep -q -- -1 "$1/program.mlir" || exit 77
echo "a size is negative" >&2
exit 1)sh");
  expectRun({"check", "-", "--run", strict}, 3, {"a size is negative"}, R"(
func.func @main(%x: tensor<2x2xi32>) -> tensor<4xi32> {
  %s = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %r = tosa.reshape %x, %s : (tensor<2x2xi32>, !tosa.shape<1>) -> tensor<4xi32>
  return %r : tensor<4xi32>
})");
}

TEST_F(BlackBox, BooleansAreNeverWrittenAsHex) {
  std::string values = "true";
  for (int i = 1; i < 200; ++i)
    values += ", false";
  std::string keeping = writeWrapper(dir, "keeping", R"sh(
grep -h xi1 "$1/program.mlir" >>"$(dirname "$0")/seen"
exit 77)sh");
  runTool({"check", "-", "--run", keeping},
          "func.func @main() -> tensor<200xi1> {\n%r = \"tosa.const\"() "
          "<{values = dense<[" +
              values +
              "]> : tensor<200xi1>}> : () -> tensor<200xi1>\nreturn %r : "
              "tensor<200xi1>\n}");
  EXPECT_NE(contentsOf(dir.path("seen")).find(values), std::string::npos);
}

} // namespace
} // namespace tosafuzz::testing
