// Which causes a maintainer would take as one issue, and which matter most.
// docs/triage.md has both rules.

#pragma once

#include "triage/Finding.h"
#include <algorithm>
#include <map>

namespace tosafuzz {

/// "quantized-types", "lowering-hidden-sizes", "fold-cast".
std::string familyOf(const Finding &finding);

/// From 1, the most urgent, to kLowestPriority.
int priorityOf(const Finding &finding);

/// The order of every list: the family with the most urgent member first, and
/// within a family by priority. `get` gives something that has a `family`, a
/// `priority` and a `signature`.
template <typename T, typename Get = std::identity>
void sortByFamily(std::vector<T> &items, Get get = {}) {
  std::map<std::string, int> mostUrgent;
  for (const T &item : items) {
    const auto &each = std::invoke(get, item);
    int &best =
        mostUrgent.try_emplace(each.family, each.priority).first->second;
    best = std::min(best, each.priority);
  }
  std::ranges::sort(items, {}, [&](const T &item) {
    const auto &each = std::invoke(get, item);
    return std::tie(mostUrgent.at(each.family), each.family, each.priority,
                    each.signature);
  });
}

} // namespace tosafuzz
