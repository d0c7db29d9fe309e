// What the passes below TOSA have done so far, and from that how often each is
// to be drawn: more if it changes the IR and reaches new code, less if it keeps
// failing.

#pragma once

#include "corpus/Case.h"
#include "oracles/Verdict.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"

namespace tosafuzz {

class PassRecords {
public:
  void noteTried(const Case &testCase);
  /// Without feedback this is not called, and only failures count.
  void noteOutcome(const Case &testCase, const Outcome &outcome,
                   bool reachedNewCode);
  void noteCulprit(llvm::StringRef pass, unsigned setting) {
    ++records[pass].bySetting[setting].blamed;
  }

  /// For GeneratorOptions::passWeight.
  double weightOf(llvm::StringRef pass, unsigned setting) const;

private:
  struct Failures {
    double tried = 0;
    double blamed = 0;
  };
  struct Record {
    /// By settingAfter, since a pass may fail in one and be sound in the
    /// others.
    llvm::SmallDenseMap<unsigned, Failures> bySetting;
    /// The shares of its recent runs that changed the IR, and that reached new
    /// code.
    double useful = 1;
    double novel = 0;
  };
  llvm::StringMap<Record> records;
  double novel = 0;
};

} // namespace tosafuzz
