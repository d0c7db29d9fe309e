// Tells a worker what its steps cost: in CPU time for the statistics, and in
// the time that its decisions go by.

#pragma once

#include "compiler/Compiler.h"

namespace tosafuzz {

class Meter {
public:
  /// With `fixedWeights`, decisions see a fixed cost for each kind of job.
  explicit Meter(bool fixedWeights) : fixedWeights(fixedWeights) {}

  struct Lap {
    double cpuSeconds = 0;
    double cost = 0;
  };
  /// What was spent since the last call.
  Lap lap();

  /// The same compiler, with its jobs weighed. `beforeJob` lets a worker stay
  /// responsive in the middle of a long triage.
  std::unique_ptr<Compiler> watch(std::unique_ptr<Compiler> compiler,
                                  std::function<void()> beforeJob);

private:
  bool fixedWeights;
  double lastCpuSeconds = 0;
  double weight = 0;
};

} // namespace tosafuzz
