// Gives up early on small programs, which take milliseconds unless they hang.
// Otherwise each step of the search for a hang's cause would cost a timeout.
// Whatever is found this way is confirmed with the full time.

#pragma once

#include "compiler/ForwardingCompiler.h"

#include <climits>

namespace tosafuzz {

class ShortTimeoutCompiler : public ForwardingCompiler {
public:
  explicit ShortTimeoutCompiler(Compiler &inner) : ForwardingCompiler(inner) {}

  Compilation run(const Job &job) override;

  /// An outside compiler may take far longer to print the stack of a crash than
  /// to compile. With this it has the time, so the crash is not taken for a
  /// hang.
  bool waitsForCrashes = false;
  /// How many jobs have run out of their shortened time.
  unsigned gaveUp = 0;
  /// After so many it declines every job, which ends a search.
  unsigned patience = UINT_MAX;
};

} // namespace tosafuzz
