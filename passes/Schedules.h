// Tiling, fusion, padding, packing and vectorization have no pass of their own.
// A schedule stands in a pipeline as a pass does, as in
// `schedule-tile{sizes=2,0,4}`, and means a script of the transform dialect.
// The script tries each operation in turn, and leaves alone those that it does
// not fit.

#pragma once

#include "passes/Pass.h"

namespace tosafuzz {

bool isSchedule(const Pass &pass);

/// The name of the schedule's sequence in a library.
std::string entryPointOf(const Pass &schedule);

/// A module with a named sequence for each schedule among the passes, or
/// nothing if there is none.
std::string libraryOf(llvm::ArrayRef<Pass> passes);

/// The passes as stock tools take them, given the file that holds their
/// library.
Passes withLibrary(llvm::ArrayRef<Pass> passes, llvm::StringRef path);

} // namespace tosafuzz
