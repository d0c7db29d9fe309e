// Reduction and signatures of the `verifier` and `shapes` oracles' findings, on
// real gaps of the linked MLIR.

#include "compiler/mlir/LinkedCompiler.h"
#include "compiler/mlir/reader/Reader.h"
#include "oracles/Oracles.h"
#include "triage/Triage.h"

#include <gtest/gtest.h>

namespace tosafuzz {
namespace {

Finding findingOf(const std::string &text, const Target &target = {}) {
  static const std::unique_ptr<Compiler> kCompiler =
      makeLinkedCompiler({.timeoutSeconds = 300});
  Source source = readSources(text, "test").at(0);
  EXPECT_EQ(source.error, "");
  Case testCase{source.program, {}, Oracle::Verifier};
  testCase.target = target;
  Failure failure = judgeCase(*kCompiler, testCase).failure.value();
  return triage(*kCompiler, testCase, failure).at(0);
}

/// One operator on `%x`, after a zero point `%z`.
std::string program(const std::string &in, const std::string &out,
                    const std::string &operation) {
  return "!in = tensor<" + in + "xf32>\n!out = tensor<" + out + "xf32>" + R"(
    !z = tensor<1xf32>
    func.func @main(%x: !in) -> !out {
      %z = "tosa.const"() <{values = dense<0.0> : !z}> : () -> !z
      %r = )" +
         operation + " -> !out\n return %r : !out }";
}

TEST(StaticTriage, ShrinksAroundAFault) {
  Finding finding = findingOf(
      program("4x9x7", "4x8x7", "tosa.reverse %x {axis = 2 : i32} : (!in)"));
  EXPECT_EQ(finding.signature, "accepts-invalid/reverse/result.shape");
  for (const Type &type : finding.reduced.program.types)
    EXPECT_LE(elementCount(type.shape), 2);
}

TEST(StaticTriage, AWrongRankAndAWrongSizeAreOneGap) {
  EXPECT_EQ(
      findingOf(program("2", "3", "tosa.identity %x : (!in)")).signature,
      findingOf(program("2", "2x1", "tosa.identity %x : (!in)")).signature);
}

TEST(StaticTriage, RelativesThatShareAGapAreOneFinding) {
  std::string window = "kernel = array<i64: 2, 2>, stride = array<i64: 1, 1>, "
                       "pad = array<i64: 0, 0, 0, 0>}";
  Finding average = findingOf(program("1x3x3x4", "1x2x2x5",
                                      "tosa.avg_pool2d %x, %z, %z {acc_type = "
                                      "f32, " +
                                          window + " : (!in, !z, !z)"));
  Finding maximum = findingOf(program(
      "2x3x3x4", "1x2x2x4", "tosa.max_pool2d %x {" + window + " : (!in)"));
  EXPECT_EQ(average.signature, maximum.signature);
}

TEST(StaticTriage, ASingleFaultStaysSingle) {
  Finding finding = findingOf(R"(
    !s = !tosa.shape<1>
    func.func @main(%x: tensor<5xf32>) -> tensor<4xf32> {
      %n = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !s
      %o = tosa.const_shape {values = dense<3> : tensor<1xindex>} : () -> !s
      %r = tosa.slice %x, %o, %n : (tensor<5xf32>, !s, !s) -> tensor<4xf32>
      return %r : tensor<4xf32>
    })");
  EXPECT_EQ(finding.signature, "accepts-invalid/slice/slice.in-bounds");
  EXPECT_EQ(finding.failure.symptom, Symptom::Accepted);
}

TEST(StaticTriage, AFaultOfTheTargetNamesNoOperator) {
  Finding finding = findingOf(program("2", "2", "tosa.exp %x : (!in)"),
                              {featuresOf({Feature::ProFp})});
  EXPECT_EQ(finding.failure.kind, Kind::InvalidIR);
  EXPECT_TRUE(finding.ops.empty());
}

} // namespace
} // namespace tosafuzz
