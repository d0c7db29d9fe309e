#include "fuzzers/worker/Meter.h"

#include "compiler/ForwardingCompiler.h"
#include "support/process/Usage.h"
#include "tosa/eval/Work.h"

namespace tosafuzz {
namespace {

constexpr double kSecondsPerStep = 3e-8;

/// Typical seconds, our own work around the job included.
double weightOf(const Job &job) {
  switch (job.finish) {
  case Finish::Execute:
    return 25e-3;
  case Finish::Interpret:
  case Finish::AtItsLevel:
    return 3e-3;
  default:
    return 1e-3;
  }
}

class WatchedCompiler : public ForwardingCompiler {
public:
  WatchedCompiler(std::unique_ptr<Compiler> given, double &weight,
                  std::function<void()> beforeJob)
      : ForwardingCompiler(std::move(given)), weight(weight),
        beforeJob(std::move(beforeJob)) {}

  Compilation run(const Job &job) override {
    beforeJob();
    weight += weightOf(job) + kSecondsPerStep * workOf(job.program);
    return inner.run(job);
  }

private:
  double &weight;
  std::function<void()> beforeJob;
};

} // namespace

Meter::Lap Meter::lap() {
  double now = std::max(cpuSeconds(), lastCpuSeconds);
  double spent = now - std::exchange(lastCpuSeconds, now);
  // A case that reaches no compiler must still use up its oracle's turn.
  double weighed = std::exchange(weight, 0) + 1e-4;
  return {spent, fixedWeights ? weighed : spent};
}

std::unique_ptr<Compiler> Meter::watch(std::unique_ptr<Compiler> compiler,
                                       std::function<void()> beforeJob) {
  return std::make_unique<WatchedCompiler>(std::move(compiler), weight,
                                           std::move(beforeJob));
}

} // namespace tosafuzz
