// The finding folders below one folder, by signature.

#pragma once

#include "fuzzers/campaign/FailOn.h"
#include <set>

namespace tosafuzz {

/// Whether a pass on `tested` shows that a failure on `recorded` is fixed. A
/// user's build may stand for the linked MLIR, but nothing stands for a user's
/// compiler.
inline bool canSpeakFor(CompilerKind tested, CompilerKind recorded) {
  return recorded == tested || recorded == CompilerKind::Linked;
}

class FindingSet {
public:
  /// A folder that cannot be read is left alone, with a line in `unreadable`.
  static FindingSet load(std::string parent);

  /// Stores a finding if it is new, or a better sample than the stored one.
  /// Returns whether it is new, or back after it was fixed. The last two
  /// arguments are those of writeFinding.
  llvm::Expected<bool> add(Finding finding, Sightings sightings,
                           const CompilerOptions &compiler, Compiler *running);

  /// Copies a folder of another campaign, unless this set has its signature.
  llvm::Error adopt(const StoredFinding &other);

  /// Rewrites `finding.json` if the sightings differ.
  static llvm::Error update(StoredFinding &stored, const Sightings &sightings);
  llvm::Error updateHits(const Stats::Counts &hits);

  /// Reruns each finding that the compiler can speak for, and marks it fixed or
  /// still there. A signature of another recipe is recomputed, and the result
  /// maps old ones to new.
  llvm::Expected<std::map<std::string, std::string>>
  recheck(Compiler &compiler, const CompilerOptions &options);

  bool hasStaleSignatures() const;
  bool failsOn(const FailOn &policy) const;

  std::map<std::string, StoredFinding> bySignature;
  std::vector<std::string> unreadable;

private:
  std::string parent;
  std::set<std::string> adopted;
};

} // namespace tosafuzz
