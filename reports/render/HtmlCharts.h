// The pictures on a campaign's page, as data for its templates.

#pragma once

#include "reports/render/Template.h"
#include "reports/store/Stats.h"

namespace tosafuzz {

/// One of the history's figures against time.
TemplateData plotOf(const Stats &stats, uint64_t Stats::Sample::*figure);

/// What became of each operator with each type of first operand.
TemplateData heatMapOf(const Stats &stats);

/// "12,345".
std::string groupedNumber(uint64_t number);

/// "0.4 s", "12 min", "3.5 h".
std::string durationText(double seconds);

} // namespace tosafuzz
