// One report for each family of a campaign's findings.

#pragma once

#include "reports/render/CampaignSummary.h"

namespace tosafuzz {

/// Writes `families/NAME.md` below the folder: the report of the family's most
/// urgent finding, and a table of the others.
llvm::Error writeFamilyIssues(llvm::StringRef folder,
                              const CampaignSummary &campaign);

/// That file's path below the folder.
std::string familyIssuePath(llvm::StringRef family);

} // namespace tosafuzz
