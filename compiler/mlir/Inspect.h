// The questions that a job puts to its IR without running it.

#pragma once

#include "compiler/mlir/JobState.h"

#include "llvm/ADT/DenseSet.h"

namespace tosafuzz {

/// Finds the broken constants that folds make and MLIR's verifier lets through.
bool checkConstants(JobState &state);
/// Job::reparse.
bool checkReparses(JobState &state);
/// Job::forbidTosa.
bool checkNoTosa(JobState &state);
/// Finish::RoundTrip.
bool checkRoundTrips(JobState &state);
/// Finish::InferTypes. The module must come from ExportOptions::locateNodes.
void inferTypes(JobState &state);

/// Fills Compilation::constants.
void listDecidingConstants(JobState &state);

/// The attributes on TOSA operators that do not define them and whose names are
/// not yet in `seen`, as Compilation::strayAttributes lists them.
std::vector<std::string>
findStrayAttributes(mlir::Operation *module,
                    llvm::DenseSet<mlir::StringAttr> &seen);

} // namespace tosafuzz
