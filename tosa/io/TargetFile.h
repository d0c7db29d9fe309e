// Target files, which docs/targets.md describes.

#pragma once

#include "support/Json.h"
#include "tosa/spec/Restrictions.h"

namespace tosafuzz {

inline constexpr int kTargetFormatVersion = 1;

/// The error names the place of the mistake: "operators.conv2d.stride: ...".
llvm::Expected<Restrictions> parseTarget(llvm::StringRef text);

/// All that the specification allows in the target, and nothing beyond it.
Restrictions restrictionsOf(const Target &target);

/// What parseTarget reads back the same.
Json toJson(const Restrictions &restrictions);

} // namespace tosafuzz
