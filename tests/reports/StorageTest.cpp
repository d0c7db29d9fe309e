// Finding folders and regression entries on disk.

#include "oracles/Oracles.h"
#include "reports/store/Replay.h"
#include "support/Files.h"
#include "tests/reports/Findings.h"
#include "triage/Triage.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

using llvm::cantFail;

Finding wrongAbs() {
  Finding finding =
      claimedFinding(caseFromText(kAbsProgram, Oracle::Rewrite, {"cse"}),
                     {.message = "element [0] is -3",
                      .wrong = {{0, "", {{0, "3", "-3"}}, 2}}});
  finding.blame = {Step::ofPass("cse"), "DropAbs", "abs", "a\nb\n", "a\nc\n"};
  return finding;
}

TEST(FindingFolder, NamesAreReadableAndDistinct) {
  EXPECT_TRUE(folderName("crash/fold/slice").starts_with("crash-fold-slice-"));
  EXPECT_NE(folderName("a/b"), folderName("a+b"));
  EXPECT_TRUE(folderName("../..").starts_with("finding-"));
  EXPECT_LT(folderName(std::string(1000, 'x')).size(), 100U);
}

TEST(FindingFolder, ReadsBackWhatWasWritten) {
  ScratchDir dir;
  Finding finding = wrongAbs();
  finding.original.passes.emplace_back("inline");
  std::string folder = writeIn(dir, finding, {.timeoutSeconds = 3});
  cantFail(updateSightings(folder, {true, 41, 1.5, true}));
  StoredFinding stored = cantFail(readFinding(folder));
  EXPECT_EQ(stored.finding.reduced, finding.reduced);
  EXPECT_EQ(stored.finding.original, finding.original);
  EXPECT_EQ(stored.finding.blame.after, "a\nc\n");
  EXPECT_EQ(stored.finding.failure.wrong.at(0).elements.at(0).actual, "-3");
  EXPECT_EQ(stored.sightings.hits, 41U);
  EXPECT_TRUE(stored.sightings.known && stored.sightings.fixed);
  EXPECT_EQ(stored.compiler.timeoutSeconds, 3);

  std::string issue = contentsOf(joinPath(folder, "issue.md"));
  for (const char *part :
       {"# [mlir][tosa] DropAbs miscompiles i32 abs: -3, not 3", "tosa.abs",
        "--pass-pipeline='builtin.module(cse)'", "| `-3` | `3` |", "`DropAbs`",
        "MLIR `22.", "A fuzzer", "2.6.1 ABS", "search for a duplicate"})
    EXPECT_TRUE(llvm::StringRef(issue).contains(part)) << part << issue;
}

TEST(FindingFolder, TheIssueShowsTheGuiltyStepOfALongerPipeline) {
  ScratchDir dir;
  Finding finding = wrongAbs();
  finding.reduced.passes.emplace_back("inline");
  std::string issue = contentsOf(joinPath(writeIn(dir, finding), "issue.md"));
  EXPECT_TRUE(llvm::StringRef(issue).contains("-b\n+c")) << issue;
}

TEST(FindingFolder, IsReplacedAsAWhole) {
  ScratchDir dir;
  Finding finding = wrongAbs();
  std::string folder = writeIn(dir, finding);
  std::string leftover =
      dir.write("it's $here/.staging-2147483646/case.json", "");
  finding.blame.after.clear();
  EXPECT_EQ(writeIn(dir, finding), folder);
  EXPECT_FALSE(pathExists(joinPath(folder, "after.mlir")));
  EXPECT_FALSE(pathExists(leftover));
}

TEST(FindingFolder, ErrorsNameTheFileAndTheCause) {
  ScratchDir dir;
  for (auto [text, cause] : {std::pair("{", "parse error"),
                             {R"({"version": 99})", "newer tosafuzz"},
                             {R"({"version": 1})", "'signature' not found"}}) {
    std::string path = dir.write("finding.json", text);
    std::string error = llvm::toString(readFinding(dir.path()).takeError());
    EXPECT_NE(error.find(path), std::string::npos) << error;
    EXPECT_NE(error.find(cause), std::string::npos) << error;
  }
}

TEST(Regressions, TheFirstVersionOfEachFormatStillReads) {
  for (const char *sample : {"finding-v1", "entry-v1"}) {
    Regression entry = cantFail(readRegression(
        sourcePath("tests/data/reports/" + std::string(sample))));
    EXPECT_EQ(entry.kind, Kind::Miscompile);
    EXPECT_EQ(entry.blamed.pass, "tosa-to-linalg");
    EXPECT_EQ(entry.ops, std::vector<std::string>{"reduce_max"});
    EXPECT_EQ(replayEntry(sharedCompiler(), entry).result,
              Replayed::StillFails);
  }
}

TEST(Regressions, ACompilerInheritsAStatus) {
  Regression entry{
      .statuses = {{{"23.1.0", BugState::Fixed}, {"22.1.8", BugState::Open}}}};
  EXPECT_TRUE(entry.statuses.isOpenFor("22.1.8"));
  EXPECT_TRUE(entry.statuses.isOpenFor("23.0.0git"));
  EXPECT_FALSE(entry.statuses.isOpenFor("24.0.0git"));
  EXPECT_TRUE(entry.statuses.isOpenFor("21.1.8"));
  EXPECT_TRUE(entry.statuses.isOpenFor("fork"));
  entry.statuses.set("fork", BugState::Fixed);
  EXPECT_FALSE(entry.statuses.isOpenFor("fork-tomorrow"));
  EXPECT_TRUE(entry.statuses.isOpenFor("22.1.9"));
  entry.statuses.set("fork", BugState::Open);
  EXPECT_EQ(entry.statuses.all.size(), 3U);
}

TEST(Regressions, AnOldCrashOfTheCompiledProgramIsTodaysMiscompile) {
  Regression entry{.kind = Kind::Crash, .step = Stage::Run};
  EXPECT_TRUE(entry.hasKindOf({Kind::Miscompile, Stage::Run}));
  EXPECT_FALSE(entry.hasKindOf({Kind::Miscompile}));
  entry.step = Step::ofPass("canonicalize");
  EXPECT_FALSE(entry.hasKindOf({Kind::Miscompile, Stage::Run}));
}

TEST(Regressions, KnownSignaturesAreTheOpenOnesByTodaysRecipe) {
  ScratchDir dir;
  Compiler &compiler = sharedCompiler();
  Regression entry =
      cantFail(readRegression(sourcePath("tests/data/reports/entry-v1")));
  std::string current = triage(compiler, entry.reduced,
                               *judgeCase(compiler, entry.reduced).failure)
                            .at(0)
                            .signature;
  auto add = [&](const char *name, int version, bool open) {
    entry.folder = dir.path(name);
    entry.signature = name;
    entry.signatureVersion = version;
    entry.statuses.set(compiler.id(), open ? BugState::Open : BugState::Fixed);
    cantFail(writeRegression(entry));
  };
  add("open", kSignatureVersion, true);
  add("fixed", kSignatureVersion, false);
  add("outdated", kSignatureVersion - 1, true);
  KnownBugs known = cantFail(knownBugs(compiler, {"", dir.path()}));
  EXPECT_EQ(known.size(), 2U);
  EXPECT_TRUE(known.contains("open") && known.contains(current));
}

} // namespace
} // namespace tosafuzz::testing
