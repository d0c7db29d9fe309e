// Finds the data that ships with the tool, wherever the tool was put.

#pragma once

#include <string>

namespace tosafuzz {

/// The folder that holds the shipped `regressions/` and `seeds/`, found from
/// the running program's path; empty if there is none. In a build tree it is
/// the checkout's `corpus/`, or a copy of that once the checkout is gone.
std::string dataFolder();

/// The folder of that name in dataFolder. If it is missing or empty, these
/// print a warning and return an empty string.
std::string shippedRegressions();
std::string shippedSeeds();

} // namespace tosafuzz
