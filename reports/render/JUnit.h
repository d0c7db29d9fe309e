// The results of a replay in the form that CI systems display.

#pragma once

#include "reports/store/Replay.h"

namespace tosafuzz {

/// JUnit XML: a regression is a failure, what cannot be judged is an error, and
/// an open entry that still fails is skipped.
std::string toJUnit(llvm::ArrayRef<ReplayResult> results,
                    llvm::StringRef compiler);

} // namespace tosafuzz
