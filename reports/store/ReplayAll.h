// Replays many entries at once. It uses processes rather than threads, because
// each compiler forks its sandbox.

#pragma once

#include "reports/store/Replay.h"

namespace tosafuzz {

struct ReplayOptions {
  std::optional<CompilerOptions> baseline;
  /// If set, the user's target, given a case's own.
  std::function<Target(const Target &)> retarget;
};

/// One result per folder, in their order, from `jobs` processes with a compiler
/// each. An entry that cannot be read cannot be judged.
std::vector<ReplayResult> replayAll(llvm::ArrayRef<std::string> folders,
                                    const CompilerOptions &compiler,
                                    unsigned jobs,
                                    const ReplayOptions &options = {});

} // namespace tosafuzz
