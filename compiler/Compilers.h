// The table of the kinds of compiler. To add one, add a CompilerKind, a class
// that implements Compiler, and a row in Compilers.cpp.

#pragma once

#include "compiler/mlir/LinkedCompiler.h"

namespace tosafuzz {

struct CompilerInfo {
  CompilerKind kind;
  /// Its field in `finding.json`, and with two dashes the flag that takes its
  /// command.
  llvm::StringLiteral name;
  /// For `--help`.
  llvm::StringLiteral argument;
  llvm::StringLiteral help;
  llvm::Expected<std::unique_ptr<Compiler>> (*make)(const CompilerOptions &);
};

/// Every kind but CompilerKind::Linked, which is the default and has no flag.
llvm::ArrayRef<CompilerInfo> externalCompilers();

inline constexpr llvm::StringLiteral kLinkedName = "linked";
/// CompilerInfo::name, or kLinkedName.
llvm::StringRef nameOf(CompilerKind kind);
std::optional<CompilerKind> parseCompilerKind(llvm::StringRef name);

/// The compiler that the options name. An external one is probed first.
llvm::Expected<std::unique_ptr<Compiler>>
makeCompiler(const CompilerOptions &options);

/// A program like mlir-opt that stands for the compiler, or nothing.
std::string optProgramOf(const CompilerSpec &spec);

/// The linked MLIR for TriageOptions::linked; null if that is the compiler.
std::unique_ptr<Compiler> linkedBeside(const Compiler &compiler);

/// The same, with a command that means the same in any working folder.
CompilerSpec withAbsoluteCommand(CompilerSpec spec);

/// "the linked MLIR", or "--opt /usr/bin/mlir-opt". It stays the same when a
/// compiler is rebuilt.
std::string describe(const CompilerSpec &spec);

} // namespace tosafuzz
