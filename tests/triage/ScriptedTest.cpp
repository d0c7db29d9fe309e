// Blame, reduction and naming on a compiler whose bugs the test writes, so that
// none of this rests on a bug of MLIR.

#include "compiler/diagnostics/Wording.h"
#include "oracles/Oracles.h"
#include "tosa/eval/Evaluator.h"
#include "triage/Blame.h"
#include "triage/Cause.h"
#include "triage/Family.h"
#include "triage/Recheck.h"
#include "triage/Signature.h"
#include "triage/Triage.h"
#include "triage/reduce/Subgraph.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

bool has(const Program &program, Op op) {
  return llvm::is_contained(
      llvm::map_range(program.body.nodes, std::mem_fn(&Node::op)), op);
}

/// Its pass "swap" turns `sub` into `add`, and "die" crashes on `clz`. Other
/// passes do nothing.
class Scripted : public Compiler {
public:
  Compilation run(const Job &job) override {
    if (!job.text.empty())
      return {.status = Status::Unsupported};
    Program program = job.program;
    for (auto [index, pass] : llvm::enumerate(job.passes)) {
      if (pass.name() == "swap" && !isMended)
        for (Node &node : program.body.nodes)
          node.op = node.op == Op::Sub ? Op::Add : node.op;
      if (pass.name() == "die" && has(program, Op::Clz))
        return {.status = Status::Crashed,
                .pass = int(index),
                .step = Step::ofPass("die"),
                .message = "signal 11 (Segmentation fault)",
                .stack = stack};
    }
    return {.pass = int(job.passes.size()), .program = std::move(program)};
  }
  void restart() override {}
  std::string id() const override { return "scripted"; }

  bool isMended = false;
  std::vector<std::string> stack{"mlir::Type::getWidth", "countZeros", "main"};
};

/// The operators in a chain, on two arguments.
Case chain(std::initializer_list<Op> ops, Passes passes, int64_t size = 5) {
  Case testCase{
      .passes = std::move(passes), .userPasses = true, .anyLevel = true};
  Program &program = testCase.program;
  Type type{Element::I32, {size}};
  ValueId value =
      addArgument(testCase, type, Tensor::ofInts(Element::I32, {size}, {7}));
  ValueId other =
      addArgument(testCase, type, Tensor::ofInts(Element::I32, {size}, {3}));
  for (Op op : ops) {
    Node node{op, {value}, {program.addValue(type)}};
    if (op == Op::Sub || op == Op::Maximum)
      node.operands.push_back(other);
    value = node.results.front();
    program.body.nodes.push_back(node);
  }
  program.body.results = {value};
  return testCase;
}

std::vector<Finding> findingsOf(Compiler &compiler, const Case &testCase) {
  return triage(compiler, testCase,
                judgeCase(compiler, testCase).failure.value());
}

TEST(Scripted, ThePipelineIsCutAtTheFirstWrongPass) {
  Scripted compiler;
  FailingCase cut = cutPipeline(
      compiler,
      tryCase(compiler, chain({Op::Sub}, {"idle", "swap", "rest"})).value());
  EXPECT_EQ(cut.testCase.passes, (Passes{"idle", "swap"}));
  Blame blame = blameStep(compiler, cut, Effort::Full);
  EXPECT_EQ(blame.step, Step::ofPass("swap"));
  EXPECT_EQ(blame.experiments.at(0).change, "skip the pass swap");
  EXPECT_FALSE(blame.experiments.at(0).fails);
}

TEST(Scripted, TheSearchFindsTheOperatorsThatAreNeeded) {
  Case whole =
      chain({Op::Abs, Op::Clz, Op::Abs, Op::Maximum, Op::Sub, Op::Abs}, {});
  EXPECT_EQ(searchSubgraphs(whole, /*thorough=*/true,
                            [](const Case &part) {
                              return has(part.program, Op::Clz) &&
                                     has(part.program, Op::Sub);
                            }),
            (std::vector<size_t>{1, 4}));
}

TEST(Scripted, OneCauseHasOneNameAndTwoHaveTwo) {
  Scripted compiler;
  for (const Case &testCase :
       {chain({Op::Sub}, {"swap"}),
        chain({Op::Abs, Op::Sub, Op::Maximum}, {"idle", "swap"}, 9)}) {
    Finding finding = findingsOf(compiler, testCase).at(0);
    EXPECT_EQ(finding.signature, "miscompile/swap/sub/float/values");
    EXPECT_EQ(finding.priority, 1);
  }
  std::vector<Finding> both =
      findingsOf(compiler, chain({Op::Clz, Op::Sub}, {"die", "swap"}));
  ASSERT_EQ(both.size(), 2U);
  EXPECT_EQ(both[0].signature, "crash/die/clz/countZeros");
  EXPECT_NE(both[0].family, both[1].family);
  compiler.stack[1] = "shiftLeft";
  EXPECT_EQ(findingsOf(compiler, chain({Op::Clz}, {"die"})).at(0).signature,
            "crash/die/clz/shiftLeft");
}

TEST(Scripted, ARecheckTellsGoneFromAnotherFailure) {
  Scripted compiler;
  Finding finding = findingsOf(compiler, chain({Op::Sub}, {"swap"})).at(0);
  EXPECT_EQ(recheck(compiler, finding).presence, Presence::There);
  compiler.isMended = true;
  EXPECT_EQ(recheck(compiler, finding).presence, Presence::Gone);
  finding.reduced = chain({Op::Clz, Op::Sub}, {"die", "swap"});
  EXPECT_EQ(recheck(compiler, finding).presence, Presence::FailsOtherwise);
}

/// An outside compiler whose crashes take half a second to print their stack.
class SlowToDie : public Scripted {
public:
  Compilation run(const Job &job) override {
    Compilation result = Scripted::run(job);
    if (result.status == Status::Crashed && job.timeoutSeconds != 0 &&
        job.timeoutSeconds < 0.5)
      result.status = Status::Hung;
    return result;
  }
  Capabilities capabilities() const override { return {.isExternal = true}; }
};

TEST(Scripted, ACrashThatIsSlowToPrintIsReducedAsACrash) {
  SlowToDie compiler;
  Finding finding =
      findingsOf(compiler, chain({Op::Abs, Op::Clz, Op::Maximum}, {"die"}))
          .at(0);
  EXPECT_EQ(finding.signature, "crash/die/clz/countZeros");
  EXPECT_EQ(operatorCount(finding.reduced.program), 1U);
}

/// After a `clz` its process crashes on any program.
class Corruptible : public Scripted {
public:
  Compilation run(const Job &job) override {
    isCorrupt |= has(job.program, Op::Clz);
    Job seen = job;
    if (isCorrupt)
      seen.program = chain({Op::Clz}, {}).program;
    return Scripted::run(seen);
  }
  void restart() override { isCorrupt = false; }

private:
  bool isCorrupt = false;
};

TEST(Reduction, DoesNotEndAtAProgramThatOnlyACorruptProcessFailsOn) {
  Corruptible compiler;
  Case testCase = chain({Op::Abs, Op::Abs, Op::Clz}, {"die"});
  std::vector<Finding> findings =
      triage(compiler, testCase, judgeCase(compiler, testCase).failure.value());
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].ops, std::vector<std::string>{"clz"});
  EXPECT_FALSE(findings[0].flaky);
}

/// Its last pass, which is below TOSA, runs out of time on so many lines of IR.
class OutOfTime : public Scripted {
public:
  explicit OutOfTime(size_t lines) : text(lines, '\n') {}

  Compilation run(const Job &job) override {
    Compilation result = Scripted::run(job);
    if (!job.passes.empty() && job.passes.back().name() == "affine-scalrep")
      result = {.status = Status::Hung,
                .pass = int(job.passes.size()) - 1,
                .step = Step::ofPass("affine-scalrep")};
    result.texts.assign(job.passes.size() + 1, text);
    return result;
  }

private:
  std::string text;
};

TEST(Scripted, APassThatIsSlowOnLargeIRDoesNotHang) {
  Case testCase = chain({Op::Abs}, {"tosa-to-linalg", "affine-scalrep"});
  OutOfTime onSmall(50);
  EXPECT_EQ(findingsOf(onSmall, testCase).size(), 1U);
  OutOfTime onLarge(3000);
  EXPECT_EQ(findingsOf(onLarge, testCase).size(), 0U);
}

TEST(Causes, OnlyAnUnusualFormMakesTheEffectChance) {
  Program program = chain({Op::Abs}, {}).program;
  Failure crash{.kind = Kind::Crash, .pattern = "P<A>"};
  Failure invalid{.kind = Kind::InvalidIR, .pattern = "P<B>"};
  Failure wrong{
      .kind = Kind::Miscompile, .pattern = "P<A>", .symptom = Symptom::Values};
  EXPECT_FALSE(isSameBug(causeOf(program, crash), causeOf(program, invalid)));
  program.types.back().shape = {kDynamic};
  EXPECT_TRUE(isSameBug(causeOf(program, crash), causeOf(program, invalid)));
  EXPECT_FALSE(isSameBug(causeOf(program, crash), causeOf(program, wrong)));
  invalid.pattern = "Q";
  EXPECT_FALSE(isSameBug(causeOf(program, crash), causeOf(program, invalid)));
}

TEST(Causes, APatternBelowTosaIsOneCauseWhicheverOperatorLedToIt) {
  Failure crash{.kind = Kind::Crash,
                .pattern = "P",
                .stack = {"P::matchAndRewrite",
                          "mlir::ConvertOpToLLVMPattern<mlir::memref::"
                          "GetGlobalOp, false>::matchAndRewrite"}};
  for (Op op : {Op::Abs, Op::Clz})
    EXPECT_EQ(signatureOf({.failure = crash,
                           .blame = {.pattern = "P"},
                           .reduced = chain({op}, {})}),
              "crash/P/memref.get_global");
}

TEST(Causes, AMessageCountsWithoutItsPlacesAndNumbers) {
  EXPECT_EQ(gistOf("signal 6 (Aborted): /src/a.cpp:12: no buffer 0x1f for %3 "
                   "of tensor<2xi8>"),
            "no buffer for of");
  EXPECT_EQ(gistOf("exit status 1: KeyError: 'axis'"), "KeyError axis");
  EXPECT_EQ(gistOf("signal 11 (Segmentation fault)"), "");
  EXPECT_EQ(gistOf("it failed"), "");
}

TEST(Families, TheMostUrgentMemberPlacesItsFamily) {
  std::vector<Finding> list{{.signature = "a", .family = "x", .priority = 2},
                            {.signature = "b", .family = "y", .priority = 4},
                            {.signature = "c", .family = "y", .priority = 1}};
  sortByFamily(list);
  EXPECT_EQ(list[0].signature + list[1].signature + list[2].signature, "cba");
}

} // namespace
} // namespace tosafuzz::testing
