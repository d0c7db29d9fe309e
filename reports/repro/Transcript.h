// Runs the command that a report quotes, so that the report can show what it
// really prints.

#pragma once

#include "compiler/Compiler.h"

namespace tosafuzz {

struct Transcript {
  /// The text of `test.mlir`, and the flags that `mlir-opt` gets after it.
  std::string program;
  std::vector<std::string> flags;
  /// Whether a second `mlir-opt` reads what the first one prints.
  bool readsBack = false;

  enum class End : uint8_t { NotRun, Succeeds, Fails, Crashes };
  End end = End::NotRun;
  /// "signal 11 (Segmentation fault)".
  std::string ending;
  /// Standard output if it succeeds, and else the start of standard error,
  /// without a stack dump.
  std::string printed;

  /// The command for a shell, with `opt` as its `mlir-opt`.
  std::string command(llvm::StringRef opt = "mlir-opt",
                      llvm::StringRef file = "test.mlir") const;

  bool usesSchedule() const;

  bool operator==(const Transcript &) const = default;
};

/// Runs the transcript's command, with `opt` as its `mlir-opt`, and fills in
/// the rest.
void runQuotedCommand(Transcript &transcript, const std::string &opt,
                      const std::string &schedule, double seconds);

/// Generic text in the custom syntax of an outside program; as it is if that
/// cannot print it.
std::string inSyntaxOf(const std::string &opt, const std::string &text);

/// At most `count` lines of `text`, without the blanks at its end.
std::string firstLines(llvm::StringRef text, size_t count);

} // namespace tosafuzz
