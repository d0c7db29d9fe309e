// Puts several programs into one, where a program has a price of its own: in a
// suite, or in a tool chain that is slow to start a compilation.

#pragma once

#include "tosa/ir/Program.h"

namespace tosafuzz {

/// Appends the arguments, nodes and results of `part`, which has no variables.
/// The two share no value.
void addBeside(Program &whole, Program part);

} // namespace tosafuzz
