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

/// The same for a Service, which gets this process's standard streams and has
/// no limit on its time.
ProcessResult monitorService(llvm::ArrayRef<std::string> arguments,
                             ProcessOptions options, int owner);

inline constexpr size_t kMaxOutputStreamBytes = size_t(1) << 30;
/// Past this, the middle is dropped.
inline constexpr size_t kMaxErrorBytes = size_t(16) << 20;

/// How long a program that sleeps is waited for, given its limit of CPU time.
double patienceFor(double cpuSeconds);
/// For ProcessResult::ending.
std::string outOfTime(double cpuSeconds);

} // namespace tosafuzz
