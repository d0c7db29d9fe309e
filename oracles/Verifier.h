// Are legal programs accepted and illegal ones refused, and do text and
// bytecode read back the same?

#pragma once

#include "oracles/Oracles.h"

namespace tosafuzz {

/// The passes that hold a module to a target.
Passes validationPasses(const Target &target);

/// Sets the verdict for a legal program that the compiler refused. That is
/// `rejects-valid` unless no input can keep the program within its REQUIREs, or
/// it is beyond the specification and the dialect does not clearly allow it.
void settleRefusal(Outcome &outcome, const Case &testCase,
                   const Compilation &compilation);

/// The symptom of a diagnostic that is about a type which the program lacks.
Symptom phantomTypeSymptom();

} // namespace tosafuzz
