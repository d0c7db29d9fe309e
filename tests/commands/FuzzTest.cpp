// `tosafuzz fuzz` and `tosafuzz merge`, when nothing goes wrong around them.

#include "corpus/CaseReader.h"
#include "support/Files.h"
#include "tests/commands/Campaigns.h"

#include <gtest/gtest.h>

using namespace tosafuzz;
using namespace tosafuzz::testing;

namespace {

class Fuzz : public ::testing::Test {
protected:
  /// An mlir-opt whose input first goes through a `sed` script.
  std::string wrapper(llvm::StringRef name, const std::string &script) {
    std::string path = scratch.path(name);
    llvm::cantFail(writeFile(path,
                             "#!/bin/sh\nsed '" + script + "' | '" + mlirBin() +
                                 "/mlir-opt' \"$@\"\n",
                             /*executable=*/true));
    return path;
  }
  /// A campaign of one small case, since each step of an external compiler's
  /// triage starts a process.
  CommandResult tryOr(const std::string &folder, Arguments flags) {
    std::string file = scratch.write("or.mlir", R"(
func.func @main(%x: tensor<i32> {tosafuzz.input = dense<1> : tensor<i32>}) -> tensor<i32> {
  %0 = tosa.bitwise_or %x, %x : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
})");
    llvm::append_range(flags, Arguments{"--runs", "1", "--passes", "cse",
                                        "--start-from", file});
    return runTool(cleanCampaign(folder, flags));
  }
  static std::map<std::string, int64_t> hitsIn(const std::string &folder) {
    std::map<std::string, int64_t> hits;
    for (const auto &[signature, finding] : findingsIn(folder))
      hits[signature] = finding.at("hits");
    return hits;
  }

  ScratchDir scratch;
  std::string out = scratch.path("a folder's name");
  std::string second = scratch.path("second");
  std::string xorForOr = "s/tosa.bitwise_or/tosa.bitwise_xor/";
};

} // namespace

TEST_F(Fuzz, ACleanRunIsGreenAndWritesItsFigures) {
  CommandResult result =
      runTool(cleanCampaign(out, {"--runs", "101", "--jobs", "2"}));
  EXPECT_EQ(result.status, 0) << result.out << result.err;
  EXPECT_EQ(result.out.find('\033'), std::string::npos);
  EXPECT_EQ(casesIn(out), 101);
  Json stats = objectIn(out, "stats.json");
  EXPECT_GT(stats.at("verdicts").at("pass"), 90);
  EXPECT_GT(stats.at("cpu_seconds"), 0);
  EXPECT_EQ(stats.at("sharpness"), 1);
  EXPECT_GT(stats.at("rules").size(), 50U);
  EXPECT_FALSE(contentsOf(out + "/report.html").empty());
  ASSERT_FALSE(namesIn(out, "corpus").empty());
  for (const std::string &name : namesIn(out, "corpus"))
    EXPECT_EQ(toString(readCase(out + "/corpus/" + name).takeError()), "");
}

TEST_F(Fuzz, TheSameSeedRepeatsExactly) {
  for (const std::string &folder : {out, second})
    ASSERT_EQ(runTool(buggyCampaign(folder, {"--runs", "120"})).status, 1);
  EXPECT_EQ(namesIn(out, "corpus"), namesIn(second, "corpus"));
  EXPECT_EQ(hitsIn(out), hitsIn(second));
  for (const char *field : {"verdicts", "origins", "rows"})
    EXPECT_EQ(objectIn(out, "stats.json")[field],
              objectIn(second, "stats.json")[field]);
}

TEST_F(Fuzz, AFindingStaysNewUntilItIsPromoted) {
  CommandResult first = runTool(buggyCampaign(out, {"--runs", "120"}));
  ASSERT_EQ(first.status, 1) << first.out << first.err;
  EXPECT_NE(first.out.find("tosafuzz repro '"), std::string::npos);
  EXPECT_EQ(runTool(cleanCampaign(out, {"--runs", "10"})).status, 1);
  EXPECT_EQ(casesIn(out), 130);
  EXPECT_EQ(
      runTool(cleanCampaign(out, {"--runs", "1", "--fail-on", "hang"})).status,
      0);

  for (const std::string &name : namesIn(out, "findings"))
    ASSERT_EQ(
        runTool({"promote", out + "/findings/" + name, "--to", second}).status,
        0);
  EXPECT_EQ(
      runTool(cleanCampaign(out, {"--runs", "1", "--known", second})).status,
      0);
  for (const auto &[signature, finding] : findingsIn(out))
    EXPECT_EQ(finding.at("known"), true) << signature;
}

TEST_F(Fuzz, StopsAtTheFirstFinding) {
  EXPECT_EQ(
      runTool(buggyCampaign(out, {"--time", "1h", "--stop-at-first"})).status,
      1);
}

TEST_F(Fuzz, TheControlRunKeepsNoCorpus) {
  EXPECT_EQ(
      runTool(cleanCampaign(out, {"--runs", "50", "--no-feedback"})).status, 0);
  EXPECT_TRUE(namesIn(out, "corpus").empty());
}

TEST_F(Fuzz, StartsFromAUsersProgramsAndPassesOverTheBadOnes) {
  std::string file = scratch.write("lit.mlir", R"(func.func @broken(
// -----
func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = tosa.erf %x : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
})");
  CommandResult result =
      runTool(cleanCampaign(out, {"--runs", "40", "--start-from", file}));
  EXPECT_NE(result.err.find("not starting from"), std::string::npos);
  Json stats = objectIn(out, "stats.json");
  EXPECT_GT(stats.at("rows").at("erf").at("f32->f32").at("tried"), 20);
}

TEST_F(Fuzz, JudgingTooLittleIsNotGreen) {
  std::string refuser = scratch.path("refuser");
  llvm::cantFail(
      writeFile(refuser, "#!/bin/sh\nexit 77\n", /*executable=*/true));
  CommandResult result =
      runTool({"fuzz", "--out", out, "--runs", "5", "--run", refuser});
  EXPECT_EQ(result.status, 3);
  EXPECT_NE(result.err.find("--min-judged"), std::string::npos) << result.err;
}

TEST_F(Fuzz, BadFlagsAreNamedAndCreateNothing) {
  for (Arguments flags :
       std::vector<Arguments>{{"--time", "soon"},
                              {"--ops", "multiply"},
                              {"--types", "f33"},
                              {"--fail-on", "typo"},
                              {"--runs", "-1"},
                              {"--known", "/no/such/corpus"},
                              {"--start-from", "/no/such.mlir"}}) {
    CommandResult result = runTool({"fuzz", "--out", out, flags[0], flags[1]});
    EXPECT_EQ(result.status, 2) << flags[0];
    EXPECT_NE(result.err.find(flags[1]), std::string::npos) << result.err;
    EXPECT_FALSE(pathExists(out));
  }
}

TEST_F(Fuzz, AChangeOfCompilerRechecksTheFindings) {
  CommandResult broken = tryOr(out, {"--opt", wrapper("opt", xorForOr)});
  ASSERT_EQ(broken.status, 1) << broken.out << broken.err;
  CommandResult mended = runTool(
      cleanCampaign(out, {"--runs", "0", "--opt", mlirBin() + "/mlir-opt"}));
  EXPECT_EQ(mended.status, 0) << mended.out << mended.err;
  for (const auto &[signature, finding] : findingsIn(out))
    EXPECT_EQ(finding.at("fixed"), true) << signature;
}

TEST_F(Fuzz, ABaselineTellsWhatAChangeBrokeFromWhatItFixed) {
  std::string bad = wrapper("bad", xorForOr);

  EXPECT_EQ(
      tryOr(out, {"--opt", bad, "--baseline-opt", mlirBin() + "/mlir-opt"})
          .status,
      1);
  EXPECT_EQ(tryOr(second, {"--opt", bad, "--baseline-opt", bad}).status, 0);
  EXPECT_TRUE(findingsIn(second).empty());
  CommandResult fixing = tryOr(scratch.path("third"), {"--baseline-opt", bad});
  EXPECT_EQ(fixing.status, 0);
  EXPECT_NE(fixing.out.find("Fixed since the baseline"), std::string::npos)
      << fixing.out;
}

TEST_F(Fuzz, MergeAddsEachCountOnce) {
  ASSERT_EQ(runTool(buggyCampaign(out, {"--runs", "120"})).status, 1);
  ASSERT_EQ(
      runTool(buggyCampaign(second, {"--runs", "80", "--seed", "2"})).status,
      1);
  std::map<std::string, int64_t> sum = hitsIn(out);
  for (const auto &[signature, hits] : hitsIn(second))
    sum[signature] += hits;

  std::string joined = scratch.path("joined");
  EXPECT_EQ(runTool({"merge", out, second, out, "--out", joined}).status, 0);
  EXPECT_EQ(
      runTool({"merge", second, "--out", joined, "--fail-on", "miscompile"})
          .status,
      1);
  EXPECT_EQ(casesIn(joined), 200);
  EXPECT_EQ(hitsIn(joined), sum);
  EXPECT_LT(namesIn(joined, "corpus").size(),
            namesIn(out, "corpus").size() + namesIn(second, "corpus").size());

  // A shard that goes on from the joined campaign brings only its own counts.
  EXPECT_EQ(runTool({"merge", joined, "--out", out}).status, 0);
  EXPECT_EQ(runTool(cleanCampaign(out, {"--runs", "7"})).status, 1);
  EXPECT_EQ(runTool({"merge", out, "--out", joined}).status, 0);
  EXPECT_EQ(casesIn(joined), 207);
}

TEST_F(Fuzz, MergeRefusesWhatIsNoCampaign) {
  CommandResult result = runTool({"merge", scratch.path(), "--out", out});
  EXPECT_EQ(result.status, 2);
  EXPECT_NE(result.err.find("not a campaign"), std::string::npos);
}

TEST_F(Fuzz, MergesAndRenamesFindingsOfTheFirstRecipe) {
  const std::string before =
      "miscompile/ArgMaxConverter/argmax/dynamic+float/shape";
  const std::string after = "mishandled/ArgMaxConverter/argmax/dynamic";
  CommandResult merged =
      runTool({"merge", sourcePath("tests/data/campaign-v1"), "--out", out});
  ASSERT_EQ(merged.status, 0) << merged.err;
  int64_t hits = hitsIn(out).at(before);
  EXPECT_GT(hits, 0);
  EXPECT_EQ(runTool(cleanCampaign(out, {"--runs", "0"})).status, 1);
  EXPECT_EQ(hitsIn(out), (std::map<std::string, int64_t>{{after, hits}}));
  EXPECT_EQ(casesIn(out), 3);
}

TEST_F(Fuzz, ResumesAFolderOfFormatOne) {
  scratch.write("second/campaign.json", R"({"format": 1})");
  scratch.write("second/runs/old.json",
                R"({"format": 1, "cases": {"shapes": 40}})");
  scratch.write(
      "second/state.json",
      R"({"format": 1, "fingerprint": "1F", "keys": {"a": [18446744073709551615]},
      "groups": [[1, 2, 1]], "waiting_hits": [[3, 4]], "layout": 5, "blocks": [6]})");
  CommandResult result = runTool(cleanCampaign(second, {"--runs", "2"}));
  EXPECT_EQ(result.err, "");
  EXPECT_EQ(casesIn(second), 42);
}
