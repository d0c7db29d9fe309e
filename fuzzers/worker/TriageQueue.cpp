#include "fuzzers/worker/TriageQueue.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

namespace tosafuzz {

static constexpr size_t kMaxSamples = 100;
/// Past this, a key of a group that already waits is left to recur.
static constexpr size_t kMaxWaiting = 4000;
static constexpr double kMaxCredit = 5;
/// The reduction of a hang can take minutes, which must not stop all triage.
static constexpr double kMaxDebt = 20;

/// So that weights also order the groups that have had no triage.
static constexpr double kFirstEffort = 0.1;

/// Past this effort, a failure is most likely one more of the same.
static constexpr double kRoutineEffort = 2;

static double oddsOf(double share) { return share / (1 - share); }

size_t TriageMemory::learn(uint64_t key, uint64_t group,
                           const std::vector<std::string> &found) {
  std::string &own = signatureOfKey[key];
  if (own.empty() && !found.empty())
    own = found.front();
  size_t before = signatures.size();
  signatures.insert(found.begin(), found.end());
  ++groups[group].triaged;
  groups[group].found += signatures.size() - before;
  return signatures.size() - before;
}

TriageQueue::TriageQueue(TriageMemory memory, bool isExternal)
    : memory(std::move(memory)), isExternal(isExternal) {
  for (const auto &[key, signature] : this->memory.signatureOfKey)
    claim(key);
}

TriageQueue::Sighting TriageQueue::see(uint64_t key, uint64_t group) {
  if (waiting.size() >= kMaxWaiting && !sightings.contains(key) &&
      llvm::any_of(waiting, [&](const Waiting &each) {
        return each.failure.group == group;
      }))
    return Sighting::Repeat;
  uint64_t count = ++sightings[key];
  if (count == 1)
    return Sighting::New;
  bool powerOfFour =
      llvm::has_single_bit(count) && llvm::countr_zero(count) % 2 == 0;
  return powerOfFour && memory.signatureOfKey.contains(key) ? Sighting::Sample
                                                            : Sighting::Repeat;
}

void TriageQueue::add(WaitingFailure failure, Sighting sighting) {
  claim(failure.key);
  bool isSample = sighting != Sighting::New;
  if (isSample && samples++ == kMaxSamples) {
    waiting.erase(llvm::find_if(
        waiting, [](const Waiting &each) { return each.isSample; }));
    --samples;
  }
  waiting.push_back({std::move(failure), isSample});
}

size_t TriageQueue::hangs() const {
  return llvm::count_if(waiting, [](const Waiting &each) {
    return !each.isSample && each.failure.kind == Kind::Hang;
  });
}

double TriageQueue::share() const {
  return isExternal || elapsed < kOpeningSeconds ? kOpeningShare : kLaterShare;
}

void TriageQueue::earn(double seconds) {
  elapsed += seconds;
  double earned = seconds * oddsOf(share());
  credit = std::min(credit + earned, kMaxCredit);
  bucketingCredit = std::min(bucketingCredit + earned * 0.6, kMaxCredit);
}

void TriageQueue::chargeBucketing(double seconds) {
  // Bucketing cannot be put off, and must not take all from the queue.
  elapsed += seconds;
  double charged = std::min(seconds, bucketingCredit);
  bucketingCredit -= charged;
  credit -= charged;
}

void TriageQueue::chargeTriage(double seconds) {
  elapsed += seconds;
  // The opening's larger share is for what is unexplored.
  double price = isRoutine ? oddsOf(share()) / oddsOf(kLaterShare) : 1;
  credit = std::max(credit - price * seconds, -kMaxDebt);
}

/// The triages of its group per new signature that they found.
double TriageQueue::effortOf(const Waiting &each) const {
  auto found = memory.groups.find(each.failure.group);
  TriageMemory::Group group =
      found == memory.groups.end() ? TriageMemory::Group() : found->second;
  double effort =
      (group.triaged + kFirstEffort) / (group.found + 1) / each.failure.weight;
  return each.isSample ? 4 * effort + 1 : effort;
}

std::optional<WaitingFailure> TriageQueue::takeBest(bool mayHang) {
  if (waiting.empty())
    return std::nullopt;
  auto rank = [&](const Waiting &each) {
    return std::tuple(!mayHang && each.failure.kind == Kind::Hang,
                      !each.failure.urgent, effortOf(each),
                      each.failure.bytes.size());
  };
  auto best = llvm::min_element(
      waiting, [&](const auto &a, const auto &b) { return rank(a) < rank(b); });
  isRoutine = !best->failure.urgent && effortOf(*best) > kRoutineEffort;
  samples -= best->isSample;
  WaitingFailure failure = std::move(best->failure);
  waiting.erase(best);
  return failure;
}

std::optional<WaitingFailure> TriageQueue::takeIfAffordable() {
  return credit > 0 ? takeBest(/*mayHang=*/true) : std::nullopt;
}

std::optional<WaitingFailure> TriageQueue::takeNew() {
  llvm::erase_if(waiting, [](const Waiting &each) { return each.isSample; });
  samples = 0;
  // One hang takes as long as a hundred others, so hangs come last.
  auto quick = llvm::find_if(waiting, [](const Waiting &each) {
    return each.failure.kind != Kind::Hang;
  });
  return takeBest(/*mayHang=*/quick == waiting.end());
}

} // namespace tosafuzz
