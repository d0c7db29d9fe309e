// What a user's program says on standard error: diagnostics and stack traces.

#pragma once

#include "compiler/Compiler.h"
#include "support/process/Process.h"

namespace tosafuzz {

struct Diagnostic {
  /// The first error, without its location.
  std::string message;
  /// The operation that it is about.
  std::string op;
  /// The pass named by `--mlir-print-ir-after-failure`.
  std::string failedPass;
};

Diagnostic firstDiagnostic(llvm::StringRef errors);

/// The text of the last error, without its location.
llvm::StringRef lastError(llvm::StringRef errors);

/// Whether a pass or an option of the pipeline was not understood.
bool isAboutPipeline(llvm::StringRef errors);

/// Divides the errors of a batch among its parts, by the lines that they name.
/// `firstLines` has the line of the input on which each part starts.
std::vector<llvm::StringRef> errorsByPart(llvm::StringRef errors,
                                          llvm::ArrayRef<size_t> firstLines);

/// The pass that `--mlir-print-ir-before-all` announced last.
std::string lastPassStarted(llvm::StringRef errors);

/// Crashed, Hung or ToolError for a process that did not exit in good order.
/// A crash counts even if a wrapper script hid it from the exit status.
std::optional<Compilation> troubleWith(const ProcessResult &process);

/// What a process said, for Compilation::output.
std::string outputOf(const ProcessResult &process);

/// How a process ended and the line that best says why, for an error message.
std::string summaryOf(const ProcessResult &process);

/// LLVM's main ends a failure to legalize with the whole operation.
llvm::StringRef withoutQuotedOperation(llvm::StringRef message);

/// What a crashed program printed before LLVM's handler took over.
llvm::StringRef withoutStackDump(llvm::StringRef errors);

} // namespace tosafuzz
