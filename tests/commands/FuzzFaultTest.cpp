// A campaign loses nothing, whatever happens around it.

#include "corpus/CaseReader.h"
#include "support/Files.h"
#include "support/Random.h"
#include "tests/commands/Campaigns.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"

#include "support/process/Usage.h"
#include <csignal>
#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>

using namespace tosafuzz;
using namespace tosafuzz::testing;

namespace {

class FuzzFaults : public ::testing::Test {
protected:
  void expectEverythingReadable() {
    auto expectCase = [](const std::string &path) {
      EXPECT_EQ(toString(readCase(path).takeError()), "");
    };
    for (const char *sub : {"corpus/", "waiting/"})
      for (const std::string &name : namesIn(out, sub))
        expectCase(out + "/" + sub + name);
    for (const std::string &name : namesIn(out, "findings")) {
      expectCase(out + "/findings/" + name + "/case.json");
      for (const char *file : {"/repro.mlir", "/repro.sh", "/issue.md"})
        EXPECT_NE(contentsOf(out + "/findings/" + name + file), "");
    }
    for (const char *sub : {"", "runs/"})
      for (const std::string &name : namesIn(out, sub))
        if (name.ends_with(".json"))
          objectIn(out, sub + name);
  }
  bool logHas(llvm::StringRef text) {
    return pathExists(log) && llvm::StringRef(contentsOf(log)).contains(text);
  }

  ScratchDir scratch;
  std::string out = scratch.path("out");
  std::string log = scratch.path("log");
};

} // namespace

TEST_F(FuzzFaults, SignalsStopItWithEverythingSaved) {
  for (int signal : {SIGINT, SIGTERM}) {
    int64_t before = casesIn(out);
    BackgroundTool tool(cleanCampaign(out, {"--time", "1h"}), log);
    ASSERT_TRUE(eventually([&] { return casesIn(out) > before; }));

    CommandResult rival = runTool(cleanCampaign(out, {"--runs", "1"}));
    EXPECT_EQ(rival.status, 2);
    EXPECT_NE(rival.err.find("in use by another campaign"), std::string::npos);

    EXPECT_EQ(tool.stop(signal), 0) << contentsOf(log);
    EXPECT_TRUE(logHas(std::to_string(casesIn(out)) + " cases in"));
  }
}

TEST_F(FuzzFaults, AWorkerThatFailsIsReplacedAndTheRunIsNotGreen) {
  BackgroundTool tool(cleanCampaign(out, {"--time", "1h"}), log);
  ASSERT_TRUE(eventually([&] { return casesIn(out) > 0; }));
  kill(tool.descendants().at(0), SIGABRT);
  ASSERT_TRUE(eventually([&] { return logHas("a bug in tosafuzz"); }));
  int64_t before = casesIn(out);
  EXPECT_TRUE(eventually([&] { return casesIn(out) > before; }));
  EXPECT_EQ(tool.stop(SIGTERM), 3);
}

/// TOSAFUZZ_FAULT_MOMENTS=100 makes this the long test.
TEST_F(FuzzFaults, KillingAnyProcessAtAnyMomentLosesNothing) {
  unsigned moments = 6;
  llvm::StringRef(std::getenv("TOSAFUZZ_FAULT_MOMENTS"))
      .getAsInteger(10, moments);
  // Orphans then become this process's children, so none can hide.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  llvm::scope_exit restore([] { prctl(PR_SET_CHILD_SUBREAPER, 0); });

  std::vector<int> ownHelpers = childrenOf(getpid());
  Random random(1);
  std::map<std::string, Json> findings;
  int64_t cases = 0;
  for (unsigned moment = 0; moment < moments;) {
    // Other operators each time, so that there are always findings to write.
    std::string ops =
        "mul," + nameOf(random.pick(allOps().take_front(60))).str();
    BackgroundTool tool({"fuzz", "--out", out, "--time", "1h", "--jobs", "2",
                         "--from-scratch", "--ops", ops, "--seed",
                         std::to_string(moment)},
                        log);
    if (moment == 0 || random.chance(0.8))
      ASSERT_TRUE(eventually([&] {
        return logHas("found ") || (moment != 0 && casesIn(out) > cases);
      }));
    for (bool last = false; !last; ++moment) {
      std::this_thread::sleep_for(std::chrono::milliseconds(random.below(400)));
      std::vector<int> victims = tool.descendants();
      last = victims.empty() || moment + 1 == moments || random.chance(0.4);
      if (!last)
        kill(random.pick(victims), SIGKILL);
    }
    EXPECT_LT(tool.stop(SIGKILL), 0) << contentsOf(log);
    EXPECT_TRUE(eventually([&] {
      waitpid(-1, nullptr, WNOHANG);
      return childrenOf(getpid()) == ownHelpers;
    })) << "a process was left behind";

    expectEverythingReadable();
    std::map<std::string, Json> now = findingsIn(out);
    for (const auto &[signature, finding] : findings)
      EXPECT_GE(now[signature].at("hits"), finding.at("hits"));
    std::string printed = contentsOf(log);
    for (llvm::StringRef line : llvm::split(printed, '\n'))
      if (line.consume_front("found "))
        EXPECT_TRUE(now.contains(line.split(' ').first.str())) << line.str();
    EXPECT_GE(casesIn(out), cases);
    findings = std::move(now);
    cases = casesIn(out);
  }
  EXPECT_FALSE(findings.empty());
  CommandResult resumed =
      runTool(cleanCampaign(out, {"--time", "1s", "--min-judged", "0"}));
  EXPECT_LE(resumed.status, 1) << resumed.err;
  EXPECT_GE(casesIn(out), cases);
  EXPECT_GE(findingsIn(out).size(), findings.size());
}

TEST_F(FuzzFaults, DamagedFilesAreNamedAndPassedOver) {
  ASSERT_EQ(runTool(cleanCampaign(out, {"--runs", "20"})).status, 0);
  scratch.write("out/corpus/torn", "\xa5not a case");
  scratch.write("out/state.json", "{");
  CommandResult result = runTool(cleanCampaign(out, {"--runs", "20"}));
  EXPECT_EQ(result.status, 0);
  EXPECT_NE(result.err.find("corpus/torn"), std::string::npos) << result.err;
  EXPECT_NE(result.err.find("state.json"), std::string::npos);
  EXPECT_EQ(namesIn(out, "set-aside").size(), 1U);
  EXPECT_EQ(casesIn(out), 40);
}

TEST_F(FuzzFaults, AFolderOfANewerFormatIsLeftAlone) {
  scratch.write("out/campaign.json", R"({"format": 99})");
  CommandResult result = runTool(cleanCampaign(out, {"--runs", "1"}));
  EXPECT_EQ(result.status, 2);
  EXPECT_NE(result.err.find("newer"), std::string::npos);
  EXPECT_EQ(namesIn(out, ""), Arguments{"campaign.json"});
}

TEST_F(FuzzFaults, AFolderThatCannotBeWrittenIsNamed) {
  std::string below = scratch.write("file", "") + "/out";
  CommandResult result = runTool(cleanCampaign(below, {"--runs", "1"}));
  EXPECT_EQ(result.status, 2);
  EXPECT_NE(result.err.find("cannot write to '" + below), std::string::npos);
}

TEST_F(FuzzFaults, AFailingWriteStopsItAndDamagesNothing) {
  ASSERT_EQ(runTool(cleanCampaign(out, {"--runs", "20"})).status, 0);
  // A limit on the size of files stands in for a full disk.
  Arguments limited = {"/bin/sh", "-c", "ulimit -f 16 && exec \"$0\" \"$@\"",
                       buildPath("bin/tosafuzz")};
  llvm::append_range(limited, cleanCampaign(out, {"--time", "1h"}));
  CommandResult result = runCommand(limited);
  EXPECT_EQ(result.status, 3);
  EXPECT_NE(result.err.find("File too large"), std::string::npos) << result.err;
  expectEverythingReadable();
  EXPECT_EQ(runTool(cleanCampaign(out, {"--runs", "5"})).status, 0);
  EXPECT_EQ(casesIn(out), 25);
}
