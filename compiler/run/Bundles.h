// Puts several programs into one compilation, for a back end that spends much
// of its time on starting one.

#pragma once

#include "compiler/Compiler.h"

namespace tosafuzz {

/// Prefetched jobs run side by side, up to Capabilities::batchSize at a time. A
/// bundle that fails is split, so a failure is always that of one job alone.
/// A job gets its share of a bundle's results once, and after that runs alone.
std::unique_ptr<Compiler> bundling(std::unique_ptr<Compiler> backEnd);

} // namespace tosafuzz
