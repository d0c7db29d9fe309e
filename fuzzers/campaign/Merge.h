// Joins campaigns, such as the shards of a cluster job.

#pragma once

#include "fuzzers/campaign/CampaignFolder.h"

namespace tosafuzz {

/// Copies into `into` what it lacks of `from`. Doing so again changes nothing.
llvm::Error absorbCampaign(CampaignFolder &into, const CampaignFolder &from);

/// Runs the corpus through the linked MLIR, smallest entry first, and removes
/// each entry that reaches nothing new. Call it at most once per process.
void minimizeCorpus(CampaignFolder &folder, CompilerOptions options);

} // namespace tosafuzz
