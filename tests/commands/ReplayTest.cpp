// `repro`, `promote` and `replay`, as a team would use them.

#include "support/Files.h"
#include "tests/commands/Campaigns.h"
#include "tests/helpers/Command.h"
#include "tests/helpers/Paths.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

using llvm::cantFail;

/// A reduce_max whose lowering starts from the lowest finite value.
std::string sampleFinding() {
  return sourcePath("tests/data/reports/finding-v1");
}

void expectRun(const std::vector<std::string> &arguments, int status,
               std::initializer_list<llvm::StringRef> texts = {}) {
  CommandResult result = runTool(arguments);
  std::string output = result.out + result.err;
  EXPECT_EQ(result.status, status) << output;
  for (llvm::StringRef text : texts)
    EXPECT_TRUE(llvm::StringRef(output).contains(text))
        << text.str() << " is not in:\n"
        << output;
}

/// The stock mlir-opt, between two pieces of shell.
std::string wrappedOpt(const ScratchDir &dir, llvm::StringRef before,
                       llvm::StringRef after) {
  cantFail(writeFile(dir.path("opt"),
                     ("#!/bin/sh\nir=$(cat)\n" + before +
                      "\nprintf '%s\\n' \"$ir\" | '" + mlirBin() +
                      "/mlir-opt' \"$@\"" + after + "\n")
                         .str(),
                     /*executable=*/true));
  return dir.path("opt");
}

std::string mendedOpt(const ScratchDir &dir) {
  return wrappedOpt(dir, "", " | sed 's/-3.40282347E+38/0xFF800000/'");
}

std::string crashingOpt(const ScratchDir &dir) {
  return wrappedOpt(
      dir, "case $*$ir in *to-linalg*tosa.reduce_max*) kill -SEGV $$;; esac",
      "");
}

TEST(Repro, ExplainsAFindingOrABareCase) {
  expectRun({"repro", sampleFinding()}, 1,
            {"tosa.reduce_max", "Guilty step", "+", "-3.4028235e+38", "-inf",
             "still there"});
  ScratchDir dir;
  std::string bare =
      dir.write("crash-1", contentsOf(joinPath(sampleFinding(), "case.json")));
  expectRun({"repro", bare}, 1, {"tosafuzz reduce"});
}

TEST(Repro, ExitsAsGitBisectExpects) {
  ScratchDir dir;
  expectRun({"repro", sampleFinding(), "--opt", mendedOpt(dir)}, 0, {"gone"});
  expectRun({"repro", sampleFinding(), "--opt", crashingOpt(dir)}, 125,
            {"but not as"});
  expectRun({"repro", sampleFinding(), "--opt", dir.path("missing")}, 125);
  expectRun({"repro", sampleFinding(), "--no-such-flag"}, 125);
  expectRun({"repro", dir.path()}, 125, {"no finding.json"});
  expectRun({"repro", dir.write("garbage", "garbage")}, 125);
}

TEST(Replay, FollowsABugThroughItsLife) {
  ScratchDir dir;
  std::string corpus = dir.path("our corpus"), junit = dir.path("junit.xml");
  expectRun({"promote", sampleFinding(), "--to", corpus, "--summary", "<a> & b",
             "--compiler-id", "fork"},
            0, {"Added", "open in fork"});
  auto replay = [&](std::vector<std::string> flags, int status,
                    llvm::StringRef result, llvm::StringRef xml) {
    flags.insert(flags.begin(),
                 {"replay", corpus, "--compiler-id", "fork", "--junit", junit});
    expectRun(flags, status, {result});
    EXPECT_TRUE(llvm::StringRef(contentsOf(junit)).contains(xml))
        << contentsOf(junit);
  };
  replay({}, 0, "still fails: 1",
         R"(<skipped message="still fails: &lt;a&gt; &amp; b">)");
  replay({"--opt", crashingOpt(dir)}, 1, "fails differently: 1",
         R"(failures="1")");
  replay({"--opt", mendedOpt(dir), "--update"}, 0, "now passes: 1",
         R"(failures="0" errors="0" skipped="0")");
  replay({}, 1, "regressed: 1", R"(<failure message="regressed)");

  std::string entry = cantFail(listFolder(corpus)).at(0);
  expectRun({"promote", entry, "--link", "https://example.org/7"}, 0,
            {"Updated", "fixed in fork"});
  expectRun({"promote", entry, "--status", "open"}, 0, {"open in fork"});
  dir.write("our corpus/damaged/entry.json", "{");
  replay({}, 3, "still fails: 1, cannot be judged: 1", R"(errors="1")");
}

TEST(Replay, TakesABaselineInPlaceOfTheRecordedStatus) {
  ScratchDir dir;
  std::string stock = mlirBin() + "/mlir-opt", mended = mendedOpt(dir);
  expectRun({"replay", sampleFinding(), "--baseline-opt", mended}, 1,
            {"regressed: 1"});
  expectRun({"replay", sampleFinding(), "--baseline-opt", stock}, 0,
            {"still fails: 1"});
  expectRun(
      {"replay", sampleFinding(), "--opt", mended, "--baseline-opt", stock}, 0,
      {"now passes: 1"});
  expectRun({"replay", sampleFinding(), "--baseline-opt", dir.path("missing")},
            2, {"missing"});
  expectRun({"repro", sampleFinding(), "--baseline-opt", mended}, 1);
  // Another failure than the recorded one is no regression if both have it.
  std::string crashing = crashingOpt(dir);
  expectRun({"replay", sampleFinding(), "--opt", crashing, "--baseline-opt",
             crashing},
            0);
  expectRun(
      {"replay", sampleFinding(), "--opt", crashing, "--baseline-opt", stock},
      1, {"fails differently: 1"});
  expectRun({"repro", sampleFinding(), "--baseline-opt", stock}, 0,
            {"The baseline has it too"});
}

TEST(Replay, PassesOverWhatIsOutsideTheTarget) {
  expectRun({"replay", sampleFinding(), "--profile", "pro_int"}, 3,
            {"outside the target: 1", "every case is outside"});
  expectRun({"replay", sampleFinding(),
             sourcePath("tests/data/release-1/corpus"), "--profile", "pro_int"},
            0, {"outside the target: 2"});
  expectRun({"replay", sampleFinding(), "--profile", "pro_fp"}, 0,
            {"still fails: 1"});
  expectRun({"repro", sampleFinding(), "--profile", "pro_int"}, 125,
            {"outside the target"});
  expectRun(
      {"repro", sampleFinding(), "--profile", "pro_fp", "--extensions", "none"},
      1);
}

TEST(Replay, AnAliasIsKnownButNotReplayed) {
  ScratchDir dir;
  std::string corpus = dir.path("corpus");
  expectRun({"reduce", sourcePath("tests/data/reports/crash.mlir"), "--out",
             dir.path("found")},
            1);
  expectRun({"promote", cantFail(listFolder(dir.path("found/findings"))).at(0),
             "--to", corpus},
            0);
  std::string entry = cantFail(listFolder(corpus)).at(0);
  auto fuzz = [&](llvm::StringRef out, int status) {
    expectRun({"fuzz",      "--out",      dir.path(out),  "--from-scratch",
               "--known",   corpus,       "--oracle",     "lowering",
               "--ops",     "reduce_max", "--types",      "f32",
               "--profile", "pro_fp",     "--extensions", "none",
               "--runs",    "300",        "--seed",       "1"},
              status, {"reduce_max-float-inf-lost-infinity"});
  };
  fuzz("before", 1);
  expectRun({"promote", sampleFinding(), "--alias-of", entry}, 0,
            {"Added", "aliases"});
  fuzz("after", 0);
  expectRun({"replay", corpus}, 0, {"1 case replayed"});
  expectRun({"promote", sampleFinding(), "--alias-of", entry}, 0, {"already"});
  expectRun({"promote", sampleFinding(), "--to", corpus, "--status", "fixed"},
            0, {"Updated " + entry});
  fuzz("fixed", 1);
  std::string alias = cantFail(listFolder(joinPath(entry, "aliases"))).at(0);
  expectRun({"promote", alias, "--status", "open"}, 2, {"is an alias"});
  expectRun({"promote", sampleFinding(), "--alias-of", alias}, 2,
            {"is an alias"});
  expectRun({"promote", sampleFinding(), "--alias-of", corpus}, 2,
            {"no entry.json"});
}

TEST(Replay, ABackEndsEntriesStayApartFromOthersWithTheirSignature) {
  ScratchDir dir;
  std::string corpus = dir.path("corpus"), theirs = dir.path("theirs");
  std::filesystem::copy(sampleFinding(), theirs,
                        std::filesystem::copy_options::recursive);
  Json finding = objectIn(theirs, "finding.json");
  finding["compiler"]["id"] = "vela-5.2.0";
  dir.write("theirs/finding.json", finding.dump());
  expectRun({"promote", theirs, "--to", corpus}, 0,
            {"Added " + joinPath(corpus, "vela/")});
  expectRun({"promote", sampleFinding(), "--to", corpus}, 0, {"Added"});
  expectRun({"promote", theirs, "--to", corpus}, 0, {"Updated", "/vela/"});
}

TEST(Replay, ACrashSpoilsNoOtherCase) {
  ScratchDir dir;
  expectRun({"reduce", sourcePath("tests/data/reports/crash.mlir"), "--out",
             dir.path("found")},
            1);
  expectRun({"replay", sampleFinding(), dir.path("found"), sampleFinding(),
             "--jobs", "1"},
            0, {"replayed on 22.", "still fails: 3"});
}

TEST(Replay, NamesWhatItCannotRead) {
  ScratchDir dir;
  expectRun({"replay", dir.path("missing")}, 2, {"missing"});
  expectRun({"promote", dir.path(), "--to", dir.path("to")}, 2,
            {"no finding.json"});
  EXPECT_FALSE(pathExists(dir.path("to")));
}

TEST(Replay, ListsACorpusBelowAPagesOwnText) {
  ScratchDir dir;
  expectRun({"promote", sampleFinding(), "--to", dir.path("corpus"),
             "--summary", "a | b", "--link", "https://example.org/pull/7"},
            0);
  std::string page = dir.write("page.md", "# Ours\n");
  for (int time = 0; time < 2; ++time)
    expectRun({"replay", dir.path("corpus"), "--page", page}, 0);
  std::string text = contentsOf(page);
  EXPECT_TRUE(text.starts_with("# Ours\n"));
  EXPECT_EQ(
      llvm::StringRef(text).count("| `tosa-to-linalg` | `reduce_max` | a \\| b "
                                  "| open in 22.1.8 | cannot tell | "
                                  "[7](https://example.org/pull/7) |"),
      1U)
      << text;
}

TEST(Replay, ThePageCountsArguableAndInheritedCausesApart) {
  ScratchDir dir;
  std::string page = dir.write("page.md", "");
  for (const auto &[family, counts] :
       {std::pair{"own", "| 1 | 1 | 1 | 0 | 0 | 0 | 0 |"},
        {"arguable", "| 0 | 0 | 0 | 0 | 0 | 1 | 0 |"},
        {"inherited-from-mlir", "| 0 | 0 | 0 | 0 | 0 | 0 | 1 |"}}) {
    expectRun({"promote", sampleFinding(), "--to", dir.path(family), "--family",
               family},
              0);
    expectRun({"replay", dir.path(family), "--page", page}, 0);
    EXPECT_TRUE(llvm::StringRef(contentsOf(page)).contains(counts)) << family;
  }
}

TEST(Replay, ThePageOfFindingsIsCurrent) {
  ScratchDir dir;
  std::string page = contentsOf(sourcePath("docs/findings.md"));
  expectRun({"replay", "--page", dir.write("findings.md", page)}, 0);
  EXPECT_EQ(contentsOf(dir.path("findings.md")), page)
      << "Run: tosafuzz replay --page docs/findings.md";
}

} // namespace
} // namespace tosafuzz::testing
