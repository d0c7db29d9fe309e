#include "tests/helpers/Command.h"

#include "tests/helpers/Paths.h"

#include "llvm/Support/Program.h"
#include <gtest/gtest.h>

namespace tosafuzz::testing {

CommandResult runCommand(const std::vector<std::string> &arguments,
                         llvm::StringRef standardInput) {
  ScratchDir dir;
  std::string in = dir.write("in", standardInput);
  std::string out = dir.write("out", "");
  std::string err = dir.write("err", "");
  std::vector<llvm::StringRef> words(arguments.begin(), arguments.end());
  int status = llvm::sys::ExecuteAndWait(words.front(), words, std::nullopt,
                                         {in, out, err});
  return {status, contentsOf(out), contentsOf(err)};
}

CommandResult runTool(std::vector<std::string> arguments,
                      llvm::StringRef standardInput) {
  arguments.insert(arguments.begin(), buildPath("bin/tosafuzz"));
  return runCommand(arguments, standardInput);
}

CommandResult expectRun(const Words &arguments, int status,
                        const Words &phrases, llvm::StringRef input) {
  CommandResult result = runTool(arguments, input);
  std::string printed = result.out + result.err;
  EXPECT_EQ(result.status, status) << arguments.front() << "\n" << printed;
  for (const std::string &phrase : phrases)
    EXPECT_NE(printed.find(phrase), std::string::npos) << printed;
  return result;
}

} // namespace tosafuzz::testing
