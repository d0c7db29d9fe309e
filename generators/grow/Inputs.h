// Inputs for a program that comes without them, such as a user's model.

#pragma once

#include "support/Random.h"
#include "tosa/ir/Program.h"

namespace tosafuzz {

/// Completes a program's inputs, avoiding unpredictable behaviour where it can.
/// Hidden sizes get values that make the program legal. `given` has one entry
/// per argument.
llvm::Expected<std::vector<Tensor>>
drawInputs(const Program &program, llvm::ArrayRef<std::optional<Tensor>> given,
           Random &random);

} // namespace tosafuzz
