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
  gaveUp |= compilation.status == Status::Hung;
  return compilation;
}

} // namespace tosafuzz
