#include "compiler/mlir/PassRunner.h"

#include "compiler/mlir/IR.h"
#include "compiler/mlir/Registry.h"
#include "passes/Catalog.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

namespace tosafuzz {

/// Whether one instance of the pass may serve many jobs. A pass on the module
/// runs once in mlir-opt, so it may keep state, as tosa-validate does with the
/// variables that it has seen. No everyday pass does, and a pass on
/// functions cannot.
static bool isReusable(const Pass &pass) {
  return llvm::is_contained(
             llvm::map_range(allPasses(), std::mem_fn(&PassInfo::name)),
             pass.name()) ||
         (!pass.anchors().empty() && pass.name() != stock::kValidate);
}

PassRunner::PassRunner(mlir::MLIRContext &context) : context(context) {
  registerPasses();
}

PassRunner::~PassRunner() = default;

llvm::Expected<std::shared_ptr<mlir::PassManager>>
PassRunner::managerFor(const Pass &pass) {
  if (std::shared_ptr<mlir::PassManager> kept = managers.lookup(pass.text()))
    return kept;

  auto manager = std::make_shared<mlir::PassManager>(
      &context, mlir::ModuleOp::getOperationName());
  manager->enableVerifier(false);
  std::string problem;
  llvm::raw_string_ostream stream(problem);
  if (mlir::failed(mlir::parsePassPipeline(pass.text(), *manager, stream))) {
    llvm::StringRef name = pass.name();
    if (!mlir::PassInfo::lookup(name) && !mlir::PassPipelineInfo::lookup(name))
      return llvm::createStringError("the linked MLIR has no pass '" + name +
                                     "'; --opt runs passes in another program");
    llvm::StringRef line = llvm::StringRef(problem).split('\n').first;
    line.consume_front("<Pass-Options-Parser>: ");
    return llvm::createStringError("cannot use the pass '" + pass.text() +
                                   "': " + line);
  }
  if (isReusable(pass))
    managers[pass.text()] = manager;
  return manager;
}

void PassRunner::prepare(const Pass &pass) {
  mlir::OwningOpRef empty =
      mlir::ModuleOp::create(mlir::UnknownLoc::get(&context));
  // A job that asks for a pass which cannot be had is told why.
  if (auto manager = llvm::expectedToOptional(managerFor(pass)))
    (void)(*manager)->run(*empty);
}

bool PassRunner::run(const Pass &pass, JobState &state, Status onFailure) {
  state.enterStage(Step::ofPass(pass.name()));
  llvm::Expected<std::shared_ptr<mlir::PassManager>> manager = managerFor(pass);
  if (!manager)
    return state.stop(Status::Unsupported, llvm::toString(manager.takeError()));
  FirstError error(context);
  if (mlir::succeeded((*manager)->run(*state.module)))
    return true;
  return state.stop(onFailure,
                    error.message.empty() ? "the pass failed without a message"
                                          : error.message,
                    error.op());
}

/// For the verifier's messages that name no operation.
static std::string firstInvalidOperation(mlir::Operation *module) {
  std::string name;
  module->walk([&](mlir::Operation *operation) {
    if (mlir::succeeded(mlir::verify(operation, /*verifyRecursively=*/false)))
      return mlir::WalkResult::advance();
    name = nameOf(operation);
    return mlir::WalkResult::interrupt();
  });
  return name;
}

bool verify(JobState &state, Status onFailure) {
  if (!state.job.verify)
    return true;
  // Most passes of a pipeline find nothing to do in a small program.
  uint64_t fingerprint = fingerprintOfAll(*state.module);
  if (std::exchange(state.lastVerified, fingerprint) == fingerprint)
    return true;
  FirstError error(state.context);
  if (mlir::succeeded(mlir::verify(*state.module)))
    return true;
  std::string message = error.message.empty()
                            ? "the verifier failed without a message"
                            : error.message;
  std::string op = error.op();
  return state.stop(onFailure, message,
                    op.empty() ? firstInvalidOperation(*state.module) : op);
}

} // namespace tosafuzz
