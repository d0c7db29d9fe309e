#include "compiler/LimitedRunner.h"

namespace tosafuzz {

ProcessResult LimitedRunner::run(llvm::ArrayRef<std::string> arguments,
                                 ProcessOptions options) {
  options.limits = limits;
  ProcessResult result = runner.run(arguments, options);
  if (std::exchange(hasRun, true) || result.succeeded())
    return result;
  // The first run is a probe. A sanitizer or a JVM reserves more memory than
  // the kernel's limit allows, so such a program is only polled.
  options.limits.allowReservations = true;
  ProcessResult again = runner.run(arguments, options);
  limits.allowReservations =
      again.end != result.end || again.exitStatus != result.exitStatus;
  return again;
}

} // namespace tosafuzz
