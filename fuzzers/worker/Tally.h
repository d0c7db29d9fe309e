// Counts what became of each case, as `stats.json` reports it.

#pragma once

#include "fuzzers/search/Explorer.h"
#include "reports/store/Stats.h"
#include "tosa/spec/Operators.h"

#include "llvm/ADT/DenseMap.h"

namespace tosafuzz {

class Tally {
public:
  /// `culprit` is the node that a failure is blamed on, if that is known.
  void count(const Candidate &candidate, const Outcome &outcome, bool kept,
             const Node *culprit);
  /// Adds the CPU time of a fresh case.
  void countTime(const Case &testCase, double seconds);

  /// Everything since the last call.
  Stats take();

  Stats stats;

private:
  /// Rows are spelt out only in `take`, since each case has a dozen.
  llvm::DenseMap<std::pair<Op, const Row *>, Stats::RowCounts> rows;
};

/// Lists with zeros the rows, static rules and verdicts that were never met.
void addUntried(Stats &stats);

/// Folds all but the commonest reasons into one, since a reason may quote a
/// diagnostic.
void boundReasons(Stats::Counts &reasons);

} // namespace tosafuzz
