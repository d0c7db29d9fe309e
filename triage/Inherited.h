// A back end that is built on MLIR has the bugs of MLIR's own lowering too.
// This tells those from the back end's own.

#pragma once

#include "triage/Blame.h"
#include "triage/Finding.h"

namespace tosafuzz {

inline constexpr llvm::StringLiteral kInheritedFamily = "inherited-from-mlir";

/// Whether a back end and, second, MLIR's own lowering give the very same wrong
/// value, or fail in the same words. A gap in the same place is not enough,
/// since each may have its own.
bool saysTheSame(const Failure &ofBackEnd, const Failure &ofLowering);

/// The back end's case as MLIR's own lowering fails on it, if it says the same.
std::optional<FailingCase> inheritedFailure(Compiler &linked,
                                            const Case &testCase,
                                            const Failure &failure);

/// Gives a reduced finding of a back end the family and the priority of an
/// inherited bug, if it is one.
void markIfInherited(Compiler &linked, Finding &finding);

} // namespace tosafuzz
