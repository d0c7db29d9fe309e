// What a campaign's folder holds, read for a report, and its short form.

#pragma once

#include "reports/store/FindingFolder.h"
#include "reports/store/Stats.h"

namespace tosafuzz {

struct CampaignSummary {
  Stats stats;
  /// New, known and then fixed ones, each by family and priority. Without their
  /// originals.
  std::vector<StoredFinding> findings;
  /// An error for each finding that could not be read.
  std::vector<std::string> unreadable;

  size_t count(FindingState state) const;
};

/// What every output says of failures that have no signature yet; empty if
/// there are none.
std::string untriagedNotice(const Stats &stats);

/// A folder with findings but no `stats.json`, as `reduce` writes, will do.
llvm::Expected<CampaignSummary> readCampaign(llvm::StringRef folder);

/// Markdown for the summary of a CI job.
std::string toMarkdown(const CampaignSummary &campaign);

} // namespace tosafuzz
