// Runs passes in the user's program, and works out what went wrong where. A
// crash or a hang is only certain of a module that caused it when alone.

#pragma once

#include "compiler/Compiler.h"
#include "compiler/opt/OptProgram.h"

namespace tosafuzz {

/// What to do to a module. The passes are in the program's own spelling.
struct PassSettings {
  Passes passes;
  /// Also require that it prints and parses again, as text and as bytecode.
  bool roundTrip = false;
  bool verifyEach = true;

  bool operator==(const PassSettings &) const = default;
};

struct Question {
  std::string text;
  PassSettings settings;

  bool operator==(const Question &) const = default;
};

struct Answer {
  /// The status, and for any but Done where and why.
  Compilation compilation;
  /// For Done, what the program printed.
  std::string text;
  /// The batch did not say for sure what became of this module, and the linked
  /// MLIR fails on it. That is good for one use.
  bool presumed = false;
};

Answer askAlone(const OptProgram &program, const Question &question,
                double timeoutSeconds, bool confirming = false);

/// Starts as few processes as it can: where `runLinked` fails in the same way,
/// it says where. Gives nothing for a question that has to be asked alone.
std::vector<std::optional<Answer>>
askTogether(const OptProgram &program, llvm::ArrayRef<Question> questions,
            llvm::function_ref<Compilation(const Question &)> runLinked);

} // namespace tosafuzz
