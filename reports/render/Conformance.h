// The table of what works: each type row of the target, and how it fared.

#pragma once

#include "reports/render/CampaignSummary.h"
#include "reports/render/Template.h"
#include "tosa/spec/Restrictions.h"

namespace tosafuzz {

/// Sets Stats::target and Stats::targetRows. `restrictions` may be null.
void describeTarget(const Target &target, const Restrictions *restrictions,
                    Stats &stats);

/// The operator and row that a finding is blamed on, as in Stats::targetRows.
/// Empty if it takes several operators, and none of them is known to be guilty.
std::string blamedRow(const Finding &finding);

/// What `conformance.json` holds, and the templates show. Null for a campaign
/// without Stats::targetRows.
TemplateData conformanceOf(const CampaignSummary &campaign);

/// A row's entry in Stats::targetRows.
std::string rowName(Op op, const Row &row);

} // namespace tosafuzz
