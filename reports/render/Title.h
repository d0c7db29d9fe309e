// The title of a finding's report: who goes wrong, on what, and how.

#pragma once

#include "triage/Finding.h"

namespace tosafuzz {

inline constexpr size_t kMaxTitleLength = 100;

/// The tags and the headline.
std::string titleOf(const Finding &finding);

/// "mul's folder miscompiles i8 mul with constants: 1, not 16129". To fit, it
/// leaves whole parts out. If the signature has one of those, it ends in a
/// short hash, which keeps it apart from its neighbours.
std::string headlineOf(const Finding &finding);

/// "[mlir][tosa]", "[mlir][linalg]" or "[iree]".
std::string tagsOf(const Finding &finding);

} // namespace tosafuzz
