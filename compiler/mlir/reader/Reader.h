// Reads users' MLIR files, as text or bytecode, into Programs.

#pragma once

#include "compiler/Compiler.h"

namespace tosafuzz {

/// One entry function of a file.
struct Source {
  /// "model.mlir:12", the line being that of the function, or of the error.
  std::string location;
  std::string function;

  /// Set when there is no program. `unsupported` tells what we cannot handle
  /// from what is malformed.
  std::string error;
  bool unsupported = false;

  /// It may be illegal: the reader does not insist on MLIR's verifier.
  Program program;
  /// What MLIR's verifier said of the file as written, with its location.
  std::string verifierError;
  /// One per argument and per result, where the file gives them. The first
  /// `declaredArguments` and `declaredResults` are the function's own; the rest
  /// stand for the results and operands of what we cannot evaluate.
  std::vector<std::optional<Tensor>> inputs;
  std::vector<std::optional<Tensor>> expected;
  size_t declaredArguments = 0;
  size_t declaredResults = 0;
  /// From `tosa.target_env`.
  std::optional<Target> target;

  /// The names of the operations that were replaced by fresh inputs, one entry
  /// per operation.
  std::vector<std::string> skipped;
  /// The program before operators were cut out for their types, if any were.
  std::optional<Program> uncut;
  /// If anything was cut out, the whole module in generic form, provided that
  /// it verifies and all its dialects are linked.
  std::string wholeText;
  /// How many constants were drawn at random, so that given results mean
  /// nothing.
  size_t elidedConstants = 0;
  /// Each with its location: undefined attributes, elided weights.
  std::vector<std::string> warnings;
};

struct ReadOptions {
  /// The one function to read; by default every public one.
  std::string entry;
  /// For elided weights.
  uint64_t seed = 0;
  Extension extension;
  /// Cut out an operator whose types MLIR's verifier accepts and no row has, if
  /// the rest can then be checked.
  bool cutsUnusualRows = false;
  /// Without an `entry`, read private functions too.
  bool readsPrivate = false;
};

/// Splits at `// -----`. A bad part, even one that crashes the parser, gives a
/// Source with an error and does not stop the others.
std::vector<Source> readSources(llvm::StringRef bytes, llvm::StringRef name,
                                const ReadOptions &options = {});

} // namespace tosafuzz
