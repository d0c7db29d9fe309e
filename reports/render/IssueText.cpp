#include "reports/render/IssueText.h"

#include "reports/render/Describe.h"
#include "reports/render/Quoting.h"
#include "reports/render/Template.h"
#include "reports/repro/ReproScript.h"
#include "tosa/spec/Legality.h"

#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {

static const std::string &shownProgram(const Reproducer &reproducer) {
  return reproducer.hidden.empty() ? reproducer.program : reproducer.hidden;
}

static bool isLegal(const Finding &finding) {
  return checkProgram(finding.reduced.program, finding.reduced.target)
      .isLegal();
}

std::string litTest(const Finding &finding, const Reproducer &reproducer) {
  Evidence evidence = reproducer.evidence;
  bool showsInExitStatus = llvm::is_contained(
      {Evidence::Crash, Evidence::Hang, Evidence::Error, Evidence::Accepted},
      evidence);
  bool showsInLine =
      evidence == Evidence::HasLine || evidence == Evidence::LacksLine;
  bool retypes =
      llvm::any_of(finding.reduced.program.types, [](const Type &type) {
        return isUnsigned(type.element) || !type.quantized.empty();
      });
  // To lit a single % starts a substitution.
  std::string pipeline =
      llvm::join(llvm::split(oneLine(reproducer.pipeline), '%'), "%%");
  return renderTemplate(
      "lit-test.mlir",
      {{sectionFor(finding, evidence), true},
       {"must_compile", showsInExitStatus && isLegal(finding)},
       {"must_refuse", showsInExitStatus && !isLegal(finding)},
       {"pattern", showsInLine ? "{{" + reproducer.line + "}}" : ""},
       {"pipeline", pipeline},
       {"lowering", reproducer.lowering},
       {"codegen", reproducer.codegen},
       {"retypes", retypes},
       {"storage_types", kToStorageTypes},
       {"signless", kToSignless},
       {"level", finding.reduced.optLevel},
       {"runtime", llvm::join(reproducer.runtime, ",%mlir_")},
       {"program", shownProgram(reproducer)},
       {"driver", reproducer.driver},
       {"wrong", reproducer.wrongOutput}});
}

static llvm::StringRef expectationOf(const Finding &finding) {
  if (!isLegal(finding))
    return "The program is refused with a diagnostic.";
  switch (finding.failure.kind) {
  case Kind::Miscompile:
    return "The compiled program is well defined, and gives results that TOSA "
           "allows.";
  case Kind::RejectsValid:
    return "The program is accepted.";
  case Kind::ShapeInference:
    return "Every inferred size is the one that the operator gives.";
  case Kind::LoweringMissing:
    return "Every TOSA operator is lowered.";
  default:
    return "The command ends normally, with valid IR.";
  }
}

static std::string commandOf(const Finding &finding,
                             const Reproducer &reproducer) {
  std::string file = reproducer.hidden.empty() ? "repro.mlir" : "hidden.mlir";
  std::string command =
      "mlir-opt " + file + " --pass-pipeline=" + shellWord(reproducer.pipeline);
  if (reproducer.evidence == Evidence::RoundTrip)
    return command + " | mlir-opt --verify-roundtrip";
  if (reproducer.evidence == Evidence::Error &&
      finding.failure.kind == Kind::InvalidIR)
    return command + " | mlir-opt";
  return command;
}

std::string issueText(const Finding &finding, const Reproducer &reproducer) {
  constexpr size_t kMaxFrames = 16;
  TemplateData mismatches = TemplateData::array();
  for (const MismatchRow &mismatch : mismatchesOf(finding))
    mismatches.push_back({{"where", mismatch.where},
                          {"allowed", mismatch.allowed},
                          {"actual", mismatch.actual}});
  llvm::ArrayRef stack = finding.failure.stack;
  return renderTemplate(
      "issue.md",
      {{"title", nameOf(finding.blame.step) + ": " + summaryOf(finding)},
       {"kind", nameOf(finding.failure.kind)},
       {"step", nameOf(finding.blame.step)},
       {"compiler", finding.compiler},
       {"program", shownProgram(reproducer)},
       {"pass_input", reproducer.passInput},
       {"pass_command", "mlir-opt pass-input.mlir --pass-pipeline=" +
                            shellWord(reproducer.passAlone)},
       {"schedule", reproducer.schedule},
       {"command", commandOf(finding, reproducer)},
       {"has_inputs", !finding.reduced.inputs.empty() &&
                          comparesValues(finding.reduced.oracle)},
       {"runs", reproducer.evidence == Evidence::Run},
       {"why_not_shown", reproducer.whyNotShown},
       {"expected", expectationOf(finding)},
       {"message", finding.failure.message},
       {"has_mismatches", !mismatches.empty()},
       {"mismatches", mismatches},
       {"rule", ruleOf(finding)},
       {"caveats", caveatsOf(finding)},
       {"culprit", culpritOf(finding.blame)},
       {"diff", llvm::join(guiltyStep(finding.blame), "\n")},
       {"stack", llvm::join(stack.take_front(kMaxFrames), "\n")},
       {"test", litTest(finding, reproducer)},
       {"signature", finding.signature}});
}

} // namespace tosafuzz
