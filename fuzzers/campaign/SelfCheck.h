// Proves at start-up that this machine would let a campaign see a bug. A fuzzer
// that cannot fail looks just like a compiler without bugs.

#pragma once

#include "oracles/Verdict.h"

namespace tosafuzz {

/// Puts a small program to `oracle`, which compares values, three times: with
/// the compiler as it is, with one that really crashes, and with one that
/// compiles another operator. The error says which went unnoticed.
llvm::Error selfCheck(Compiler &compiler, Oracle oracle);

} // namespace tosafuzz
