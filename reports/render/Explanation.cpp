#include "reports/render/Explanation.h"

#include "compiler/mlir/Text.h"
#include "passes/Pipeline.h"
#include "reports/render/Describe.h"
#include "reports/render/Reasoning.h"
#include "support/Quoting.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

namespace tosafuzz {

using Colors = llvm::raw_ostream::Colors;

static void printHeading(llvm::raw_ostream &out, llvm::StringRef heading) {
  (out.changeColor(Colors::SAVEDCOLOR, /*Bold=*/true) << heading).resetColor();
  out << '\n';
}

static void printLines(llvm::raw_ostream &out, llvm::StringRef text,
                       bool isDiff = false) {
  constexpr size_t kMaxLines = 200, kMaxColumns = 400;
  size_t count = 0;
  for (llvm::StringRef line : llvm::split(text.rtrim(), '\n')) {
    if (++count > kMaxLines) {
      out << "  ...\n";
      break;
    }
    if (isDiff && (line.starts_with("+") || line.starts_with("-")))
      out.changeColor(line.front() == '+' ? Colors::GREEN : Colors::RED);
    out << "  " << line.take_front(kMaxColumns)
        << (line.size() > kMaxColumns ? " ..." : "");
    out.resetColor() << '\n';
  }
}

static void printMismatches(llvm::raw_ostream &out,
                            std::vector<MismatchRow> mismatches) {
  if (mismatches.empty())
    return;
  mismatches.insert(mismatches.begin(), {"element", "allowed", "actual"});
  size_t whereWidth = 0, actualWidth = 0;
  for (const MismatchRow &mismatch : mismatches) {
    whereWidth = std::max(whereWidth, mismatch.where.size());
    actualWidth = std::max(actualWidth, mismatch.actual.size());
  }
  out << '\n';
  for (const MismatchRow &mismatch : mismatches)
    out << "  " << llvm::left_justify(mismatch.where, whereWidth + 3)
        << llvm::left_justify(mismatch.actual, actualWidth + 3)
        << mismatch.allowed << '\n';
}

void printExplanation(llvm::raw_ostream &out, const Finding &finding) {
  const Case &testCase = finding.reduced;
  printHeading(out,
               nameOf(finding.failure.kind).str() + ": " + summaryOf(finding));
  out << "  signature  " << finding.signature << "\n  oracle     "
      << nameOf(testCase.oracle) << "\n  compiler   "
      << oneLine(finding.compiler) << "\n  pipeline   "
      << joinPipeline(passesOf(finding)) << '\n';

  printHeading(out, "\nProgram");
  printLines(out,
             testCase.text.empty()
                 ? printProgram(testCase.program, {.inputs = testCase.inputs})
                 : testCase.text);

  printHeading(out, "\nGuilty step: " + culpritOf(finding.blame));
  if (std::vector<std::string> diff = guiltyStep(finding.blame); !diff.empty())
    printLines(out, llvm::join(diff, "\n"), /*isDiff=*/true);
  if (!finding.failure.stack.empty())
    printLines(out, llvm::join(finding.failure.stack, "\n"));

  printHeading(out, "\nWhat is wrong");
  printLines(out, finding.failure.message);
  printMismatches(out, mismatchesOf(finding));
  out << '\n';
  printLines(out, ruleOf(finding));
  for (const std::string &caveat : caveatsOf(finding))
    printLines(out, caveat);
}

} // namespace tosafuzz
