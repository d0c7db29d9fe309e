// Each field of Job, and what it puts in the Compilation.

#include "Programs.h"

#include "llvm/ADT/StringExtras.h"

namespace tosafuzz::testing {
namespace {

const char *const kCanonicalize = "func.func(canonicalize)";

/// One pattern merges the clamps, and one fold drops the addition.
const char *const kClamps = R"(
  func.func @main(%x: tensor<2xi8>) -> tensor<2xi8> {
    %a = tosa.clamp %x {min_val = -5 : i8, max_val = 9 : i8} : (tensor<2xi8>) -> tensor<2xi8>
    %b = tosa.clamp %a {min_val = -9 : i8, max_val = 5 : i8} : (tensor<2xi8>) -> tensor<2xi8>
    %z = "tosa.const"() <{values = dense<0> : tensor<2xi8>}> : () -> tensor<2xi8>
    %r = tosa.add %b, %z : (tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
    return %r : tensor<2xi8>
  })";

std::vector<std::string> namesOf(const Compilation &result) {
  std::vector<std::string> names;
  names.reserve(result.rewrites.size());
  for (const Rewrite &rewrite : result.rewrites)
    names.push_back(rewrite.name + " " + rewrite.op);
  return names;
}

size_t countOf(llvm::StringRef text, llvm::StringRef part) {
  return text.count(part);
}

using Names = std::vector<std::string>;

TEST(LinkedCompiler, RecordsOnlyPatternsThatMatched) {
  Compilation result = linked().run({.program = parseProgram(kClamps),
                                     .passes = {"cse", kCanonicalize},
                                     .finish = Finish::Import});
  ASSERT_EQ(result.status, Status::Done) << result.message;
  EXPECT_EQ(operatorCount(*result.program), 1U);
  ASSERT_EQ(namesOf(result), Names{"ClampClampOptimization tosa.clamp"});
  EXPECT_EQ(result.rewrites[0].pass, 1);
  EXPECT_EQ(result.features.size(), 1U);
  EXPECT_EQ(result.pass, 2);
}

TEST(LinkedCompiler, SkipsDisabledPatterns) {
  Compilation result =
      linked().run({.text = kClamps,
                    .passes = {kCanonicalize},
                    .finish = Finish::Import,
                    .disabledPatterns = {"ClampClampOptimization"}});
  EXPECT_EQ(operatorCount(*result.program), 2U);
  EXPECT_TRUE(result.rewrites.empty());
}

TEST(LinkedCompiler, TracesFoldsAndPatterns) {
  Compilation result = linked().run({.text = kClamps,
                                     .passes = {kFoldPass.str(), kCanonicalize},
                                     .trace = true});
  ASSERT_EQ(namesOf(result),
            (Names{"fold tosa.add", "ClampClampOptimization tosa.clamp"}));
  ASSERT_EQ(result.texts.size(), 3U);
  EXPECT_EQ(result.rewrites[0].before, result.texts[0]);
  EXPECT_EQ(result.rewrites[0].after, result.texts[1]);
  EXPECT_EQ(countOf(result.texts[1], "tosa."), 2U + 2 /*nan_mode*/);
  EXPECT_EQ(countOf(result.texts[2], "tosa.clamp"), 1U);
}

TEST(LinkedCompiler, NamesConversionPatterns) {
  for (bool trace : {false, true}) {
    Compilation result = linked().run({.text = R"(
      func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
        %a = tosa.exp %x : (tensor<2xf32>) -> tensor<2xf32>
        %r = tosa.identity %a : (tensor<2xf32>) -> tensor<2xf32>
        return %r : tensor<2xf32>
      })",
                                       .passes = {"func.func(tosa-to-linalg)"},
                                       .trace = trace});
    EXPECT_EQ(namesOf(result),
              (Names{"PointwiseConverter<ExpOp> tosa.exp",
                     "IdentityNConverter<IdentityOp> tosa.identity"}));
  }
}

TEST(LinkedCompiler, RefusesWhatDoesNotParseOrVerify) {
  EXPECT_EQ(linked().run({.text = "func.func @main("}).status, Status::Refused);
  Program program = parseProgram(kClamps);
  program.body.nodes.back().operands.pop_back();
  Compilation result = linked().run({.program = program});
  EXPECT_EQ(result.status, Status::Refused);
  EXPECT_EQ(result.pass, -1);
  EXPECT_EQ(result.step, Stage::Verify);
  EXPECT_EQ(result.op, "tosa.add");
}

TEST(LinkedCompiler, TellsAFailedPassFromInvalidIR) {
  Compilation failed = linked().run(
      {.text = kClamps,
       .passes = {"tosa-attach-target{profiles=pro_fp}", "tosa-validate"}});
  EXPECT_EQ(failed.status, Status::PassFailed);
  EXPECT_EQ(failed.pass, 1);
  EXPECT_EQ(failed.step, Step::ofPass("tosa-validate"));
  EXPECT_PRED2(mentions, failed.op, "tosa.");

  // MLIR 22 extracts the condition without an index.
  Compilation invalid = linked().run({.text = R"(
    func.func @main(%p: tensor<1xi1>) {
      %r = "tosa.cond_if"(%p) ({ tosa.yield %p : tensor<1xi1> }, { tosa.yield %p : tensor<1xi1> })
          : (tensor<1xi1>) -> tensor<1xi1>
      return
    })",
                                      .passes = {"func.func(tosa-to-scf)"}});
  EXPECT_EQ(invalid.status, Status::InvalidIR);
  EXPECT_EQ(invalid.step, Step::ofPass("tosa-to-scf"));
  EXPECT_EQ(invalid.op, "tensor.extract");
}

TEST(LinkedCompiler, KeepsNoStateInPasses) {
  Job job{.text = "tosa.variable @v = dense<1> : tensor<2xi8>\n"
                  "func.func @main() { return }",
          .passes = {"tosa-attach-target{profiles=pro_int extensions=variable}",
                     "tosa-validate"}};
  for (int run = 0; run < 2; ++run)
    EXPECT_EQ(linked().run(job).message, "");
}

TEST(LinkedCompiler, ExplainsBadPasses) {
  Compilation unknown = linked().run({.text = kClamps, .passes = {"no-such"}});
  EXPECT_EQ(unknown.status, Status::Unsupported);
  EXPECT_PRED2(mentions, unknown.message, "no pass 'no-such'");
  Compilation option =
      linked().run({.text = kClamps, .passes = {"canonicalize{nope=1}"}});
  EXPECT_EQ(option.status, Status::Unsupported);
  EXPECT_PRED2(mentions, option.message, "no such option nope");
}

TEST(LinkedCompiler, ForbidsOnlyLiveTosa) {
  Job job{.text = R"(
    func.func @main(%x: tensor<2xi8>) -> tensor<1x2xi8> {
      %s = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
      %r = tosa.reshape %x, %s : (tensor<2xi8>, !tosa.shape<2>) -> tensor<1x2xi8>
      return %r : tensor<1x2xi8>
    })",
          .passes = {"cse"},
          .forbidTosa = true};
  Compilation left = linked().run(job);
  EXPECT_EQ(left.status, Status::PassFailed);
  EXPECT_EQ(left.op, "tosa.reshape");
  job.passes = {"func.func(tosa-to-tensor)"};
  job.reparse = true;
  EXPECT_EQ(linked().run(job).status, Status::Done);
}

TEST(LinkedCompiler, ListsOnlyAttributesThatAPassAdded) {
  Compilation result =
      linked().run({.text = R"(
    func.func @main(%x: tensor<2xi8>) -> tensor<2xi8> {
      %r = tosa.abs %x {mine} : (tensor<2xi8>) -> tensor<2xi8>
      return %r : tensor<2xi8>
    })",
                    .passes = {"one-shot-bufferize{test-analysis-only}"}});
  EXPECT_EQ(result.strayAttributes,
            Names{"tosa.abs: __inplace_operands_attr__"});
}

TEST(LinkedCompiler, InfersTypesByValue) {
  Program program = parseProgram(R"(
    func.func @main(%x: tensor<2x?xf32>) -> tensor<*xf32> {
      %r = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x?xf32>) -> tensor<*xf32>
      return %r : tensor<*xf32>
    })");
  Compilation result =
      linked().run({.program = program, .finish = Finish::InferTypes});
  ASSERT_EQ(result.inferred.size(), 1U);
  EXPECT_EQ(result.inferred[0].value, program.body.results[0]);
  EXPECT_EQ(toString(result.inferred[0].type), "tensor<?x2xf32>");
}

TEST(LinkedCompiler, FinishesAtTheLevelReached) {
  Job job{.text = kClamps,
          .inputs = {Tensor::ofInts(Element::I8, {2}, {-100, 100})},
          .finish = Finish::AtItsLevel};
  EXPECT_TRUE(linked().run(job).program);
  for (auto [pass, stage] :
       {std::pair("func.func(tosa-to-linalg)", "interpret"),
        std::pair("one-shot-bufferize{bufferize-function-boundaries}",
                  "interpret"),
        std::pair("convert-linalg-to-loops,convert-arith-to-llvm", "run")}) {
    job.passes.emplace_back(pass);
    Compilation result = linked().run(job);
    ASSERT_EQ(result.status, Status::Done) << result.message;
    EXPECT_EQ(nameOf(result.step), stage);
    EXPECT_EQ(toString(result.results->front()), "2xi8 [-5, 5]");
  }
}

TEST(LinkedCompiler, SurvivesACrashAndSaysWhere) {
  // MLIR 22 iterates over the resource as if it were dense.
  Compilation crash = linked().run({.text = R"(
    func.func @main() -> tensor<1xi32> {
      %x = "tosa.const"() <{values = dense_resource<b> : tensor<2xi32>}> : () -> tensor<2xi32>
      %s = tosa.const_shape {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
      %r = tosa.slice %x, %s, %s : (tensor<2xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
      return %r : tensor<1xi32>
    }
    {-# dialect_resources: {builtin: {b: "0x040000000100000002000000"}} #-})",
                                    .passes = {kFoldPass.str()}});
  EXPECT_EQ(crash.status, Status::Crashed);
  EXPECT_EQ(crash.pattern, "fold");
  EXPECT_EQ(crash.op, "tosa.slice");
  EXPECT_PRED2(mentions, llvm::join(crash.stack, "\n"), "SliceOp::fold");
  EXPECT_EQ(linked().run({.text = kClamps}).status, Status::Done);
}

} // namespace
} // namespace tosafuzz::testing
