#include "fuzzers/campaign/CoverageRecord.h"

#include "support/Random.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/xxhash.h"

namespace tosafuzz {

CoverageMap mapOf(const Coverage &coverage) {
  return {coverage.note(), coverage.functions().vec(), coverage.patterns()};
}

void CoverageRecord::setMap(CoverageMap current) {
  uint64_t hash = 0;
  for (const Coverage::Function &function : current.functions)
    hash =
        mixBits(hash, llvm::xxh3_64bits(function.name) + function.blockCount);
  if (hash != layout)
    reached.clear();
  layout = hash;
  map = std::move(current);
}

void CoverageRecord::describe(Stats &stats) const {
  if (!map)
    return;
  stats.coverageNote = map->note;
  stats.coverage.clear();
  stats.unreachedFunctions.clear();
  for (const Coverage::Function &function : map->functions) {
    auto hit = std::distance(
        reached.lower_bound(function.firstBlock),
        reached.lower_bound(function.firstBlock + function.blockCount));
    Stats::FileCoverage &file = stats.coverage[function.file];
    file.hit += hit;
    file.total += function.blockCount;
    if (hit == 0)
      stats.unreachedFunctions.push_back(function.file + ": " + function.name);
  }
  llvm::sort(stats.unreachedFunctions);
  stats.unreachedPatterns.clear();
  for (const std::string &pattern : map->patterns)
    if (!stats.patterns.contains(pattern))
      stats.unreachedPatterns.push_back(pattern);
}

} // namespace tosafuzz
