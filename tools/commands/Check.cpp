// `tosafuzz check` and `tosafuzz reduce`. Both find every bug that given
// programs show; `reduce` also writes a folder for each.

#include "compiler/Compilers.h"
#include "oracles/Oracles.h"
#include "reports/store/FindingFolder.h"
#include "support/Files.h"
#include "tools/commands/ProgressBar.h"
#include "tools/commands/Subjects.h"
#include "tools/flags/OptNotice.h"

#include "llvm/Support/FormatVariadic.h"

#include "reports/store/DataFolder.h"
#include "reports/store/Regressions.h"
#include "support/Quoting.h"
#include "support/process/Usage.h"
#include "tools/flags/Values.h"
#include "triage/Family.h"
#include "triage/Recheck.h"
#include <CLI/CLI.hpp>

namespace tosafuzz {
namespace {

struct Flags {
  SubjectFlags subjects;
  OracleFlags oracles;
  CompilerFlags compiler;
  std::vector<std::string> known;
  /// Where `reduce` writes.
  std::string out;
  bool exhaustive = false;
};

/// A model's operators take the interpreter far longer than a fuzzed case does.
constexpr double kDefaultTimeoutSeconds = 120;

Examination examineWithBar(Compiler &compiler, const Subject &subject,
                           const OracleChoice &choice, const Flags &flags) {
  ProgressBar bar;
  std::unique_ptr<Compiler> linked = linkedBeside(compiler);
  ExamineOptions options{
      .oracles = choice.oracles,
      .passes = choice.passes,
      .progress = std::bind_front(&ProgressBar::update, &bar),
      .linked = linked.get(),
      .uncut = subject.source.uncut,
      .wholeText = subject.source.wholeText,
      .cpuDeadline = cpuSeconds() + flags.subjects.budgetSeconds,
      .inParts = subject.isTooLarge,
      .seed = flags.subjects.seed,
      .exhaustive = flags.exhaustive};
  options.onFailure = [&](const Failure &failure) {
    bar.announce(subject.source.location + ": " + nameOf(failure.kind).str() +
                 ": " + oneLine(failure.message) + "; reducing");
  };
  if (subject.source.error.empty())
    return examine(compiler, subject.testCase, options);
  Examination examination{Verdict::Unsupported, subject.source.error};
  examination.findings = examineText(compiler, options);
  if (!examination.findings.empty())
    examination.verdict = Verdict::Finding;
  return examination;
}

/// Keeps what the baseline gets right, and lists what only it gets wrong.
void compareWithBaseline(Compiler &compiler, Compiler &baseline,
                         const Subject &subject, const OracleChoice &choice,
                         const Flags &flags, Summary &summary) {
  Examination &examination = summary.examination;
  llvm::erase_if(examination.findings, [&](const Finding &finding) {
    if (!hasBug(baseline, finding))
      return false;
    summary.lines.push_back("the baseline has it too: " + finding.signature);
    return true;
  });
  if (examination.verdict == Verdict::Finding && examination.findings.empty())
    examination.verdict =
        examination.reason.empty() ? Verdict::Pass : Verdict::Unsupported;
  Json fixed = Json::array();
  for (const Finding &finding :
       examineWithBar(baseline, subject, choice, flags).findings) {
    if (recheck(compiler, finding).presence != Presence::Gone)
      continue;
    summary.lines.push_back("fixed since the baseline: " + finding.signature);
    fixed.push_back(finding.signature);
  }
  summary.fields["fixed"] = std::move(fixed);
}

/// What the linked MLIR refuses in a file may be something that reading leaves
/// out. If it refuses the program as read too, only another version takes that.
bool readingDroppedAFault(Compiler &compiler, const Subject &subject) {
  if (subject.source.verifierError.empty())
    return false;
  std::unique_ptr<Compiler> linked = linkedBeside(compiler);
  return !linked ||
         linked->run({subject.testCase.program}).status != Status::Refused;
}

void addSharpness(llvm::StringRef field, llvm::StringRef what,
                  const Sharpness &sharpness, Summary &summary) {
  if (sharpness.compared == 0)
    return;
  double share = double(sharpness.tight) / double(sharpness.compared);
  summary.fields[field.str()] = share;
  if (summary.examination.byOperator.compared != 0 || share < 1)
    summary.lines.push_back(llvm::formatv(
        "{0}, {1:P1} of the compared elements were checked tightly", what,
        share));
}

std::string describeInputs(const Examination &examination) {
  std::string text = llvm::formatv(
      examination.exhaustive ? "tried all {0:N} inputs"
                             : "tried {0:N} inputs, which is not all of them",
      examination.inputsTried);
  if (examination.inputsUnpredictable != 0)
    text += llvm::formatv("; {0:N} of them are unpredictable, and were not run",
                          examination.inputsUnpredictable);
  return text;
}

llvm::Expected<KnownBugs> readKnown(const Flags &flags, Compiler &compiler) {
  std::vector<std::string> corpora = flags.known;
  corpora.push_back(shippedRegressions());
  return knownBugs(compiler, corpora);
}

int run(const Flags &flags) {
  auto compiler = makeCompiler(flags.compiler.options);
  if (!compiler)
    return reportError(compiler.takeError());
  llvm::Expected<OracleChoice> choice = flags.oracles.choose(**compiler);
  if (!choice)
    return reportError(choice.takeError());
  if (flags.exhaustive && llvm::none_of(choice->oracles, comparesValues))
    return reportError(llvm::createStringError(
        "--exhaustive has no effect with --oracle " +
        nameOf(choice->oracles.front()) + ", which runs no program"));
  if (!choice->passes)
    listUntestedPasses(**compiler, flags.compiler.options);
  std::unique_ptr<Compiler> baseline;
  if (llvm::Error error = flags.compiler.makeBaseline().moveInto(baseline))
    return reportError(std::move(error));
  if (!flags.out.empty())
    if (llvm::Error error = checkWritable(joinPath(flags.out, "findings/any")))
      return reportError(std::move(error));
  // Read only once there is a finding, since most programs have none.
  std::optional<KnownBugs> known;
  bool hadError = false;
  int status = forEachSubject(
      flags.subjects, flags.oracles, flags.compiler.options,
      [&](const Subject &subject) {
        Summary summary{examineWithBar(**compiler, subject, *choice, flags)};
        Examination &examination = summary.examination;
        if (examination.verdict == Verdict::Pass &&
            readingDroppedAFault(**compiler, subject))
          return refusal(Verdict::Invalid, subject.source.verifierError);
        if (baseline)
          compareWithBaseline(**compiler, *baseline, subject, *choice, flags,
                              summary);
        if (!(*compiler)->capabilities().executes)
          summary.lines.push_back("no value was compared, since " +
                                  (*compiler)->id() + " only compiles");
        if (flags.exhaustive)
          summary.lines.push_back(describeInputs(examination));
        addSharpness("tight_share", "as a whole", examination.whole, summary);
        addSharpness("tight_share_by_operator", "operator by operator",
                     examination.byOperator, summary);
        if (!examination.findings.empty() && !known)
          if (llvm::Error error =
                  readKnown(flags, **compiler).moveInto(known)) {
            hadError = reportError(std::move(error)) != kExitPass;
            known.emplace();
          }
        // With a baseline, only what that has too would be known.
        for (Finding &finding : examination.findings)
          if (applyKnown(*known, finding) && !baseline)
            summary.known.insert(finding.signature);
        sortByFamily(examination.findings);
        if (flags.out.empty())
          return summary;
        for (const Finding &finding : examination.findings) {
          auto folder =
              writeFinding(joinPath(flags.out, "findings"), finding,
                           {.known = summary.known.contains(finding.signature)},
                           flags.compiler.options);
          if (folder)
            summary.lines.push_back("wrote " + *folder);
          else
            hadError = reportError(folder.takeError()) != kExitPass;
        }
        return summary;
      });
  return worstStatus(status, hadError ? kExitUsage : kExitPass);
}

Command addCommand(CLI::App &command, const std::shared_ptr<Flags> &flags,
                   const Extension &extension) {
  flags->compiler.options.extension = extension;
  flags->compiler.options.timeoutSeconds = kDefaultTimeoutSeconds;
  flags->subjects.takesParts = true;
  flags->subjects.addTo(command);
  command
      .add_option("--known", flags->known,
                  "A regression corpus whose open entries are marked as known")
      ->type_name("DIR")
      ->check(CLI::ExistingDirectory)
      ->allow_extra_args(false);
  command.add_flag("--exhaustive", flags->exhaustive,
                   "Try every input, or as many as --budget allows");
  command
      .add_option("--budget", flags->subjects.budgetSeconds,
                  "The CPU time for one program; a larger one is checked in "
                  "parts (default 10m)")
      ->type_name("DURATION")
      ->transform(duration());
  flags->oracles.addTo(command, flags->compiler.options);
  flags->compiler.addTo(command);
  return {&command, [flags] { return run(*flags); }};
}

} // namespace

Command addCheckCommand(CLI::App &app, const Extension &extension) {
  CLI::App *command = app.add_subcommand(
      "check", "Put programs to every oracle, and list every finding");
  command->footer(R"(Examples:
  tosafuzz check model.mlir
  tosafuzz check model.mlir --input image.npy --json
  tosafuzz check cast.mlir --exhaustive
  tosafuzz check test.mlir --opt build/bin/mlir-opt --passes 'func.func(canonicalize)')");
  return addCommand(*command, std::make_shared<Flags>(), extension);
}

Command addReduceCommand(CLI::App &app, const Extension &extension) {
  CLI::App *command = app.add_subcommand(
      "reduce", "Turn a failing program into finding folders");
  command->footer("Example:\n  tosafuzz reduce model.mlir --out reduced");
  auto flags = std::make_shared<Flags>();
  command->add_option("--out", flags->out, "The folders go to DIR/findings")
      ->type_name("DIR")
      ->required();
  return addCommand(*command, flags, extension);
}

} // namespace tosafuzz
