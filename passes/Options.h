// Draws the options of a pass from its row. A value there is a list, whose
// entries are separated by commas. An entry is one of
//
//   word      itself
//   a|b|c     any of them
//   2..8      a number in that range
//   2..8*     such a number for each loop of the operation in view
//   order     the numbers of those loops, in any order

#pragma once

#include "passes/Catalog.h"
#include "support/Random.h"

namespace tosafuzz {

/// The pass with each of its optional settings by `chance`.
Pass drawOptions(const PassInfo &pass, double chance, unsigned loops,
                 Random &random);

} // namespace tosafuzz
