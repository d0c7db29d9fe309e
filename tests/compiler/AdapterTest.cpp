// The adapter protocol, against adapters that misbehave on request.

#include "compiler/Compilers.h"
#include "support/Files.h"
#include "tests/helpers/Paths.h"

#include <gtest/gtest.h>
#include <thread>

namespace tosafuzz::testing {
namespace {

using ::testing::IsSubstring;

constexpr const char *kGreeting =
    R"(echo '{"protocol": 1, "name": "sh", "version": "2", "takes": "passes"}')";
constexpr const char *kDone =
    R"(echo '{"status": "done", "text": "module {}"}')";

class AdapterTest : public ::testing::Test {
protected:
  void SetUp() override { setenv("XDG_CACHE_HOME", dir.path().c_str(), 1); }

  static llvm::Expected<std::unique_ptr<Compiler>>
  start(const std::string &command) {
    return makeCompiler(
        {.spec = {CompilerKind::Adapter, command}, .timeoutSeconds = 0.3});
  }

  static std::unique_ptr<Compiler> echo() {
    return llvm::cantFail(start(
        "python3 '" + sourcePath("tests/data/external/echo_adapter.py") + "'"));
  }

  llvm::Expected<std::unique_ptr<Compiler>> script(const std::string &body) {
    return start("sh '" + dir.write("adapter.sh", body) + "'");
  }

  /// One that answers well, but does `misdeed` when a job says "@bad".
  std::unique_ptr<Compiler> scriptThat(const std::string &misdeed) {
    return llvm::cantFail(script(
        std::string(kGreeting) + "\nwhile read -r line; do case $line in\n" +
        "*@bad*) " + misdeed + " ;;\n*) " + kDone + " ;;\nesac; done"));
  }

  static Job jobOf(Passes passes) {
    return {.text = "module {}", .passes = std::move(passes)};
  }

  ScratchDir dir;
};

TEST_F(AdapterTest, SaysWhichPassFailedAndHow) {
  std::unique_ptr<Compiler> compiler = echo();
  EXPECT_EQ(compiler->id(), "echo-1");
  for (auto [pass, status] : {std::pair("fail", Status::PassFailed),
                              {"crash", Status::Crashed},
                              {"hang", Status::Hung},
                              {"raise", Status::ToolError},
                              {"kill", Status::ToolError}}) {
    // Each pass is first tried alone, to see whether it exists.
    Compilation result = compiler->run(jobOf({"print", pass}));
    EXPECT_EQ(result.status, status) << pass << ": " << result.message;
    if (status != Status::ToolError)
      EXPECT_EQ(result.step, Step::ofPass(pass));
    EXPECT_EQ(compiler->run(jobOf({"print"})).status, Status::Done) << pass;
  }
  EXPECT_EQ(compiler->run(jobOf({"absent"})).status, Status::Unsupported);
}

TEST_F(AdapterTest, AJobEndsWithTheProcessThatWatchesIt) {
  EXPECT_NE(echo()->run(jobOf({"kill-watcher"})).status, Status::Done);
  std::this_thread::sleep_for(std::chrono::seconds(1));
  EXPECT_FALSE(pathExists(dir.path("survived")));
}

TEST_F(AdapterTest, StopsAJobThatWritesWithoutEnd) {
  std::unique_ptr<Compiler> compiler = echo();
  Compilation result = compiler->run(jobOf({"flood"}));
  EXPECT_EQ(result.status, Status::Hung);
  EXPECT_PRED_FORMAT2(IsSubstring, "without end", result.message);
  EXPECT_PRED_FORMAT2(IsSubstring, "again and again", result.output);
  EXPECT_EQ(compiler->run(jobOf({"print"})).status, Status::Done);
}

TEST_F(AdapterTest, ChargesACrashOnlyToAJobThatCausesItAlone) {
  std::unique_ptr<Compiler> compiler = echo();
  std::vector<Job> jobs{jobOf({"poison"}), jobOf({"crash-if-poisoned"}),
                        jobOf({"crash"}), jobOf({"hang"}), jobOf({"print"})};
  compiler->prefetch(jobs);
  std::vector<Status> statuses;
  statuses.reserve(jobs.size());
  for (const Job &job : jobs)
    statuses.push_back(compiler->run(job).status);
  EXPECT_EQ(statuses, std::vector({Status::Done, Status::Done, Status::Crashed,
                                   Status::Hung, Status::Done}));
}

TEST_F(AdapterTest, OneThatDiesIsStartedAgain) {
  for (auto [misdeed, status] :
       {std::pair("kill -SEGV $$", Status::Crashed),
        {"while :; do :; done", Status::Hung},
        {"echo nonsense", Status::ToolError},
        {R"(echo '{"status": "fine"}')", Status::ToolError},
        {R"(echo '{"status": "done"}')", Status::ToolError},
        {R"(echo '{"status": "failed", "step": 7}')", Status::ToolError},
        {"exit 0", Status::ToolError}}) {
    std::unique_ptr<Compiler> compiler = scriptThat(misdeed);
    Compilation result = compiler->run({.text = "module @bad {}"});
    EXPECT_EQ(result.status, status) << misdeed << ": " << result.message;
    if (status == Status::ToolError)
      EXPECT_PRED_FORMAT2(IsSubstring, "broke the protocol", result.message);
    EXPECT_EQ(compiler->run(jobOf({})).status, Status::Done) << misdeed;
  }
}

TEST_F(AdapterTest, ABadGreetingIsAnErrorThatNamesItsCause) {
  for (auto [body, cause] :
       {std::pair("echo Loading...; read -r line", "Loading..."),
        {"echo 'no licence' >&2; exit 1", "no licence"},
        {R"(echo '{"protocol": 2}'; read -r line)", "version 2"},
        {R"(echo '{"protocol": 1, "takes": "passes"}'; read -r line)", "name"}})
    EXPECT_PRED_FORMAT2(IsSubstring, cause,
                        llvm::toString(script(body).takeError()));
}

TEST_F(AdapterTest, OneThatIsKilledWhileItLoadsIsStartedAgain) {
  std::unique_ptr<Compiler> compiler = llvm::cantFail(
      script("mkdir '" + dir.path("once") + "' && kill -9 $$\n" + kGreeting +
             "\nwhile read -r line; do " + kDone + "; done"));
  EXPECT_EQ(compiler->id(), "sh-2");
  EXPECT_PRED_FORMAT2(IsSubstring, "did not greet",
                      llvm::toString(script("kill -9 $$").takeError()));
}

TEST_F(AdapterTest, WhatItStartedEndsWithIt) {
  std::string note = dir.path("pid");
  scriptThat("setsid sleep 600 & echo $! >'" + note + "'; " + kDone)
      ->run({.text = "module @bad {}"});
  EXPECT_FALSE(
      pathExists("/proc/" + llvm::StringRef(contentsOf(note)).trim().str()));
}

} // namespace
} // namespace tosafuzz::testing
