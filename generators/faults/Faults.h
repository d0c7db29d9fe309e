// Cases for the `verifier` oracle: legal programs with one thing changed, and
// programs at the edge of a level or a profile.

#pragma once

#include "generators/Generator.h"

namespace tosafuzz {

/// Perturbs one thing in a legal, static case. Whether the result is still
/// legal is for checkProgram to say.
Case injectFault(const Case &legal, Random &random);

/// A part of `whole` at the edge of what a legal program needs: just enough, or
/// one profile or extension short. It has a profile, and no extension without a
/// profile that the extension goes with.
Target edgeTarget(const Program &program, const Target &whole, Random &random);

/// One operator on tensors of one element, for a fault to go into. Those with
/// many operands and attributes, which have the most rules, come most often.
std::optional<Case> smallestCase(const GeneratorOptions &options,
                                 Random &random);

/// A program at, or just past, one limit of its target's level. It has no
/// inputs and is never evaluated.
Case levelLimitCase(const GeneratorOptions &options, Random &random);

} // namespace tosafuzz
