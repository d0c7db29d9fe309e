// A finding as a test for LLVM's lit.

#pragma once

#include "reports/repro/Reproducer.h"

namespace tosafuzz {

/// It fails while the bug is there. Empty if stock tools cannot show the bug.
std::string litTest(const Finding &finding, const Reproducer &reproducer);

} // namespace tosafuzz
