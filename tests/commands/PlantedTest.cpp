// Seeded campaigns find planted bugs from scratch and blame them rightly, and
// find nothing in their repaired twins. bench/planted.sh tries them all.

#include "support/Files.h"
#include "tests/commands/Campaigns.h"
#include "tests/helpers/Command.h"
#include "tests/helpers/Paths.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

/// MLIR's own verifier crashes are findings too, but do not fail the campaign.
CommandResult hunt(const ScratchDir &out, const std::string &pass,
                   const std::string &ops, int runs) {
  return runCommand({buildPath("bin/tosafuzz-planted"), "fuzz", "--out",
                     out.path(), "--from-scratch", "--seed", "1", "--runs",
                     std::to_string(runs), "--stop-at-first", "--fail-on",
                     "miscompile,invalid-ir", "--passes", pass, "--ops", ops});
}

struct Planted {
  std::string bug;
  /// A campaign's focus, which keeps the test short.
  std::string ops;
};

void PrintTo(const Planted &planted, std::ostream *out) { *out << planted.bug; }

class PlantedTest : public ::testing::TestWithParam<Planted> {};

TEST_P(PlantedTest, IsFoundAndBlamed) {
  ScratchDir out;
  CommandResult result =
      hunt(out, "planted-" + GetParam().bug, GetParam().ops, 5000);
  ASSERT_EQ(result.status, 1) << result.out << result.err;
  std::vector<std::string> blamed;
  for (const std::string &folder :
       llvm::cantFail(listFolder(out.path("findings"))))
    blamed.emplace_back(objectIn(folder, "finding.json").at("pattern"));
  EXPECT_TRUE(llvm::is_contained(blamed, GetParam().bug)) << result.out;
}

TEST_P(PlantedTest, IsNotFoundOnceRepaired) {
  ScratchDir out;
  CommandResult result =
      hunt(out, "repaired-" + GetParam().bug, GetParam().ops, 300);
  ASSERT_EQ(result.status, 0) << result.out << result.err;
  Json stats = objectIn(out.path(), "stats.json");
  EXPECT_GT(stats.at("patterns").at(GetParam().bug), 0);
}

INSTANTIATE_TEST_SUITE_P(
    Subset, PlantedTest,
    ::testing::Values(Planted{"slice-of-pad-off-by-one", "pad,slice,add"},
                      Planted{"maximum-drops-nan", "maximum,minimum,sub"},
                      Planted{"cast-tie-away", "cast,floor,add"},
                      Planted{"reduce-sum-uninitialised", "reduce_sum,abs"}));

class PairTest : public ::testing::TestWithParam<Planted> {};

TEST_P(PairTest, TheSecondBugOfAPatternIsNew) {
  ScratchDir dir;
  const Planted &pair = GetParam();
  auto campaign = [&](const std::string &pass, const char *seed,
                      const char *folder) {
    return runCommand({buildPath("bin/tosafuzz-planted"), "fuzz", "--out",
                       dir.path(folder), "--from-scratch", "--seed", seed,
                       "--runs", "300", "--passes", pass + pair.bug, "--ops",
                       pair.ops, "--known", dir.path("corpus")});
  };
  dir.write("corpus/README", "");
  ASSERT_EQ(campaign("planted-", "1", "first").status, 1);
  Words promote = llvm::cantFail(listFolder(dir.path("first/findings")));
  promote.insert(promote.begin(), {"promote", "--to", dir.path("corpus")});
  expectRun(promote, 0);

  CommandResult again = campaign("planted-", "2", "again");
  EXPECT_EQ(again.status, 0) << again.out;
  CommandResult second = campaign("repaired-", "2", "second");
  EXPECT_EQ(second.status, 1) << second.out;
  for (const auto &[signature, finding] : findingsIn(dir.path("second")))
    EXPECT_EQ(finding.at("pattern"), pair.bug);
}

INSTANTIATE_TEST_SUITE_P(Five, PairTest,
                         ::testing::Values(Planted{"pair-by-class", "sub"},
                                           Planted{"pair-by-mode", "maximum"},
                                           Planted{"pair-by-operand",
                                                   "bitwise_xor"},
                                           Planted{"pair-by-effect", "abs"},
                                           Planted{"pair-by-value", "floor"}));

TEST(PlantedVerifier, AcceptsWhatTheStockOneRefuses) {
  ScratchDir out;
  CommandResult result = runCommand({"/usr/bin/env",
                                     "PLANT_VERIFIER_BUG=1",
                                     buildPath("bin/tosafuzz-planted"),
                                     "fuzz",
                                     "--out",
                                     out.path(),
                                     "--from-scratch",
                                     "--seed",
                                     "1",
                                     "--runs",
                                     "5000",
                                     "--stop-at-first",
                                     "--fail-on",
                                     "accepts-invalid",
                                     "--oracle",
                                     "verifier",
                                     "--ops",
                                     "clamp",
                                     "--baseline-opt",
                                     joinPath(mlirBin(), "mlir-opt")});
  EXPECT_EQ(result.status, 1) << result.err;
  EXPECT_TRUE(llvm::StringRef(result.out).contains("clamp.order"))
      << result.out;
}

TEST(PlantedPasses, AreCoveredLikeTosaItself) {
  ScratchDir out;
  CommandResult result = hunt(out, "repaired-clz-of-zero", "clz", 20);
  Json stats = objectIn(out.path(), "stats.json");
  const Json &files = stats.at("coverage");
  if (files.empty())
    GTEST_SKIP() << "no block coverage here: " << result.out;
  ASSERT_TRUE(files.contains("LoweringBugs.cpp"));
  EXPECT_GT(files.at("LoweringBugs.cpp").at("hit"), 0);
}

} // namespace
} // namespace tosafuzz::testing
