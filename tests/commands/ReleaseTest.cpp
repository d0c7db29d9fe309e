// What was stored and scripted with the first release, in tests/data/release-1.

#include "support/Files.h"
#include "tests/commands/Campaigns.h"
#include "tests/commands/Programs.h"
#include "tests/helpers/Command.h"
#include "tests/helpers/Paths.h"
#include "tests/helpers/Wrappers.h"
#include "llvm/ADT/StringExtras.h"
#include <filesystem>

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

class Release : public ::testing::Test {
protected:
  Release() {
    std::filesystem::copy(sourcePath("tests/data/release-1"), dir.path(),
                          std::filesystem::copy_options::recursive);
  }
  ScratchDir dir;
  std::string campaign = dir.path("campaign");
  std::string corpus = dir.path("corpus");
};

TEST_F(Release, EveryFlagIsStillThere) {
  std::map<std::string, std::string> help;
  std::string flags = contentsOf(dir.path("flags.txt"));
  for (llvm::StringRef line :
       llvm::split(llvm::StringRef(flags).trim(), '\n')) {
    auto [command, rest] = line.split(' ');
    std::string &text = help[command.str()];
    if (text.empty())
      text = runTool({command.str(), "--help"}).out;
    EXPECT_NE(text.find(rest.split(' ').first), std::string::npos)
        << line.str();
  }
  EXPECT_EQ(help.size(), 10U);
}

TEST_F(Release, CheckPrintsEveryField) {
  Json old = objectIn(dir.path(), "check.json");
  Json now = Json::parse(
      runCommand({"/usr/bin/env", "-C", dir.path(), buildPath("bin/tosafuzz"),
                  "check", "checked.mlir", "--json"})
          .out);
  Json fields = old.flatten();
  for (const auto &[path, value] : fields.items())
    if (!value.is_null())
      EXPECT_EQ(now.at(Json::json_pointer(path)), value) << path;
  EXPECT_EQ(now.at("findings").at(0).at("known"), true);
  EXPECT_EQ(now.at("findings").at(0).at("priority"), 1);
  EXPECT_EQ(now.at("findings").at(0).at("family"), "fold-mul");
}

TEST_F(Release, ACampaignResumesAndKeepsItsOldNames) {
  std::map<std::string, Json> before = findingsIn(campaign);
  int64_t cases = casesIn(campaign);
  size_t entries = namesIn(campaign, "corpus").size();
  expectRun({"report", campaign, "--markdown"}, 0, {"4 new"});
  expectRun({"replay", campaign}, 0, {"still fails: 4"});
  expectRun({"fuzz", "--out", campaign, "--runs", "0", "--from-scratch"}, 1);
  EXPECT_EQ(casesIn(campaign), cases);
  EXPECT_EQ(namesIn(campaign, "corpus").size(), entries);
  EXPECT_TRUE(namesIn(campaign, "waiting").empty());

  Words names;
  for (const auto &[signature, finding] : findingsIn(campaign)) {
    EXPECT_EQ(finding.at("signature_version"), 3);
    names.push_back(signature);
    llvm::append_range(names, finding.at("former_signatures").get<Words>());
  }
  for (const auto &[signature, finding] : before) {
    EXPECT_TRUE(llvm::is_contained(names, signature)) << signature;
  }
  for (const std::string &name : llvm::cantFail(
           listFolder(sourcePath("tests/data/release-1/campaign/findings"))))
    expectRun({"repro", joinPath(campaign, "findings/" + fileNameOf(name))}, 1);
}

TEST_F(Release, ACorpusReplaysAndMakesItsBugsKnown) {
  expectRun({"replay", corpus}, 0, {"still fails: 2"});
  Words resume{"fuzz", "--out",          campaign,  "--runs",
               "0",    "--from-scratch", "--known", corpus};
  expectRun(resume, 1, {"2 known"});
  expectRun({"replay", corpus, "--update"}, 0);
  for (const std::string &name : namesIn(dir.path(), "corpus"))
    EXPECT_EQ(objectIn(corpus, name + "/entry.json").at("signature_version"),
              3);
  expectRun(resume, 1, {"2 known"});
}

TEST_F(Release, AnEntryMayStateItsFamily) {
  for (const std::string &name : namesIn(dir.path(), "corpus"))
    expectRun({"promote", joinPath(corpus, name), "--family", "our-ticket-7"},
              0);
  expectRun({"check", dir.path("checked.mlir"), "--known", corpus}, 1,
            {"family our-ticket-7"});
}

} // namespace
} // namespace tosafuzz::testing
