#include "compiler/mlir/Schedules.h"

#include "compiler/mlir/IR.h"
#include "compiler/mlir/JobState.h"
#include "passes/Schedules.h"

#include "mlir/Dialect/Linalg/TransformOps/DialectExtension.h"
#include "mlir/Dialect/SCF/TransformOps/SCFTransformOps.h"
#include "mlir/Dialect/Tensor/TransformOps/TensorTransformOps.h"
#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Transform/Transforms/TransformInterpreterUtils.h"
#include "mlir/Dialect/Vector/TransformOps/VectorTransformOps.h"
#include "mlir/IR/Verifier.h"

namespace tosafuzz {

void registerSchedules(mlir::DialectRegistry &registry) {
  registry.insert<mlir::transform::TransformDialect>();
  mlir::linalg::registerTransformDialectExtension(registry);
  mlir::scf::registerTransformDialectExtension(registry);
  mlir::tensor::registerTransformDialectExtension(registry);
  mlir::vector::registerTransformDialectExtension(registry);
}

bool runSchedule(const Pass &schedule, JobState &state) {
  state.enterStage(Step::ofPass(schedule.name()));
  FirstError error(state.context);
  mlir::OwningOpRef library = parseModule(state.context, libraryOf(schedule));
  if (!library || mlir::failed(mlir::verify(*library)))
    return state.stop(Status::Unsupported, "cannot use the schedule '" +
                                               schedule.text() +
                                               "': " + error.message);
  if (mlir::succeeded(mlir::transform::applyTransformNamedSequence(
          *state.module, library->lookupSymbol(entryPointOf(schedule)),
          *library, {})))
    return true;
  return state.stop(Status::PassFailed,
                    error.message.empty()
                        ? "the schedule failed without a message"
                        : error.message,
                    error.op());
}

} // namespace tosafuzz
