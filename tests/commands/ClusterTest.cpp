// The Slurm scripts, against a private Slurm, and the GitHub Actions workflow.

#include "support/Files.h"
#include "tests/commands/Campaigns.h"
#include "tests/helpers/Command.h"
#include "tests/helpers/Paths.h"

#include "llvm/Support/Program.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

TEST(Slurm, TwoShardsMergeIntoOneReport) {
  for (const char *program : {"sbatch", "slurmctld", "slurmd"})
    if (!llvm::sys::findProgramByName(program) &&
        !llvm::sys::findProgramByName(program, {"/usr/sbin"}))
      GTEST_SKIP() << program << " is not installed";
  ScratchDir dir;
  std::string out = dir.path("100% of a campaign");
  CommandResult run = runCommand(
      {sourcePath("tests/commands/slurm.sh"), dir.path(), "env",
       "TOSAFUZZ=" + buildPath("bin/tosafuzz"),
       sourcePath("examples/slurm/submit.sh"), out, "2", "--runs", "100",
       "--oracle", "rewrite", "--ops", "add,abs", "--from-scratch"});
  ASSERT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_EQ(llvm::StringRef(run.out).count("tosafuzz-shard COMPLETED"), 2U)
      << run.out;
  EXPECT_EQ(llvm::StringRef(run.out).count("tosafuzz-merge COMPLETED"), 1U);
  EXPECT_GT(casesIn(out + "/shards/2"), 0);
  EXPECT_EQ(casesIn(out + "/merged"),
            casesIn(out + "/shards/1") + casesIn(out + "/shards/2"));
  EXPECT_TRUE(pathExists(out + "/merged/report.html"));
}

TEST(Slurm, RefusesOneSeedForAllShards) {
  ScratchDir dir;
  CommandResult run = runCommand(
      {sourcePath("examples/slurm/submit.sh"), dir.path(), "2", "--seed=1"});
  EXPECT_EQ(run.status, 2);
  EXPECT_TRUE(
      llvm::StringRef(run.err).contains("--seed is set for each shard"));
}

TEST(Workflow, PassesActionlint) {
  auto actionlint = llvm::sys::findProgramByName("actionlint");
  if (!actionlint)
    GTEST_SKIP() << "actionlint is not on PATH";
  CommandResult run =
      runCommand({*actionlint, sourcePath(".github/workflows/tosafuzz.yml")});
  EXPECT_EQ(run.status, 0) << run.out << run.err;
}

} // namespace
} // namespace tosafuzz::testing
