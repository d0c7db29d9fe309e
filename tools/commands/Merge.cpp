// `tosafuzz merge`: joins campaigns into one folder and one report.

#include "fuzzers/campaign/Merge.h"
#include "fuzzers/campaign/Display.h"
#include "reports/render/HtmlReport.h"
#include "tools/flags/Command.h"

#include <CLI/CLI.hpp>

namespace tosafuzz {
namespace {

struct MergeFlags {
  std::vector<std::string> folders;
  std::string out;
  std::vector<std::string> failOn;
  CompilerOptions compiler;
};

llvm::Error merge(CampaignFolder &into, llvm::ArrayRef<CampaignFolder> sources,
                  const CompilerOptions &compiler) {
  for (const CampaignFolder &source : sources) {
    if (llvm::Error error = absorbCampaign(into, source))
      return error;
    llvm::append_range(into.warnings, source.warnings);
  }
  into.sumRuns();
  minimizeCorpus(into, compiler);
  if (llvm::Error error = into.save({}))
    return error;
  return writeHtmlReport(into.path);
}

int runMerge(const MergeFlags &flags) {
  llvm::Expected<FailOn> policy = FailOn::parse(flags.failOn);
  if (!policy)
    return reportError(policy.takeError());
  std::vector<CampaignFolder> sources;
  for (const std::string &path : flags.folders) {
    llvm::Expected<CampaignFolder> source = CampaignFolder::read(path);
    if (!source)
      return reportError(source.takeError());
    sources.push_back(std::move(*source));
  }
  llvm::Expected<CampaignFolder> into = CampaignFolder::open(flags.out);
  if (!into)
    return reportError(into.takeError());

  llvm::Error error = merge(*into, sources, flags.compiler);
  Display display;
  for (const std::string &warning : into->warnings)
    display.warn(warning);
  if (error)
    return reportError(std::move(error),
                       !flags.failOn.empty() && into->findings.failsOn(*policy)
                           ? kExitFinding
                           : kExitUnjudged);
  Stats totals = into->totals({});
  display.summarize(*into, totals);
  // Only `--fail-on` makes this command a gate.
  if (flags.failOn.empty())
    policy->kinds.clear();
  int status = kExitPass;
  // A tool error was the concern of the run that had it, which may be long ago.
  totals.toolErrors.clear();
  if (!policy->kinds.empty())
    if (llvm::Error unhealthy = policy->checkHealth(totals))
      status = reportError(std::move(unhealthy), kExitUnjudged);
  if (llvm::Error incomplete = into->checkComplete(*policy))
    status = reportError(std::move(incomplete), kExitUnjudged);
  return into->findings.failsOn(*policy) ? kExitFinding : status;
}

} // namespace

Command addMergeCommand(CLI::App &app, const Extension &extension) {
  auto flags = std::make_shared<MergeFlags>();
  flags->compiler.extension = extension;
  CLI::App *command = app.add_subcommand("merge", "Join campaigns");
  command
      ->add_option("folders", flags->folders, "The campaigns; none is changed")
      ->required()
      ->type_name("DIR");
  command
      ->add_option("--out", flags->out,
                   "The joined campaign; what it already holds stays")
      ->required()
      ->type_name("DIR");
  command
      ->add_option(
          "--fail-on", flags->failOn,
          "Exit with 1 for new findings of these kinds, as `fuzz` does")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("KINDS");
  command->footer("Example:\n  tosafuzz merge shards/* --out nightly");
  return {command, [flags] { return runMerge(*flags); }};
}

} // namespace tosafuzz
