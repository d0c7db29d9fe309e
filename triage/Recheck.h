// Asks whether a compiler has a bug that is on record. `replay`, `repro`,
// baselines and resumed campaigns all ask it here.

#pragma once

#include "triage/Finding.h"

namespace tosafuzz {

enum class Presence : uint8_t {
  There,
  Gone,
  /// The case fails, but for another cause.
  FailsOtherwise,
  /// The case could not be judged; Outcome::reason says why.
  CannotTell,
};

struct Recheck {
  Presence presence = Presence::CannotTell;
  Outcome outcome;
};

/// Judges the finding's reduced case in a fresh process, and a flaky one in
/// several. `aliases` are further signatures of the same cause.
Recheck recheck(Compiler &compiler, const Finding &recorded,
                llvm::ArrayRef<std::string> aliases = {});

inline bool hasBug(Compiler &compiler, const Finding &recorded) {
  return recheck(compiler, recorded).presence == Presence::There;
}

/// Whether an oracle could say anything about the compiler.
bool isJudged(const Outcome &outcome, Oracle oracle);

} // namespace tosafuzz
