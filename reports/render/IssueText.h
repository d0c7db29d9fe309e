// A finding as a bug report that can be pasted upstream.

#pragma once

#include "reports/repro/Reproducer.h"

namespace tosafuzz {

/// The text of issue.md.
std::string issueText(const Finding &finding, const Reproducer &reproducer);

} // namespace tosafuzz
