// What every command does with a program once it has been read.

#pragma once

#include "tosa/ir/Program.h"
#include "tosa/spec/Target.h"

namespace tosafuzz::testing {

/// Checks the program, and evaluates it if it is legal and small. Arguments
/// that `inputs` does not reach are ones.
void exercise(const Program &program, std::vector<Tensor> inputs,
              const Target &target);

} // namespace tosafuzz::testing
