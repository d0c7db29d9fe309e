// Reduction, blame and signatures, on real bugs of the linked MLIR.

#include "triage/Triage.h"
#include "compiler/mlir/LinkedCompiler.h"
#include "compiler/mlir/reader/Reader.h"
#include "generators/Generator.h"
#include "generators/grow/Inputs.h"
#include "generators/pipelines/Pipelines.h"
#include "oracles/Oracles.h"

#include "triage/BucketKey.h"
#include "triage/reduce/BlackBox.h"
#include <gtest/gtest.h>

using namespace tosafuzz;

namespace {

Case caseOf(const std::string &text, Oracle oracle) {
  Source source = readSources(text, "test").at(0);
  EXPECT_EQ(source.error, "");
  Random random(1);
  Case testCase{
      source.program,
      llvm::cantFail(drawInputs(source.program, source.inputs, random)),
      oracle};
  testCase.passes = oracle == Oracle::Rewrite
                        ? Passes{"func.func(cse)", "func.func(canonicalize)"}
                        : standardPipelines(oracle, testCase.program).front();
  return testCase;
}

/// `x * 0` on a NaN or an infinity, after `padding` harmless operators.
std::string timesZero(const std::string &shape, const std::string &element,
                      const std::string &bits, int padding) {
  std::string text = "!t = tensor<" + shape + element +
                     ">\n!s = tensor<1xi8>\n" +
                     "func.func @main(%v0: !t {tosafuzz.input = dense<" + bits +
                     "> : !t}) -> !t {\n";
  for (int i = 0; i < padding; ++i)
    text += "%v" + std::to_string(i + 1) +
            (i % 2 ? " = tosa.ceil %v" : " = tosa.floor %v") +
            std::to_string(i) + " : (!t) -> !t\n";
  return text +
         R"(%zero = "tosa.const"() <{values = dense<0.0> : !t}> : () -> !t
    %shift = "tosa.const"() <{values = dense<0> : !s}> : () -> !s
    %m = tosa.mul %zero, %v)" +
         std::to_string(padding) + R"(, %shift : (!t, !t, !s) -> !t
    %r = tosa.abs %m : (!t) -> !t
    return %r : !t })";
}

class Triage : public ::testing::Test {
protected:
  std::vector<Finding> findingsOf(const Case &testCase) {
    std::optional<Failure> failure = judgeCase(*compiler, testCase).failure;
    return failure ? triage(*compiler, testCase, *failure)
                   : std::vector<Finding>();
  }

  std::unique_ptr<Compiler> compiler = makeLinkedCompiler({});
};

} // namespace

TEST_F(Triage, ReducesToTheGuiltyOperatorAndPass) {
  std::vector<Finding> findings = findingsOf(
      caseOf(timesZero("3x4x", "f32", "0x7FC00000", 50), Oracle::Rewrite));
  ASSERT_EQ(findings.size(), 1U);
  const Finding &finding = findings[0];
  EXPECT_EQ(finding.ops, std::vector<std::string>{"mul"});
  EXPECT_EQ(finding.reduced.passes, Passes{"func.func(canonicalize)"});
  EXPECT_EQ(finding.reduced.inputs.at(0).size(), 1);
  EXPECT_EQ(finding.blame.pattern, "fold");
  EXPECT_NE(finding.blame.before.find("tosa.mul"), std::string::npos);
  EXPECT_EQ(finding.blame.after.find("tosa.mul"), std::string::npos);
  EXPECT_EQ(operatorCount(finding.original.program), 52U);
  EXPECT_FALSE(finding.flaky);
}

TEST_F(Triage, OneCauseHasOneSignatureAcrossTypesShapesAndOracles) {
  const std::string signature =
      "miscompile/fold/mul/float+inf+part-constant/lost-nan";
  for (const Case &testCase :
       {caseOf(timesZero("2x", "f32", "0x7FC00000", 0), Oracle::Rewrite),
        caseOf(timesZero("2x1x5x", "f16", "0x7C00", 3), Oracle::Lowering),
        caseOf(timesZero("", "bf16", "0xFF80", 1), Oracle::Codegen)}) {
    std::vector<Finding> findings = findingsOf(testCase);
    ASSERT_EQ(findings.size(), 1U);
    EXPECT_EQ(findings[0].signature, signature);
    EXPECT_EQ(findings[0].reduced.oracle, Oracle::Rewrite);
  }
}

TEST_F(Triage, TwoIndependentBugsGiveTwoFindings) {
  std::vector<Finding> findings = findingsOf(caseOf(R"(
    func.func @main(%x: tensor<2xf32> {tosafuzz.input = dense<[0xFF800000, 0xFF7FFFFF]> : tensor<2xf32>},
                    %y: tensor<3xf32> {tosafuzz.input = dense<0x7F800000> : tensor<3xf32>})
        -> (tensor<i32>, tensor<1xf32>) {
      %a = tosa.argmax %x {axis = 0 : i32} : (tensor<2xf32>) -> tensor<i32>
      %b = tosa.reduce_min %y {axis = 0 : i32} : (tensor<3xf32>) -> tensor<1xf32>
      return %a, %b : tensor<i32>, tensor<1xf32>
    })",
                                                    Oracle::Lowering));
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_EQ(findings[0].blame.pattern, "ArgMaxConverter");
  EXPECT_EQ(findings[1].blame.pattern, "ReduceConverter<ReduceMinOp>");
  EXPECT_EQ(findings[1].blame.step, Step::ofPass("tosa-to-linalg"));
  EXPECT_NE(findings[1].failure.note.find("the JIT confirms"),
            std::string::npos);
}

TEST_F(Triage, AFoldThatNeedsEqualConstantsIsStillAFold) {
  std::vector<Finding> findings = findingsOf(caseOf(R"(
    func.func @main(%c: tensor<1xi1>) -> tensor<?xf32> {
      %a = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
      %b = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
      %r = tosa.select %c, %a, %b : (tensor<1xi1>, tensor<1xf32>, tensor<1xf32>) -> tensor<?xf32>
      return %r : tensor<?xf32>
    })",
                                                    Oracle::Rewrite));
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].signature,
            "mishandled/fold/select/dynamic+part-constant");
}

TEST_F(Triage, AFailureYieldsToAPartThatFailsAlone) {
  // The second fold hides the first one's invalid constant, but not its value.
  Case testCase = caseOf(R"(
    func.func @main() -> tensor<1xi32> {
      %x = "tosa.const"() <{values = dense<127> : tensor<1xi8>}> : () -> tensor<1xi8>
      %s = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
      %z = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
      %m = tosa.mul %x, %x, %s : (tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<?xi32>
      %r = tosa.add %m, %z : (tensor<?xi32>, tensor<1xi32>) -> tensor<1xi32>
      return %r : tensor<1xi32>
    })",
                         Oracle::Rewrite);
  std::vector<Finding> findings = findingsOf(testCase);
  ASSERT_FALSE(findings.empty());
  EXPECT_EQ(findings[0].ops.size(), 1U) << findings[0].signature;
}

TEST_F(Triage, CutsWhereOnlyTheCompilersSumOverflows) {
  // The decomposition of the second operator spreads what the first one gives.
  std::vector<Finding> findings = findingsOf(caseOf(R"(
    !z = tensor<1xf32>
    func.func @main(%x: tensor<1x1x2xf32> {tosafuzz.input = dense<3.0e38> : tensor<1x1x2xf32>},
                    %y: tensor<1x2x1xf32> {tosafuzz.input = dense<[[[3.0], [-3.0]]]> : tensor<1x2x1xf32>},
                    %w: tensor<1x1x1x1xf32> {tosafuzz.input = dense<0.0> : tensor<1x1x1x1xf32>}) -> tensor<1x2x1x1xf32> {
      %z = "tosa.const"() <{values = dense<0.0> : !z}> : () -> !z
      %s = tosa.const_shape {values = dense<1> : tensor<4xindex>} : () -> !tosa.shape<4>
      %m = tosa.matmul %x, %y, %z, %z : (tensor<1x1x2xf32>, tensor<1x2x1xf32>, !z, !z) -> tensor<1x1x1xf32>
      %i = tosa.reshape %m, %s : (tensor<1x1x1xf32>, !tosa.shape<4>) -> tensor<1x1x1x1xf32>
      %r = tosa.transpose_conv2d %i, %w, %z, %z, %z {acc_type = f32, local_bound = true,
          out_pad = array<i64: 0, 1, 0, 0>, stride = array<i64: 2, 1>}
          : (tensor<1x1x1x1xf32>, tensor<1x1x1x1xf32>, !z, !z, !z) -> tensor<1x2x1x1xf32>
      return %r : tensor<1x2x1x1xf32>
    })",
                                                    Oracle::Lowering));
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].blame.step,
            Step::ofPass("tosa-optional-decompositions"));
  EXPECT_EQ(findings[0].ops, std::vector<std::string>{"transpose_conv2d"});
}

TEST_F(Triage, CutsWhereTheSignOfAZeroDecidesAnInfinity) {
  std::vector<Finding> findings = findingsOf(caseOf(R"(
    !t = tensor<1x1x1x1xf32>
    func.func @main(%x: !t {tosafuzz.input = dense<-0.0> : !t}, %y: !t {tosafuzz.input = dense<0.0> : !t}) -> !t {
      %m = tosa.minimum %x, %y : (!t, !t) -> !t
      %i = tosa.rsqrt %m : (!t) -> !t
      %r = tosa.max_pool2d %i {kernel = array<i64: 1, 2>, stride = array<i64: 1, 1>,
          pad = array<i64: 0, 0, 1, 0>} : (!t) -> !t
      return %r : !t
    })",
                                                    Oracle::Lowering));
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].ops, std::vector<std::string>{"max_pool2d"});
}

TEST_F(Triage, AVerifiersCrashIsItsOwnAfterASoundFoldToo) {
  std::vector<Finding> findings = findingsOf(caseOf(R"(
      !t = tensor<1xi8>
      func.func @main(%x: !t) -> !t {
        %direct = "tosa.const"() <{values = dense_resource<zero> : !t}> : () -> !t
        %folded = tosa.transpose %direct {perms = array<i32: 0>} : (!t) -> !t
        %z = "tosa.const"() <{values = dense<0> : !t}> : () -> !t
        %r = tosa.negate %x, %z, %folded : (!t, !t, !t) -> !t
        return %r : !t
      }
      {-# dialect_resources: {builtin: {zero: "0x0100000000"}} #-})",
                                                    Oracle::Rewrite));
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].blame.step, Stage::Verify);
  EXPECT_EQ(findings[0].blame.pattern, "");
  EXPECT_EQ(findings[0].signature, "mishandled/getZeroPoint/resource");
}

TEST_F(Triage, TheKeyIgnoresWhatSurroundsTheCause) {
  auto keyOf = [&](const Case &testCase) {
    return bucketOf(*compiler, testCase,
                    *judgeCase(*compiler, testCase).failure);
  };
  Bucket first =
      keyOf(caseOf(timesZero("2x", "f32", "0x7FC00000", 1), Oracle::Rewrite));
  Bucket second =
      keyOf(caseOf(timesZero("4x3x", "f32", "0x7F800000", 9), Oracle::Rewrite));
  EXPECT_EQ(first.key, second.key);
  ASSERT_TRUE(first.culprit);
  EXPECT_EQ(first.culprit, second.culprit);
}

/// A back end that never writes its results.
class Idle : public Compiler {
public:
  Compilation run(const Job &job) override {
    Compilation compilation;
    compilation.results.emplace();
    for (ValueId id : job.program.body.results) {
      const Type &type = job.program.types[id];
      compilation.results->push_back(
          Tensor::ofWords(type.element, type.shape, {0}));
    }
    return compilation;
  }
  Capabilities capabilities() const override {
    return {.showsSteps = false, .takesMoreInputs = false};
  }
  void restart() override {}
  std::string id() const override { return "idle"; }
};

TEST_F(Triage, WrongResultsThatFoldAwayShareOneKey) {
  Idle backEnd;
  auto bucketFor = [&](const std::string &op) {
    Case testCase = caseOf(R"(!t = tensor<1xi32>
func.func @main(%x: !t {tosafuzz.input = dense<7> : !t}) -> !t {
  %r = tosa.)" + op + " : (!t) -> !t\n  return %r : !t\n}",
                           Oracle::Codegen);
    return bucketWithoutOperators(backEnd, *compiler, testCase,
                                  judgeCase(backEnd, testCase).failure.value());
  };
  EXPECT_EQ(bucketFor("reverse %x {axis = 0 : i32}").value().key,
            bucketFor("reduce_sum %x {axis = 0 : i32}").value().key);
  EXPECT_FALSE(bucketFor("abs %x"));
}

TEST(WrongValues, StayTheSameWhenARangeNarrowsToAValueInIt) {
  auto wrong = [](const char *actual, const char *allowed) {
    Failure failure{Kind::Miscompile};
    failure.wrong = {{.elements = {{.allowed = allowed, .actual = actual}}}};
    return failure;
  };
  Failure rounded = wrong("0", "0.99 .. 1.01 or nan");
  EXPECT_TRUE(keepsWrongValue(wrong("0", "1"), rounded));
  EXPECT_FALSE(keepsWrongValue(wrong("0", "2"), rounded));
  EXPECT_FALSE(keepsWrongValue(wrong("3", "1"), rounded));
  EXPECT_FALSE(keepsWrongValue(wrong("0", "2"), wrong("0", "1")));
}

TEST_F(Triage, AFailureThatNeverRecursIsNoFinding) {
  Case healthy = caseOf(timesZero("2x", "f32", "1.0", 1), Oracle::Rewrite);
  EXPECT_TRUE(triage(*compiler, healthy, Failure{Kind::Crash}).empty());
}
