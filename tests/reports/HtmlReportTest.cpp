// report.html, as text and in a browser.

#include "reports/render/HtmlReport.h"
#include "reports/render/CampaignSummary.h"
#include "tests/reports/Findings.h"
#include "tosa/spec/Operators.h"

#include "llvm/Support/Program.h"

#include <gtest/gtest.h>

#include <unistd.h>

namespace tosafuzz::testing {
namespace {

using llvm::cantFail;

constexpr const char *kMarkup = R"("></pre><b class="injected">&amp;)";

/// The page of a campaign with three findings, and markup in all its strings.
std::string samplePage(const ScratchDir &dir) {
  Stats stats;
  stats.compiler = stats.coverageNote = kMarkup;
  stats.seconds = 60;
  stats.cases = stats.verdicts = stats.unsupported = {{kMarkup, 1234}};
  stats.coverage[kMarkup] = {1, 4};
  stats.unreachedFunctions = stats.unreachedPatterns = {kMarkup};
  stats.rows["abs"][toString(Op::Abs, infoOf(Op::Abs).rows[0])] = {9, 5, 1, 0};
  stats.history = {{10, 100, 1}, {50, 180, 3}};
  cantFail(writeStats(dir.path(), stats));
  for (auto [kind, hits] : {std::pair(Kind::Crash, 9),
                            {Kind::Hang, 100},
                            {Kind::RejectsValid, 20}}) {
    Finding finding =
        claimedFinding(caseFromText(kAbsProgram, Oracle::Rewrite, {"cse"}),
                       {.kind = kind, .message = kMarkup, .stack = {kMarkup}});
    finding.signature += kMarkup;
    finding.blame = {Step::ofPass(kMarkup), kMarkup, kMarkup, "before",
                     kMarkup};
    cantFail(writeFinding(dir.path("findings"), finding,
                          {kind == Kind::Hang, uint64_t(hits)}, {},
                          &sharedCompiler()));
  }
  dir.write("findings/damaged/finding.json", kMarkup);
  cantFail(writeHtmlReport(dir.path()));
  return contentsOf(dir.path("report.html"));
}

TEST(HtmlReport, IsSelfContainedAndKeepsTextAsText) {
  ScratchDir dir;
  std::string page = samplePage(dir);
  for (const char *absent : {"<b class=\"injected", "src=", "http:", "https:"})
    EXPECT_EQ(page.find(absent), std::string::npos) << absent;
  for (const char *present :
       {"1,234", "25.0%", "<polyline", "<td class=\"failing\" title=\"abs",
        "Not readable", "tosa.abs", "<span class=\"removed\">-before"})
    EXPECT_NE(page.find(present), std::string::npos) << present;
  std::string summary = toMarkdown(cantFail(readCampaign(dir.path())));
  EXPECT_TRUE(summary.starts_with("## tosafuzz: 2 new, 1 known, 0 fixed"));
  EXPECT_EQ(llvm::StringRef(summary).count("\n| new | "), 2U) << summary;
}

TEST(HtmlReport, TakesAnEmptyCampaignButNoOtherFolder) {
  ScratchDir dir;
  EXPECT_NE(llvm::toString(writeHtmlReport(dir.path())).find("not a campaign"),
            std::string::npos);
  cantFail(writeStats(dir.path(), {}));
  cantFail(writeHtmlReport(dir.path()));
  EXPECT_EQ(contentsOf(dir.path("report.html")).find("nan"), std::string::npos);
}

TEST(HtmlReport, SortsFiltersAndOpensInABrowser) {
  llvm::ErrorOr<std::string> chromium =
      llvm::sys::findProgramByName("chromium");
  if (!chromium)
    GTEST_SKIP() << "chromium is not on PATH";
  ScratchDir dir;
  std::string page = dir.write("driven.html", samplePage(dir) + R"(<script>
const seen = [];
const one = (selector) => document.querySelector(selector);
const look = () => seen.push([...document.querySelectorAll(".finding")]
    .filter((finding) => finding.checkVisibility())
    .map((finding) => finding.dataset.hits).join());
const set = (selector, value) => {
  one(selector).value = value;
  one(selector).dispatchEvent(new Event("input", {bubbles: true}));
  look();
};
look();
one("[data-key=hits]").click(); look();
one("[data-key=hits]").click(); look();
set("#status", "new");
set("#search", "LEGAL abs");
set("#search", "");
set("#kind", "crash");
seen.push(one(".finding pre").checkVisibility());
one(".finding summary").click();
seen.push(one(".finding pre").checkVisibility(), one(".injected") === null);
document.title = seen.join(" | ");
</script>)");
  std::vector<std::string> command = {*chromium,
                                      "--headless",
                                      "--disable-gpu",
                                      "--disable-quic",
                                      "--no-first-run",
                                      "--disable-background-networking",
                                      "--disable-component-update",
                                      "--disable-sync",
                                      "--user-data-dir=" + dir.path("profile"),
                                      "--dump-dom",
                                      "file://" + page};
  // Chromium's sandbox refuses to start as root.
  if (geteuid() == 0)
    command.emplace_back("--no-sandbox");
  CommandResult browser = runCommand(command);
  EXPECT_EQ(llvm::StringRef(browser.out)
                .split("<title>")
                .second.split('<')
                .first.str(),
            "9,20,100 | 100,20,9 | 9,20,100 | 9,20 | 20 | 9,20 | 9 | false | "
            "true | true")
      << browser.err;
}

} // namespace
} // namespace tosafuzz::testing
