#include "reports/render/CampaignSummary.h"

#include "reports/render/Describe.h"
#include "reports/render/HtmlCharts.h"
#include "reports/render/Quoting.h"
#include "support/Files.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

namespace fs = llvm::sys::fs;

namespace tosafuzz {

llvm::StringRef statusOf(const Sightings &sightings) {
  return sightings.fixed ? "fixed" : sightings.known ? "known" : "new";
}

size_t CampaignSummary::countWithStatus(llvm::StringRef status) const {
  return llvm::count_if(findings, [&](const StoredFinding &stored) {
    return statusOf(stored.sightings) == status;
  });
}

llvm::Expected<CampaignSummary> readCampaign(llvm::StringRef folder) {
  CampaignSummary campaign;
  bool hasStats = fs::exists(joinPath(folder, "stats.json"));
  if (hasStats)
    if (llvm::Error error = readStats(folder).moveInto(campaign.stats))
      return error;
  std::string below = joinPath(folder, "findings");
  bool nested = fs::is_directory(below);
  llvm::Expected<std::vector<std::string>> paths =
      listFolder(nested ? below : folder);
  if (!paths)
    return paths.takeError();
  for (const std::string &path : *paths) {
    if (nested ? !fs::is_directory(path) : !isFindingFolder(path))
      continue;
    if (llvm::Expected<StoredFinding> stored = readReducedFinding(path))
      campaign.findings.push_back(std::move(*stored));
    else
      campaign.unreadable.push_back(llvm::toString(stored.takeError()));
  }
  if (!hasStats && !nested && campaign.findings.empty())
    return llvm::createStringError(
        "'" + folder +
        "' is not a campaign: it has no stats.json and no findings");
  std::ranges::sort(campaign.findings, {}, [](const StoredFinding &stored) {
    return std::tie(stored.sightings.fixed, stored.sightings.known,
                    stored.finding.failure.kind, stored.finding.signature);
  });
  return campaign;
}

std::string toMarkdown(const CampaignSummary &campaign) {
  std::string text = llvm::formatv(
      "## tosafuzz: {0} new, {1} known, {2} fixed\n\n"
      "{3:N} cases in {4} of CPU time reached {5:N} of {6:N} blocks.\n",
      campaign.countWithStatus("new"), campaign.countWithStatus("known"),
      campaign.countWithStatus("fixed"), campaign.stats.caseCount(),
      durationText(campaign.stats.cpuSeconds),
      campaign.stats.totalCoverage().hit, campaign.stats.totalCoverage().total);
  llvm::StringRef header = "\n| Status | Kind | What goes wrong | Pass | Hits "
                           "| Folder |\n|-|-|-|-|-:|-|\n";
  for (const auto &stored : campaign.findings)
    if (statusOf(stored.sightings) != "known")
      text +=
          llvm::formatv("{0}| {1} | {2} | {3} | {4} | {5:N} | {6} |\n",
                        std::exchange(header, ""), statusOf(stored.sightings),
                        nameOf(stored.finding.failure.kind),
                        markdownText(summaryOf(stored.finding)),
                        markdownCode(nameOf(stored.finding.blame.step)),
                        stored.sightings.hits,
                        markdownCode(llvm::sys::path::filename(stored.folder)));
  for (const std::string &error : campaign.unreadable)
    text += "\nNot readable: " + markdownText(error) + "\n";
  return text;
}

} // namespace tosafuzz
