// A campaign as one self-contained web page.

#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace tosafuzz {

/// Replaces `report.html` in a campaign's folder, from the `stats.json` and the
/// findings there. It runs no compiler, so it is cheap enough to call during a
/// campaign. A finding that cannot be read is listed as such on the page.
llvm::Error writeHtmlReport(llvm::StringRef campaignFolder);

} // namespace tosafuzz
