// The rule that names a cause. It takes only what survives reduction, and the
// reducer turns every incidental choice into one standard choice, so other
// shapes, values, types and pipelines of one cause get the same name.

#pragma once

#include "triage/Finding.h"
#include "triage/Marks.h"

namespace tosafuzz {

/// The version of the rule. Stored signatures of another version must be
/// recomputed, by `triage` of the stored case.
inline constexpr int kSignatureVersion = 3;

/// "EFFECT/PLACE/OPERATORS/TRIGGER/DETAIL", without the parts that are empty.
/// docs/triage.md explains each.
std::string signatureOf(const Finding &finding);

/// The marks that its TRIGGER is made of.
Marks triggerOf(const Finding &finding);

} // namespace tosafuzz
