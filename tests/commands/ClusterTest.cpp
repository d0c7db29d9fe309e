// The Slurm scripts, against a private Slurm, and the other files that other
// people's systems read.

#include "support/Files.h"
#include "tests/commands/Campaigns.h"
#include "tests/helpers/Command.h"
#include "tests/helpers/Paths.h"
#include "tests/helpers/Wrappers.h"

#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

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

TEST(Slurm, AShardWaitsWhileTheToolSaves) {
  ScratchDir dir;
  // It signals the script, its parent, as Slurm would, and is slow to save.
  std::string tool =
      writeWrapper(dir, "tool",
                   "trap 'sleep 0.3; touch \"" + dir.path("saved") +
                       "\"; exit 0' TERM\n"
                       "sleep 0.2; kill -TERM $PPID\n"
                       "for i in $(seq 100); do sleep 0.1; done");
  CommandResult run = runCommand(
      {"/usr/bin/env", "SLURM_ARRAY_TASK_ID=1", "SLURM_ARRAY_JOB_ID=1", "bash",
       sourcePath("examples/slurm/shard.sbatch"), tool, dir.path()});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_TRUE(pathExists(dir.path("saved")));
}

TEST(ClusterFuzzLite, RunsOnTheReleaseThatItBuildsOn) {
  std::string release = "ubuntu-24-04";
  EXPECT_TRUE(
      llvm::StringRef(contentsOf(sourcePath(".clusterfuzzlite/Dockerfile")))
          .contains(":" + release));
  EXPECT_TRUE(
      llvm::StringRef(contentsOf(sourcePath(".clusterfuzzlite/project.yaml")))
          .contains("base_os_version: " + release));
}

TEST(Workflow, KeepsFileModesAndUsesNoRetiredAction) {
  std::string workflow =
      contentsOf(sourcePath(".github/workflows/tosafuzz.yml"));
  // Those up to v4 run on Node 20.
  EXPECT_FALSE(
      llvm::Regex("uses: [^ ]*@v[1-4]$", llvm::Regex::Newline).match(workflow));
  EXPECT_TRUE(llvm::StringRef(workflow).contains("tar -czf findings.tar.gz"));
}

TEST(Configuring, AnMlirWithoutRttiIsRefused) {
  ScratchDir dir;
  dir.write("mlir/MLIRConfig.cmake",
            "set(LLVM_VERSION_MAJOR 22)\nset(LLVM_ENABLE_RTTI OFF)\n");
  dir.write(
      "CMakeLists.txt",
      "cmake_minimum_required(VERSION 3.25)\nproject(user NONE)\ninclude(\"" +
          sourcePath("cmake/Dependencies.cmake") + "\")\n");
  CommandResult run =
      runCommand({"/usr/bin/env", "cmake", "-S", dir.path(), "-B",
                  dir.path("build"), "-DMLIR_DIR=" + dir.path("mlir")});
  EXPECT_NE(run.status, 0);
  EXPECT_TRUE(llvm::StringRef(run.err).contains("-DLLVM_ENABLE_RTTI=ON"))
      << run.err;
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
