// Gives up early on small programs, which take milliseconds unless they hang.
// Otherwise each step of the search for a hang's cause would cost a timeout.
// Whatever is found this way is confirmed with the full time.

#pragma once

#include "compiler/ForwardingCompiler.h"

namespace tosafuzz {

class ShortTimeoutCompiler : public ForwardingCompiler {
public:
  explicit ShortTimeoutCompiler(Compiler &inner) : ForwardingCompiler(inner) {}

  Compilation run(const Job &job) override;

  /// Whether a job has run out of its shortened time.
  bool gaveUp = false;
};

} // namespace tosafuzz
