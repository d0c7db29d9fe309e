// Runs passes in the user's program, and works out what went wrong where. A
// crash or a hang is only certain of a module that caused it when alone.

#pragma once

#include "compiler/Compiler.h"
#include "compiler/opt/OptProgram.h"

namespace tosafuzz {

Answer askAlone(const OptProgram &program, const Question &question,
                double timeoutSeconds, bool confirming = false);

/// Starts as few processes as it can: where `runLinked` fails in the same way,
/// it says where. Gives nothing for a question that has to be asked alone.
std::vector<std::optional<Answer>>
askTogether(const OptProgram &program, llvm::ArrayRef<Question> questions,
            llvm::function_ref<Compilation(const Question &)> runLinked);

} // namespace tosafuzz
