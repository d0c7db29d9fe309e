// Decides which failures are triaged, and when. Triage costs as much as
// hundreds of cases, and nearly every failure is one that has been seen before.

#pragma once

#include "oracles/Verdict.h"
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

namespace tosafuzz {

/// A failing case that waits for triage.
struct WaitingFailure {
  /// Bucket::key.
  uint64_t key = 0;
  /// Coarser than the key: the kind of failure and the operator.
  uint64_t group = 0;
  /// It fails with `--baseline-opt`, and not with the compiler under test.
  bool onBaseline = false;
  /// The baseline does not fail on it, so it goes first.
  bool urgent = false;
  /// The stored case.
  std::string bytes;
  /// How many times as much triage its group deserves as another's.
  unsigned weight = 1;
  /// How it failed, and in which kind of compiler. A folder of format 1 may not
  /// say.
  std::optional<Kind> kind;
  std::optional<CompilerKind> compiler;
};

/// What triage has learned, across workers and runs.
struct TriageMemory {
  struct Group {
    uint64_t triaged = 0;
    /// How many signatures first came from it.
    uint64_t found = 0;
  };
  std::map<uint64_t, Group> groups;
  /// Empty for a key whose failure did not recur.
  std::map<uint64_t, std::string> signatureOfKey;
  std::set<std::string> signatures;

  /// Records a triage, whose first signature is the key's own. Returns how many
  /// of the signatures are new.
  size_t learn(uint64_t key, uint64_t group,
               const std::vector<std::string> &found);
};

class TriageQueue {
public:
  /// Triage of unexplored groups may have half of the time at first, when all
  /// is new.
  static constexpr double kOpeningSeconds = 120;
  static constexpr double kOpeningShare = 0.5;
  static constexpr double kLaterShare = 0.11;

  /// With an external compiler, each triage takes seconds, and so what is
  /// unexplored keeps the opening's share for good.
  explicit TriageQueue(TriageMemory memory, bool isExternal = false);

  enum class Sighting : uint8_t {
    New,
    /// A repeat that is worth triage, since a key may hide a second bug. They
    /// thin out as the key recurs.
    Sample,
    Repeat,
  };
  /// Counts a failure. The caller must add a new one, and may add a sample.
  Sighting see(uint64_t key, uint64_t group);
  void add(WaitingFailure failure, Sighting sighting = Sighting::New);
  /// Another worker has queued this key.
  void claim(uint64_t key) { sightings.try_emplace(key, 1); }

  /// CPU time spent on anything but triage, on bucketOf, and on triage.
  void earn(double seconds);
  void chargeBucketing(double seconds);
  void chargeTriage(double seconds);

  /// The failure whose group has had the least triage for what it gave, if
  /// triage is within its share.
  std::optional<WaitingFailure> takeIfAffordable();
  /// The same among new keys, whatever it costs.
  std::optional<WaitingFailure> takeNew();

  /// How many failures with a new key wait.
  size_t newKeys() const { return waiting.size() - samples; }
  /// How many of those are hangs, which take far longer to reduce.
  size_t hangs() const;

  TriageMemory memory;

private:
  struct Waiting {
    WaitingFailure failure;
    bool isSample = false;
  };
  double effortOf(const Waiting &each) const;
  std::optional<WaitingFailure> takeBest(bool mayHang);
  double share() const;

  bool isExternal;
  std::vector<Waiting> waiting;
  size_t samples = 0;
  /// The failure that was taken last is of a group that has long given nothing
  /// new.
  bool isRoutine = false;
  std::unordered_map<uint64_t, uint64_t> sightings;
  double elapsed = 0;
  /// The time that triage may still spend, and the part of the recent earnings
  /// that bucketing may take from it.
  double credit = 2;
  double bucketingCredit = 0;
};

} // namespace tosafuzz
