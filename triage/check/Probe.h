// Drafts a target file by trying single operators on a back end.

#pragma once

#include "compiler/Compiler.h"
#include "tosa/spec/Restrictions.h"

namespace tosafuzz {

/// The rows of `target` that the back end took, with just those limits that its
/// refusals call for. A limit is the most that was seen to work, so the true
/// one may be wider. Nothing new is tried after `seconds`.
Restrictions probeTarget(Compiler &compiler, const Target &target,
                         double seconds, uint64_t seed);

} // namespace tosafuzz
