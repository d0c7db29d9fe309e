// A program that has been started once and waits just before its `main`, so
// that each run of it is only a fork. Loading MLIR's libraries takes five to
// ten times as long as a typical run of mlir-opt does.

#pragma once

#include "support/process/Launch.h"

namespace tosafuzz {

class WarmProgram {
public:
  WarmProgram() = default;
  WarmProgram(const WarmProgram &) = delete;
  WarmProgram &operator=(const WarmProgram &) = delete;
  ~WarmProgram() { stop(); }

  /// As `launch`, which it falls back on for a program that cannot be kept
  /// waiting: a script, a static executable, or one that starts threads.
  llvm::ErrorOr<Launched> launch(llvm::ArrayRef<std::string> arguments,
                                 const ProcessOptions &options);

  /// The waiting process, a child of this one; or -1.
  int pid() const { return waiting; }

private:
  void start(const std::string &program, const ProcessLimits &given);
  void stop();
  /// The id of the copy, or -1.
  int fork(llvm::ArrayRef<std::string> arguments, const ProcessOptions &options,
           const Streams &streams);

  /// What was last started, whether or not that worked.
  std::string path;
  ProcessLimits limits;
  int waiting = -1;
  Descriptor socket;
};

} // namespace tosafuzz
