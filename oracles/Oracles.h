// The questions that we put to a compiler.

#pragma once

#include "oracles/Verdict.h"

namespace tosafuzz {

/// Puts a case to its oracle. It takes any case that parseCase accepts.
Outcome judgeCase(Compiler &compiler, const Case &testCase);

/// The job that judgeCase starts with, for Compiler::prefetch.
Job firstJob(const Case &testCase);

} // namespace tosafuzz
