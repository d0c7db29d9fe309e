#include "reports/render/IssueText.h"

#include "reports/render/Describe.h"
#include "reports/render/Quoting.h"
#include "tosa/spec/Legality.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace tosafuzz {

static std::string pipelineFlag(llvm::StringRef pipeline) {
  return "--pass-pipeline=" + shellWord(pipeline);
}

static const std::string &shownProgram(const Reproducer &reproducer) {
  return reproducer.hidden.empty() ? reproducer.program : reproducer.hidden;
}

static std::string runningTest(const Finding &finding,
                               const Reproducer &reproducer,
                               llvm::StringRef flag) {
  bool retypes =
      llvm::any_of(finding.reduced.program.types, [](const Type &type) {
        return isUnsigned(type.element) || !type.quantized.empty();
      });
  std::string steps;
  for (auto [edit, pipeline] :
       {std::pair(kToStorageTypes, llvm::StringRef(reproducer.lowering)),
        {kToSignless, reproducer.codegen}})
    steps += (steps.empty() ? "// RUN: " : "\\\n// RUN: ") +
             (retypes ? "| sed -E " + shellWord(edit) + " " : "") +
             "| mlir-opt " + pipelineFlag(pipeline) + " ";
  return formatv(
      R"(// RUN: split-file %s %t
// RUN: mlir-opt %t/program.mlir {0} \
{1}\
// RUN: | sed '/^module/r %t/driver.mlir' \
// RUN: | mlir-runner -O{2} -e check -entry-point-result=void -shared-libs=%mlir_{3} \
// RUN: | FileCheck %s
// CHECK-NOT: WRONG
// CHECK: checked

//--- program.mlir
{4}
//--- driver.mlir
{5})",
      flag, steps, finding.reduced.optLevel,
      llvm::join(reproducer.runtime, ",%mlir_"), reproducer.program,
      reproducer.driver);
}

std::string litTest(const Finding &finding, const Reproducer &reproducer) {
  // To lit a single % starts a substitution.
  std::string flag = llvm::join(
      llvm::split(oneLine(pipelineFlag(reproducer.pipeline)), '%'), "%%");
  std::string head;
  switch (reproducer.evidence) {
  case Evidence::None:
    return "";
  case Evidence::Run:
    return runningTest(finding, reproducer, flag);
  case Evidence::SameOutput:
    return formatv(R"(// RUN: split-file %s %t
// RUN: mlir-opt %t/wrong.mlir -o %t/wrong
// RUN: mlir-opt %t/program.mlir {0} -o %t/out
// RUN: not cmp %t/wrong %t/out

//--- program.mlir
{1}
//--- wrong.mlir
{2})",
                   flag, reproducer.program, reproducer.wrongOutput);
  case Evidence::RoundTrip:
    head = "// RUN: mlir-opt %s " + flag + " | mlir-opt --verify-roundtrip\n";
    break;
  case Evidence::HasLine:
  case Evidence::LacksLine:
    head = "// RUN: mlir-opt %s " + flag +
           " --mlir-print-op-generic | FileCheck %s\n// CHECK" +
           (reproducer.evidence == Evidence::HasLine ? "-NOT" : "") + ": {{" +
           reproducer.line + "}}\n";
    break;
  default:
    if (checkProgram(finding.reduced.program, finding.reduced.target).isLegal())
      head = "// RUN: mlir-opt %s " + flag +
             " | mlir-opt | FileCheck %s\n// CHECK: func.func @main\n";
    else
      head = "// RUN: not mlir-opt %s " + flag +
             " 2>&1 | FileCheck %s\n// CHECK: error:\n";
  }
  return head + "\n" + shownProgram(reproducer);
}

static llvm::StringRef expectationOf(const Finding &finding) {
  if (!checkProgram(finding.reduced.program, finding.reduced.target).isLegal())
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

static std::string outcomeSection(const Finding &finding) {
  std::string text = "\n## Expected and actual\n\n**Expected.** " +
                     expectationOf(finding).str() + "\n\n**Actual.**\n\n" +
                     markdownBlock("", finding.failure.message);
  llvm::StringRef header = "\n| Element | Expected | Actual |\n|-|-|-|\n";
  for (const Mismatch &mismatch : mismatchesOf(finding))
    text +=
        formatv("{0}| {1} | {2} | {3} |\n", std::exchange(header, ""),
                markdownText(mismatch.where), markdownCode(mismatch.allowed),
                markdownCode(mismatch.actual));
  text += "\n**Specification.** " + markdownText(ruleOf(finding)) + "\n";
  for (const std::string &caveat : caveatsOf(finding))
    text += "\n" + markdownText(caveat) + "\n";
  return text;
}

static std::string causeSection(const Finding &finding) {
  constexpr size_t kMaxFrames = 16;
  std::string text = "\n## Cause\n\nIt first goes wrong in " +
                     culpritOf(finding.blame) + ".\n";
  if (std::vector<std::string> diff = guiltyStep(finding.blame); !diff.empty())
    text += "\n" + markdownBlock("diff", llvm::join(diff, "\n"));
  if (llvm::ArrayRef stack = finding.failure.stack; !stack.empty())
    text += "\nThe stack, innermost first:\n\n" +
            markdownBlock("", llvm::join(stack.take_front(kMaxFrames), "\n"));
  return text;
}

std::string issueText(const Finding &finding, const Reproducer &reproducer) {
  std::string text = formatv(
      "# [mlir][tosa] {0}\n\nA finding of the kind `{1}` in {2}, with MLIR "
      "version {3}.\n\n## Reproducer\n\n",
      markdownText(nameOf(finding.blame.step) + ": " + summaryOf(finding)),
      nameOf(finding.failure.kind), markdownCode(nameOf(finding.blame.step)),
      markdownCode(finding.compiler));
  text += markdownBlock("mlir", shownProgram(reproducer)) + "\n";
  std::string file = reproducer.hidden.empty() ? "repro.mlir" : "hidden.mlir";
  std::string command =
      "mlir-opt " + file + " " + pipelineFlag(reproducer.pipeline);
  if (reproducer.evidence == Evidence::RoundTrip)
    command += " | mlir-opt --verify-roundtrip";
  else if (reproducer.evidence == Evidence::Error &&
           finding.failure.kind == Kind::InvalidIR)
    command += " | mlir-opt";
  text += markdownBlock("sh", command);
  if (!finding.reduced.inputs.empty() && comparesValues(finding.reduced.oracle))
    text += "\nThe `tosafuzz.input` attributes give the arguments' values.\n";
  if (reproducer.evidence == Evidence::Run)
    text += "\nThe test at the end runs the command's output.\n";
  if (!reproducer.whyNotShown.empty())
    text += "\nStock tools cannot show this bug. " +
            markdownText(reproducer.whyNotShown) + "\n";
  text += outcomeSection(finding) + causeSection(finding);
  if (std::string test = litTest(finding, reproducer); !test.empty())
    text += "\n## Test\n\n<details><summary>A lit test that fails until this "
            "is fixed</summary>\n\n" +
            markdownBlock("mlir", test) + "\n</details>\n";
  return text +
         "\nA fuzzer, tosafuzz, found and reduced this and wrote this report. "
         "Recheck it on upstream's main before filing it. Signature: " +
         markdownCode(finding.signature) + "\n";
}

} // namespace tosafuzz
