// The evidence on a failure, and the one function that says whether two
// failures are the same bug.

#pragma once

#include "triage/Finding.h"
#include "triage/Marks.h"

namespace tosafuzz {

/// A part that is not set is not known: the failure has not been blamed yet, or
/// the compiler cannot tell.
struct Cause {
  /// What the guilty step does wrong. That need not be how the whole run ends.
  Kind kind = Kind::Miscompile;
  /// No well-formed result came of it: it is a crash, a hang, invalid IR, a
  /// wrong shape or undefined behaviour.
  bool isBreakage = false;
  /// unusualFormsOf the program. For a breakage, a run-time parameter and an
  /// illegal program count too.
  Marks unusual;

  /// The guilty pattern without its template arguments, "fold", a trait, or a
  /// helper function that operators share.
  std::optional<std::string> code;
  /// The guilty pass or stage.
  std::optional<Step> step;
  /// The operator, if the guilty code is that operator's own.
  std::optional<std::string> op;
  /// The rule that is broken, or the wording of what the compiler said.
  std::optional<std::string> detail;

  /// Code that meets a form which it was not written for reads wild memory or
  /// builds broken IR. Whether that ends in a crash, a failed assertion or a
  /// complaint of the verifier is chance, and so is the wording.
  bool isMishandling() const { return isBreakage && !unusual.empty(); }
};

/// What a failure shows by itself.
Cause causeOf(const Program &program, const Failure &failure);
/// The same with what experiments have added.
Cause causeOf(const Program &program, const Failure &failure,
              const Blame &blame);
inline Cause causeOf(const Finding &finding) {
  return causeOf(finding.reduced.program, finding.failure, finding.blame);
}

/// Whether the guilty step is a pass that works on what TOSA was lowered to.
bool isBelowTosa(const Finding &finding);

/// True unless something that is known of both tells them apart.
bool isSameBug(const Cause &first, const Cause &second);

/// Whether the compiler's last words are all that says where it died. They then
/// name the place, however many operators lead there.
bool isPlacedByMessage(const Cause &cause);

} // namespace tosafuzz
