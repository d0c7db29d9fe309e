// Do TOSA-to-TOSA passes keep the meaning, and keep the program legal?

#pragma once

#include "oracles/Reference.h"

namespace tosafuzz {

/// Sets the verdict and returns false if the passes made the program illegal,
/// or took a conforming one beyond the specification.
bool checkRewritten(const Reference &reference, const Compilation &compilation,
                    Outcome &outcome);

/// Runs the rewritten program as a plain conforming implementation would, and
/// sets the verdict from its results.
void runRewritten(const Reference &reference, const Program &rewritten,
                  Outcome &outcome);

} // namespace tosafuzz
