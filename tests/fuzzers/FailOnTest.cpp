#include "fuzzers/campaign/FailOn.h"
#include "fuzzers/campaign/Display.h"

#include <gtest/gtest.h>

using namespace tosafuzz;

static bool fails(const std::vector<std::string> &failOn, Kind kind,
                  bool flaky = false, Sightings sightings = {}) {
  StoredFinding stored{.sightings = sightings};
  stored.finding.failure.kind = kind;
  stored.finding.flaky = flaky;
  return llvm::cantFail(FailOn::parse(failOn)).failsOn(stored);
}

TEST(FailOn, ByDefaultFailsOnSolidNewFindings) {
  EXPECT_TRUE(fails({}, Kind::Crash));
  EXPECT_FALSE(fails({}, Kind::LoweringMissing));
  EXPECT_FALSE(fails({}, Kind::Crash, /*flaky=*/true));
  EXPECT_FALSE(fails({}, Kind::Crash, false, {.known = true}));
  EXPECT_FALSE(fails({}, Kind::Crash, false, {.fixed = true}));
}

TEST(FailOn, FailOnChoosesTheKinds) {
  EXPECT_FALSE(fails({"miscompile"}, Kind::Crash));
  EXPECT_TRUE(fails({"hang", "lowering-missing"}, Kind::LoweringMissing));
  EXPECT_TRUE(fails({"flaky"}, Kind::Crash, /*flaky=*/true));
  EXPECT_TRUE(fails({"all"}, Kind::LoweringMissing, /*flaky=*/true));
  EXPECT_FALSE(fails({"none"}, Kind::Miscompile));
  EXPECT_NE(toString(FailOn::parse({"typo"}).takeError()).find("miscompile"),
            std::string::npos);
}

TEST(FailOn, ARunThatJudgedLittleIsNotHealthy) {
  Stats run;
  EXPECT_NE(toString(FailOn().checkHealth(run)), "");
  run.cases = {{"rewrite", 100}};
  run.verdicts = {{"pass", 30}, {"unsupported", 70}};
  EXPECT_EQ(toString(FailOn().checkHealth(run)), "");
  run.verdicts = {{"pass", 10}, {"unsupported", 90}};
  run.unsupported = {{"rare", 1}, {"no such pass", 89}};
  EXPECT_NE(toString(FailOn().checkHealth(run)).find("no such pass"),
            std::string::npos);
}

TEST(FailOn, AFailureOfTheToolIsNotHealthy) {
  Stats run{.cases = {{"rewrite", 100}}};
  run.toolErrors = {{"cannot fork", 1}};
  EXPECT_NE(toString(FailOn().checkHealth(run)).find("cannot fork"),
            std::string::npos);
}

TEST(Durations, ParseAndPrint) {
  EXPECT_EQ(parseDuration("90"), 90);
  EXPECT_EQ(parseDuration("500ms"), 0.5);
  EXPECT_EQ(parseDuration("1.5m"), 90);
  EXPECT_EQ(parseDuration("1d1h30m"), 91800);
  for (const char *bad : {"", "m", "-1s", "10x", "1h30", "1..2s", "nan"})
    EXPECT_EQ(parseDuration(bad), std::nullopt) << bad;
  EXPECT_EQ(formatDuration(59.4), "59s");
  EXPECT_EQ(formatDuration(125), "2m05s");
  EXPECT_EQ(formatDuration(12000), "3h20m");
}
