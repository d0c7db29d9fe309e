// Runs a user's program, which may crash, hang, flood its output, take all the
// memory or leave children behind. No shell comes in between.

#pragma once

#include "support/process/ChildProcess.h"

#include <string>
#include <vector>

namespace tosafuzz {

/// 0 stands for no limit. A lower limit that we inherited stays in force.
struct ProcessLimits {
  /// The kernel holds each process to this much private writable memory. The
  /// resident memory of all of them together is polled against it too.
  uint64_t memoryBytes = uint64_t(4) << 30;
  /// Leaves only the polling. A sanitizer reserves terabytes that it never
  /// touches, so its programs cannot start under the kernel's limit.
  bool allowReservations = false;
  /// The size of any one file. The kernel holds it.
  uint64_t fileBytes = uint64_t(1) << 30;
  /// Processes at one time. It is polled, and the kernel holds a higher limit,
  /// from which root is exempt.
  unsigned processes = 512;

  bool operator==(const ProcessLimits &) const = default;
};

struct ProcessOptions {
  std::string input;
  /// CPU time for each process that it starts, so that a loaded machine causes
  /// no hang. One that sleeps is stopped after three times as long.
  double timeoutSeconds = 10;
  /// Standard output is a terminal. LLVM's streams then buffer nothing, so a
  /// crash loses nothing.
  bool terminal = false;
  /// If not 0, it also counts as hung after this much CPU time without a word
  /// on standard output.
  double silenceSeconds = 0;
  /// Each "NAME=value", in place of what we inherited under that name.
  std::vector<std::string> environment;
  ProcessLimits limits;
  /// A ProcessRunner may fork the program from an earlier start of it, which is
  /// much quicker. All such runs have the same addresses.
  bool warmStart = false;
};

struct ProcessResult {
  enum class End : uint8_t {
    Exited,
    /// By a signal of its own making. A shell's status of 128 + N counts too.
    Crashed,
    /// It went past a limit: time, memory, output, file size or processes.
    Hung,
    /// It did not start, or it was stopped from outside.
    Failed,
  };
  End end = End::Exited;
  /// -1 if it did not exit.
  int exitStatus = 0;
  /// How it ended, in words: "exit status 1", "signal 6 (Aborted)".
  std::string ending;
  std::string out;
  /// The start and the end, if there was a great deal.
  std::string err;
  /// Of the program and all that it started.
  double cpuSeconds = 0;

  bool succeeded() const { return end == End::Exited && exitStatus == 0; }
};

/// Runs programs one after another, through a helper process. The helper adopts
/// their orphans, so it finds even a daemon that left the process group. It
/// kills them all when the program ends, or when this process does, even by
/// SIGKILL.
///
/// Programs get the environment and the working folder that this process had
/// when the helper started.
class ProcessRunner {
public:
  /// `arguments[0]` is a path, or a name to look up in PATH.
  ProcessResult run(llvm::ArrayRef<std::string> arguments,
                    const ProcessOptions &options);

private:
  ChildProcess helper;
  double helperSeconds = 0;
};

/// For a single run. A ProcessRunner saves a fork on each further one.
ProcessResult runProcess(llvm::ArrayRef<std::string> arguments,
                         const ProcessOptions &options);

} // namespace tosafuzz
