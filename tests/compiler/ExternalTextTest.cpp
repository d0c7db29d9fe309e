// What `--opt` reads and writes as text, and how it runs programs.

#include "compiler/diagnostics/Messages.h"
#include "compiler/opt/Booleans.h"
#include "compiler/opt/GenericText.h"
#include "compiler/opt/Trace.h"
#include "compiler/opt/Versions.h"
#include "compiler/run/RunCompiler.h"

#include <gtest/gtest.h>

namespace tosafuzz {
namespace {

using Strings = std::vector<std::string>;
using End = ProcessResult::End;

TEST(GenericText, FindsTheTopLevelEntries) {
  std::vector<OperationText> operations = scanOperations(R"(#map = "no"
  %0:2 = "a.b"(%x, %y)[^bb1] <{m = affine_map<(d0, d1) -> (d0)>, s = "},\"", unit, v = array<i64: 1, 2>}> {k = 1} : () -> ())");
  ASSERT_EQ(operations.size(), 1U);
  EXPECT_EQ(operations[0].name, "a.b");
  EXPECT_EQ(operations[0].attributes, " {k = 1}");
  Strings entries;
  for (Entry entry : entriesOf(operations[0].properties))
    entries.push_back(toString(entry));
  EXPECT_EQ(entries,
            (Strings{"m = affine_map<(d0, d1) -> (d0)>", R"(s = "},\"")",
                     "unit", "v = array<i64: 1, 2>"}));
}

TEST(Versions, RespellsBothWays) {
  std::string ours = R"(
"tosa.variable"() <{sym_name = "v", type = i8}> : () -> ()
"func.func"() <{sym_name = "mode = #tosa.resize_mode<X>"}> ({
%0 = "tosa.resize"(%a) <{mode = #tosa.resize_mode<BILINEAR>}> : () -> ())";
  std::string theirs = R"(
"tosa.variable"() <{name = "v", type = i8}> : () -> ()
"func.func"() <{sym_name = "mode = #tosa.resize_mode<X>"}> ({
%0 = "tosa.resize"(%a) <{mode = "BILINEAR"}> : () -> ())";
  EXPECT_EQ(toTheirSpelling(ours, allDifferences()), theirs);
  EXPECT_EQ(toOurSpelling(theirs), ours);
  EXPECT_EQ(toOurSpelling(ours), ours);
}

TEST(Versions, DropsOnlyAKnownDefault) {
  EXPECT_EQ(toOurSpelling(R"("tosa.cast"(%a) <{input_unsigned = false}> : f)"),
            R"("tosa.cast"(%a) : f)");
  for (const char *kept : {R"("tosa.cast"(%a) <{input_unsigned = true}> : f)",
                           R"("tosa.rescale"(%a) <{input_unsigned = false}>)"})
    EXPECT_EQ(toOurSpelling(kept), kept);
}

TEST(Versions, MovesTheTargetToTheValidator) {
  EXPECT_EQ(
      withTargetAsOptions(Passes{
          "tosa-attach-target{level=8k profiles=pro_int extensions=int4,fft}",
          "tosa-validate{strict=true}"}),
      (Passes{"", "tosa-validate{extension=int4,fft profile=pro_int level=8k "
                  "strict=true}"}));
}

TEST(Messages, DividesTheErrorsOfABatch) {
  std::vector<llvm::StringRef> parts = errorsByPart(
      "<stdin>:3:1: error: 'tosa.add' op is bad\n"
      "within split at <stdin>:20 offset :4:9: error: failed\n"
      "// -----// IR Dump After CSE Failed (cse) //----- //\n"
      "<unknown>:0: error: anybody's\n"
      "// -----// IR Dump After Inliner Failed (inline) //----- //\n",
      {1, 10, 20, 30});
  EXPECT_EQ(firstDiagnostic(parts[0]).op, "tosa.add");
  EXPECT_EQ(parts[1], "");
  EXPECT_EQ(firstDiagnostic(parts[2]).message, "failed");
  EXPECT_EQ(firstDiagnostic(parts[2]).failedPass, "cse");
  EXPECT_FALSE(parts[2].contains("inline"));
  EXPECT_EQ(parts[3], "");
}

TEST(Messages, SeesACrashThatAPipeHid) {
  std::optional<Compilation> crash = troubleWith(
      {.err = "opt: A.cpp:1: f(): Assertion `x' failed.\nStack dump:\n"
              "0  libLLVM.so 0x01 llvm::sys::PrintStackTrace() + 5\n"
              "1  libc.so.6  0x02 abort + 211\n"
              " #2 0x03 abort ./stdlib/./stdlib/abort.c:81:7\n"
              "2  libMLIR.so 0x03\n"
              "3  libMLIR.so 0x04 mlir::f(int) + 52\n"
              " #4 0x05 mlir::g() (/lib/libMLIR.so+0x12)\n"});
  ASSERT_TRUE(crash);
  EXPECT_EQ(crash->status, Status::Crashed);
  EXPECT_EQ(crash->message, "a report of a fault: Assertion `x' failed.");
  EXPECT_EQ(crash->stack, (Strings{"mlir::f(int)", "mlir::g()"}));
}

TEST(Messages, ARequestForAReportIsNotTheComplaint) {
  std::optional<Compilation> crash = troubleWith(
      {.err = "no iteration\nPlease report issues to us.\nStack dump:\n"});
  ASSERT_TRUE(crash);
  EXPECT_EQ(crash->message, "a report of a fault: no iteration");
}

TEST(Trace, FindsThePatternThatALogBreaksOffIn) {
  std::string log = "[thread t] begins Action `apply-pattern pattern: "
                    "(anonymous namespace)::P<mlir::tosa::AbsOp> "
                    "(%0 = \"tosa.abs\"(%x) : () -> ())`\n";
  std::optional<Rewrite> open = interruptedPattern(log);
  ASSERT_TRUE(open);
  EXPECT_EQ(open->name, "P<AbsOp>");
  EXPECT_EQ(open->op, "tosa.abs");
  EXPECT_FALSE(
      interruptedPattern(log + "[thread t] completed `apply-pattern`\n"));
}

ProcessResult shell(const char *script, const ProcessOptions &options = {}) {
  return runProcess({"sh", "-c", script}, options);
}

TEST(Process, CarriesLargeStreams) {
  std::string input(size_t(1) << 20, 'x');
  ProcessResult result = shell("cat; echo said >&2; exit 3", {input});
  EXPECT_EQ(result.out, input);
  EXPECT_EQ(result.err, "said\n");
  EXPECT_EQ(result.ending, "exit status 3");
  EXPECT_TRUE(shell("true", {input}).succeeded());
  EXPECT_EQ(shell("test -t 1 && echo yes", {.terminal = true}).out, "yes\n");
}

TEST(Process, TellsEndingsApart) {
  EXPECT_EQ(shell("kill -SEGV $$").end, End::Crashed);
  EXPECT_EQ(shell("exit 134").ending, "signal 6 (Aborted)");
  EXPECT_EQ(shell("kill -TERM $$").end, End::Failed);
  EXPECT_EQ(shell("sleep 600", {.timeoutSeconds = 0.05}).end, End::Hung);
  EXPECT_EQ(runProcess({"/no/such/program"}, {}).ending,
            "No such file or directory");
}

TEST(Process, DoesNotWaitForWhatIsLeftBehind) {
  ProcessResult result = shell("sleep 600 & echo done", {.timeoutSeconds = 60});
  EXPECT_TRUE(result.succeeded());
  EXPECT_EQ(result.out, "done\n");
}

TEST(RunCommand, IsSplitWithoutAShell) {
  EXPECT_EQ(runCommandWords(R"(run 'a b' "$HOME" c\ d;e)"),
            (Strings{"run", "a b", "$HOME", "c d;e"}));
}

TEST(Booleans, ArePackedAndUnpackedOnlyWhereTheyAreNotAlready) {
  std::string packed = R"(dense<"0x0501"> : tensor<3x3xi1>)";
  std::string unpacked = R"(dense<"0x010001000000000001"> : tensor<3x3xi1>)";
  std::string bytes = R"( dense<"0x0501"> : tensor<2xi8>)";
  EXPECT_EQ(unpackBooleans(packed + bytes + unpacked),
            unpacked + bytes + unpacked);
  EXPECT_EQ(packBooleans(packed + bytes + unpacked), packed + bytes + packed);
}

} // namespace
} // namespace tosafuzz
