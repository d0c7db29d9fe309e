// Some passes change element types on purpose: the narrowing passes and the one
// that makes integers signless. They keep the meaning of only some programs,
// and they may change the types of the function's arguments and results.

#pragma once

#include "corpus/Case.h"
#include "passes/Catalog.h"

namespace tosafuzz {

bool isRetypingPass(const Pass &pass);

/// Why the case's passes need not keep its program's meaning; empty if they
/// must.
std::string whyMeaningMayChange(const Case &testCase);
/// The same for one pass, by its contract.
std::string whyMeaningMayChange(const Case &testCase, const PassInfo &pass);

/// The inputs, in the types that the function takes after the passes.
std::vector<Tensor> retypedInputs(const Case &testCase);

/// Gives results of the retyped function their original types back.
void restoreResultTypes(const Case &testCase, std::vector<Tensor> &results);

} // namespace tosafuzz
