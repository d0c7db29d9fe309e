// How many processes can run at once here, for `--jobs 0`.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace tosafuzz {

/// The CPUs of this process's affinity mask, or its cgroup's quota rounded up
/// if that is less. At least 1.
unsigned availableCpus();

/// The lowest CPU quota of this process's cgroup and those above it, in version
/// 1 or 2: 1.5 under `docker run --cpus 1.5`. /proc and /sys are looked for
/// below `root`.
std::optional<double> cgroupCpuQuota(llvm::StringRef root = "/");

} // namespace tosafuzz
