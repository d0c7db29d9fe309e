// Compiles a module of the LLVM dialect for this machine and calls its `@main`.
// One LLJIT serves every job, and each job's code is removed after its run.

#pragma once

#include <memory>

namespace tosafuzz {

struct JobState;

class Jit {
public:
  Jit();
  ~Jit();

  /// Sets LLVM up ahead of the first run. Further calls do nothing.
  void prepare();

  /// Fills Compilation::results.
  bool run(JobState &state);

private:
  struct Engine;
  std::unique_ptr<Engine> engine;
};

} // namespace tosafuzz
