// The title of a finding's report: who goes wrong, on what, and how.

#pragma once

#include "triage/Finding.h"

namespace tosafuzz {

inline constexpr size_t kMaxTitleLength = 100;

/// "[mlir][tosa] mul's folder miscompiles i8 mul of constants: 1 instead of
/// 16129". To fit, it leaves whole parts out, and then ends in a short hash of
/// the signature, which keeps it apart from its neighbours.
std::string titleOf(const Finding &finding);

/// "[mlir][tosa]", "[mlir][linalg]" or "[iree]".
std::string tagsOf(const Finding &finding);

} // namespace tosafuzz
