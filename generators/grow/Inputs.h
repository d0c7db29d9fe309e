// Inputs for a program that comes without them, such as a user's model.

#pragma once

#include "corpus/Case.h"
#include "generators/grow/TensorValues.h"
#include "support/Random.h"
#include "tosa/ir/Program.h"

namespace tosafuzz {

/// Completes a program's inputs, avoiding unpredictable behaviour where it can.
/// Hidden sizes get values that make the program legal. `given` has one entry
/// per argument.
llvm::Expected<std::vector<Tensor>>
drawInputs(const Program &program, llvm::ArrayRef<std::optional<Tensor>> given,
           Random &random);

/// The same without drawing any value: zeros, which take no memory, stand for
/// the inputs that are not given.
llvm::Expected<std::vector<Tensor>>
placeholderInputs(const Program &program,
                  llvm::ArrayRef<std::optional<Tensor>> given, Random &random);

/// What the users of each argument ask of its values.
std::vector<Domain> argumentDomains(const Case &testCase);

} // namespace tosafuzz
