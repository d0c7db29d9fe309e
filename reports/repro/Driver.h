// A test harness for mlir-runner. It is written in the LLVM dialect and joins
// the program only once that is lowered, so no pass can fold its inputs into
// the program or miscompile its checks.

#pragma once

#include "corpus/Case.h"
#include "tosa/eval/Judge.h"

namespace tosafuzz {

/// Top-level operations with a function `@check`, which calls `@main` on the
/// case's inputs and prints a line per check, starting with "ok" or "WRONG",
/// and then "checked". It checks the shapes and the listed elements of the
/// `wrong` results or, if there are none, the first elements of every result.
/// Empty if the case has no results to compare with.
std::string makeDriver(const Case &testCase, llvm::ArrayRef<WrongResult> wrong);

} // namespace tosafuzz
