#include "triage/ShortTimeouts.h"

#include "passes/Catalog.h"
#include "tosa/eval/Work.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {

Compilation ShortTimeoutCompiler::run(const Job &job) {
  constexpr double kSecondsPerStep = 1e-6;
  constexpr double kSecondsPerByte = 1e-5;
  if (gaveUp >= patience)
    return {.status = Status::Unsupported,
            .message = "too many jobs were slow"};
  Job shortened = job;
  // Below TOSA, passes take longer, and the JIT steps in for the interpreter.
  bool isSlow = job.finish == Finish::Execute ||
                (waitsForCrashes && inner.capabilities().isExternal);
  double least = isSlow ? 1 : endsBelowTosa(job.passes) ? 0.25 : 0.1;
  shortened.timeoutSeconds = least + kSecondsPerByte * double(job.text.size());
  // The tensors of a program that is not run may be far larger than any that
  // is.
  double work = workOf(job.program);
  if (job.finish != Finish::Nothing && job.finish != Finish::RoundTrip &&
      job.finish != Finish::InferTypes)
    shortened.timeoutSeconds += kSecondsPerStep * work;
  else
    shortened.timeoutSeconds += kSecondsPerStep * std::min(work, kMuchWork / 8);
  Compilation compilation = inner.run(shortened);
  if (compilation.status == Status::Hung) {
    // The limit must not make a slow machine's result differ from a fast one's.
    // So it is at least a multiple of what just reading the program takes here.
    double factor = inner.capabilities().isExternal ? 5 : 200;
    double scaled =
        factor * inner
                     .run({.program = job.program,
                           .text = job.text,
                           .timeoutSeconds = shortened.timeoutSeconds})
                     .cpuSeconds;
    if (scaled > 2 * shortened.timeoutSeconds) {
      shortened.timeoutSeconds = scaled;
      compilation = inner.run(shortened);
    }
  }
  gaveUp += compilation.status == Status::Hung ? 1 : 0;
  return compilation;
}

} // namespace tosafuzz
