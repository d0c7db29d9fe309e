// Steps from a Compilation to an Outcome that all the oracles share.

#pragma once

#include "compiler/diagnostics/Wording.h"
#include "oracles/Verdict.h"

namespace tosafuzz {

/// Runs a job, and adds its feedback and its cost to `outcome`.
Compilation runJob(Compiler &compiler, const Job &job, Outcome &outcome);

/// A failure of the given kind, with what the compilation says of it.
Failure failureOf(Kind kind, const Compilation &compilation);

/// Each sets the verdict.
void fail(Outcome &outcome, Failure failure);
void decline(Outcome &outcome, Verdict verdict, std::string reason);

/// Sets the verdict for the statuses that mean the same to every oracle:
/// Crashed, Hung, InvalidIR, Unsupported and ToolError. False for the others.
bool settleTrouble(Outcome &outcome, const Compilation &compilation);

} // namespace tosafuzz
