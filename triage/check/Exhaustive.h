// Tries a program on every input, or on as many as the time allows.

#pragma once

#include "triage/check/Examine.h"

namespace tosafuzz {

/// Adds its findings and its counts to the examination of a program that has
/// been evaluated. It uses one pipeline: the user's, or else the standard one
/// of the costliest oracle that is asked for.
void tryEveryInput(Compiler &compiler, const Case &subject,
                   const ExamineOptions &options, Examination &examination);

} // namespace tosafuzz
