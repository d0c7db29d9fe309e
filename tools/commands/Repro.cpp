// `tosafuzz repro`: reruns one finding as recorded, and explains it.

#include "compiler/Compilers.h"
#include "corpus/CaseReader.h"
#include "reports/render/Explanation.h"
#include "reports/store/FindingFolder.h"
#include "reports/store/Replay.h"
#include "support/Files.h"
#include "support/Quoting.h"
#include "tools/flags/Command.h"
#include "triage/Triage.h"

#include "oracles/Oracles.h"
#include <CLI/CLI.hpp>

namespace tosafuzz {
namespace {

/// What `git bisect run` takes for "skip this commit".
constexpr int kExitCannotTell = 125;

struct ReproFlags {
  std::string path;
  bool linked = false;
  CompilerFlags compiler;
  OracleFlags target;
};

struct Recorded {
  Case testCase;
  /// Nothing for a bare case, any failure of which is its bug.
  std::optional<Regression> entry;
  CompilerOptions compiler;
  /// It comes from a suite's results, so there is no command to run again.
  bool isOfDevice = false;
};

llvm::Expected<Recorded> readRecorded(std::string path) {
  std::string name = fileNameOf(path);
  if (name == "finding.json" || name == "entry.json" || name == "case.json") {
    std::string parent = parentFolderOf(path);
    std::string folder = parent.empty() ? "." : parent;
    if (isFindingFolder(folder) || isRegressionEntry(folder))
      path = folder;
  }
  if (!pathExists(path))
    path = renamedFinding(path).value_or(path);
  Recorded recorded;
  if (!isFolder(path)) {
    if (llvm::Error error = readCase(path).moveInto(recorded.testCase))
      return error;
    return recorded;
  }
  if (!isFindingFolder(path) && !isRegressionEntry(path))
    return llvm::createStringError(
        "'" + path + "' is not a finding: it has no finding.json");
  if (llvm::Error error = readRegression(path).moveInto(recorded.entry))
    return error;
  recorded.testCase = recorded.entry->reduced;
  if (auto stored = llvm::expectedToOptional(readReducedFinding(path))) {
    recorded.compiler = stored->compiler;
    recorded.isOfDevice =
        stored->finding.isOfBackEnd && !stored->compiler.spec.isExternal();
  }
  return recorded;
}

int runRepro(const ReproFlags &flags, const CLI::App &app) {
  llvm::Expected<Recorded> recorded = readRecorded(flags.path);
  if (!recorded)
    return reportError(recorded.takeError(), kExitCannotTell);
  llvm::raw_ostream &out = llvm::outs();
  out.enable_colors(out.has_colors() && !std::getenv("NO_COLOR"));

  if (std::string why = whyOutside(
          flags.target.target(recorded->testCase.target), recorded->testCase);
      !why.empty()) {
    out << "Cannot tell: the case is outside the target: " << why << '\n';
    return kExitCannotTell;
  }
  CompilerOptions options = flags.compiler.options;
  if (!flags.linked && app.count("--compiler") == 0 &&
      !options.spec.isExternal()) {
    if (recorded->isOfDevice) {
      out << "Cannot tell: it was found on a device. Name a compiler, or run "
             "the suite again.\n";
      return kExitCannotTell;
    }
    options.spec.kind = recorded->compiler.spec.kind;
    options.spec.command = recorded->compiler.spec.command;
    if (!options.restrictions)
      options.restrictions = recorded->compiler.restrictions;
    if (options.spec.isExternal())
      out << "As recorded, the compiler is " << oneLine(options.spec.command)
          << "\n\n";
  }
  if (app.count("--timeout") == 0)
    options.timeoutSeconds = recorded->compiler.timeoutSeconds;
  out.flush();
  std::unique_ptr<Compiler> compiler;
  if (llvm::Error error = makeCompiler(options).moveInto(compiler))
    return reportError(std::move(error), kExitCannotTell);

  std::unique_ptr<Compiler> baseline;
  if (llvm::Error error = flags.compiler.makeBaseline().moveInto(baseline))
    return reportError(std::move(error), kExitCannotTell);

  // Any failure of a bare case is its bug.
  auto [presence, outcome] =
      recorded->entry
          ? recheck(*compiler, *recorded->entry)
          : Recheck{Presence::There, judgeCase(*compiler, recorded->testCase)};
  std::string id = oneLine(compiler->id());
  if (!isJudged(outcome, recorded->testCase.oracle)) {
    out << "Cannot tell with " << id << ": " << nameOf(outcome.verdict) << ": "
        << outcome.reason << '\n';
    return kExitCannotTell;
  }
  if (!outcome.failure) {
    out << "The bug is gone in " << id << ": " << nameOf(outcome.verdict)
        << (outcome.reason.empty() ? "" : ": " + outcome.reason) << '\n';
    return kExitPass;
  }
  Finding now = explain(*compiler, recorded->testCase, *outcome.failure);
  now.flaky = recorded->entry && recorded->entry->flaky;
  printExplanation(out, now);
  if (presence == Presence::FailsOtherwise) {
    out << "\nCannot tell with " << id << ": the case fails, but not as "
        << recorded->entry->signature << " did.\n";
    return kExitCannotTell;
  }
  out << "\nThe bug is still there in " << id << ".\n";
  if (baseline) {
    Recheck old = recheck(*baseline, now);
    if (old.presence == Presence::CannotTell) {
      out << "Cannot tell whether the baseline has it: " << old.outcome.reason
          << '\n';
      return kExitCannotTell;
    }
    if (old.presence == Presence::There) {
      out << "The baseline has it too, so this change did not cause it.\n";
      return kExitPass;
    }
  }
  if (!recorded->entry)
    out << "To reduce it: tosafuzz reduce " << pathArgument(flags.path)
        << " --out DIR\n";
  return kExitFinding;
}

} // namespace

Command addReproCommand(CLI::App &app, const Extension &extension) {
  auto flags = std::make_shared<ReproFlags>();
  CLI::App *command = app.add_subcommand(
      "repro", "Rerun one finding as recorded, and explain it");
  command
      ->add_option("FINDING", flags->path,
                   "A finding folder, a regression entry, a case.json or a "
                   "libFuzzer crash file")
      ->required();
  flags->compiler.addTo(*command);
  flags->target.addTargetTo(*command, &flags->compiler.options);
  flags->compiler.options.extension = extension;
  command
      ->add_flag("--linked", flags->linked,
                 "Use the linked MLIR, not the recorded compiler")
      ->excludes("--opt", "--run", "--adapter", "--compiler");
  command->footer(
      R"(Exits 0 if the bug is gone or the baseline has it too, 1 if it is still there,
and otherwise 125.

Examples:
  tosafuzz repro campaign/findings/NAME
  git bisect run tosafuzz repro FINDING --opt ./build-and-run-mlir-opt.sh)");
  return {command, [flags, command] { return runRepro(*flags, *command); },
          kExitCannotTell};
}

} // namespace tosafuzz
