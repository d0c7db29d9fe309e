#include "fuzzers/campaign/Display.h"

#include "fuzzers/campaign/CampaignFolder.h"
#include "reports/render/Title.h"
#include "support/Quoting.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include "reports/render/CampaignSummary.h"
#include "triage/Family.h"
#include <cmath>
#include <cstdio>
#include <unistd.h>

using llvm::formatv;

namespace tosafuzz {

static constexpr llvm::StringLiteral kBold = "1";
static constexpr llvm::StringLiteral kFaint = "2";
static constexpr llvm::StringLiteral kRed = "1;31";
static constexpr llvm::StringLiteral kGreen = "32";

std::string formatDuration(double seconds) {
  auto whole = std::llround(std::max(seconds, 0.0));
  if (whole < 60)
    return formatv("{0}s", whole);
  if (whole < 3600)
    return formatv("{0}m{1,0+2}s", whole / 60, whole % 60);
  return formatv("{0}h{1,0+2}m", whole / 3600, whole / 60 % 60);
}

std::optional<double> parseDuration(llvm::StringRef text) {
  static constexpr std::pair<llvm::StringLiteral, double> kUnits[] = {
      {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
  double total = 0;
  do {
    llvm::StringRef digits =
        text.take_while([](char c) { return llvm::isDigit(c) || c == '.'; });
    double amount = 0;
    if (digits.empty() || !llvm::to_float(digits, amount))
      return std::nullopt;
    text = text.drop_front(digits.size());
    const auto *unit = llvm::find_if(kUnits, [&](const auto &each) {
      return text.consume_front(each.first);
    });
    if (unit == std::end(kUnits) && (!text.empty() || total != 0))
      return std::nullopt;
    total += amount * (unit == std::end(kUnits) ? 1 : unit->second);
  } while (!text.empty());
  return total;
}

/// Through stdio, because LLVM's streams end the program when a pipe closes.
static void print(llvm::StringRef text, FILE *stream = stdout) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

static llvm::StringRef environment(const char *name) {
  return std::getenv(name);
}

static llvm::StringRef statusOf(const StoredFinding &stored) {
  return stored.sightings.fixed   ? "fixed"
         : stored.sightings.known ? "known"
         : stored.finding.flaky   ? "flaky"
                                  : "new";
}

static std::string countFindings(const CampaignFolder &folder) {
  std::map<llvm::StringRef, size_t> counts;
  for (const auto &[signature, stored] : folder.findings.bySignature)
    ++counts[statusOf(stored)];
  std::string text =
      formatv("{0} new, {1} known", counts["new"], counts["known"]);
  for (llvm::StringRef status : {"flaky", "fixed"})
    if (counts[status] != 0)
      text += formatv(", {0} {1}", counts[status], status);
  if (!folder.waiting.empty())
    text += formatv(", {0} failures await triage", folder.waiting.size());
  return text;
}

static std::string describeCoverage(const CampaignFolder &folder) {
  uint64_t total = 0;
  if (folder.coverage.map)
    for (const Coverage::Function &function : folder.coverage.map->functions)
      total += function.blockCount;
  std::string corpus = formatv("{0} corpus entries", folder.corpusEntries);
  if (total == 0)
    return corpus;
  return formatv("{0} of {1} blocks, {2}", folder.coverage.reached.size(),
                 total, corpus);
}

Display::Display()
    : live(isatty(STDOUT_FILENO) != 0 && environment("TERM") != "dumb"),
      colour(live && environment("NO_COLOR").empty()) {}

std::string Display::paint(llvm::StringRef code, llvm::StringRef text) const {
  return colour ? ("\033[" + code + "m" + text + "\033[0m").str() : text.str();
}

void Display::erasePanel() {
  if (panelLines != 0)
    print(formatv("\r\033[{0}A\033[J", std::exchange(panelLines, 0)).str());
}

void Display::say(llvm::StringRef line) {
  erasePanel();
  print(line.str() + "\n");
}

void Display::warn(llvm::StringRef line) {
  erasePanel();
  print("tosafuzz: warning: " + line.str() + "\n", stderr);
}

void Display::announce(const StoredFinding &stored, bool fixedByChange) {
  if (fixedByChange)
    say(paint(kGreen, "only the baseline has ") + stored.finding.signature);
  else if (!stored.sightings.known)
    say(paint(kRed, "found ") + stored.finding.signature +
        (stored.finding.flaky ? " (flaky)" : ""));
}

void Display::show(const CampaignStatus &status, const CampaignFolder &folder) {
  const Stats &run = status.run;
  std::string time = formatDuration(run.seconds);
  if (status.secondsLeft)
    time += ", " + formatDuration(*status.secondsLeft) + " left";
  if (status.runsLeft)
    time += formatv(", {0} cases left", *status.runsLeft);
  std::vector<std::string> rates;
  double seconds = std::max(run.seconds, 1e-3);
  for (Oracle oracle : allOracles())
    if (auto count = run.cases.find(nameOf(oracle).str());
        count != run.cases.end())
      rates.push_back(
          formatv("{0} {1:F0}/s", count->first, count->second / seconds));
  std::string quiet =
      "last discovery " + formatDuration(status.quietSeconds) + " ago";
  if (!live)
    return say(formatv("[{0}] {1} cases ({2}); {3}; {4}; {5}", time,
                       run.caseCount(), llvm::join(rates, ", "),
                       describeCoverage(folder), countFindings(folder), quiet)
                   .str());

  std::pair<llvm::StringRef, std::string> rows[] = {
      {"time    ", time + "; " + quiet},
      {"cases   ",
       formatv("{0}, {1:F0}/s", run.caseCount(), run.caseCount() / seconds)},
      {"oracles ", llvm::join(rates, ", ")},
      {"coverage", describeCoverage(folder)},
      {"findings", countFindings(folder)}};
  // Wrapping is off while it is drawn, so that each row is one line to erase.
  std::string panel = "\033[?7l\n";
  for (const auto &[label, text] : rows)
    panel += paint(kBold, label) + "  " + text + "\n";
  erasePanel();
  print(panel + "\033[?7h");
  panelLines = std::size(rows) + 1;
}

void Display::tabulate(llvm::StringRef title,
                       const std::map<std::string, StoredFinding> &findings,
                       llvm::StringRef status) {
  std::vector<const StoredFinding *> listed;
  for (const auto &[signature, stored] : findings)
    if (statusOf(stored) == status)
      listed.push_back(&stored);
  sortByFamily(listed, &StoredFinding::finding);
  // The page has them all, and this has to fit one screen.
  size_t shown = std::min<size_t>(listed.size(), status == "new" ? 8 : 2);
  std::string text;
  llvm::StringRef family;
  for (const StoredFinding &stored :
       llvm::make_pointee_range(llvm::ArrayRef(listed).take_front(shown))) {
    const Finding &finding = stored.finding;
    if (std::exchange(family, finding.family) != finding.family)
      text += " " + oneLine(family) + "\n";
    text += formatv("  P{0} {1}\n", finding.priority, titleOf(finding));
    text += paint(kFaint, "    tosafuzz repro " + pathArgument(stored.folder)) +
            "\n";
  }
  if (shown < listed.size())
    text += formatv(" and {0} more in the report\n", listed.size() - shown);
  if (!text.empty())
    print("\n" + paint(kBold, title) + "\n" + text);
}

void Display::summarize(const CampaignFolder &folder, const Stats &totals) {
  erasePanel();
  const auto &findings = folder.findings.bySignature;
  tabulate("Known findings", findings, "known");
  tabulate("Findings that no longer fail", findings, "fixed");
  for (llvm::StringRef status : {"known", "new"})
    tabulate(status == "new" ? "Fixed since the baseline"
                             : "Known, and fixed since the baseline",
             folder.onlyInBaseline.bySignature, status);
  tabulate("Flaky findings", findings, "flaky");
  tabulate("New findings", findings, "new");

  say(formatv("\n{0} cases in {1} ({2} of CPU); {3}", totals.caseCount(),
              formatDuration(totals.seconds), formatDuration(totals.cpuSeconds),
              describeCoverage(folder))
          .str());
  say(paint(kBold, "Findings: ") + countFindings(folder));
  if (!folder.waiting.empty())
    say(paint(kRed, untriagedNotice(totals)));
  say(paint(kBold, "Report: ") + folder.pathOf("report.html"));
}

} // namespace tosafuzz
