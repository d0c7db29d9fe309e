// `state.json`: what a campaign has learned, and could learn again if the file
// were lost.

#pragma once

#include "fuzzers/campaign/CampaignFolder.h"

namespace tosafuzz {

std::string stateToJson(const CampaignFolder &folder);
/// Changes nothing in `folder` if it fails.
llvm::Error parseState(llvm::StringRef text, CampaignFolder &folder);

/// A file in `waiting/` holds the case, and its name the rest:
/// KEY-GROUP[-baseline][+WEIGHT][.KIND.COMPILER].
std::string waitingFileName(const WaitingFailure &failure);
std::optional<WaitingFailure> parseWaitingFileName(llvm::StringRef name);

} // namespace tosafuzz
