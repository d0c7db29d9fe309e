// The questions that we put to a compiler.

#pragma once

#include "oracles/Verdict.h"

namespace tosafuzz {

/// Puts a case to its oracle. It takes any case that parseCase accepts.
Outcome judgeCase(Compiler &compiler, const Case &testCase);

/// The job that judgeCase starts with, for Compiler::prefetch.
Job firstJob(const Case &testCase);

// The same two functions for each oracle. Its own file defines them.
// NOLINTBEGIN(readability-redundant-declaration): oracles may share a judge.
#define ORACLE(Enumerator, Judge, ...)                                         \
  Outcome judge##Judge(Compiler &compiler, const Case &testCase);              \
  Job firstJobOf##Judge(const Case &testCase);
#include "corpus/Oracles.def"
// NOLINTEND(readability-redundant-declaration)

} // namespace tosafuzz
