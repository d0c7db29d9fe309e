// One job of the linked compiler while it runs in the sandbox's child.

#pragma once

#include "compiler/Compiler.h"
#include "support/sandbox/Sandbox.h"

#include "mlir/IR/BuiltinOps.h"

namespace tosafuzz {

/// The steps of a job answer whether it goes on. One that answers false has
/// said why in `result`.
struct JobState {
  const Job &job;
  Breadcrumbs &breadcrumbs;
  mlir::MLIRContext &context;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  Compilation result;
  /// The fingerprint of the module when it was last verified.
  uint64_t lastVerified = 0;

  /// The declared types of `@main` when last seen. The LLVM dialect loses them.
  std::vector<Type> argumentTypes;
  std::vector<Type> resultTypes;

  /// Whether the job's own passes are over.
  bool isFinishing() const {
    return result.pass == static_cast<int>(job.passes.size());
  }

  void enterStage(Step step) {
    breadcrumbs.enterStage(result.pass, nameOf(step));
    result.step = std::move(step);
  }

  bool stop(Status status, const llvm::Twine &message,
            llvm::StringRef op = "") {
    result.status = status;
    result.message = message.str();
    result.op = op;
    return false;
  }
};

} // namespace tosafuzz
