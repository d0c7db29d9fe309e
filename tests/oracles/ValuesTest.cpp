// The oracles that compare values, against a compiler that gives scripted
// answers, so that each verdict is tested apart from any real bug.

#include "compiler/mlir/reader/Reader.h"
#include "oracles/Oracles.h"
#include "oracles/Outcomes.h"

#include <gtest/gtest.h>

#include <cmath>

using namespace tosafuzz;

namespace {

class ScriptedCompiler : public Compiler {
public:
  explicit ScriptedCompiler(Compilation answer) : answer(std::move(answer)) {}
  Compilation run(const Job &) override { return answer; }
  void restart() override {}
  std::string id() const override { return "scripted"; }

private:
  Compilation answer;
};

Program unary(const std::string &body,
              const std::string &type = "tensor<2xi32>") {
  return readSources("!t = " + type + "\nfunc.func @main(%x: !t) -> !t {\n" +
                         body + "\nreturn %r : !t\n}",
                     "test")
      .at(0)
      .program;
}

Tensor pair(int64_t first, int64_t second, Element element = Element::I32) {
  return Tensor::ofInts(element, {2}, {first, second});
}

constexpr const char *kAbs = "%r = tosa.abs %x : (!t) -> !t";

Case absCase(Oracle oracle) {
  return {unary(kAbs), {pair(-3, 4)}, oracle, {"func.func(some-pass)"}};
}

Outcome judge(const Case &testCase, Compilation answer) {
  ScriptedCompiler compiler(std::move(answer));
  return judgeCase(compiler, testCase);
}

} // namespace

TEST(ValueOracles, TimeThatEndsInTheSolverIsNoHang) {
  auto verdictIn = [](const char *function) {
    return judge(absCase(Oracle::Lowering),
                 {.status = Status::Hung, .pass = 0, .stack = {function}})
        .verdict;
  };
  EXPECT_EQ(verdictIn("mlir::presburger::gcdRange"), Verdict::Unsupported);
  EXPECT_EQ(verdictIn("mlir::Block::eraseArgument"), Verdict::Finding);
}

TEST(ValueOracles, TimeThatEndsInLlvmsOptimiserIsNoHang) {
  Case testCase = absCase(Oracle::Codegen);
  Compilation slow{.status = Status::Hung, .pass = 1, .step = Stage::Jit};
  EXPECT_EQ(judge(testCase, slow).verdict, Verdict::Finding);
  testCase.optLevel = 3;
  EXPECT_EQ(judge(testCase, slow).verdict, Verdict::Unsupported);
}

TEST(ValueOracles, CompareResults) {
  Outcome right = judge(absCase(Oracle::Lowering), {.results = {{pair(3, 4)}}});
  EXPECT_EQ(right.verdict, Verdict::Pass);
  EXPECT_EQ(right.compared, 2);
  Outcome wrong = judge(absCase(Oracle::Codegen), {.results = {{pair(3, 5)}}});
  ASSERT_TRUE(wrong.failure);
  EXPECT_EQ(wrong.failure->kind, Kind::Miscompile);
  EXPECT_EQ(wrong.failure->wrong.at(0).elements.at(0).index, 1);
}

TEST(ValueOracles, ACompiledProgramThatCrashesIsMiscompiled) {
  auto kindIn = [](const char *stage) {
    return judge(
               absCase(Oracle::Codegen),
               {.status = Status::Crashed, .pass = 1, .step = parseStep(stage)})
        .failure->kind;
  };
  EXPECT_EQ(kindIn("run"), Kind::Miscompile);
  EXPECT_EQ(kindIn("jit"), Kind::Crash);
}

TEST(ValueOracles, ASkippedComparisonIsNeverAPass) {
  EXPECT_EQ(judge(absCase(Oracle::Lowering), {}).verdict, Verdict::Unsupported);
  Case overflow = absCase(Oracle::Lowering);
  overflow.inputs = {pair(INT32_MIN, 0)};
  EXPECT_EQ(judge(overflow, {.results = {{pair(0, 0)}}}).verdict,
            Verdict::Unpredictable);
}

TEST(ValueOracles, RewritesMustKeepTheMeaningAndStayDefined) {
  Case testCase = absCase(Oracle::Rewrite);
  EXPECT_EQ(judge(testCase, {.program = testCase.program}).verdict,
            Verdict::Pass);
  EXPECT_EQ(
      judge(testCase, {.program = unary("%r = tosa.identity %x : (!t) -> !t")})
          .failure->symptom,
      Symptom::Values);
  EXPECT_EQ(judge(testCase,
                  {.program = unary(
                       "%r = tosa.logical_left_shift %x, %x : (!t, !t) -> !t")})
                .failure->symptom,
            Symptom::Undefined);
}

TEST(ValueOracles, MergingAPadIntoAConvolutionKeepsItsNan) {
  auto convolution = [](const std::string &input, const std::string &pad) {
    return readSources(
               R"(!one = tensor<1x1x1x1xf32>
      !two = tensor<1x1x2x1xf32>
      !z = tensor<1xf32>
      func.func @main(%x: !one, %w: !one) -> !two {
        %z = "tosa.const"() <{values = dense<0.0> : !z}> : () -> !z
        %p = tosa.const_shape {values = dense<[0, 0, 0, 0, 0, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
        %y = tosa.pad %x, %p, %z : (!one, !tosa.shape<8>, !z) -> !two
        %r = tosa.conv2d )" +
                   input +
                   R"(, %w, %z, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>,
            stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, )" +
                   pad + ">} : (" + (input == "%x" ? "!one" : "!two") +
                   ", !one, !z, !z, !z) -> !two\n return %r : !two }",
               "test")
        .at(0)
        .program;
  };
  Case testCase{convolution("%y", "0"),
                {Tensor::ofFloats(Element::F32, {1, 1, 1, 1}, 1.0),
                 Tensor::ofFloats(Element::F32, {1, 1, 1, 1}, INFINITY)},
                Oracle::Rewrite,
                {"canonicalize"}};
  EXPECT_EQ(judge(testCase, {.program = convolution("%x", "1")}).verdict,
            Verdict::Pass);
}

TEST(ValueOracles, RewritesMustKeepAProgramConforming) {
  Program widened = unary("%a = tosa.cast %x : (!t) -> tensor<2xi64>\n"
                          "%b = tosa.cast %a : (tensor<2xi64>) -> !t\n"
                          "%r = tosa.abs %b : (!t) -> !t");
  EXPECT_EQ(judge(absCase(Oracle::Rewrite), {.program = widened}).failure->kind,
            Kind::InvalidIR);
  Case testCase = absCase(Oracle::Rewrite);
  EXPECT_EQ(judge(testCase, {.program = testCase.program,
                             .strayAttributes = {"tosa.abs: x"}})
                .failure->kind,
            Kind::InvalidIR);
}

TEST(ValueOracles, OnlyAConformingProgramMustHaveALowering) {
  Compilation refusal{Status::PassFailed, 0, Step::ofPass("tosa-to-linalg"), "",
                      "tosa.abs"};
  Case testCase = absCase(Oracle::Lowering);
  EXPECT_EQ(judge(testCase, refusal).failure->kind, Kind::LoweringMissing);
  testCase.program = unary(kAbs, "tensor<?xi32>");
  EXPECT_EQ(judge(testCase, refusal).verdict, Verdict::Unsupported);
}

TEST(ValueOracles, WhatWeAddIsNotChargedToAUsersPasses) {
  Case testCase = absCase(Oracle::Codegen);
  Compilation crash{Status::Crashed, 1, Step::ofPass("one-shot-bufferize")};
  EXPECT_EQ(judge(testCase, crash).failure->kind, Kind::Crash);
  testCase.anyLevel = true;
  EXPECT_EQ(judge(testCase, crash).verdict, Verdict::Unsupported);
  EXPECT_EQ(judge(testCase, {Status::Crashed, -1, Stage::Verify}).verdict,
            Verdict::Unsupported);
  EXPECT_EQ(judge(testCase, {Status::Crashed, 0, Step::ofPass("some-pass")})
                .failure->kind,
            Kind::Crash);
}

TEST(ValueOracles, NarrowingIsJudgedOnlyWhereValuesFit) {
  Case testCase{
      unary("%r = tosa.identity %x : (!t) -> !t", "tensor<2xi64>"),
      {pair(1, 2, Element::I64)},
      Oracle::Lowering,
      {"func.func(tosa-narrow-i64-to-i32{convert-function-boundaries=true})"}};
  EXPECT_EQ(judge(testCase, {.results = {{pair(1, 2)}}}).verdict,
            Verdict::Pass);
  EXPECT_EQ(judge(testCase, {.results = {{pair(1, 3)}}}).verdict,
            Verdict::Finding);
  testCase.inputs = {pair(1, int64_t(1) << 40, Element::I64)};
  EXPECT_EQ(judge(testCase, {.results = {{pair(1, 0)}}}).verdict,
            Verdict::Unsupported);
}

TEST(ValueOracles, WordingLeavesOutTypesAndNumbers) {
  EXPECT_EQ(wordingOf("'tosa.pad' op expects 3 (three) inputs of "
                      "tensor<2x3xf32>, got 'i8' and i16"),
            "expects inputs of tensor got and");
}
