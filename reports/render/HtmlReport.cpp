// Every string that comes from a campaign's files passes through markupText.

#include "reports/render/HtmlReport.h"

#include "passes/Pipeline.h"
#include "reports/render/CampaignSummary.h"
#include "reports/render/Describe.h"
#include "reports/render/HtmlCharts.h"
#include "reports/render/Quoting.h"
#include "support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using llvm::formatv;

namespace tosafuzz {

static constexpr llvm::StringLiteral kStyle =
#include "templates/report.css.inc"
    ;
static constexpr llvm::StringLiteral kScript =
#include "templates/report.js.inc"
    ;

static std::string percentage(uint64_t part, uint64_t whole) {
  return whole == 0 ? "&ndash;"
                    : formatv("{0:F1}%", 100.0 * part / whole).str();
}

/// `head` and the cells are HTML already.
static std::string table(llvm::ArrayRef<llvm::StringRef> head,
                         llvm::ArrayRef<std::vector<std::string>> rows) {
  std::string html = R"(<table class="plain"><tr><th>)" +
                     llvm::join(head, "</th><th>") + "</th></tr>";
  for (const std::vector<std::string> &row : rows)
    html += "<tr><td>" + llvm::join(row, "</td><td>") + "</td></tr>\n";
  return html + "</table>";
}

static std::string code(llvm::StringRef text) {
  return "<code>" + markupText(text) + "</code>";
}

static std::string listing(llvm::StringRef title, llvm::StringRef text) {
  constexpr size_t kMaxBytes = 20'000;
  if (text.empty())
    return "";
  return formatv("<h3>{0}</h3><pre>{1}{2}</pre>", title,
                 markupText(text.rtrim().take_front(kMaxBytes)),
                 text.size() > kMaxBytes ? " &hellip;" : "");
}

static std::string diffHtml(const Blame &blame) {
  constexpr size_t kMaxLines = 200, kMaxColumns = 600;
  std::vector<std::string> lines = guiltyStep(blame);
  if (lines.empty())
    return "";
  std::string html =
      "<h3>The guilty step " + code(blame.pattern) + "</h3><pre>";
  for (llvm::StringRef line : llvm::ArrayRef(lines).take_front(kMaxLines))
    html += formatv(R"(<span class="{0}">{1}</span>)",
                    line.front() == '+'   ? "added"
                    : line.front() == '-' ? "removed"
                                          : "skipped",
                    markupText(line.take_front(kMaxColumns)));
  return html + (lines.size() > kMaxLines ? "&hellip;</pre>" : "</pre>");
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

static std::string detailsHtml(const StoredFinding &stored,
                               llvm::StringRef campaign) {
  const Finding &finding = stored.finding;
  std::string html = "<p>" + markupText(finding.failure.message) + "</p>";
  for (const std::string &sentence : caveatsOf(finding))
    html += "<p>" + markupText(sentence) + "</p>";
  html += R"(<p class="soft">)" + markupText(ruleOf(finding)) + "</p>";
  std::vector<std::vector<std::string>> rows;
  for (const Mismatch &mismatch : mismatchesOf(finding))
    rows.push_back({markupText(mismatch.where), code(mismatch.allowed),
                    code(mismatch.actual)});
  if (!rows.empty())
    html += table({"Element", "Expected", "Actual"}, rows);
  html += listing(
      "Reproducer",
      llvm::expectedToOptional(readFile(joinPath(stored.folder, "repro.mlir")))
          .value_or(""));
  html += listing("Pipeline", joinPipeline(passesOf(finding)));
  html += diffHtml(finding.blame);
  html += listing("Stack", llvm::join(finding.failure.stack, "\n"));
  html +=
      "<h3>Signature and files</h3><p>" + code(finding.signature) + "</p><p>";
  for (llvm::StringRef file :
       {"issue.md", "repro.sh", "repro.mlir", "case.json"})
    html += formatv(R"(<a href="{0}/{1}">{1}</a> &nbsp; )",
                    linkTo(stored.folder, campaign), file);
  return html + "</p>";
}

static std::string findingHtml(const StoredFinding &stored,
                               llvm::StringRef campaign) {
  const Finding &finding = stored.finding;
  const Sightings &sightings = stored.sightings;
  return formatv(
      R"(<details class="finding" id="{0}" data-signature="{1}" )"
      R"(data-status="{2}" data-kind="{3}" data-summary="{4}" )"
      R"(data-pass="{5} {6}" data-hits="{7}" data-seen="{8}"><summary>)"
      R"(<span class="status {2}">{2}</span> <span>{3}</span> )"
      R"(<span>{4} <small class="soft">{9}{10}</small></span> )"
      R"(<span>{5} <span class="soft">{6}</span></span> )"
      R"(<span>{7:N}</span> <span class="soft">{11}</span>)"
      "</summary><div>{12}</div></details>\n",
      markupText(llvm::sys::path::filename(stored.folder)),
      markupText(finding.signature), statusOf(sightings),
      nameOf(finding.failure.kind), markupText(summaryOf(finding)),
      markupText(nameOf(finding.blame.step)),
      markupText(llvm::StringRef(finding.blame.pattern).split('<').first),
      sightings.hits, sightings.firstSeenSeconds,
      finding.failure.beyondSpec ? " beyond&nbsp;spec" : "",
      finding.flaky ? " flaky" : "", durationText(sightings.firstSeenSeconds),
      detailsHtml(stored, campaign));
}

static std::string findingsHtml(const CampaignSummary &campaign,
                                llvm::StringRef folder) {
  std::string html = R"(<h2 id="findings">Findings</h2>)";
  for (const std::string &error : campaign.unreadable)
    html += R"(<p class="removed">Not readable: )" + markupText(error) + "</p>";
  if (campaign.findings.empty())
    return html + R"(<div class="card padded soft">None.</div>)";
  html += R"(<div class="filters" id="filters" hidden>
<input id="search" type="search" aria-label="Filter" placeholder="Filter by operator, pass or pattern">
<select id="kind" aria-label="Kind"><option value="">every kind</option></select>
<select id="status" aria-label="Status"><option value="">every status</option></select>
<span class="soft" id="shown"></span></div>
<div class="card" id="list"><div class="columns">
<button data-key="status">Status</button><button data-key="kind">Kind</button>
<button data-key="summary">What goes wrong</button><button data-key="pass">Pass and pattern</button>
<button data-key="hits">Hits</button><button data-key="seen">First seen</button></div>
)";
  for (const StoredFinding &stored : campaign.findings)
    html += findingHtml(stored, folder);
  return html + "</div>";
}

static std::string headerHtml(const CampaignSummary &campaign) {
  const Stats &stats = campaign.stats;
  std::string html = formatv(
      R"(<h1>tosafuzz report</h1><p class="soft">{0} of fuzzing, {1} of CPU )"
      R"(time{2}{3}</p><div class="tiles">)",
      durationText(stats.seconds), durationText(stats.cpuSeconds),
      stats.compiler.empty() ? "" : ", against ", markupText(stats.compiler));
  auto tile = [&](const std::string &figure, llvm::StringRef label) {
    html += formatv(R"(<div class="card padded"><b>{0}</b>)"
                    R"(<span class="soft">{1}</span></div>)",
                    figure, label);
  };
  tile(groupedNumber(campaign.countWithStatus("new")), "new findings");
  tile(groupedNumber(campaign.countWithStatus("known")), "known findings");
  if (size_t fixed = campaign.countWithStatus("fixed"))
    tile(groupedNumber(fixed), "fixed findings");
  tile(groupedNumber(campaign.stats.caseCount()), "cases");
  tile(percentage(campaign.stats.totalCoverage().hit,
                  campaign.stats.totalCoverage().total),
       "of blocks reached");
  tile(percentage(stats.tightElements, stats.comparedElements),
       "of values tightly checked");
  return html + "</div>";
}

static std::string panel(llvm::StringRef title, llvm::StringRef html) {
  return formatv(R"(<div class="card padded"><h3>{0}</h3>{1}</div>)", title,
                 html);
}

static std::string sideBySide(llvm::StringRef left, llvm::StringRef right) {
  return formatv(R"(<div class="pair">{0}{1}</div>)", left, right);
}

static std::string bar(uint64_t part, uint64_t whole) {
  return formatv(R"(<span class="bar"><i style="width:{0}%"></i></span> {1})",
                 100.0 * part / std::max<uint64_t>(whole, 1),
                 percentage(part, whole));
}

static std::string countsHtml(llvm::StringRef what,
                              const Stats::Counts &counts) {
  uint64_t total = 0;
  for (const auto &[name, count] : counts)
    total += count;
  std::vector<std::vector<std::string>> rows;
  for (const auto &[name, count] : counts)
    rows.push_back({markupText(name), groupedNumber(count), bar(count, total)});
  return table({what, "Cases", "Share"}, rows);
}

static std::string coverageHtml(const Stats &stats) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(stats.coverage.size());
  for (const auto &[file, blocks] : stats.coverage)
    rows.push_back({markupText(file),
                    formatv("{0:N} of {1:N}", blocks.hit, blocks.total),
                    bar(blocks.hit, blocks.total)});
  return (rows.empty() ? "" : table({"File", "Blocks", "Share"}, rows)) +
         R"(<p class="soft">)" + markupText(stats.coverageNote) + "</p>";
}

static std::string unreachedHtml(const Stats &stats) {
  std::vector<std::string> rules;
  for (const auto &[rule, counts] : stats.rules)
    if (counts.tried > 0 && counts.refused == 0)
      rules.push_back(rule);
  std::string html;
  auto list = [&](llvm::ArrayRef<std::string> names, llvm::StringRef what) {
    if (!names.empty())
      html += formatv("<details{0}><summary>{1} ({2:N})</summary>"
                      "<pre>{3}</pre></details>",
                      html.empty() ? " open" : "", what, names.size(),
                      markupText(llvm::join(names, "\n")));
  };
  list(stats.unreachedPatterns, "Rewrite patterns that never applied");
  list(stats.unreachedFunctions, "Functions that never ran");
  std::vector<std::string> reasons;
  for (const auto &[reason, count] : stats.unsupported)
    reasons.push_back(formatv("{0,10:N}  {1}", count, reason));
  std::ranges::sort(reasons, std::greater());
  list(reasons, "Reasons why cases were not judged");
  list(rules, "Broken rules that were never refused");
  return html.empty() ? R"(<p class="soft">Nothing is recorded.</p>)" : html;
}

llvm::Error writeHtmlReport(llvm::StringRef campaignFolder) {
  llvm::Expected<CampaignSummary> campaign = readCampaign(campaignFolder);
  if (!campaign)
    return campaign.takeError();
  const Stats &stats = campaign->stats;
  std::string html = formatv(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>tosafuzz: {0} new findings</title>
<style>{1}</style></head><body>
<nav><a href="#findings">Findings</a><a href="#operators">Operators</a><a href="#cases">Cases</a><a href="#coverage">Coverage</a></nav>
)",
                             campaign->countWithStatus("new"), kStyle);
  html += headerHtml(*campaign);
  html += sideBySide(
      panel("Blocks reached", plotHtml(stats, &Stats::Sample::blocks)),
      panel("Findings", plotHtml(stats, &Stats::Sample::findings)));
  html += findingsHtml(*campaign, campaignFolder);
  html += R"(<h2 id="operators">Operators by type</h2>)";
  html +=
      panel("By the type of the first operand; point at a cell for its rows",
            heatMapHtml(stats));
  html += R"(<h2 id="cases">Cases</h2>)";
  html += sideBySide(panel("Oracles", countsHtml("Oracle", stats.cases)),
                     panel("Verdicts", countsHtml("Verdict", stats.verdicts)));
  html += R"(<h2 id="coverage">Coverage</h2>)";
  html += sideBySide(panel("Reached", coverageHtml(stats)),
                     panel("Not reached", unreachedHtml(stats)));
  html += formatv("\n<script>{0}</script></body></html>\n", kScript);
  return writeFile(joinPath(campaignFolder, "report.html"), html);
}

} // namespace tosafuzz
