// Watches the rewrite patterns of every pass through the context's action
// handler: names them, skips the disabled ones, and records those that changed
// the IR. Folds are not actions, so it also folds, one operation at a time.

#pragma once

#include "compiler/mlir/JobState.h"

#include "mlir/IR/Action.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringMap.h"

namespace tosafuzz {

class Tracer {
public:
  explicit Tracer(mlir::MLIRContext &context);
  Tracer(const Tracer &) = delete;
  Tracer &operator=(const Tracer &) = delete;

  /// Watches this job from now on, or none.
  void watch(JobState *job);

  /// kFoldPass.
  void foldAll();

private:
  /// A pattern or a fold, tried on an operation that may be gone by now.
  struct Attempt {
    llvm::StringRef pattern;
    llvm::StringRef op;
    uint64_t types = 0;
  };

  void onPattern(llvm::function_ref<void()> apply,
                 const mlir::tracing::Action &action);
  void onConversion(llvm::function_ref<void()> convert);
  llvm::StringRef patternOf(const mlir::tracing::Action &action,
                            llvm::StringRef op);
  /// Runs `apply` unless it is disabled, and records it if it changed the IR.
  void attempt(llvm::StringRef pattern, mlir::Operation *operation,
               llvm::function_ref<void()> apply);
  void applyAndRecord(mlir::Operation *operation,
                      llvm::function_ref<void()> apply);
  Rewrite &record(const Attempt &attempt, size_t position);
  std::shared_ptr<const std::string> snapshot(uint64_t fingerprint);

  JobState *state = nullptr;
  /// Short names by the text of their action.
  llvm::StringMap<std::string> names;
  /// Attempts nest, since a conversion legalizes what a pattern made at once.
  Attempt current;
  /// In a conversion, the last attempt on each operation if it showed no
  /// change.
  llvm::MapVector<mlir::Operation *, Attempt> unseen;
  bool converting = false;

  std::shared_ptr<const std::string> lastText;
  uint64_t lastFingerprint = 0;
  size_t snapshotBytes = 0;
};

} // namespace tosafuzz
