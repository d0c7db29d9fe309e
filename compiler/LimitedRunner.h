// Starts the processes of an outside compiler, within the user's limits.

#pragma once

#include "support/process/Process.h"

namespace tosafuzz {

class LimitedRunner {
public:
  explicit LimitedRunner(uint64_t memoryBytes) : limits{memoryBytes} {}

  ProcessResult run(llvm::ArrayRef<std::string> arguments,
                    ProcessOptions options);

private:
  ProcessRunner runner;
  ProcessLimits limits;
  bool hasRun = false;
};

} // namespace tosafuzz
