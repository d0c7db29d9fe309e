// Smaller versions of a failing case, all at once, for a device that cannot be
// asked one at a time.

#pragma once

#include "corpus/Case.h"

namespace tosafuzz {

/// Of several operators: each alone and each with the next, on the values that
/// they had. Of one operator: the same with one axis shorter.
std::vector<Case> narrowerCases(const Case &testCase);

} // namespace tosafuzz
