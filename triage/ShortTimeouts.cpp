#include "triage/ShortTimeouts.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {

Compilation ShortTimeoutCompiler::run(const Job &job) {
  constexpr int64_t kSmallElements = 20'000;
  int64_t elements = int64_t(job.text.size());
  for (const Type &type : job.program.types)
    elements += std::min(std::abs(elementCount(type.shape)), kSmallElements);
  for (const Tensor &input : job.inputs)
    elements += std::min(input.size(), kSmallElements);
  if (elements >= kSmallElements)
    return inner.run(job);
  Job shortened = job;
  bool mayCompile = job.finish == Finish::Execute ||
                    llvm::any_of(job.passes, [](const Pass &pass) {
                      return pass.name().contains("bufferize");
                    });
  shortened.timeoutSeconds = mayCompile ? 1 : 0.1;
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
  gaveUp |= compilation.status == Status::Hung;
  return compilation;
}

} // namespace tosafuzz
