// What the speeds are compared with: the way that published MLIR fuzzers work,
// which is to start mlir-opt and mlir-runner for every program.

#pragma once

#include "corpus/Case.h"

#include "llvm/Support/Program.h"

namespace tosafuzz::bench {

/// Case `index` has the same program for every oracle that compares values.
Case benchmarkCase(Oracle oracle, uint64_t index);

/// `finish` gives the exit status, or -1.
llvm::sys::ProcessInfo start(const std::vector<std::string> &arguments);
int finish(const llvm::sys::ProcessInfo &process);

/// It compiles each program but spares it the run and the comparison, and
/// leaves out those that fail, all of which favours it.
class Baseline {
public:
  explicit Baseline(std::string scratch) : scratch(std::move(scratch)) {}

  /// Takes the next programs. A shared machine's speed drifts, so this is
  /// called in between the parts of whatever it is compared with.
  llvm::Error measure(unsigned programs);
  /// Prints and gives the CPU seconds of a program, and starts afresh.
  llvm::Expected<double> conclude();

private:
  std::string scratch;
  unsigned tried = 0;
  unsigned compiled = 0;
  double seconds = 0;
};

} // namespace tosafuzz::bench
