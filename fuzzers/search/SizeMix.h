// The share that each size class has of an oracle's new cases.

#pragma once

#include "fuzzers/search/SearchOptions.h"

namespace tosafuzz {

SizeClass drawSizeClass(Oracle oracle, const SearchOptions &options,
                        Random &random);

} // namespace tosafuzz
