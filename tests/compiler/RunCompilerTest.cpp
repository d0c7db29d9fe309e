// The limits that a job puts on a `--run` command.

#include "compiler/Compilers.h"
#include "tests/helpers/Wrappers.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

TEST(RunCompiler, AJobMayShortenTheTimeout) {
  ScratchDir dir;
  // It declines the probe, which has an input, and spins on anything else.
  std::string command = writeWrapper(
      dir, "spin", "[ -e \"$1/input-0.npy\" ] && exit 77\nwhile :; do :; done");
  auto compiler = llvm::cantFail(makeCompiler(
      {.spec = {CompilerKind::Run, command}, .timeoutSeconds = 20}));
  Compilation compilation =
      compiler->run({.finish = Finish::Execute, .timeoutSeconds = 0.25});
  EXPECT_EQ(compilation.status, Status::Hung);
  EXPECT_TRUE(llvm::StringRef(compilation.message).contains("within 0.25 s"))
      << compilation.message;
}

} // namespace
} // namespace tosafuzz::testing
