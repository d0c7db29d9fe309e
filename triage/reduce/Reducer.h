// Makes a failing case small and plain while it keeps failing for the same
// reason: the same kind of failure, blamed on the same step.

#pragma once

#include "triage/Blame.h"

namespace tosafuzz {

struct Reduction {
  FailingCase failing;
  /// The positions, in the original body, of the operators that it came from.
  std::vector<size_t> origin;
};

/// The same case always reduces to the same one. `linked`, if given, suggests
/// what a compiler that shows no steps may have folded the program to.
Reduction reduce(Compiler &compiler, FailingCase failing,
                 Compiler *linked = nullptr);

} // namespace tosafuzz
