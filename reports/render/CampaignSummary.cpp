#include "reports/render/CampaignSummary.h"

#include "reports/render/Conformance.h"
#include "reports/render/HtmlCharts.h"
#include "reports/render/Title.h"
#include "support/Files.h"

#include "triage/Family.h"
#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {

size_t CampaignSummary::count(FindingState state) const {
  return llvm::count_if(findings, [&](const StoredFinding &stored) {
    return stateOf(stored.sightings) == state;
  });
}

std::string untriagedNotice(const Stats &stats) {
  if (stats.awaitingTriage == 0)
    return "";
  std::vector<std::string> kinds;
  for (const auto &[kind, count] : stats.awaitingByKind)
    kinds.push_back(groupedNumber(count) + " " + kind);
  return groupedNumber(stats.awaitingTriage) +
         (stats.awaitingTriage == 1 ? " failure awaits" : " failures await") +
         " triage" +
         (kinds.empty() ? "" : " (" + llvm::join(kinds, ", ") + ")") +
         ", so this is no pass. Run the campaign again to triage them.";
}

llvm::Expected<CampaignSummary> readCampaign(llvm::StringRef folder) {
  CampaignSummary campaign;
  bool hasStats = pathExists(joinPath(folder, "stats.json"));
  if (hasStats)
    if (llvm::Error error = readStats(folder).moveInto(campaign.stats))
      return error;
  std::string below = joinPath(folder, "findings");
  bool nested = isFolder(below);
  llvm::Expected<std::vector<std::string>> paths =
      listFolder(nested ? below : folder);
  if (!paths)
    return paths.takeError();
  std::vector<StoredFinding> findings;
  for (const std::string &path : *paths) {
    if (nested ? !isFolder(path) : !isFindingFolder(path))
      continue;
    if (llvm::Expected<StoredFinding> stored = readReducedFinding(path))
      findings.push_back(std::move(*stored));
    else
      campaign.unreadable.push_back(llvm::toString(stored.takeError()));
  }
  // What only the baseline has is fixed too.
  for (const std::string &path :
       llvm::expectedToOptional(listFolder(joinPath(folder, "fixed")))
           .value_or(std::vector<std::string>()))
    if (auto stored = llvm::expectedToOptional(readReducedFinding(path)))
      findings.emplace_back(std::move(*stored)).sightings.fixed = true;
  if (!hasStats && !nested && findings.empty())
    return llvm::createStringError(
        "'" + folder +
        "' is not a campaign: it has no stats.json and no findings");
  for (FindingState state :
       {FindingState::New, FindingState::Known, FindingState::Fixed}) {
    std::vector<StoredFinding> part;
    llvm::copy_if(findings, std::back_inserter(part),
                  [&](const StoredFinding &stored) {
                    return stateOf(stored.sightings) == state;
                  });
    sortByFamily(part, &StoredFinding::finding);
    llvm::append_range(campaign.findings, part);
  }
  return campaign;
}

std::string toMarkdown(const CampaignSummary &campaign) {
  const Stats &stats = campaign.stats;
  constexpr size_t kMaxRows = 20;
  TemplateData findings = TemplateData::array();
  size_t listed = 0;
  for (const StoredFinding &stored : campaign.findings)
    if (stateOf(stored.sightings) != FindingState::Known &&
        ++listed <= kMaxRows)
      findings.push_back({{"status", nameOf(stateOf(stored.sightings))},
                          {"family", stored.finding.family},
                          {"priority", stored.finding.priority},
                          {"kind", nameOf(stored.finding.failure.kind)},
                          {"summary", titleOf(stored.finding)},
                          {"step", nameOf(stored.finding.blame.step)},
                          {"hits", groupedNumber(stored.sightings.hits)},
                          {"folder", fileNameOf(stored.folder)}});
  TemplateData table = conformanceOf(campaign);
  std::string whatWorks =
      table.is_null() ? "" : "\n" + renderTemplate("conformance.md", table);
  return renderTemplate(
             "summary.md",
             {{"new", campaign.count(FindingState::New)},
              {"known", campaign.count(FindingState::Known)},
              {"fixed", campaign.count(FindingState::Fixed)},
              {"cases", groupedNumber(stats.caseCount())},
              {"cpu_time", durationText(stats.cpuSeconds)},
              {"blocks", groupedNumber(stats.totalCoverage().hit)},
              {"all_blocks", groupedNumber(stats.totalCoverage().total)},
              {"untriaged", untriagedNotice(stats)},
              {"compiler", stats.compiler},
              {"pipeline", stats.pipeline},
              {"target", stats.target},
              {"baseline", stats.baseline},
              {"more",
               listed > kMaxRows ? groupedNumber(listed - kMaxRows) : ""},
              {"has_findings", !findings.empty()},
              {"findings", findings},
              {"unreadable", campaign.unreadable}}) +
         whatWorks;
}

} // namespace tosafuzz
