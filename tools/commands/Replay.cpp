// `tosafuzz replay`: reruns regression corpora.

#include "compiler/Compilers.h"
#include "compiler/adapters/Shipped.h"
#include "reports/render/FindingsTable.h"
#include "reports/render/JUnit.h"
#include "reports/store/DataFolder.h"
#include "reports/store/ReplayAll.h"
#include "support/Files.h"
#include "support/Quoting.h"
#include "tools/flags/Command.h"
#include "triage/Triage.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Threading.h"

#include "support/process/Cpus.h"
#include <CLI/CLI.hpp>

namespace tosafuzz {
namespace {

struct ReplayFlags {
  std::vector<std::string> corpora;
  std::string junit;
  std::string page;
  bool update = false;
  unsigned jobs = 0;
  CompilerFlags compiler;
  OracleFlags target;
};

llvm::Expected<std::vector<std::string>>
entriesOf(std::vector<std::string> corpora) {
  if (corpora.empty() && dataFolder().empty())
    return llvm::createStringError(
        "the shipped corpus is not in share/tosafuzz; name a folder to replay");
  if (corpora.empty() && !shippedRegressions().empty())
    corpora = {shippedRegressions()};
  std::vector<std::string> folders;
  for (llvm::StringRef corpus : corpora) {
    auto found = listRegressions(corpus == "/" ? corpus : corpus.rtrim('/'));
    if (!found)
      return found.takeError();
    llvm::append_range(folders, *found);
  }
  return folders;
}

llvm::Error writePage(llvm::StringRef path,
                      llvm::ArrayRef<std::string> folders) {
  std::vector<Regression> entries;
  for (const std::string &folder : folders)
    if (llvm::Error error =
            readRegression(folder).moveInto(entries.emplace_back()))
      return error;
  std::string page;
  if (pathExists(path))
    if (llvm::Error error = readFile(path).moveInto(page))
      return error;
  return writeFile(path, withFindingsTable(page, std::move(entries)));
}

llvm::Error updateEntry(Compiler &compiler, const ReplayResult &result) {
  // A user's compiler keeps inheriting what it has not been seen to fix.
  bool isShipped = shippedCompilerOfId(compiler.id()) != nullptr;
  bool passes = result.result == Replayed::NowPasses;
  bool fails = result.result == Replayed::StillFails;
  bool cannotTell = isShipped && (result.result == Replayed::Unjudged ||
                                  result.result == Replayed::FailsDifferently);
  if ((!passes && !fails && !cannotTell) || !isRegressionEntry(result.folder))
    return llvm::Error::success();
  llvm::Expected<Regression> entry = readRegression(result.folder);
  if (!entry)
    return entry.takeError();
  if (passes && !entry->flaky)
    entry->statuses.set(compiler.id(), BugState::Fixed);
  else if (isShipped)
    entry->statuses.set(compiler.id(),
                        fails ? BugState::Open : BugState::CannotTell);
  llvm::Expected<std::vector<Regression>> aliases = readAliases(*entry);
  if (!aliases)
    return aliases.takeError();
  for (Regression &alias : *aliases)
    if (llvm::Error error =
            writeRegression(withCurrentSignature(compiler, alias)))
      return error;
  return writeRegression(withCurrentSignature(compiler, *entry));
}

/// What needs attention comes last, next to the totals.
int printResults(std::vector<ReplayResult> results, llvm::StringRef compiler) {
  std::ranges::sort(results, {}, [](const ReplayResult &result) {
    bool needsAttention =
        isRegression(result.result) || result.result == Replayed::Unjudged;
    return std::tuple(needsAttention, nameOf(result.result),
                      llvm::StringRef(result.folder));
  });
  int status = kExitPass;
  for (const ReplayResult &result : results) {
    llvm::outs() << llvm::left_justify(nameOf(result.result).str() + " ", 18)
                 << oneLine(fileNameOf(result.folder)) << '\n';
    bool unjudged = result.result == Replayed::Unjudged;
    if (!unjudged && !isRegression(result.result))
      continue;
    llvm::outs().indent(18) << oneLine(result.detail) << '\n';
    llvm::outs().indent(18)
        << "tosafuzz repro " << pathArgument(result.folder) << '\n';
    status = worstStatus(status, unjudged ? kExitUnjudged : kExitFinding);
  }
  llvm::outs() << results.size() << (results.size() == 1 ? " case" : " cases")
               << " replayed on " << oneLine(compiler);
  llvm::StringRef separator = ". ";
  for (Replayed kind : allReplayed())
    if (auto count = std::ranges::count(results, kind, &ReplayResult::result))
      llvm::outs() << std::exchange(separator, ", ") << nameOf(kind) << ": "
                   << count;
  llvm::outs() << '\n';
  if (llvm::all_of(results, [](const ReplayResult &result) {
        return isPassedOver(result.result);
      }))
    return reportError(
        llvm::createStringError(
            results.empty()
                ? "there is no case to replay"
                : "every case is outside the target, or for another compiler"),
        kExitUnjudged);
  return status;
}

int runReplay(const ReplayFlags &flags) {
  llvm::Expected<std::vector<std::string>> folders = entriesOf(flags.corpora);
  if (!folders)
    return reportError(folders.takeError());
  if (!flags.page.empty()) {
    llvm::Error error = writePage(flags.page, *folders);
    return error ? reportError(std::move(error)) : kExitPass;
  }
  if (!flags.junit.empty())
    if (llvm::Error error = checkWritable(flags.junit))
      return reportError(std::move(error), kExitUnjudged);
  std::unique_ptr<Compiler> compiler;
  if (llvm::Error error =
          makeCompiler(flags.compiler.options).moveInto(compiler))
    return reportError(std::move(error));

  if (llvm::Error error = flags.compiler.makeBaseline().takeError())
    return reportError(std::move(error));

  ReplayOptions options{flags.compiler.baseline(), [&](const Target &own) {
                          return flags.target.target(own);
                        }};
  std::vector<ReplayResult> results =
      replayAll(*folders, flags.compiler.options,
                flags.jobs == 0 ? availableCpus() : flags.jobs, options);
  int status = printResults(results, compiler->id());
  auto check = [&](llvm::Error error) {
    if (error)
      status =
          worstStatus(status, reportError(std::move(error), kExitUnjudged));
  };
  if (!flags.junit.empty())
    check(writeFile(flags.junit, toJUnit(results, compiler->id())));
  if (flags.update)
    for (const ReplayResult &result : results)
      check(updateEntry(*compiler, result));
  return status;
}

} // namespace

Command addReplayCommand(CLI::App &app, const Extension &extension) {
  auto flags = std::make_shared<ReplayFlags>();
  CLI::App *command =
      app.add_subcommand("replay", "Rerun the regression corpus");
  command->add_option(
      "DIR", flags->corpora,
      "Regression corpora or campaigns; by default the shipped corpus");
  command->add_option("--junit", flags->junit, "Write JUnit XML to this file");
  command
      ->add_option("-j,--jobs", flags->jobs,
                   "How many cases to run at once (default: one per CPU)")
      ->transform(wholeNumber(0, 4096));
  command->add_flag("--update", flags->update,
                    "Mark what now passes as fixed for this compiler, and "
                    "renew outdated signatures");
  command
      ->add_option("--page", flags->page,
                   "Run nothing; list the entries in this Markdown file")
      ->excludes("--junit", "--update");
  flags->compiler.addTo(*command);
  flags->target.addTargetTo(*command, &flags->compiler.options);
  flags->compiler.options.extension = extension;
  command->footer(
      R"(Exits 1 if a case regressed or fails differently, and 3 if one cannot be judged
or there is none.

Examples:
  tosafuzz replay
  tosafuzz replay our-corpus --opt build/bin/mlir-opt --junit replay.xml)");
  return {command, [flags] { return runReplay(*flags); }};
}

} // namespace tosafuzz
