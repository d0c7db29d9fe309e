#include "reports/render/IssueText.h"

#include "compiler/adapters/Shipped.h"
#include "compiler/diagnostics/Frames.h"
#include "compiler/mlir/Text.h"
#include "oracles/Verifier.h"
#include "reports/render/Describe.h"
#include "reports/render/LitTest.h"
#include "reports/render/Reasoning.h"
#include "reports/render/Template.h"
#include "reports/render/Title.h"
#include "reports/repro/ReproScript.h"
#include "reports/store/Statuses.h"
#include "support/Quoting.h"
#include "tosa/spec/Legality.h"

#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {

static bool isLegal(const Finding &finding) {
  return checkProgram(finding.reduced.program, finding.reduced.target)
      .isLegal();
}

static llvm::StringRef expectationOf(const Finding &finding) {
  if (finding.failure.symptom == phantomTypeSymptom())
    return "A diagnostic names the types that the program really has.";
  if (!isLegal(finding))
    return "The program is refused with a diagnostic.";
  if (finding.failure.symptom.sort == Symptom::NoLongerConforming)
    return "A program that conforms to the specification still does after the "
           "pass, so that tosa-validate still accepts it.";
  if (!finding.failure.rule.empty() && finding.failure.kind == Kind::InvalidIR)
    return "The output is a legal program with the same results.";
  switch (finding.failure.kind) {
  case Kind::Miscompile:
    return finding.failure.wrong.empty()
               ? "The compiled program has no undefined behaviour."
               : "The compiled program gives the table's expected values.";
  case Kind::RejectsValid:
    return "The program is accepted.";
  case Kind::ShapeInference:
    return "Every inferred size is the one that the operator gives.";
  case Kind::LoweringMissing:
    return "Every TOSA operator is lowered.";
  default:
    return finding.isOfBackEnd ? "The program compiles and runs."
                               : "The command ends normally, with valid IR.";
  }
}

/// The first lines of a text that is too long to be read whole.
static std::string excerptOf(llvm::StringRef text) {
  constexpr size_t kMaxLines = 40;
  return firstLines(text, kMaxLines);
}

/// Without the parameters and template arguments that make frames hard to read.
static std::string shortStack(llvm::ArrayRef<std::string> stack) {
  constexpr size_t kMaxFrames = 8;
  std::vector<std::string> frames;
  for (llvm::StringRef frame : compilersFrames(stack)) {
    frame.consume_front("(anonymous namespace)::");
    frame = frame.take_front(frame.find_first_of("<("));
    if (frames.size() < kMaxFrames && !frame.ends_with("llvm::function_ref") &&
        (frames.empty() || frames.back() != frame))
      frames.push_back(frame.str());
  }
  return llvm::join(frames, "\n");
}

/// "LLVM's main of 2026-08" for a wheel that is a view of it, and else nothing.
static std::string mainOf(llvm::StringRef compiler) {
  const ShippedCompiler *shipped = shippedCompilerOfId(compiler);
  if (!shipped || shipped->mainOf == 0)
    return "";
  return "LLVM's main of " + std::to_string(shipped->mainOf).insert(4, "-");
}

static TemplateData stateOnMain(const Finding &finding) {
  auto [state, compiler] = llvm::StringRef(finding.onMain).split(" in ");
  bool isOther = !compiler.empty() && compiler != finding.compiler;
  std::string main = mainOf(compiler);
  return {{"is_fixed", isOther && parseBugState(state) == BugState::Fixed},
          {"is_live", isOther && parseBugState(state) == BugState::Open},
          {"newest",
           main.empty() ? compiler.str() : main + " (" + compiler.str() + ")"}};
}

static TemplateData transcriptData(const Finding &finding,
                                   const Transcript &transcript) {
  using enum Transcript::End;
  std::string printed = excerptOf(transcript.printed);
  bool fails = transcript.end == Fails || transcript.end == Crashes;
  bool isSilent =
      transcript.end == Succeeds && finding.failure.kind == Kind::Crash;
  return {
      {"program", transcript.program},
      {"command", transcript.command()},
      {"succeeds", transcript.end == Succeeds},
      {"fails", fails},
      {"ending", transcript.ending},
      {"printed", printed},
      {"is_cut",
       printed.size() < llvm::StringRef(transcript.printed).rtrim().size()},
      {"is_silent", isSilent},
      {"stops_early", finding.failure.kind == Kind::Miscompile && fails},
      // A diagnostic that the command prints need not be said twice.
      {"says_message",
       !llvm::StringRef(printed).contains(finding.failure.message) &&
           (transcript.end != Crashes || finding.failure.kind != Kind::Crash) &&
           finding.failure.wrong.empty()},
      {"dies_of_it",
       transcript.end == Crashes && finding.failure.kind == Kind::InvalidIR}};
}

std::string issueText(const Finding &finding, const Reproducer &reproducer) {
  TemplateData mismatches = TemplateData::array();
  for (const MismatchRow &mismatch : mismatchesOf(finding))
    mismatches.push_back({{"where", mismatch.where},
                          {"allowed", mismatch.allowed},
                          {"actual", mismatch.actual}});
  std::string test = litTest(finding, reproducer);
  std::vector<std::string> caveats = caveatsOf(finding);
  // An illegal program's note gives its fault, and so does the rule.
  if (!isLegal(finding) && finding.failure.rule.empty())
    llvm::erase(caveats, finding.failure.note);
  TemplateData data = {
      {"tags", tagsOf(finding)},
      {"title", headlineOf(finding)},
      {"compiler", finding.compiler},
      {"back_end", finding.isOfBackEnd},
      {"schedule",
       reproducer.transcript.usesSchedule() ? reproducer.schedule : ""},
      {"origin", reproducer.passInput.empty()
                     ? ""
                     : inCustomSyntax(printProgram(finding.reduced.program))},
      {"compiler_is", mainOf(finding.compiler)},
      {"link", finding.link},
      {"expected", expectationOf(finding)},
      {"message", finding.failure.message},
      {"has_mismatches", !mismatches.empty()},
      {"mismatches", mismatches},
      {"worked", llvm::join(workedValues(finding), "\n")},
      {"rule", ruleOf(finding)},
      {"caveats", caveats},
      {"culprit", finding.isOfBackEnd && finding.blame.pattern.empty()
                      ? ""
                      : culpritOf(finding.blame)},
      {"diff", llvm::join(guiltyStep(finding.blame), "\n")},
      {"test_prints", reproducer.runTest ? reproducer.runTest->printed : ""},
      {"stack", shortStack(finding.failure.stack)},
      {"test", test},
      {"signature", finding.signature}};
  data["refers_to_script"] = !finding.isOfBackEnd && test.empty();
  data.update(stateOnMain(finding));
  data.update(transcriptData(finding, reproducer.transcript));
  // Of a pass run alone, the command's output is the step itself.
  bool runsAlone = !reproducer.passInput.empty() ||
                   (passesOf(finding).size() == 1 &&
                    operatorCount(finding.reduced.program) == 1);
  if (reproducer.isShrunk ||
      (runsAlone && data["succeeds"] == true && data["is_cut"] == false))
    data["diff"] = "";
  // A command that hangs is not run again, so this is all that it printed.
  if (finding.failure.kind == Kind::Hang)
    data["said"] = excerptOf(finding.failure.output);
  if (finding.isOfBackEnd) {
    if (reproducer.transcript.program.empty())
      data["program"] = reproducer.program;
    data["has_tosa_file"] = reproducer.runFiles.contains("program.tosa");
    data["command"] = reproducer.commands;
    data["said"] = excerptOf(finding.failure.output);
  }
  return renderTemplate("issue.md", data);
}

} // namespace tosafuzz
