// A campaign under a debugger, where breakpoints give no block coverage.

#include "support/process/ChildProcess.h"
#include "tests/commands/Campaigns.h"

#include <gtest/gtest.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

namespace tosafuzz::testing {
namespace {

/// Runs the tool and all its forks under `ptrace`, and hands every signal on.
int runTraced(Arguments arguments) {
  arguments.insert(arguments.begin(), buildPath("bin/tosafuzz"));
  std::vector<char *> words = pointersTo(arguments);
  pid_t tool = fork();
  if (tool == 0) {
    ptrace(PTRACE_TRACEME, 0, nullptr, nullptr);
    execv(words[0], words.data());
    _exit(127);
  }
  int status = 0;
  while (true) {
    pid_t stopped = waitpid(-1, &status, __WALL);
    if (stopped < 0 || (stopped == tool && !WIFSTOPPED(status)))
      return ExitStatus::fromWait(status).code;
    intptr_t signal = WSTOPSIG(status);
    ptrace(PTRACE_SETOPTIONS, stopped, nullptr, PTRACE_O_TRACEFORK);
    ptrace(PTRACE_CONT, stopped, nullptr,
           signal == SIGTRAP || signal == SIGSTOP ? 0 : signal);
  }
}

TEST(Debugger, ResumingWithoutCoverageKeepsTheCorpus) {
  ScratchDir dir;
  std::string out = dir.path("out");
  Arguments campaign = cleanCampaign(out, {"--time", "2s"});
  ASSERT_EQ(runTool(campaign).status, 0);
  std::vector<std::string> before = namesIn(out, "corpus");
  ASSERT_EQ(runTraced(campaign), 0);
  std::vector<std::string> after = namesIn(out, "corpus");
  for (const std::string &entry : before)
    EXPECT_TRUE(llvm::is_contained(after, entry)) << entry;
}

} // namespace
} // namespace tosafuzz::testing
