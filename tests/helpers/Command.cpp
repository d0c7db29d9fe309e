#include "tests/helpers/Command.h"

#include "tests/helpers/Paths.h"

#include "llvm/Support/Program.h"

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

} // namespace tosafuzz::testing
