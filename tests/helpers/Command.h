// Runs programs as a user would, for end-to-end tests.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace tosafuzz::testing {

struct CommandResult {
  /// The exit status; negative if the program was killed or did not start.
  int status = -1;
  std::string out;
  std::string err;
};

/// Runs `arguments[0]`, which is a path, with no shell in between.
CommandResult runCommand(const std::vector<std::string> &arguments,
                         llvm::StringRef standardInput = "");

/// Runs the built tosafuzz with the given arguments.
CommandResult runTool(std::vector<std::string> arguments,
                      llvm::StringRef standardInput = "");

using Words = std::vector<std::string>;

/// Runs the tool, and expects an exit status and some words in what it prints.
CommandResult expectRun(const Words &arguments, int status,
                        const Words &phrases = {}, llvm::StringRef input = "");

} // namespace tosafuzz::testing
