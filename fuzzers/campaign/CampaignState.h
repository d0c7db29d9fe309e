// `state.json`: what a campaign has learned, and could learn again if the file
// were lost.

#pragma once

#include "fuzzers/campaign/CampaignFolder.h"

namespace tosafuzz {

std::string stateToJson(const CampaignFolder &folder);
/// Changes nothing in `folder` if it fails.
llvm::Error parseState(llvm::StringRef text, CampaignFolder &folder);

} // namespace tosafuzz
