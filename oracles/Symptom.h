// What tells failures of one kind apart. A symptom holds no size, type or
// value, so it stays the same while a case is reduced.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <string>

namespace tosafuzz {

struct Symptom {
  enum Sort : uint8_t {
    None,
    // Of a miscompile: what is wrong with a result.
    Values,
    Shape,
    LostNaN,
    LostInfinity,
    SignOfZero,
    /// The compiled program has undefined behaviour.
    Undefined,
    // Of invalid IR that the compiler's verifier accepts.
    UndefinedAttribute,
    /// A conforming program left the specification; `wording` says how.
    NoLongerConforming,
    // Of an illegal program that was accepted.
    Accepted,
    /// The operator breaks further rules, so the gap may lie in any of them.
    AcceptedWithSeveralFaults,
    // Of shape inference.
    WrongSize,
    WrongRank,
    InferenceFailed,
    IllegalOutput,
    /// Only `wording` tells: a diagnostic's wording, or a rule's name.
    Worded,
  };

  Symptom(Sort sort = None, std::string wording = "")
      : sort(sort), wording(std::move(wording)) {}
  /// Symptom::None if there are no words.
  static Symptom worded(std::string wording) {
    Sort sort = wording.empty() ? None : Worded;
    return {sort, std::move(wording)};
  }
  bool operator==(const Symptom &) const = default;

  Sort sort;
  std::string wording;
};

/// The spelling in reports and stored files: "lost nan", or the wording.
std::string nameOf(const Symptom &symptom);
Symptom parseSymptom(llvm::StringRef name);

} // namespace tosafuzz
