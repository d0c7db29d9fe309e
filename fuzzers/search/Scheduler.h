// Shares CPU time between the oracles by what each still discovers per second.

#pragma once

#include "corpus/Case.h"

namespace tosafuzz {

/// Each oracle has a floor, so that none starves, and the rest of the time
/// follows recent yield. It reads no clock: the same charges give the same
/// schedule.
class Scheduler {
public:
  explicit Scheduler(llvm::ArrayRef<Oracle> oracles);

  /// The oracle that was furthest behind its share a moment ago. It keeps its
  /// turn for some cases, which then find its code in the processor's caches.
  Oracle next() const;
  /// Whether the oracle is in use and not far ahead of its share.
  bool isDue(Oracle oracle) const;
  double shareOf(Oracle oracle) const;
  /// About how many of its cases take so long. It is a few until it has run.
  size_t casesIn(double seconds, Oracle oracle) const;

  /// Both ignore an oracle that is not in use.
  void charge(Oracle oracle, double seconds);
  void reward(Oracle oracle, double discoveries);

private:
  struct Account {
    Oracle oracle;
    /// The time spent, each part divided by the share that it was spent under.
    double virtualTime = 0;
    /// These two fade as the oracle runs.
    double seconds = 0;
    double discoveries = 0;
    /// This fades as `seconds` does.
    double cases = 0;
  };
  const Account &furthestBehind() const;

  std::vector<Account> accounts;
  /// Into `accounts`.
  size_t turn = 0;
};

} // namespace tosafuzz
