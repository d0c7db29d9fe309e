// Finish::Execute: takes IR of any level to the LLVM dialect, with only those
// steps of Lowering.h that it still needs, and runs it.

#pragma once

namespace tosafuzz {

class Jit;
class PassRunner;
struct JobState;

/// Updates JobState's types of `@main`, unless the IR no longer tells them.
void noteSignature(JobState &state);

bool execute(JobState &state, PassRunner &passes, Jit &jit);

} // namespace tosafuzz
