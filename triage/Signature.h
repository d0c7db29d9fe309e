// The recipe that names a root cause. It takes only what survives reduction,
// and the reducer turns every incidental choice into one standard choice, so
// other shapes, values, types and pipelines of one cause get the same name.

#pragma once

#include "triage/Blame.h"

namespace tosafuzz {

/// "KIND/STEP/OPERATORS/MARKS/SYMPTOM", without the parts that are empty.
std::string signatureOf(const FailingCase &reduced, const Blame &blame);

/// What sets a program's operators apart from their plainest use: flags,
/// keywords, operand forms, hidden sizes and unusual types. Sorted.
/// `only` may name the one operator that counts.
std::vector<std::string> marksOf(const Program &program, Kind kind,
                                 llvm::StringRef only = "");

} // namespace tosafuzz
