#include "fuzzers/search/Steering.h"

#include "corpus/Traits.h"
#include "support/Random.h"

namespace tosafuzz {

/// A node is left alone while it fails no more often than this, plus a few
/// times for triage to see what it has.
static constexpr double kToleratedRate = 0.02;
static constexpr double kToleratedFailures = 2;

static uint64_t keyOf(Oracle oracle, uint64_t traits) {
  return mixBits(traits, static_cast<uint64_t>(oracle));
}

void Steering::noteTried(const Case &testCase) {
  if (records.empty())
    return;
  forEachOperator(testCase.program, [&](const Node &, uint64_t traits) {
    auto found = records.find(keyOf(testCase.oracle, traits));
    if (found != records.end())
      ++found->second.tried;
  });
}

void Steering::noteCulprit(Oracle oracle, uint64_t traits) {
  ++records[keyOf(oracle, traits)].blamed;
}

double Steering::keepChance(Oracle oracle, uint64_t traits) const {
  auto found = records.find(keyOf(oracle, traits));
  if (found == records.end())
    return 1;
  auto [tried, blamed] = found->second;
  return std::clamp((kToleratedRate * tried + kToleratedFailures) / blamed,
                    kLeastChance, 1.0);
}

const Node *findNode(const Program &program, uint64_t traits) {
  const Node *found = nullptr;
  forEachOperator(program, [&](const Node &node, uint64_t own) {
    if (!found && own == traits)
      found = &node;
  });
  return found;
}

} // namespace tosafuzz
