// The `verifier` and `shapes` oracles, against a compiler whose answers the
// test dictates and against the linked MLIR.

#include "compiler/mlir/LinkedCompiler.h"
#include "compiler/mlir/reader/Reader.h"
#include "oracles/Oracles.h"
#include "oracles/Verifier.h"

#include <gtest/gtest.h>

namespace tosafuzz {
namespace {

class ScriptedCompiler : public Compiler {
public:
  explicit ScriptedCompiler(std::vector<Compilation> answers)
      : answers(std::move(answers)) {}

  Compilation run(const Job &job) override {
    jobs.push_back(job);
    return answers[std::min(jobs.size(), answers.size()) - 1];
  }
  void restart() override {}
  std::string id() const override { return "scripted"; }

  std::vector<Compilation> answers;
  std::vector<Job> jobs;
};

Compilation ending(Status status, std::string op = "",
                   std::string message = "") {
  Compilation compilation{status};
  compilation.op = std::move(op);
  compilation.message = std::move(message);
  return compilation;
}

Case caseOf(llvm::StringRef text, llvm::ArrayRef<Shape> inputs = {}) {
  std::vector<Source> sources = readSources(text, "test.mlir");
  EXPECT_EQ(sources.at(0).error, "");
  Case testCase{sources[0].program};
  for (const Shape &shape : inputs)
    testCase.inputs.push_back(Tensor::ofFloats(Element::F32, shape, 1.0));
  return testCase;
}

/// One unary operator, with the given types.
Case unary(const std::string &op, const std::string &in, const std::string &out,
           llvm::ArrayRef<Shape> inputs = {}) {
  std::string from = "tensor<" + in + ">", to = "tensor<" + out + ">";
  return caseOf("func.func @main(%x: " + from + ") -> " + to +
                    " {\n %r = \"tosa." + op + "\"(%x) : (" + from + ") -> " +
                    to + "\n return %r : " + to + "\n}",
                inputs);
}

Outcome verdictOn(const Case &testCase, const Compilation &answer) {
  ScriptedCompiler compiler({answer});
  return judgeVerifier(compiler, testCase);
}

Compiler &linked() {
  static const std::unique_ptr<Compiler> kCompiler =
      makeLinkedCompiler({.timeoutSeconds = 300});
  return *kCompiler;
}

TEST(VerifierOracle, ARefusalOfTheSignatureIsNoFinding) {
  Case legal = unary("abs", "2xf32", "2xf32");
  EXPECT_EQ(verdictOn(legal, ending(Status::PassFailed, "func.func")).verdict,
            Verdict::Unsupported);
  EXPECT_EQ(verdictOn(legal, ending(Status::PassFailed, "tosa.abs")).verdict,
            Verdict::Finding);
}

TEST(VerifierOracle, ALaterStateOfTheDraftMayHaveMoreRows) {
  Case outside = unary("abs", "2xi32", "2xi32");
  outside.target.features = featuresOf({Feature::ProFp});
  EXPECT_EQ(verdictOn(outside, ending(Status::Done)).verdict, Verdict::Finding);
  outside.target.version = kSpec1_1Draft;
  EXPECT_EQ(verdictOn(outside, ending(Status::Done)).verdict,
            Verdict::Unsupported);
}

TEST(VerifierOracle, NoTargetBindsAConstantOfAnotherDialect) {
  auto verdictOf = [](const std::string &constant) {
    Case outside =
        caseOf("func.func @main() -> tensor<f32> {\n %c = " + constant +
               " : () -> tensor<f32>\n return %c : tensor<f32>\n}");
    outside.target.features = featuresOf({Feature::ProInt});
    return verdictOn(outside, ending(Status::Done)).verdict;
  };
  EXPECT_EQ(
      verdictOf(R"("tosa.const"() <{values = dense<0.0> : tensor<f32>}>)"),
      Verdict::Finding);
  EXPECT_EQ(
      verdictOf(R"("arith.constant"() <{value = dense<0.0> : tensor<f32>}>)"),
      Verdict::Unsupported);
}

TEST(VerifierOracle, ARefusedIllegalProgramIsInvalid) {
  for (Status status : {Status::Refused, Status::PassFailed}) {
    Outcome outcome = verdictOn(unary("abs", "2xf32", "3xf32"), ending(status));
    EXPECT_EQ(outcome.verdict, Verdict::Invalid);
    EXPECT_TRUE(outcome.refused);
    EXPECT_NE(findRule(outcome.brokenRule), nullptr);
  }
}

TEST(VerifierOracle, AnAcceptedIllegalProgramNamesOperatorAndRule) {
  Outcome outcome = verdictOn(unary("abs", "2xf32", "3xf32"), {});
  ASSERT_EQ(outcome.verdict, Verdict::Finding);
  EXPECT_EQ(outcome.failure->kind, Kind::AcceptsInvalid);
  EXPECT_EQ(outcome.failure->op, "abs");
  EXPECT_NE(findRule(outcome.failure->rule), nullptr);
  EXPECT_EQ(outcome.failure->passes, validationPasses({}));
  EXPECT_FALSE(outcome.refused);
}

TEST(VerifierOracle, ACrashIsNoCleanRefusal) {
  Outcome outcome =
      verdictOn(unary("abs", "2xf32", "3xf32"), ending(Status::Crashed));
  ASSERT_EQ(outcome.verdict, Verdict::Finding);
  EXPECT_EQ(outcome.failure->kind, Kind::Crash);
  EXPECT_FALSE(outcome.refused);
}

TEST(VerifierOracle, HiddenSizesExcuseAnAcceptance) {
  EXPECT_EQ(verdictOn(unary("abs", "2x?xf32", "3x?xf32"), {}).verdict,
            Verdict::Unsupported);
}

TEST(VerifierOracle, ARefusalHasTheSameSymptomForAnySize) {
  auto symptom = [](const std::string &type) {
    Outcome outcome = verdictOn(
        unary("abs", type, type),
        ending(Status::PassFailed, "tosa.abs",
               "'tosa.abs' op dislikes 'tensor<" + type + ">' a lot"));
    EXPECT_EQ(outcome.failure.value().kind, Kind::RejectsValid);
    return outcome.failure->symptom;
  };
  EXPECT_EQ(symptom("2xf32"), symptom("5x7xi32"));
}

TEST(VerifierOracle, AProgramThatMustBreakARequireMayBeRefused) {
  auto scatter = [](const std::string &rows) {
    std::string values = "tensor<1x" + rows + "x1xf32>";
    return caseOf("func.func @main(%v: " + values +
                  ", %i: tensor<1x3xi32>, %x: tensor<1x3x1xf32>) -> " + values +
                  " {\n %r = tosa.scatter %v, %i, %x : (" + values +
                  ", tensor<1x3xi32>, tensor<1x3x1xf32>) -> " + values +
                  "\n return %r : " + values + "\n}");
  };
  Compilation refusal = ending(Status::Refused, "tosa.scatter");
  EXPECT_EQ(verdictOn(scatter("2"), refusal).verdict, Verdict::Unpredictable);
  EXPECT_EQ(verdictOn(scatter("3"), refusal).verdict, Verdict::Finding);
}

TEST(VerifierOracle, BeyondTheSpecificationTheDialectsTypesDecide) {
  Case hidden = unary("abs", "*xf32", "2xf32");
  auto verdict = [](const Case &testCase, const std::string &message) {
    return verdictOn(testCase, ending(Status::Refused, "tosa.abs",
                                      "'tosa.abs' " + message))
        .verdict;
  };
  EXPECT_EQ(verdict(hidden, "op operand #0 must be ranked"),
            Verdict::Unsupported);
  for (const char *trait : {"op all non-scalar operands/results must have the "
                            "same shape and base type",
                            "op requires an integer or index type"})
    EXPECT_EQ(verdict(hidden, trait), Verdict::Unsupported) << trait;
  EXPECT_EQ(verdict(hidden, "op expected 2"), Verdict::Finding);
  EXPECT_EQ(verdict(unary("abs", "2xf32", "2xf32"), "op operand #0 must be"),
            Verdict::Finding);
  EXPECT_EQ(verdict(unary("abs", "2xi32", "2x!quant.uniform<i32:f32, 0.5>"),
                    "op has mixed types"),
            Verdict::Unsupported);
}

TEST(VerifierOracle, OperatorsThatTheSpecificationLacksNeedNotBeRefused) {
  Case testCase = caseOf(R"(
    !t = tensor<2xi32>
    func.func @main(%x: !t, %m: tensor<2xi48>, %s: tensor<2xi8>) -> !t {
      %r = tosa.apply_scale %x, %m, %s {rounding_mode = SINGLE_ROUND}
          : (!t, tensor<2xi48>, tensor<2xi8>) -> !t
      return %r : !t
    })");
  EXPECT_NE(verdictOn(testCase, {}).verdict, Verdict::Finding);
}

/// A branch that hands its operand through regions that declare `inner`.
Case branchOver(const std::string &outer, const std::string &inner) {
  return caseOf("!o = tensor<" + outer + ">\n!i = tensor<" + inner + ">" + R"(
    func.func @main(%c: tensor<i1>, %x: !o) -> !o {
      %r = "tosa.cond_if"(%c, %x) ({ ^bb0(%a: !i): "tosa.yield"(%a) : (!i) -> ()
          }, { ^bb0(%b: !i): "tosa.yield"(%b) : (!i) -> () })
          : (tensor<i1>, !o) -> !o
      return %r : !o
    })");
}

TEST(VerifierOracle, TheSizeLimitBindsControlFlow) {
  Outcome outcome = verdictOn(branchOver("536870912xi32", "536870912xi32"),
                              ending(Status::PassFailed));
  EXPECT_EQ(outcome.verdict, Verdict::Invalid);
  EXPECT_EQ(outcome.brokenRule, "level.size");
}

TEST(VerifierOracle, ARegionThatHidesSizesIsNotValidated) {
  EXPECT_TRUE(firstJobOfVerifier(branchOver("2xi32", "?xi32")).passes.empty());
}

TEST(VerifierOracle, ASpelledOutDefaultNeedNotSurviveARoundTrip) {
  Case testCase = caseOf(R"(
    !t = tensor<1x1x1xf32>
    func.func @main(%x: !t) -> (!t, !t) {
      %r, %i = tosa.rfft2d %x {local_bound = false} : (!t) -> (!t, !t)
      return %r, %i : !t, !t
    })");
  EXPECT_EQ(judgeVerifier(linked(), testCase).verdict, Verdict::Pass);
}

TEST(VerifierOracle, OnlyLegalProgramsRoundTripAndBeyondSpecIsNotValidated) {
  Job conforming = firstJobOfVerifier(unary("abs", "2xf32", "2xf32"));
  EXPECT_EQ(conforming.passes, validationPasses({}));
  EXPECT_EQ(conforming.finish, Finish::RoundTrip);
  Job beyond = firstJobOfVerifier(unary("abs", "?xf32", "?xf32"));
  EXPECT_TRUE(beyond.passes.empty());
  EXPECT_EQ(beyond.finish, Finish::RoundTrip);
  EXPECT_EQ(firstJobOfVerifier(unary("abs", "2xf32", "3xf32")).finish,
            Finish::Nothing);
}

TEST(VerifierOracle, MlirIsHeldToTheTarget) {
  Case testCase = unary("abs", "2xbf16", "2xbf16");
  testCase.target.features = featuresOf({Feature::ProFp, Feature::Bf16});
  EXPECT_EQ(judgeVerifier(linked(), testCase).verdict, Verdict::Pass);
  testCase.target.features = featuresOf({Feature::ProFp});
  EXPECT_EQ(judgeVerifier(linked(), testCase).verdict, Verdict::Invalid);

  testCase = unary("abs", "1x1x1x1x1x1x1xf32", "1x1x1x1x1x1x1xf32");
  EXPECT_EQ(judgeVerifier(linked(), testCase).verdict, Verdict::Invalid);
  testCase.target.level = Level::None;
  EXPECT_EQ(judgeVerifier(linked(), testCase).verdict, Verdict::Pass);
}

Compilation inferring(ValueId value, Shape shape) {
  Compilation compilation;
  compilation.inferred = {{value, false, {Element::F32, std::move(shape)}}};
  return compilation;
}

TEST(ShapesOracle, AWrongSizeIsAFindingEvenWithNothingHidden) {
  ScriptedCompiler compiler({inferring(1, {3, 2})});
  Outcome outcome = judgeShapes(compiler, unary("abs", "2x3xf32", "2x3xf32"));
  ASSERT_EQ(outcome.verdict, Verdict::Finding);
  EXPECT_EQ(outcome.failure->kind, Kind::ShapeInference);
  EXPECT_EQ(outcome.failure->op, "abs");
  EXPECT_EQ(outcome.failure->symptom, Symptom::WrongSize);
}

TEST(ShapesOracle, CountsSizesLeftUnknown) {
  ScriptedCompiler compiler({inferring(1, {kDynamic, 3})});
  Outcome outcome = judgeShapes(compiler, unary("abs", "2x3xf32", "2x3xf32"));
  EXPECT_EQ(outcome.verdict, Verdict::Pass);
  EXPECT_EQ(outcome.sizesLeftUnknown, 1);
  EXPECT_EQ(compiler.jobs.size(), 1U);
}

TEST(ShapesOracle, JudgesWhatThePassDeclares) {
  Case testCase = unary("abs", "?x3xf32", "?x?xf32", {{2, 3}});
  for (int64_t size : {3, 4}) {
    Compilation pass;
    pass.program = testCase.program;
    pass.program->types[1].shape[1] = size;
    ScriptedCompiler compiler({inferring(1, {kDynamic, 3}), pass, {}});
    EXPECT_EQ(judgeShapes(compiler, testCase).verdict,
              size == 3 ? Verdict::Pass : Verdict::Finding);
  }
}

TEST(ShapesOracle, BlamesTheOperatorThatAWrongSizeCameFrom) {
  Case testCase = caseOf(R"(
    func.func @main(%x: tensor<2xf32>) -> tensor<?xf32> {
      %a = tosa.abs %x : (tensor<2xf32>) -> tensor<?xf32>
      %b = tosa.exp %a : (tensor<?xf32>) -> tensor<?xf32>
      %c = tosa.sin %b : (tensor<?xf32>) -> tensor<?xf32>
      return %c : tensor<?xf32>
    })");
  ScriptedCompiler compiler({inferring(1, {2}),
                             ending(Status::InvalidIR, "tosa.sin", "mismatch"),
                             inferring(2, {5})});
  Outcome outcome = judgeShapes(compiler, testCase);
  ASSERT_EQ(outcome.verdict, Verdict::Finding);
  EXPECT_EQ(outcome.failure->op, "exp");
}

TEST(ShapesOracle, BlamesTheVerifierForRefusingTrueSizes) {
  Compilation refusal = ending(Status::Refused, "tosa.abs", "mismatch");
  ScriptedCompiler compiler({inferring(1, {kDynamic, 3}),
                             ending(Status::InvalidIR, "tosa.abs", "mismatch"),
                             refusal});
  Outcome outcome =
      judgeShapes(compiler, unary("abs", "?x3xf32", "*xf32", {{2, 3}}));
  ASSERT_EQ(outcome.verdict, Verdict::Finding);
  EXPECT_EQ(outcome.failure->kind, Kind::RejectsValid);
}

TEST(ShapesOracle, FailingIsAFindingOnlyWhenNothingIsHidden) {
  Compilation failure = inferring(1, {});
  failure.inferred[0].failed = true;
  Case hidden = unary("abs", "?xf32", "?xf32", {{2}});
  Compilation pass;
  pass.program = hidden.program;
  ScriptedCompiler unsure({failure, pass}), broken({failure});
  EXPECT_EQ(judgeShapes(unsure, hidden).verdict, Verdict::Pass);
  EXPECT_EQ(judgeShapes(broken, unary("abs", "2xf32", "2xf32")).verdict,
            Verdict::Finding);
}

TEST(ShapesOracle, AsksNothingWhenADeclaredTypeIsUntrue) {
  ScriptedCompiler compiler({inferring(1, {3})});
  EXPECT_EQ(
      judgeShapes(compiler, unary("abs", "?xf32", "3xf32", {{2}})).verdict,
      Verdict::Invalid);
  EXPECT_EQ(judgeShapes(compiler, unary("abs", "?xf32", "3xf32")).verdict,
            Verdict::Unsupported);
  EXPECT_TRUE(compiler.jobs.empty());
}

TEST(ShapesOracle, AsksNothingOfAProgramThatMustBreakARequire) {
  Case testCase = caseOf(R"(
    !t = tensor<2xi32>
    func.func @main(%x: !t) -> !t {
      %s = "tosa.const"() <{values = dense<-1> : tensor<1xi8>}>
          : () -> tensor<1xi8>
      %r = tosa.mul %x, %x, %s : (!t, !t, tensor<1xi8>) -> !t
      return %r : !t
    })");
  ScriptedCompiler compiler({Compilation()});
  EXPECT_EQ(judgeShapes(compiler, testCase).verdict, Verdict::Unpredictable);
}

TEST(ShapesOracle, MlirInfersAnElementwiseOperator) {
  Outcome outcome =
      judgeShapes(linked(), unary("abs", "?x3xf32", "*xf32", {{2, 3}}));
  EXPECT_EQ(outcome.verdict, Verdict::Pass) << outcome.reason;
}

} // namespace
} // namespace tosafuzz
