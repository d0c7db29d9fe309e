#include "reports/render/HtmlReport.h"

#include "passes/Pipeline.h"
#include "reports/render/CampaignSummary.h"
#include "reports/render/Conformance.h"
#include "reports/render/Describe.h"
#include "reports/render/FamilyIssues.h"
#include "reports/render/HtmlCharts.h"
#include "reports/render/Reasoning.h"
#include "reports/render/Title.h"
#include "support/Files.h"
#include "support/Json.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace tosafuzz {

static std::string percentage(uint64_t part, uint64_t whole) {
  return whole == 0 ? "\u2013" : formatv("{0:F1}%", 100.0 * part / whole).str();
}

static std::string listing(llvm::StringRef text) {
  constexpr size_t kMaxBytes = 20'000;
  return text.rtrim().take_front(kMaxBytes).str() +
         (text.size() > kMaxBytes ? " \u2026" : "");
}

static TemplateData diffData(const Blame &blame) {
  constexpr size_t kMaxLines = 200, kMaxColumns = 600;
  std::vector<std::string> lines = guiltyStep(blame);
  if (lines.size() > kMaxLines) {
    lines.resize(kMaxLines);
    lines.emplace_back("\u2026");
  }
  TemplateData diff = TemplateData::array();
  for (llvm::StringRef line : lines)
    diff.push_back({{"style", line.front() == '+'   ? "added"
                              : line.front() == '-' ? "removed"
                                                    : "skipped"},
                    {"text", line.take_front(kMaxColumns)}});
  return diff;
}

/// The folder as a URL relative to the page.
static std::string linkTo(llvm::StringRef folder, llvm::StringRef campaign) {
  std::string url = "./";
  for (char c : folder.drop_front(campaign.size()).ltrim('/'))
    url += llvm::isAlnum(c) || llvm::StringRef("/-_.").contains(c)
               ? std::string(1, c)
               : "%" + llvm::toHex(llvm::StringRef(&c, 1));
  return url;
}

static TemplateData findingData(const StoredFinding &stored,
                                llvm::StringRef campaign) {
  const Finding &finding = stored.finding;
  const Sightings &sightings = stored.sightings;
  TemplateData mismatches = TemplateData::array();
  for (const MismatchRow &mismatch : mismatchesOf(finding))
    mismatches.push_back({{"where", mismatch.where},
                          {"allowed", mismatch.allowed},
                          {"actual", mismatch.actual}});
  TemplateData diff = diffData(finding.blame);
  std::string program =
      llvm::expectedToOptional(readFile(joinPath(stored.folder, "repro.mlir")))
          .value_or("");
  return {{"name", fileNameOf(stored.folder)},
          {"signature", finding.signature},
          {"family", finding.family},
          {"priority", finding.priority},
          {"status", nameOf(stateOf(sightings))},
          {"kind", nameOf(finding.failure.kind)},
          {"summary", headlineOf(finding)},
          {"compiler", finding.compiler},
          {"step", nameOf(finding.blame.step)},
          {"pattern", finding.blame.pattern},
          {"short_pattern",
           llvm::StringRef(finding.blame.pattern).split('<').first},
          {"hits", std::to_string(sightings.hits)},
          {"hits_text", groupedNumber(sightings.hits)},
          {"seen", sightings.firstSeenSeconds},
          {"seen_text", durationText(sightings.firstSeenSeconds)},
          {"beyond_spec", finding.failure.beyondSpec},
          {"flaky", finding.flaky},
          {"message", finding.failure.message},
          {"caveats", caveatsOf(finding)},
          {"rule", ruleOf(finding)},
          {"has_mismatches", !mismatches.empty()},
          {"mismatches", mismatches},
          {"program", listing(program)},
          {"pipeline", listing(joinPipeline(passesOf(finding)))},
          {"has_diff", !diff.empty()},
          {"diff", diff},
          {"stack", listing(llvm::join(finding.failure.stack, "\n"))},
          {"link", linkTo(stored.folder, campaign)},
          {"files", {"issue.md", "repro.sh", "repro.mlir", "case.json"}}};
}

static TemplateData tilesOf(const CampaignSummary &campaign) {
  const Stats &stats = campaign.stats;
  TemplateData tiles;
  auto add = [&](const std::string &figure, const std::string &label) {
    tiles.push_back({{"figure", figure}, {"label", label}});
  };
  for (FindingState state :
       {FindingState::New, FindingState::Known, FindingState::Fixed})
    if (campaign.count(state) > 0 || state != FindingState::Fixed)
      add(groupedNumber(campaign.count(state)),
          nameOf(state).str() + " findings");
  add(groupedNumber(stats.caseCount()), "cases");
  if (stats.totalCoverage().total != 0)
    add(percentage(stats.totalCoverage().hit, stats.totalCoverage().total),
        "of blocks reached");
  add(percentage(stats.tightElements, stats.comparedElements),
      "of values tightly checked");
  return tiles;
}

/// A row of shares.html.
static TemplateData shareRow(const std::string &name, const std::string &amount,
                             uint64_t part, uint64_t whole) {
  return {{"name", name},
          {"amount", amount},
          {"width", 100.0 * part / std::max<uint64_t>(whole, 1)},
          {"share", percentage(part, whole)}};
}

static TemplateData countsData(llvm::StringRef what,
                               const Stats::Counts &counts) {
  uint64_t total = 0;
  for (const auto &[name, count] : counts)
    total += count;
  TemplateData rows;
  for (const auto &[name, count] : counts)
    rows.push_back(shareRow(name, groupedNumber(count), count, total));
  return {{"what", what}, {"unit", "Cases"}, {"rows", rows}};
}

static TemplateData coverageData(const Stats &stats) {
  if (stats.coverage.empty())
    return nullptr;
  TemplateData rows;
  for (const auto &[file, blocks] : stats.coverage)
    rows.push_back(shareRow(file,
                            formatv("{0:N} of {1:N}", blocks.hit, blocks.total),
                            blocks.hit, blocks.total));
  return {{"what", "File"}, {"unit", "Blocks"}, {"rows", rows}};
}

static TemplateData unreachedData(const Stats &stats) {
  std::vector<std::string> rules, reasons;
  for (const auto &[rule, counts] : stats.rules)
    if (counts.tried > 0 && counts.refused == 0)
      rules.push_back(rule);
  for (const auto &[reason, count] : stats.unsupported)
    reasons.push_back(formatv("{0,10:N}  {1}", count, reason));
  std::ranges::sort(reasons, std::greater());
  TemplateData lists = TemplateData::array();
  auto add = [&](llvm::ArrayRef<std::string> names, llvm::StringRef what) {
    if (!names.empty())
      lists.push_back({{"open", lists.empty()},
                       {"what", what},
                       {"count", groupedNumber(names.size())},
                       {"names", llvm::join(names, "\n")}});
  };
  add(stats.unreachedPatterns, "Rewrite patterns that never applied");
  add(stats.unreachedFunctions, "Functions that never ran");
  add(reasons, "Reasons why cases were not judged");
  add(rules, "Broken rules that were never refused");
  return lists;
}

static llvm::Error writeConformance(llvm::StringRef folder,
                                    const TemplateData &table) {
  if (llvm::Error error = writeFile(joinPath(folder, "conformance.json"),
                                    jsonText(table, 1) + "\n"))
    return error;
  return writeFile(joinPath(folder, "conformance.md"),
                   renderTemplate("conformance.md", table));
}

llvm::Error writeHtmlReport(llvm::StringRef campaignFolder) {
  llvm::Expected<CampaignSummary> campaign = readCampaign(campaignFolder);
  if (!campaign)
    return campaign.takeError();
  const Stats &stats = campaign->stats;
  TemplateData findings = TemplateData::array();
  std::pair<FindingState, std::string> group;
  for (const StoredFinding &stored : campaign->findings) {
    findings.push_back(findingData(stored, campaignFolder));
    std::pair own(stateOf(stored.sightings), stored.finding.family);
    if (std::exchange(group, own) != own || findings.size() == 1)
      findings.back()["opens_group"] = true;
    if (!stored.sightings.fixed)
      findings.back()["family_issue"] = familyIssuePath(own.second);
  }
  if (llvm::Error error = writeFamilyIssues(campaignFolder, *campaign))
    return error;
  TemplateData plots = {plotOf(stats, &Stats::Sample::blocks),
                        plotOf(stats, &Stats::Sample::findings)};
  plots[0]["title"] = "Blocks reached";
  plots[1]["title"] = "Findings";
  TemplateData conformance = conformanceOf(*campaign);
  if (!conformance.is_null())
    if (llvm::Error error = writeConformance(campaignFolder, conformance))
      return error;
  return writeFile(
      joinPath(campaignFolder, "report.html"),
      renderTemplate(
          "report.html",
          {{"new_count", campaign->count(FindingState::New)},
           {"time", stats.seconds == 0 ? "" : durationText(stats.seconds)},
           {"cpu_time", durationText(stats.cpuSeconds)},
           {"compiler", stats.compiler},
           {"pipeline_under_test", stats.pipeline},
           {"target", stats.target},
           {"baseline", stats.baseline},
           {"untriaged", untriagedNotice(stats)},
           {"tiles", tilesOf(*campaign)},
           {"plots", plots},
           {"unreadable", campaign->unreadable},
           {"has_findings", !findings.empty()},
           {"findings", findings},
           {"conformance", conformance},
           {"heat", conformance.is_null() ? heatMapOf(stats) : nullptr},
           {"counts",
            {countsData("Oracle", stats.cases),
             countsData("Verdict", stats.verdicts)}},
           {"coverage", coverageData(stats)},
           {"coverage_note", stats.coverageNote},
           {"unreached", unreachedData(stats)}}));
}

} // namespace tosafuzz
