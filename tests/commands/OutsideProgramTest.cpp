// What a user's compiler does to us, and what we leave of the user's own.

#include "support/Files.h"
#include "tests/commands/Campaigns.h"
#include "tests/commands/Programs.h"
#include "tests/helpers/Command.h"
#include "tests/helpers/Paths.h"
#include "tests/helpers/Wrappers.h"
#include <csignal>
#include <filesystem>
#include <sys/stat.h>
#include <thread>

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

class Outside : public ::testing::Test {
protected:
  ScratchDir dir;
  std::string out = dir.path("out");
  std::string stock = mlirBin() + "/mlir-opt";
};

TEST_F(Outside, AnOutputThatIsALinkOrAFifoStaysOne) {
  std::string target = dir.write("target.npy", "");
  std::string link = dir.path("link.npy");
  std::filesystem::create_symlink(target, link);
  expectRun({"eval", "-", "--output", link}, 0, {}, kSoundProgram);
  EXPECT_TRUE(std::filesystem::is_symlink(link));
  EXPECT_TRUE(contentsOf(target).starts_with("\x93NUMPY"));

  std::string fifo = dir.path("fifo");
  ASSERT_EQ(mkfifo(fifo.c_str(), 0600), 0);
  CommandResult piped = runCommand(
      {"/bin/sh", "-c",
       R"(timeout 20 cat "$1" & "$0" replay "$2" --junit "$1" >&2; wait)",
       buildPath("bin/tosafuzz"), fifo,
       sourcePath("tests/data/release-1/corpus")});
  EXPECT_NE(piped.out.find("<testsuite"), std::string::npos);
  EXPECT_TRUE(std::filesystem::is_fifo(fifo));
}

TEST_F(Outside, AFolderWithACorpusOfOtherFilesIsRefused) {
  std::string source = dir.write("out/corpus/Case.cpp", "int x;");
  expectRun(cleanCampaign(out, {"--runs", "5"}), 2, {"Case.cpp"});
  EXPECT_EQ(contentsOf(source), "int x;");
}

TEST_F(Outside, NotesBesideAFindingOutliveItsRewriting) {
  Words reduce{"reduce", "-", "--passes", "canonicalize", "--out", out};
  expectRun(reduce, 1, {}, kMisfoldedProgram);
  std::string finding = "out/findings/" + namesIn(out, "findings").at(0);
  std::string note = dir.write(finding + "/mine/notes.txt", "asked upstream");
  std::filesystem::last_write_time(
      dir.write(finding + "/issue.md", "my words"),
      std::filesystem::file_time_type::clock::now() + std::chrono::minutes(1));
  expectRun(reduce, 1, {}, kMisfoldedProgram);
  EXPECT_EQ(contentsOf(note), "asked upstream");
  EXPECT_EQ(contentsOf(dir.path(finding + "/issue.edited.md")), "my words");
}

TEST_F(Outside, ResumingWithoutTheOptFixesNothing) {
  std::string broken =
      writeEditingWrapper(dir, "broken", "s/bitwise_xor/bitwise_or/");
  Words campaign{"fuzz",        "--out",          out,      "--runs",
                 "20",          "--seed",         "1",      "--ops",
                 "bitwise_xor", "--types",        "i32",    "--passes",
                 "cse",         "--from-scratch", "--jobs", "2"};
  Words withOpt = campaign;
  llvm::append_range(withOpt, Words{"--opt", broken});
  expectRun(withOpt, 1);
  Words corpus = namesIn(out, "corpus");
  expectRun(campaign, 1, {"does not name"});
  for (const auto &[signature, finding] : findingsIn(out))
    EXPECT_EQ(finding.at("fixed"), false);
  // Nor does the linked MLIR's coverage say which entries are of no use.
  EXPECT_TRUE(std::ranges::includes(namesIn(out, "corpus"), corpus));
}

TEST_F(Outside, ABlockedCommandEndsWithUs) {
  std::string stuck = writeWrapper(dir, "stuck", R"sh(
grep -q 'tosa.abs\|tosa.floor' "$1/program.mlir" && exit 77
echo "$$ $1" >"$(dirname "$0")/running"
exec sleep 100)sh");
  std::string program = dir.write("mul.mlir", kMisfoldedProgram);
  for (int signal : {SIGTERM, SIGKILL}) {
    std::string note = dir.write("running", "");
    BackgroundTool tool({"check", program, "--run", stuck}, dir.path("log"));
    ASSERT_TRUE(eventually([&] { return contentsOf(note).ends_with("\n"); }));
    std::string said = contentsOf(note);
    auto [pid, folder] = llvm::StringRef(said).trim().split(' ');
    tool.stop(signal);
    EXPECT_TRUE(eventually([&] {
      return !pathExists(folder) &&
             !pathExists(("/proc/" + pid + "/exe").str());
    }));
  }
}

TEST_F(Outside, TheMemoryLimitCoversAWrappersChildren) {
  std::string greedy = writeWrapper(dir, "greedy", R"sh(
grep -q tosa.mul "$1/program.mlir" || exit 77
head -c 300000000 /dev/zero | tail -c 300000000 | sleep 1
exit 1)sh");
  expectRun({"check", "-", "--run", greedy, "--memory-limit", "100M"}, 1,
            {"out of memory"}, kMisfoldedProgram);
}

TEST_F(Outside, ACompilerThatIsKilledSaysNothing) {
  expectRun({"reduce", "-", "--passes", "canonicalize", "--out", out}, 1, {},
            kMisfoldedProgram);
  std::string finding =
      joinPath(out, "findings/" + namesIn(out, "findings").at(0));
  std::string killed = writeWrapper(dir, "killed", R"sh(
case $* in *canonicalize*) kill -TERM $$ ;; esac
exec "$opt" "$@")sh");
  expectRun({"repro", finding, "--opt", killed}, 125);
  EXPECT_EQ(
      runCommand({"/usr/bin/env", "MLIR_OPT=" + killed, finding + "/repro.sh"})
          .status,
      125);
}

TEST_F(Outside, ABuildWithAssertionsHasTheSameBugs) {
  const char *program = R"(
func.func @main(%x: tensor<2xf32>) -> tensor<?xf32> {
  %a = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
  %r = tosa.abs %a : (tensor<2xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
})";
  std::string asserting = writeWrapper(dir, "asserting", R"sh(
log=$(dirname "$0")/log
"$opt" "$@" 2>"$log"
status=$?
if grep -q "match function result type" "$log"; then
  echo "Operation.cpp:1: Assertion 'fold result type' failed." >&2
  kill -ABRT $$
fi
cat "$log" >&2
exit $status)sh");
  expectRun({"reduce", "-", "--passes", "canonicalize", "--out", out}, 1, {},
            program);
  std::string signature = findingsIn(out).begin()->first;
  for (const std::string &opt : {stock, asserting}) {
    expectRun({"check", "-", "--passes", "canonicalize", "--opt", opt}, 1,
              {signature + " (known)"}, program);
    expectRun({"replay", out, "--opt", opt}, 0, {"still fails: 1"});
  }
}

TEST_F(Outside, ABannerIsRefusedAtOnce) {
  std::string chatty = writeWrapper(
      dir, "chatty", "echo 'Our compiler 1.0'\nexec \"$opt\" \"$@\"");
  expectRun({"check", "-", "--opt", chatty}, 2, {"Our compiler 1.0"},
            kSoundProgram);
}

TEST_F(Outside, AnIgnoredChildSignalDoesNoHarm) {
  CommandResult result = runCommand({"/usr/bin/env", "--ignore-signal=CHLD",
                                     buildPath("bin/tosafuzz"), "check", "-",
                                     "--passes", "cse", "--opt", stock},
                                    kSoundProgram);
  EXPECT_EQ(result.status, 0) << result.out << result.err;
}

TEST_F(Outside, APrintedCommandRunsWhateverTheFolderIsCalled) {
  Words campaign = buggyCampaign("", {"--runs", "120"});
  campaign.erase(campaign.begin() + 1);
  campaign[1] = "--out=-d";
  campaign.insert(campaign.begin(), {"/usr/bin/env", "-C", dir.path(),
                                     buildPath("bin/tosafuzz")});
  EXPECT_NE(runCommand(campaign).out.find("tosafuzz repro ./-d/"),
            std::string::npos);
}

TEST_F(Outside, ACampaignStartsFromAPrivateFunction) {
  std::string program = kSoundProgram;
  program.insert(program.find("@main"), "private ");
  expectRun(cleanCampaign(out, {"--runs", "5", "--start-from",
                                dir.write("p.mlir", program)}),
            0);
}

TEST_F(Outside, ThePlainTargetTakesOssFuzzsBareDashes) {
  CommandResult result =
      runCommand({"/usr/bin/env", "-C", dir.path(),
                  buildPath("bin/tosa-fuzzer"), "--", "-runs=4", "-seed=1"});
  EXPECT_EQ(result.status, 0) << result.err;
}

} // namespace
} // namespace tosafuzz::testing
