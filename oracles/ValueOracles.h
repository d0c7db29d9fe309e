// The oracles that compare values. They differ in how far the passes go, and so
// in what runs the result: the reference evaluator for `rewrite`, the
// interpreter for `lowering`, and the JIT for `codegen`.

#pragma once

#include "oracles/Oracles.h"
#include "oracles/Reference.h"

namespace tosafuzz {

/// Judges what `job` gives by the case's program and inputs. The job is
/// firstJobOfValues, or a variation such as IR from the middle of a pass.
Outcome judgeValues(Compiler &compiler, const Case &testCase, const Job &job);

/// The same, for a caller that has consulted the reference already.
Outcome judgeValues(Compiler &compiler, const Reference &reference,
                    const Job &job);

/// The second half of that, once runJob has given the compilation.
Outcome settleValues(Compiler &compiler, const Reference &reference,
                     const Job &job, Compilation compilation, Outcome outcome);

struct Confirmation {
  std::string note;
  /// The JIT ran the program, and its results are allowed.
  bool isRefuted = false;
};

/// Has the JIT repeat a mismatch that the interpreter found. Says what came of
/// it, or nothing if there is no such mismatch to confirm.
Confirmation confirmWithJit(Compiler &compiler, const Case &testCase,
                            const Failure &failure);

} // namespace tosafuzz
