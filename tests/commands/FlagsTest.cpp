// What all commands refuse before any work, and what they do with lost output.

#include "tests/helpers/Command.h"
#include "tests/helpers/Paths.h"
#include "tests/helpers/Wrappers.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <gtest/gtest.h>

#include <filesystem>

using namespace tosafuzz::testing;

namespace {

using Words = std::vector<std::string>;

Words operator+(Words first, const Words &second) {
  llvm::append_range(first, second);
  return first;
}

class Flags : public ::testing::Test {
protected:
  static void expectRefused(const Words &words, llvm::StringRef cause,
                            int status = 2) {
    CommandResult result = runTool(words);
    EXPECT_EQ(result.status, status) << llvm::join(words, " ");
    EXPECT_TRUE(llvm::StringRef(result.err).contains(cause))
        << llvm::join(words, " ") << ": " << result.err;
    EXPECT_LT(result.err.size(), 400U) << result.err;
    EXPECT_EQ(result.out, "");
  }

  ScratchDir dir;
  std::string abs = dir.write("abs.mlir", R"(
    func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
      %r = tosa.abs %x : (tensor<2xi32>) -> tensor<2xi32>
      return %r : tensor<2xi32>
    })");
  Words check{"check", abs};
  Words reduce{"reduce", abs, "--out", dir.path("out")};
  Words fuzz{"fuzz", "--out", dir.path("out"), "--runs", "5"};
  Words opt{"--opt", mlirBin() + "/mlir-opt"};
};

} // namespace

TEST_F(Flags, APipelineThatCannotRunIsRefusedBeforeAnyWork) {
  const std::pair<const char *, const char *> mistakes[] = {
      {"func(canonicalize)", "func.func"},
      {"fun.func(canonicalize)", "'fun.func'"},
      {"cse,func.fun(canonicalize)", "'func.fun'"},
      {"cse,llvm.func(canonicalize)", "would never run"},
      {"func.func(func.func(cse))", "would never run"},
      {"cse,cannonicalize", "cannonicalize"},
      {"canonicalize{nope=1}", "nope"},
      {"func.func(tosa-to-mlprogram)", "builtin.module"},
      {"builtin.module()", "--passes"},
      {"", "--passes"}};
  for (auto [pipeline, cause] : mistakes)
    for (const Words &command : {check, check + opt})
      expectRefused(command + Words{"--passes", pipeline}, cause);
  for (const Words &command : {reduce, fuzz, fuzz + opt})
    expectRefused(command + Words{"--passes", "fun.func(cse)"}, "'fun.func'");
  EXPECT_FALSE(std::filesystem::exists(dir.path("out")));
}

TEST_F(Flags, AFunctionPassRunsHoweverItIsAnchored) {
  std::string file =
      sourcePath("tests/data/known-bugs/lower_reduce_max_finite_seed.mlir");
  for (const char *pipeline : {"tosa-to-linalg", "any(tosa-to-linalg)"}) {
    CommandResult result = runTool({"check", file, "--passes", pipeline});
    EXPECT_EQ(result.status, 1) << pipeline << result.out << result.err;
  }
}

TEST_F(Flags, AFlagWithoutEffectIsAnError) {
  Words run{"--run", writeWrapper(dir, "declines", "exit 77")};
  for (const Words &command : {check, fuzz}) {
    for (const char *oracle : {"verifier", "shapes"})
      expectRefused(command + Words{"--oracle", oracle, "--passes", "cse"},
                    "no effect");
    expectRefused(command + run + Words{"--passes", "cse"}, "no effect");
    expectRefused(command + run + Words{"--oracle", "verifier"}, "no effect");
  }
}

TEST_F(Flags, AnEmptyValueDoesNotFallBackToTheDefault) {
  for (const char *flag :
       {"--opt", "--run", "--baseline-opt", "--oracle", "--profile", "--level"})
    expectRefused(check + Words{flag, ""}, flag);
}

TEST_F(Flags, ABadNumberIsRefusedInPlainWords) {
  for (const char *value : {"nan", "inf", "0", "-1", "1e-9", "10x", "1e99", ""})
    expectRefused(check + Words{"--timeout", value}, "is not a duration");
  for (const char *value : {"nan", "1.5", "-0.1", "half"})
    expectRefused(fuzz + Words{"--min-judged", value}, "from 0 to 1");
  Words out{"--out", dir.path("out")};
  for (const char *value : {"-1", "1.5", "nan", "99999999999999999999", ""})
    for (const Words &command :
         {check + Words{"--seed"}, fuzz + Words{"--seed"},
          fuzz + Words{"--jobs"}, Words{"fuzz"} + out + Words{"--runs"},
          Words{"gen"} + out + Words{"--count"}, Words{"replay", "--jobs"}})
      expectRefused(command + Words{value}, "is not a whole number");
}

TEST_F(Flags, NumbersMeanWhatTheyLookLike) {
  for (const char *value : {"10s", "2m", "30", "1e2"})
    EXPECT_EQ(
        runTool(check + Words{"--passes", "cse", "--timeout", value}).status, 0)
        << value;
  EXPECT_TRUE(
      llvm::StringRef(
          runTool({"gen", "--out", dir.path("out"), "--count", "010"}).out)
          .starts_with("Wrote 10 "));
}

TEST_F(Flags, ACompilerIdCannotSteerTheTerminal) {
  for (const char *id : {"a\x1b[2Jb", "a\nb", "a\xc2\x9b!", "a\xff"})
    expectRefused(check + Words{"--compiler-id", id}, "control character");
  EXPECT_EQ(runTool(check +
                    Words{"--passes", "cse", "--compiler-id", "notre modèle 2"})
                .status,
            0);
}

TEST_F(Flags, LostOutputIsAnErrorButNoFinding) {
  // Open for reading only, and closed.
  for (std::string redirection : {R"(1<"$0")", ">&-"}) {
    auto run = [&](const Words &words) {
      return runCommand(Words{"/bin/sh", "-c", R"(exec "$@" )" + redirection,
                              abs, buildPath("bin/tosafuzz")} +
                        words);
    };
    for (const Words &words :
         {check + Words{"--passes", "cse"}, Words{"eval", abs},
          Words{"--version"},
          Words{"gen", "--out", dir.path("programs"), "--count", "1"},
          fuzz + Words{"--from-scratch", "--passes", "cse", "--fail-on", "none",
                       "--min-judged", "0"},
          Words{"report", dir.path("out"), "--markdown"}}) {
      CommandResult result = run(words);
      EXPECT_EQ(result.status, 2) << words.front() << result.err;
      EXPECT_TRUE(llvm::StringRef(result.err)
                      .contains("error: cannot write standard output"))
          << words.front() << result.err;
    }
    EXPECT_EQ(run({"repro", "--help"}).status, 125);
  }
}
