// repro.sh, run with the stock tools and with stand-ins for a faulty and a
// mended mlir-opt.

#include "oracles/Oracles.h"
#include "reports/repro/Driver.h"
#include "support/Files.h"
#include "support/Quoting.h"
#include "tests/reports/Findings.h"
#include "triage/Triage.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Program.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

std::string stockOpt() { return shellWord(joinPath(mlirBin(), "mlir-opt")); }

/// An mlir-opt that does `instead` when it is to run passes on an abs.
std::string faultyOpt(const ScratchDir &dir, llvm::StringRef instead) {
  return writeScript(dir, "a 'faulty' $opt",
                     "ir=$(cat)\ncase $*$ir in *pass-pipeline*tosa.abs*) " +
                         instead.str() + ";; esac\nprintf '%s\\n' \"$ir\" | " +
                         stockOpt() + " \"$@\"\n");
}

/// An mlir-opt whose passes do nothing.
std::string idleOpt(const ScratchDir &dir) {
  return "MLIR_OPT=" + writeScript(dir, "idle-opt",
                                   stockOpt() + " --mlir-print-op-generic\n");
}

Finding realFinding(const Case &testCase) {
  Outcome outcome = judgeCase(sharedCompiler(), testCase);
  EXPECT_TRUE(outcome.failure) << outcome.reason;
  return explain(sharedCompiler(), testCase,
                 outcome.failure.value_or(Failure()));
}

void expectStatus(const CommandResult &result, int status,
                  llvm::StringRef text = "") {
  EXPECT_EQ(result.status, status) << result.out << result.err;
  EXPECT_TRUE(llvm::StringRef(result.out).contains(text))
      << result.out << result.err;
}

/// Runs the lit test in a folder's issue.md as lit would.
int runLitTest(const ScratchDir &dir, llvm::StringRef folder) {
  std::string issue = contentsOf(joinPath(folder, "issue.md"));
  llvm::StringRef test = llvm::StringRef(issue)
                             .split("</summary>\n\n```mlir\n")
                             .second.split("```")
                             .first;
  EXPECT_FALSE(test.empty());
  // An mlir-opt in the scratch folder takes the place of the stock one.
  std::string script = "set -eo pipefail\nPATH=" + shellWord(dir.path()) + ":" +
                       shellWord(mlirBin()) + ":$PATH\ncd " +
                       shellWord(dir.path()) + "\n";
  for (llvm::StringRef line : llvm::split(test, '\n'))
    if (line.consume_front("// RUN:"))
      script += line.str() + "\n";
  for (const auto &[name, value] :
       {std::pair<std::string, std::string>("%s", dir.path("test.mlir")),
        {"%t", "parts"},
        {"%mlir_c_runner_utils",
         joinPath(mlirBin(), "../lib/libmlir_c_runner_utils.so")}})
    for (size_t at = 0; (at = script.find(name)) != std::string::npos;)
      script.replace(at, name.size(), value);
  dir.write("test.mlir", test);
  return runCommand({"/bin/bash", "-c", script}).status;
}

TEST(ReproScript, TellsEachKindFromAHealthyCompiler) {
  struct {
    Kind kind;
    const char *stage;
    const char *fault;
  } const faults[] = {{Kind::Crash, "cse", "kill -SEGV $$"},
                      {Kind::Hang, "cse", "kill -XCPU $$"},
                      {Kind::RejectsValid, "cse",
                       "echo \"error: 'tosa.abs' op no\" >&2; exit 1"},
                      {Kind::LoweringMissing, "tosa-to-linalg",
                       "set -- --mlir-print-op-generic"}};
  for (const auto &[kind, stage, fault] : faults) {
    SCOPED_TRACE(nameOf(kind).str());
    ScratchDir dir;
    Finding finding =
        claimedFinding(caseFromText(kAbsProgram, Oracle::Lowering,
                                    {"func.func(" + std::string(stage) + ")"}),
                       {kind, parseStep(stage), 0});
    std::string opt = faultyOpt(dir, fault);
    std::string folder = writeIn(dir, finding);
    expectStatus(runRepro(folder), 0, "The bug is gone");
    expectStatus(runRepro(folder, {"MLIR_OPT=" + opt}), 1, "The bug is there");
  }
}

TEST(ReproScript, UsesTheRecordedOptAndSaysWhenToolsAreMissing) {
  ScratchDir dir;
  Finding finding = claimedFinding(
      caseFromText(kAbsProgram, Oracle::Rewrite, {"cse"}),
      {.kind = Kind::Crash, .pass = 0, .message = "a\nexit 7 # $(exit 7)"});
  std::string folder =
      writeIn(dir, finding,
              {.spec = {CompilerKind::Opt, faultyOpt(dir, "kill -ABRT $$")}});
  expectStatus(runRepro(folder, {"MLIR_BIN=" + mlirBin()}), 1);
  folder = writeIn(dir, finding);
  expectStatus(runRepro(folder, {"MLIR_BIN=" + dir.path()}), 125, "MLIR_BIN");
  expectStatus(runRepro(folder, {"MLIR_OPT=/bin/true"}), 125, "Cannot tell");
  // The stock mlir-opt does not crash, so a test that it ends well is none.
  EXPECT_TRUE(llvm::StringRef(contentsOf(joinPath(folder, "issue.md")))
                  .contains("No short lit test"));
}

TEST(ReproScript, ShowsAWrongShapeBehindHiddenSizes) {
  ScratchDir dir;
  std::string folder = writeIn(
      dir, realFinding(caseFromText(R"(
func.func @main(%x: tensor<?xi32> {tosafuzz.input = dense<7> : tensor<1xi32>}) -> tensor<?xi32> {
  %y = "tosa.const"() <{values = dense<0> : tensor<3xi32>}> : () -> tensor<3xi32>
  %r = tosa.add %x, %y : (tensor<?xi32>, tensor<3xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
})",
                                    Oracle::Rewrite, {"canonicalize"})));
  expectStatus(runRepro(folder), 1, "has shape [1]; allowed: [3]");
  expectStatus(runRepro(folder, {idleOpt(dir)}), 0);
  EXPECT_EQ(runLitTest(dir, folder), 1);
  if (auto shellcheck = llvm::sys::findProgramByName("shellcheck"))
    expectStatus(runCommand({*shellcheck, joinPath(folder, "repro.sh")}), 0);
}

TEST(ReproScript, ShowsAWrongValueUntilTheLoweringIsMended) {
  ScratchDir dir;
  std::string folder = writeIn(
      dir, realFinding(caseFromText(R"(
func.func @main(%x: tensor<1xf32> {tosafuzz.input = dense<0xFF800000> : tensor<1xf32>},
                %y: tensor<2xf32> {tosafuzz.input = dense<0xFF800000> : tensor<2xf32>}) -> tensor<1xf32> {
  %r = tosa.reduce_max %y {axis = 0 : i32} : (tensor<2xf32>) -> tensor<1xf32>
  return %r : tensor<1xf32>
})",
                                    Oracle::Codegen,
                                    {"func.func(tosa-to-linalg)",
                                     "func.func(tosa-to-tensor)", "cse"})));
  expectStatus(runRepro(folder), 1, "is -3.40282347e+38; allowed: -inf");
  EXPECT_EQ(runLitTest(dir, folder), 1);
  std::string mended = writeScript(
      dir, "mlir-opt",
      stockOpt() + " \"$@\" | sed 's/-3.40282347E+38/0xFF800000/'\n");
  expectStatus(runRepro(folder, {"MLIR_OPT=" + mended}), 0, "is -inf");
  EXPECT_EQ(runLitTest(dir, folder), 0);
}

TEST(ReproScript, ShowsAnIllegalProgramUntilItIsRefused) {
  ScratchDir dir;
  std::string folder =
      writeIn(dir, realFinding(caseFromText(R"(
func.func @main(%x: tensor<2xi32>, %s: tensor<1xi8>) -> tensor<3xi32> {
  %r = tosa.mul %x, %x, %s : (tensor<2xi32>, tensor<2xi32>, tensor<1xi8>) -> tensor<3xi32>
  return %r : tensor<3xi32>
})",
                                            Oracle::Verifier)));
  expectStatus(runRepro(folder), 1);
  EXPECT_EQ(runLitTest(dir, folder), 1);
  auto refusing = [&](const std::string &error) {
    return "MLIR_OPT=" + writeScript(dir, "opt",
                                     "grep -q tosa.mul || exec echo module\n"
                                     "echo \"error: " +
                                         error + "\" >&2; exit 1\n");
  };
  expectStatus(runRepro(folder, {refusing("'tosa.mul' op wrong shape")}), 0);
  expectStatus(runRepro(folder, {refusing("expected ')'")}), 125);
}

TEST(ReproScript, ShowsTextThatDoesNotReadBack) {
  ScratchDir dir;
  std::string folder = writeIn(
      dir, claimedFinding(caseFromText(kAbsProgram, Oracle::Rewrite, {"cse"}),
                          {Kind::InvalidIR, Stage::RoundTrip}));
  expectStatus(runRepro(folder), 0);
  std::string opt = faultyOpt(
      dir, "case $* in *=false) ir=$(echo \"$ir\" | sed s/abs/clz/);; esac");
  expectStatus(runRepro(folder, {"MLIR_OPT=" + opt}), 1,
               "generic=false prints reads back differently");
}

TEST(ReproScript, ShowsAnInferenceThatADeclaredSizeMasks) {
  ScratchDir dir;
  std::string folder = writeIn(dir, realFinding(caseFromText(R"(
func.func @main(%x: tensor<3x1x1x1xf32> {tosafuzz.input = dense<1.0> : tensor<3x1x1x1xf32>},
                %w: tensor<?x1x1x1xf32> {tosafuzz.input = dense<1.0> : tensor<2x1x1x1xf32>}) -> tensor<3x1x1x2xf32> {
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %r = tosa.transpose_conv2d %x, %w, %z, %z, %z {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<3x1x1x1xf32>, tensor<?x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<3x1x1x2xf32>
  return %r : tensor<3x1x1x2xf32>
})",
                                                             Oracle::Shapes)));
  expectStatus(runRepro(folder), 1, "-> tensor<3x1x1x3xf32>");
  expectStatus(runRepro(folder, {idleOpt(dir)}), 0);
  EXPECT_EQ(runLitTest(dir, folder), 1);
}

TEST(ReproScript, RunsUnsignedAndQuantizedTypes) {
  ScratchDir dir;
  Case testCase = caseFromText(R"(
!q = !quant.uniform<i8<-127:127>:f32, 0.5:3>
func.func @main(%x: tensor<2xui8>, %y: tensor<2x!q>) -> (tensor<2xui8>, tensor<2x!q>) {
  %a = tosa.reverse %x {axis = 0 : i32} : (tensor<2xui8>) -> tensor<2xui8>
  %b = tosa.reverse %y {axis = 0 : i32} : (tensor<2x!q>) -> tensor<2x!q>
  return %a, %b : tensor<2xui8>, tensor<2x!q>
})",
                               Oracle::Lowering, {"cse"});
  testCase.inputs = {Tensor::ofInts(Element::U8, {2}, {200, 1}),
                     Tensor::ofInts(Element::I8, {2}, {-5, 6})};
  CommandResult run = runRepro(writeIn(dir, claimedFinding(testCase, {})));
  expectStatus(run, 1, "ok    result 0 [1] is 200;");
  expectStatus(run, 1, "ok    result 1 [1] is -5;");
}

TEST(ReproScript, SaysWhyUndefinedBehaviourCannotBeShown) {
  ScratchDir dir;
  std::string folder =
      writeIn(dir, claimedFinding(caseFromText(kAbsProgram, Oracle::Lowering,
                                               {"func.func(tosa-to-linalg)"}),
                                  {.step = Stage::Interpret,
                                   .symptom = Symptom::Undefined}));
  expectStatus(runRepro(folder), 1, "Stock tools cannot show this bug");
  expectStatus(runRepro(folder, {idleOpt(dir)}), 0, "no longer give");
}

/// One function with an argument and a result of every type, run with the
/// driver of the identity. With `reverse`, each result is then wrong.
CommandResult runIdentityDriver(bool reverse) {
  auto build = [](bool reversed) {
    Case testCase;
    Program &program = testCase.program;
    for (auto [index, element] : llvm::enumerate(allElements())) {
      if (element == Element::Index)
        continue;
      Shape shape = {1, 2};
      testCase.inputs.push_back(
          isFloat(element)
              ? Tensor::ofFloats(element, shape, {-1.5, std::nan("")})
              : Tensor::ofInts(element, shape,
                               {minOf(element), maxOf(element)}));
      if (reversed) {
        llvm::ArrayRef<int64_t> words = testCase.inputs.back().words();
        testCase.inputs.back() =
            Tensor::ofWords(element, shape, {words[1], words[0]});
      }
      Type type{element, index % 3 == 0 ? shape : Shape{1, kDynamic}};
      ValueId id =
          program.addValue(index % 3 == 1 ? Type{element, {}, false} : type);
      program.body.arguments.push_back(id);
      program.body.results.push_back(id);
    }
    return testCase;
  };
  ScratchDir dir;
  std::string folder =
      writeIn(dir, claimedFinding(build(false), {.step = Stage::Interpret}));
  if (reverse) {
    // The inputs of one driver, and the checks of the other.
    std::string driver = makeDriver(build(false), {});
    std::string other = makeDriver(build(true), {});
    auto split = [](const std::string &text) {
      return text.rfind("{alignment");
    };
    EXPECT_EQ(llvm::toString(writeFile(joinPath(folder, "driver.mlir"),
                                       other.substr(0, split(other)) +
                                           driver.substr(split(driver)))),
              "");
  }
  return runRepro(folder);
}

TEST(Driver, ReadsEveryElementTypeAndKindOfShape) {
  size_t elements = 2 * (allElements().size() - 1);
  CommandResult right = runIdentityDriver(false);
  llvm::StringRef out = right.out;
  EXPECT_EQ(out.count(" is "), elements + 1) << right.out << right.err;
  EXPECT_EQ(out.count("WRONG"), 0U) << right.out;
  EXPECT_EQ(out.count("is -1.5;"), 6U);
  EXPECT_TRUE(out.contains("is -140737488355328;"));
  EXPECT_TRUE(out.contains("is 4294967295;"));
  EXPECT_EQ(llvm::StringRef(runIdentityDriver(true).out).count("WRONG"),
            elements);
}

} // namespace
} // namespace tosafuzz::testing
