// The limits on a user's program.

#include "support/process/Process.h"
#include "support/Files.h"
#include "support/process/Cpus.h"
#include "tests/helpers/Paths.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

using End = ProcessResult::End;

ProcessResult shell(const std::string &script,
                    const ProcessLimits &limits = {}) {
  return runProcess({"sh", "-c", script}, {.limits = limits});
}

TEST(Process, OneLineWithoutEndIsAHang) {
  ProcessResult endless = runProcess(
      {"/bin/sh", "-c", "while :; do echo again >&2; done"}, {.input = "x"});
  EXPECT_EQ(endless.end, ProcessResult::End::Hung);
  EXPECT_NE(endless.ending.find("without end"), std::string::npos)
      << endless.ending;
  EXPECT_TRUE(
      runProcess({"/bin/sh", "-c", "yes again | head -n 400 >&2; sleep 0.1"},
                 {.input = "x"})
          .succeeded());
}

TEST(Process, AFileCannotGrowPastItsLimit) {
  ScratchDir dir;
  ProcessResult result =
      shell("exec head -c 3000000 /dev/zero >" + dir.path("big"),
            {.fileBytes = 1 << 20});
  EXPECT_EQ(result.end, End::Hung);
  EXPECT_EQ(contentsOf(dir.path("big")).size(), 1U << 20);
}

TEST(Process, TooManyChildrenEndIt) {
  ProcessResult result = shell(
      "for i in 1 2 3 4 5 6 7 8; do sleep 20 & done; wait", {.processes = 4});
  EXPECT_EQ(result.ending, "more than 4 processes");
}

TEST(Process, NotEvenADaemonOutlivesIt) {
  ProcessResult result = shell("setsid sleep 100 >/dev/null 2>&1 & echo $!");
  ASSERT_TRUE(result.succeeded());
  EXPECT_FALSE(pathExists("/proc/" + llvm::StringRef(result.out).trim().str()));
}

TEST(Process, AWarmStartIsForkedFromOneEarlierStart) {
  ProcessRunner runner;
  auto firstMapping = [&](bool warm) {
    return runner
        .run({"grep", "-m1", "stack", "/proc/self/maps"}, {.warmStart = warm})
        .out;
  };
  std::string stack = firstMapping(true);
  EXPECT_NE(stack, "");
  EXPECT_EQ(firstMapping(true), stack);
  EXPECT_NE(firstMapping(false), stack);
}

TEST(Process, AWarmStartGetsItsOwnInputEnvironmentAndLimits) {
  ProcessRunner runner;
  auto run = [&](const std::string &script, ProcessOptions options) {
    options.warmStart = true;
    return runner.run({"sh", "-c", script}, options);
  };
  ProcessResult first = run("cat; echo $WORD$LD_PRELOAD >&2; exit 3",
                            {.input = "in", .environment = {"WORD=a"}});
  EXPECT_EQ(first.out, "in");
  EXPECT_EQ(first.err, "a\n");
  EXPECT_EQ(first.exitStatus, 3);
  EXPECT_EQ(run("echo $WORD", {}).out, "\n");
  EXPECT_EQ(run("kill -SEGV $$", {}).end, End::Crashed);
  EXPECT_EQ(run("while :; do :; done", {.timeoutSeconds = 0.05}).end,
            End::Hung);
  EXPECT_TRUE(run("true", {}).succeeded());
}

TEST(Cpus, TheLowestQuotaAboveUsCounts) {
  ScratchDir root;
  root.write("proc/self/cgroup", "0::/job/step\n");
  root.write("proc/self/mountinfo",
             "30 1 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n");
  root.write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  EXPECT_EQ(cgroupCpuQuota(root.path()), std::nullopt);
  root.write("sys/fs/cgroup/job/cpu.max", "150000 100000\n");
  EXPECT_EQ(cgroupCpuQuota(root.path()), 1.5);
}

} // namespace
} // namespace tosafuzz::testing
