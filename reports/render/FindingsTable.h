// A regression corpus as Markdown, one row per cause.

#pragma once

#include "reports/store/Regressions.h"

namespace tosafuzz {

/// `page` with a table of the entries in place of all that follows its marker
/// line, which is added if it is missing.
std::string withFindingsTable(llvm::StringRef page,
                              std::vector<Regression> entries);

} // namespace tosafuzz
