#include "fuzzers/search/Scheduler.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {

/// Its own CPU time over which an oracle's record fades. Each opens with
/// hundreds of discoveries, which must not buy it minutes.
static constexpr double kMemorySeconds = 3;
/// Discoveries that all oracles together are credited with, so that a stray one
/// does not win all the spare time.
static constexpr double kPrior = 5;
/// How far, in virtual time, an oracle may run ahead and still be due.
static constexpr double kSlackSeconds = 0.25;

/// How far it may run ahead and keep its turn.
static constexpr double kTurnSeconds = 0.05;

static double floorOf(Oracle oracle) { return infoOf(oracle).leastShare; }

Scheduler::Scheduler(llvm::ArrayRef<Oracle> oracles) {
  for (Oracle oracle : oracles)
    accounts.push_back({oracle});
}

const Scheduler::Account &Scheduler::furthestBehind() const {
  return *llvm::min_element(accounts, [](const Account &a, const Account &b) {
    return a.virtualTime < b.virtualTime;
  });
}

Oracle Scheduler::next() const { return accounts[turn].oracle; }

bool Scheduler::isDue(Oracle oracle) const {
  double limit = furthestBehind().virtualTime + kSlackSeconds;
  return llvm::any_of(accounts, [&](const Account &account) {
    return account.oracle == oracle && account.virtualTime <= limit;
  });
}

double Scheduler::shareOf(Oracle oracle) const {
  double floors = 0;
  double yields = 0;
  double own = 0;
  for (const Account &account : accounts) {
    // When little is discovered any more, the floors divide the rest too.
    double yield = (account.discoveries + kPrior * floorOf(account.oracle)) /
                   (account.seconds + 1);
    floors += floorOf(account.oracle);
    yields += yield;
    if (account.oracle == oracle)
      own = yield;
  }
  return own == 0 ? 0 : floorOf(oracle) + (1 - floors) * own / yields;
}

size_t Scheduler::casesIn(double seconds, Oracle oracle) const {
  constexpr double kFewest = 16;
  auto account = std::ranges::find(accounts, oracle, &Account::oracle);
  if (account == accounts.end())
    return kFewest;
  // A record of much less than `seconds` says little.
  return std::max(kFewest, account->cases * seconds /
                               std::max(account->seconds, seconds / 4));
}

void Scheduler::charge(Oracle oracle, double seconds) {
  for (Account &account : accounts) {
    if (account.oracle != oracle)
      continue;
    // One hang must not silence an oracle for minutes.
    account.virtualTime += std::min(seconds, 1.0) / shareOf(oracle);
    double fade = kMemorySeconds / (kMemorySeconds + seconds);
    account.seconds = (account.seconds + seconds) * fade;
    account.discoveries *= fade;
    account.cases = (account.cases + 1) * fade;
  }
  const Account &behind = furthestBehind();
  if (accounts[turn].virtualTime > behind.virtualTime + kTurnSeconds)
    turn = &behind - accounts.data();
}

void Scheduler::reward(Oracle oracle, double discoveries) {
  for (Account &account : accounts)
    if (account.oracle == oracle)
      account.discoveries += discoveries;
}

} // namespace tosafuzz
