// Runs a user's program, which may crash, hang, flood its output or leave
// children behind. No shell comes in between.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace tosafuzz {

struct ProcessOptions {
  llvm::StringRef input;
  /// CPU time for each process that it starts, so that a loaded machine causes
  /// no hang. One that sleeps is stopped after three times as long.
  double timeoutSeconds = 10;
  /// Standard output is a terminal. LLVM's streams then buffer nothing, so a
  /// crash loses nothing.
  bool terminal = false;
  /// If not 0, it also counts as hung after this much CPU time, of its first
  /// process alone, without a word on standard output.
  double silenceSeconds = 0;
  /// Without it, LLVM's crash handler does not look up the names on its stack,
  /// which takes longer than two starts of mlir-opt.
  bool needsStack = true;
};

struct ProcessResult {
  enum class End : uint8_t {
    Exited,
    /// By a signal of its own making. A shell's status of 128 + N counts too.
    Crashed,
    /// It went past the limit on time, memory or output.
    Hung,
    /// It did not start, or somebody else killed it.
    Failed,
  };
  End end = End::Exited;
  int exitStatus = 0;
  /// How it ended, in words: "exit status 1", "signal 6 (Aborted)".
  std::string ending;
  std::string out;
  /// The start and the end, if there was a great deal.
  std::string err;
  double cpuSeconds = 0;

  bool succeeded() const { return end == End::Exited && exitStatus == 0; }
};

/// Without its children; 0 if it is gone.
double cpuSecondsOf(int pid);

/// `arguments[0]` is a path, or a name to look up in PATH. The program gets a
/// process group of its own, none of which is left when this returns.
ProcessResult runProcess(llvm::ArrayRef<std::string> arguments,
                         const ProcessOptions &options);

} // namespace tosafuzz
