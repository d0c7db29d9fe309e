// Puts many questions to one process of the user's program, and carries on past
// a question that ends the process.

#pragma once

#include "compiler/opt/Answers.h"

namespace tosafuzz {

/// Whether a pass that fails prints the IR, and with it its own name.
enum class Dumps : bool { No, Yes };

/// The flags that a settings needs besides its passes.
std::vector<std::string> flagsFor(const PassSettings &settings,
                                  Dumps dumps = Dumps::Yes);

/// What the program printed for one question.
struct Reply {
  std::string output;
  std::string errors;
  double cpuSeconds = 0;
  /// The crash or the hang of the process, if this seems to be where it ended.
  std::optional<Compilation> trouble;
};

/// Gives nothing for a question that fits in no batch.
std::vector<std::optional<Reply>> runBatches(const OptProgram &program,
                                             llvm::ArrayRef<Question> questions,
                                             Dumps dumps = Dumps::Yes);

} // namespace tosafuzz
