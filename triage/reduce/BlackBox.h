// A back end shows no steps. These two stand in for them: the linked MLIR's
// folds, which the back end probably has too, and the wrong value itself.

#pragma once

#include "oracles/Verdict.h"

namespace tosafuzz {

/// The case as the linked MLIR canonicalizes it, in the forms that are worth
/// giving to a back end. There are none if the linked MLIR fails.
std::vector<Case> foldedForms(Compiler &linked, const Case &testCase);

/// Whether the candidate's first wrong value, with what it should be, is also
/// the first of some result of the earlier failure.
bool keepsWrongValue(const Failure &candidate, const Failure &earlier);

} // namespace tosafuzz
