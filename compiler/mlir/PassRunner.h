// Runs passes by their text, one at a time. It keeps their pass managers, since
// building a canonicalizer's patterns costs more than running them.

#pragma once

#include "compiler/mlir/JobState.h"

#include "llvm/ADT/StringMap.h"

namespace mlir {
class PassManager;
} // namespace mlir

namespace tosafuzz {

class PassRunner {
public:
  explicit PassRunner(mlir::MLIRContext &context);
  ~PassRunner();

  /// Builds a stock pass and its patterns ahead of its first use.
  void prepare(const Pass &pass);

  /// Enters the pass's stage and runs it, without verifying. If the pass fails,
  /// the job stops with `onFailure`.
  bool run(const Pass &pass, JobState &state, Status onFailure);

private:
  llvm::Expected<std::shared_ptr<mlir::PassManager>>
  managerFor(const Pass &pass);

  mlir::MLIRContext &context;
  llvm::StringMap<std::shared_ptr<mlir::PassManager>> managers;
};

/// Runs MLIR's verifier. If that fails, the job stops with `onFailure`.
bool verify(JobState &state, Status onFailure);

} // namespace tosafuzz
