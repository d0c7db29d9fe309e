// A finding as a bug report that can be pasted upstream.

#pragma once

#include "reports/repro/Reproducer.h"

namespace tosafuzz {

/// The text of issue.md.
std::string issueText(const Finding &finding, const Reproducer &reproducer);

/// A test for LLVM's lit that fails while the bug is there. Empty if stock
/// tools cannot show the bug.
std::string litTest(const Finding &finding, const Reproducer &reproducer);

} // namespace tosafuzz
