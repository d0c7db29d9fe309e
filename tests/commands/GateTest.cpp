// Exit status 0 means that something was checked, and nothing was wrong.

#include "support/Files.h"
#include "tests/commands/Campaigns.h"
#include "tests/commands/Programs.h"
#include "tests/helpers/Command.h"
#include "tests/helpers/Paths.h"
#include "tests/helpers/Wrappers.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

class Gate : public ::testing::Test {
protected:
  ScratchDir dir;
  std::string out = dir.path("out");
  std::string stock = mlirBin() + "/mlir-opt";
};

TEST_F(Gate, PastedFlagsMeanWhatTheyMeanToMlirOpt) {
  for (const char *passes :
       {"--pass-pipeline=builtin.module(func.func(canonicalize))",
        "--pass-pipeline='builtin.module(cse, canonicalize)'",
        "--cse --canonicalize", "-canonicalize=\"top-down=false\""})
    expectRun({"check", "-", std::string("--passes=") + passes}, 1,
              {"miscompile/fold/mul"}, kMisfoldedProgram);
  expectRun({"check", "-", "--passes=--cse model.mlir"}, 2, {"'model.mlir'"},
            kMisfoldedProgram);
}

TEST_F(Gate, ACrashIsReportedHoweverShortTheCampaign) {
  std::string crashing = writeWrapper(dir, "crashing", R"sh(ir=$(cat)
case $ir in *tosa.sub* | *tosa.abs*) kill -SEGV $$ ;; esac
printf '%s\n' "$ir" | exec "$opt" "$@")sh");
  CommandResult result =
      runTool({"fuzz", "--out", out, "--time", "3s", "--ops", "sub,abs",
               "--opt", crashing, "--from-scratch"});
  EXPECT_TRUE(result.status == 1 || result.status == 3) << result.out;
}

TEST_F(Gate, AFailureThatWaitsIsInEveryOutput) {
  std::string other = writeEditingWrapper(dir, "other", "s/x/x/");
  expectRun(cleanCampaign(out, {"--runs", "5", "--opt", other}), 0);
  dir.write("out/waiting/0000000000000001-0000000000000001.crash.opt",
            contentsOf(sourcePath("tests/data/case-v1.json")));
  // The linked MLIR cannot triage what failed in another compiler.
  const std::string notice = "1 failure awaits triage (1 crash)";
  expectRun(cleanCampaign(out, {"--runs", "5"}), 3, {notice});
  EXPECT_EQ(namesIn(out, "waiting").size(), 1U);
  expectRun({"report", out, "--markdown"}, 0, {notice});
  EXPECT_NE(contentsOf(out + "/report.html").find(notice), std::string::npos);
  EXPECT_EQ(objectIn(out, "stats.json").at("awaiting_triage"), 1);
  expectRun({"merge", out, "--out", dir.path("merged"), "--fail-on", "all"}, 3,
            {notice});
  expectRun(cleanCampaign(out, {"--runs", "5", "--opt", other}), 0);
  EXPECT_TRUE(namesIn(out, "waiting").empty());
}

TEST_F(Gate, ACompilerThatHangsOnMostCasesLeavesAFailure) {
  std::string spinning = writeWrapper(dir, "spinning", R"sh(ir=$(cat)
case $ir in *tosa.sub*) while :; do :; done ;; esac
printf '%s\n' "$ir" | exec "$opt" "$@")sh");
  CommandResult result = runTool(
      {"fuzz", "--out", out, "--time", "8s", "--timeout", "0.3", "--ops", "sub",
       "--oracle", "rewrite", "--opt", spinning, "--from-scratch"});
  EXPECT_NE(result.status, 0);
  EXPECT_NE(result.out.find("hang"), std::string::npos) << result.out;
}

TEST_F(Gate, NothingToReplayIsNoPass) {
  dir.write("empty/notes.txt", "");
  expectRun({"replay", dir.path("empty")}, 3, {"no case to replay"});
}

TEST_F(Gate, AnUnreadableFindingIsNoPass) {
  expectRun(cleanCampaign(out, {"--runs", "5"}), 0);
  dir.write("out/findings/cut-off/finding.json", "{\"version\": 1, \"sig");
  expectRun(cleanCampaign(out, {"--runs", "5"}), 3, {"cannot be read"});
  expectRun({"merge", out, "--out", dir.path("merged"), "--fail-on", "all"}, 3,
            {"cannot be read"});
  expectRun({"report", out}, 3, {"cut-off"});
  expectRun({"replay", out}, 3, {"cut-off"});
}

TEST_F(Gate, AMergeOfIdleShardsIsNoPass) {
  expectRun(cleanCampaign(out, {"--runs", "0"}), 0);
  expectRun({"merge", out, "--out", dir.path("merged"), "--fail-on", "all"}, 3,
            {"0 of 0"});
}

TEST_F(Gate, AMergeGoesByWhatTheShardsNowKnow) {
  expectRun(buggyCampaign(out, {"--runs", "120"}), 1);
  Words promote = llvm::cantFail(listFolder(out + "/findings"));
  promote.insert(promote.begin(), {"promote", "--to", dir.path("corpus")});
  expectRun(promote, 0);
  Words merge{"merge", out, "--out", dir.path("merged"), "--fail-on", "all"};
  expectRun(buggyCampaign(out, {"--runs", "0", "--known", dir.path("corpus")}),
            0);
  expectRun(merge, 0);
  expectRun(buggyCampaign(out, {"--runs", "0"}), 1);
  expectRun(merge, 1);
}

TEST_F(Gate, ACaseThatIsNoLongerLegalIsNotFixed) {
  expectRun({"reduce", "-", "--passes", "canonicalize", "--out", out}, 1, {},
            kMisfoldedProgram);
  std::string finding = "out/findings/" + namesIn(out, "findings").at(0);
  Json edited = objectIn(dir.path(finding), "case.json");
  edited.at("types").back() = "7x7x7xi32";
  dir.write(finding + "/case.json", edited.dump());
  expectRun({"repro", dir.path(finding)}, 125, {"invalid"});
  expectRun({"replay", out}, 3);
}

TEST_F(Gate, WithABaselineOnlyWhatItHasIsKnown) {
  // It runs no pass, and so has none of the shipped bugs.
  std::string idle = writeWrapper(dir, "idle", R"sh(
case $* in *--help* | *--version*) exit 0 ;; esac
exec "$opt" --mlir-print-op-generic)sh");
  std::string program = dir.write("mul.mlir", kMisfoldedProgram);
  Words campaign{"fuzz",   "--out", out,        "--runs",       "10",
                 "--seed", "1",     "--passes", "canonicalize", "--start-from",
                 program,  "--ops", "mul",      "--types",      "i8,i32"};
  expectRun(campaign, 0, {"Known findings"});
  llvm::append_range(campaign, Words{"--baseline-opt", idle});
  expectRun(campaign, 1, {"New findings"});
  expectRun({"report", out, "--markdown"}, 0, {"miscompile"});
}

TEST_F(Gate, ASanitizersReportIsACrash) {
  for (const char *status : {"0", "1"}) {
    std::string sanitized =
        writeWrapper(dir, "sanitized", std::string(R"sh(ir=$(cat)
printf '%s\n' "$ir" | "$opt" "$@" || exit
case $*$ir in *cse*tosa.abs*)
  echo "lib/Fold.cpp:12:3: runtime error: signed integer overflow" >&2
  exit )sh") + status + ";; esac");
    expectRun({"check", "-", "--passes", "cse", "--opt", sanitized}, 1,
              {"crash/", "signed integer overflow"}, kSoundProgram);
  }
}

TEST_F(Gate, FromScratchReadsNothingOfTheShippedCorpus) {
  // A copy of the tool, whose shipped data is damaged.
  std::string tool = dir.path("bin/tosafuzz");
  llvm::cantFail(writeFile(tool, contentsOf(buildPath("bin/tosafuzz")), true));
  dir.write("share/tosafuzz/regressions/damaged/entry.json", "{");
  dir.write("share/tosafuzz/seeds/seed",
            contentsOf(sourcePath("tests/data/case-v1.json")));
  Words campaign = buggyCampaign(out, {"--runs", "60"});
  Words copied = buggyCampaign(dir.path("copied"), {"--runs", "60"});
  copied.insert(copied.begin(), tool);
  EXPECT_EQ(runCommand(copied).status, runTool(campaign).status);
  EXPECT_EQ(namesIn(dir.path("copied"), "corpus"), namesIn(out, "corpus"));
  EXPECT_EQ(namesIn(dir.path("copied"), "findings"), namesIn(out, "findings"));
  llvm::erase(copied, "--from-scratch");
  EXPECT_NE(runCommand(copied).err.find("damaged"), std::string::npos);

  llvm::cantFail(removePath(dir.path("share")));
  EXPECT_NE(runCommand(copied).err.find("warning"), std::string::npos);
}

} // namespace
} // namespace tosafuzz::testing
