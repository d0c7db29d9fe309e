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

/// The standard streams of a program that is about to start.
struct Streams {
  static llvm::ErrorOr<Streams> open(const ProcessOptions &options);
  /// The program's ends.
  std::array<int, 3> numbers() const {
    return {input.get(), output.writeEnd.get(), errors.writeEnd.get()};
  }
  Launched handTo(int pid);

  Descriptor input;
  Pipe output;
  Pipe errors;
};

/// A file in memory. Unlike a pipe, it cannot block us, nor break when it goes
/// unread.
Descriptor fileHolding(llvm::StringRef bytes);

/// For a process that is already running.
void limitCpuTime(int pid, double timeoutSeconds);

/// Starts the program on the given standard streams, and returns its id.
llvm::ErrorOr<int> startWith(llvm::ArrayRef<std::string> arguments,
                             const ProcessOptions &options,
                             std::array<int, 3> streams);

/// Every signal must be blocked, as it is in a ProcessRunner's helper.
llvm::ErrorOr<Launched> launch(llvm::ArrayRef<std::string> arguments,
                               const ProcessOptions &options);

} // namespace tosafuzz
