#include "fuzzers/search/Feedback.h"

#include "fuzzers/search/Features.h"
#include "fuzzers/search/LibFuzzer.h"

namespace tosafuzz {

/// Blocks have the features below this, and semantic hashes the rest.
static constexpr uint32_t kBlockFeatures = 1 << 17;

Feedback::Feedback() : seen(kFeatureCount) {}

Novelty Feedback::observe(const Case &testCase, const Outcome &outcome,
                          llvm::ArrayRef<uint32_t> newBlocks) {
  Novelty novelty{newBlocks.size()};
  bool admitting = kept < kFullCorpus || novelty;
  for (uint64_t hash : semanticFeatures(testCase, outcome)) {
    uint32_t feature = kBlockFeatures + hash % (kFeatureCount - kBlockFeatures);
    if (!seen[feature] && !admitting)
      continue;
    novelty.features += !seen[feature];
    seen.set(feature);
    raiseFeature(feature);
  }
  for (uint32_t block : newBlocks)
    raiseFeature(block % kBlockFeatures);
  kept += bool(novelty);
  return novelty;
}

} // namespace tosafuzz
