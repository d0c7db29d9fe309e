#include "fuzzers/search/PassRecords.h"

#include "passes/Catalog.h"

namespace tosafuzz {

/// The number of runs that a share is averaged over.
static constexpr double kWindow = 100;
/// A pass is left alone while it fails no more often than this, plus a few
/// times.
static constexpr double kToleratedRate = 0.02;
static constexpr double kToleratedFailures = 4;
/// None is ever banned, since it may hide a second bug.
static constexpr double kLeastWeight = 0.05;

void PassRecords::noteTried(const Case &testCase) {
  unsigned setting = 0;
  for (const Pass &pass : testCase.passes) {
    ++records[pass.name()].bySetting[setting].tried;
    setting |= settingAfter(pass);
  }
}

void PassRecords::noteOutcome(const Case &testCase, const Outcome &outcome,
                              bool reachedNewCode) {
  auto average = [](double &share, bool value, double window) {
    share += (value - share) / window;
  };
  average(novel, reachedNewCode, 10 * kWindow);
  for (auto [index, pass] : llvm::enumerate(testCase.passes)) {
    Record &record = records[pass.name()];
    bool changed = !llvm::is_contained(outcome.idlePasses, int(index));
    average(record.useful, changed, kWindow);
    average(record.novel, changed && reachedNewCode, kWindow);
  }
}

double PassRecords::weightOf(llvm::StringRef pass, unsigned setting) const {
  auto found = records.find(pass);
  if (found == records.end())
    return 1;
  const Record &record = found->second;
  Failures failures = record.bySetting.lookup(setting);
  double trust =
      std::clamp((kToleratedRate * failures.tried + kToleratedFailures) /
                     (failures.blamed + 1),
                 kLeastWeight, 1.0);
  double yield = std::clamp((record.novel + 0.003) / (novel + 0.003), 0.5, 4.0);
  return trust * yield * (0.4 + 0.6 * record.useful);
}

} // namespace tosafuzz
