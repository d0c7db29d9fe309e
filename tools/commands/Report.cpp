// `tosafuzz report`: writes a campaign's page.

#include "reports/render/CampaignSummary.h"
#include "reports/render/HtmlReport.h"
#include "support/Files.h"
#include "tools/flags/Command.h"

#include <CLI/CLI.hpp>

namespace tosafuzz {
namespace {

struct ReportFlags {
  std::string folder;
  bool markdown = false;
};

int runReport(const ReportFlags &flags) {
  llvm::Expected<CampaignSummary> campaign = readCampaign(flags.folder);
  if (!campaign)
    return reportError(campaign.takeError());
  if (llvm::Error error = writeHtmlReport(flags.folder))
    return reportError(std::move(error), kExitUnjudged);
  for (const std::string &error : campaign->unreadable)
    llvm::errs() << "tosafuzz: warning: " << error << '\n';
  if (flags.markdown)
    llvm::outs() << toMarkdown(*campaign);
  else
    llvm::outs() << "Wrote " << joinPath(flags.folder, "report.html") << '\n';
  if (std::string notice = untriagedNotice(campaign->stats); !notice.empty())
    llvm::errs() << "tosafuzz: warning: " << notice << '\n';
  return campaign->unreadable.empty() ? kExitPass : kExitUnjudged;
}

} // namespace

Command addReportCommand(CLI::App &app, const Extension & /*extension*/) {
  auto flags = std::make_shared<ReportFlags>();
  CLI::App *command =
      app.add_subcommand("report", "Write a campaign's report.html");
  command->add_option("DIR", flags->folder, "The campaign's folder")
      ->required();
  command->add_flag("--markdown", flags->markdown,
                    "Also print a summary in Markdown, for a CI job");
  command->footer(R"(Examples:
  tosafuzz report campaign
  tosafuzz report campaign --markdown >>"$GITHUB_STEP_SUMMARY")");
  return {command, [flags] { return runReport(*flags); }};
}

} // namespace tosafuzz
