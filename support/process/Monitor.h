// The work of a ProcessRunner's helper: it collects a program's output, polls
// the limits that the kernel cannot hold, and kills all that the program left.

#pragma once

#include "support/process/WarmProgram.h"

namespace tosafuzz {

/// Kills and waits for every child of this process but `warm`, so only the
/// helper may call it. The program is stopped early if the socket `owner`
/// closes.
ProcessResult runAndMonitor(llvm::ArrayRef<std::string> arguments,
                            const ProcessOptions &options, WarmProgram &warm,
                            int owner);

} // namespace tosafuzz
