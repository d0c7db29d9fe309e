// Runs schedules in the linked MLIR, as `transform-interpreter` would.

#pragma once

#include "passes/Pass.h"

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace tosafuzz {

struct JobState;

/// Adds the transform dialect and its extensions.
void registerSchedules(mlir::DialectRegistry &registry);

/// Enters the schedule's stage and runs it, without verifying.
bool runSchedule(const Pass &schedule, JobState &state);

} // namespace tosafuzz
