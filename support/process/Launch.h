// Starts a user's program with the limits that the kernel holds.

#pragma once

#include "support/process/Process.h"

namespace tosafuzz {

struct Launched {
  /// It leads a process group, and is killed when this process ends.
  int pid = -1;
  /// Where its standard output and standard error can be read.
  Descriptor output;
  Descriptor errors;
};

/// Every signal must be blocked, as it is in a ProcessRunner's helper.
llvm::ErrorOr<Launched> launch(llvm::ArrayRef<std::string> arguments,
                               const ProcessOptions &options);

} // namespace tosafuzz
