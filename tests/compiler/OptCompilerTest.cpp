// `--opt` as a Compiler, against the stock mlir-opt and scripts around it.

#include "compiler/Compilers.h"
#include "compiler/opt/Translate.h"
#include "tests/helpers/Wrappers.h"

#include <gtest/gtest.h>

namespace tosafuzz {
namespace {

using namespace testing;

std::unique_ptr<Compiler> compilerAt(const std::string &path,
                                     double timeoutSeconds = 60) {
  return llvm::cantFail(makeCompiler(
      {.spec = {CompilerKind::Opt, path}, .timeoutSeconds = timeoutSeconds}));
}

std::string function(const std::string &body) {
  return "func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {\n" + body +
         "\nreturn %y : tensor<2xi32>\n}";
}

std::string apply(const std::string &definition) {
  return definition + " : (tensor<2xi32>) -> tensor<2xi32>\n";
}

/// Runs on the input [-3, 5].
Job jobOf(const std::string &body, Passes passes,
          Finish finish = Finish::Interpret) {
  return {.program = readSources(function(body), "test").front().program,
          .inputs = {Tensor::ofInts(Element::I32, {2}, {-3, 5})},
          .passes = std::move(passes),
          .finish = finish};
}

Job unary(const std::string &op, Finish finish = Finish::Interpret) {
  return jobOf(apply("%y = tosa." + op + " %x"),
               {"cse", "func.func(tosa-to-linalg)"}, finish);
}

std::string resultOf(const Compilation &compilation) {
  return compilation.results ? toString(compilation.results->front())
                             : compilation.message;
}

/// A script that does `action` instead of the lowering of any `tosa.clz`.
std::string allergicTo(const ScratchDir &dir, const std::string &action) {
  return writeWrapper(dir, "allergic",
                      R"sh(input=$(cat)
case "$* $input" in *tosa-to-linalg*tosa.clz*) )sh" +
                          action + R"sh( ;; esac
printf '%s\n' "$input" | "$opt" "$@")sh");
}

TEST(OptCompiler, RunsWhatComesBackAtAnyLevel) {
  auto compiler = compilerAt(mlirBin() + "/mlir-opt");
  EXPECT_EQ(resultOf(compiler->run(unary("abs"))), "2xi32 [3, 5]");
  EXPECT_EQ(resultOf(compiler->run(unary("abs", Finish::Execute))),
            "2xi32 [3, 5]");
  Job job = jobOf(apply("%y = tosa.abs %x"), {"cse"}, Finish::AtItsLevel);
  EXPECT_EQ(compiler->run(job).program, job.program);

  job.forbidTosa = true;
  Compilation left = compiler->run(job);
  EXPECT_EQ(left.status, Status::PassFailed);
  EXPECT_EQ(left.op, "tosa.abs");

  for (const char *pass : {"no-such-pass", "cse{no-such-option}"}) {
    job.passes = {pass};
    EXPECT_EQ(compiler->run(job).status, Status::Unsupported) << pass;
  }
}

TEST(OptCompiler, AnswersABatchWithOneProcess) {
  ScratchDir dir;
  auto compiler = compilerAt(writeWrapper(
      dir, "counted", R"sh(echo >>"$(dirname "$0")/calls"; "$opt" "$@")sh"));
  std::vector<Job> jobs{unary("abs"), unary("clz"), unary("bitwise_not")};
  // No stock pass lowers this one.
  jobs[1].text = function(apply(
      R"(%y = tosa.custom %x {operator_name = "a", domain_name = "b", implementation_attrs = ""})"));
  jobs[2].passes.emplace_back("canonicalize");
  dir.write("calls", "");
  compiler->prefetch(jobs);
  EXPECT_EQ(resultOf(compiler->run(jobs[2])), "2xi32 [2, -6]");
  EXPECT_EQ(resultOf(compiler->run(jobs[0])), "2xi32 [3, 5]");
  Compilation failed = compiler->run(jobs[1]);
  EXPECT_EQ(failed.status, Status::PassFailed);
  EXPECT_EQ(failed.pass, 1);
  EXPECT_EQ(failed.op, "tosa.custom");
  EXPECT_EQ(contentsOf(dir.path("calls")), "\n");
}

TEST(OptCompiler, PinsACrashOnTheOneCaseAndPass) {
  ScratchDir dir;
  auto compiler = compilerAt(allergicTo(dir, "kill -SEGV $$"));
  std::vector<Job> jobs{unary("abs"), unary("identity"), unary("clz"),
                        unary("bitwise_not")};
  compiler->prefetch(jobs);
  for (size_t innocent : {0, 1, 3})
    EXPECT_EQ(compiler->run(jobs[innocent]).status, Status::Done);
  Compilation crash = compiler->run(jobs[2]);
  EXPECT_EQ(crash.status, Status::Crashed);
  EXPECT_EQ(crash.step, Step::ofPass("tosa-to-linalg"));
}

TEST(OptCompiler, PinsAHangOnTheOneCase) {
  ScratchDir dir;
  // As the kernel does to a process that is out of CPU time.
  auto compiler = compilerAt(allergicTo(dir, "kill -XCPU $$"));
  std::vector<Job> jobs{unary("clz"), unary("abs")};
  compiler->prefetch(jobs);
  EXPECT_EQ(compiler->run(jobs[0]).status, Status::Hung);
  EXPECT_EQ(compiler->run(jobs[1]).status, Status::Done);
}

TEST(OptCompiler, ACrashThatTheLinkedMlirSharesCostsNoRunOfItsOwnAtFirst) {
  ScratchDir dir;
  auto compiler = compilerAt(
      writeWrapper(dir, "counted",
                   R"sh(echo >>"$(dirname "$0")/calls"; exec "$opt" "$@")sh"));
  Job crashing{.passes = {"canonicalize"}};
  crashing.text = contentsOf(sourcePath("tests/data/reports/crash.mlir"));
  Compilation linked = makeLinkedCompiler({})->run(crashing);
  ASSERT_EQ(linked.status, Status::Crashed);
  dir.write("calls", "");
  compiler->prefetch({unary("abs"), crashing});
  Compilation presumed = compiler->run(crashing);
  EXPECT_EQ(presumed.status, Status::Crashed);
  EXPECT_EQ(presumed.step, linked.step);
  EXPECT_EQ(contentsOf(dir.path("calls")), "\n");
  EXPECT_EQ(compiler->run(crashing).status, Status::Crashed);
  EXPECT_NE(contentsOf(dir.path("calls")), "\n");
}

TEST(OptCompiler, OnlyARunOfItsOwnPaysForTheNamesOnAStack) {
  ScratchDir dir;
  auto compiler = compilerAt(writeWrapper(
      dir, "logged",
      R"sh(echo "${LLVM_ENABLE_SYMBOLIZER_MARKUP:-names}" >>"$(dirname "$0")/calls"
exec "$opt" "$@")sh"));
  dir.write("calls", "");
  compiler->prefetch({unary("abs"), unary("clz")});
  compiler->run(unary("bitwise_not"));
  EXPECT_EQ(contentsOf(dir.path("calls")), "1\nnames\n");
}

TEST(OptCompiler, AComplaintThatTheLinkedMlirSharesKeepsItsOwnDetails) {
  ScratchDir dir;
  auto compiler = compilerAt(
      writeWrapper(dir, "reworded", R"sh(echo >>"$(dirname "$0")/calls"
{ "$opt" "$@" 2>&1 >&3 | sed "s/operation 'tosa.custom'/operation 'their.name'/" >&2; } 3>&1)sh"));
  Job failing = unary("abs");
  // With the pass there twice, the program's own dump would not say which.
  failing.passes.push_back(failing.passes.back());
  failing.text = function(apply(
      R"(%y = tosa.custom %x {operator_name = "a", domain_name = "b", implementation_attrs = ""})"));
  dir.write("calls", "");
  compiler->prefetch({unary("abs"), failing});
  Compilation failed = compiler->run(failing);
  EXPECT_EQ(failed.status, Status::PassFailed);
  EXPECT_EQ(failed.pass, 1);
  EXPECT_EQ(failed.message, "failed to legalize operation 'their.name'");
  EXPECT_EQ(contentsOf(dir.path("calls")), "\n");
}

TEST(OptCompiler, FailuresThatTheLinkedMlirLacksShareTheirRunsToo) {
  ScratchDir dir;
  // Its lowering meets an operator that it does not know, in place of clz.
  auto compiler = compilerAt(
      writeWrapper(dir, "lacking", R"sh(echo >>"$(dirname "$0")/calls"
sed 's/"tosa.clz"(%arg0)/"tosa.custom"(%arg0) <{operator_name = "a", domain_name = "b", implementation_attrs = ""}>/' |
  "$opt" "$@")sh"));
  std::vector<Job> jobs(6, unary("clz"));
  for (auto [count, job] : llvm::enumerate(jobs))
    job.passes.insert(job.passes.begin(), count, "symbol-dce");
  jobs.push_back(unary("abs"));
  dir.write("calls", "");
  compiler->prefetch(jobs);
  for (const Job &job : llvm::drop_end(jobs)) {
    Compilation failed = compiler->run(job);
    EXPECT_EQ(failed.status, Status::PassFailed);
    EXPECT_EQ(failed.pass + 1, int(job.passes.size()));
  }
  EXPECT_EQ(resultOf(compiler->run(jobs.back())), "2xi32 [3, 5]");
  EXPECT_EQ(contentsOf(dir.path("calls")), "\n\n");
}

TEST(OptCompiler, StopsAProgramThatPrintsErrorsForEver) {
  ScratchDir dir;
  auto compiler = compilerAt(allergicTo(dir, "exec yes >&2"), 0.2);
  Compilation hang = compiler->run(unary("clz"));
  EXPECT_EQ(hang.status, Status::Hung);
  EXPECT_EQ(hang.step, Step::ofPass("tosa-to-linalg"));
}

TEST(OptCompiler, TellsInvalidOutputFromAFailure) {
  Job job{.passes = {"func.func(tosa-to-scf)", "cse"}};
  job.text = contentsOf(sourcePath("tests/data/external/invalid-ir.mlir"));
  Compilation external = compilerAt(mlirBin() + "/mlir-opt")->run(job);
  Compilation linked = makeLinkedCompiler({})->run(job);
  EXPECT_EQ(external.status, Status::InvalidIR);
  EXPECT_EQ(external.step, linked.step);
  EXPECT_EQ(external.message, linked.message);
}

TEST(OptCompiler, TracesThePatternsThatApplied) {
  Job job = jobOf(
      apply("%a = tosa.clamp %x {min_val = 0 : i32, max_val = 9 : i32}") +
          apply("%y = tosa.clamp %a {min_val = 1 : i32, max_val = 20 : i32}"),
      {"func.func(canonicalize)", "func.func(tosa-to-linalg)"});
  job.trace = true;
  Compilation traced = compilerAt(mlirBin() + "/mlir-opt")->run(job);
  EXPECT_EQ(traced.texts.size(), 3U);
  ASSERT_EQ(traced.rewrites.size(), 2U);
  EXPECT_EQ(traced.rewrites[0].name, "ClampClampOptimization");
  EXPECT_EQ(traced.rewrites[0].after, traced.texts[1]);
  EXPECT_EQ(traced.rewrites[1].name, "PointwiseConverter<ClampOp>");
  EXPECT_EQ(traced.rewrites[1].pass, 1);
}

TEST(OptCompiler, WhatWeCannotReadIsUnsupported) {
  ScratchDir dir;
  Job job = jobOf(apply("%y = tosa.abs %x"), {"cse"}, Finish::Import);
  const std::pair<const char *, const char *> cases[] = {
      {R"(s/("tosa.abs"[^ ]*)/\1 <{saturate = true}>/)", "saturate"},
      {"s/tosa.abs/tosa.magnitude/", "tosa.magnitude"},
      {"s/2xi32/2x!tosa.novel/g", "novel"}};
  for (auto [edit, cause] : cases) {
    Compilation result =
        compilerAt(writeEditingWrapper(dir, "future", edit))->run(job);
    EXPECT_EQ(result.status, Status::Unsupported) << edit;
    EXPECT_NE(result.message.find(cause), std::string::npos) << result.message;
  }
}

TEST(OptCompiler, ReadsAFileThatOnlyItCanParse) {
  CompilerSpec main{CompilerKind::Shipped, "iree-opt"};
  if (optProgramOf(main).empty())
    GTEST_SKIP() << "run `tosafuzz compilers install iree-opt`";
  std::string file =
      function(apply("%y = tosa.clamp %x min_val(0 : i32) max_val(4 : i32)")) +
      "\n// -----\n" +
      function(apply("%y = tosa.cast %x input_unsigned(true)")) +
      "\n// -----\n" + function(apply("%y = tosa.abs %x"));
  std::vector<Source> sources = readSourcesThrough({.spec = main}, file, "f");
  ASSERT_EQ(sources.size(), 3U);
  EXPECT_EQ(sources[0].error, "");
  EXPECT_EQ(sources[0].program.body.nodes.front().op, Op::Clamp);
  EXPECT_EQ(sources[1].location, "f:13");
  EXPECT_TRUE(sources[2].unsupported);
  EXPECT_NE(sources[2].error.find("input_unsigned"), std::string::npos);
}

} // namespace
} // namespace tosafuzz
