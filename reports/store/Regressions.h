// Regression corpora: one folder per root cause, with its reduced case and
// what is expected of each compiler. docs/regressions.md describes them.

#pragma once

#include "reports/store/DataFolder.h"
#include "reports/store/Statuses.h"
#include "triage/Finding.h"

#include <map>
#include <set>

namespace tosafuzz {

struct Regression {
  std::string folder;
  std::string signature;
  int signatureVersion = 0;
  /// What earlier recipes called it.
  std::vector<std::string> formerSignatures;
  /// One line on what goes wrong, and where upstream tracks it.
  std::string summary;
  std::string link;
  /// In the order that they were recorded. Never empty.
  Statuses statuses;

  /// As in Failure, Blame and Finding.
  Kind kind = Kind::Miscompile;
  Step step;
  Symptom symptom;
  std::string message;
  Step blamed;
  std::string pattern;
  std::vector<std::string> ops;
  bool beyondSpec = false;
  bool flaky = false;
  std::vector<std::string> stack;
  std::string op;
  /// As in Finding. A team may write a family of its own into `entry.json`, and
  /// the findings that the entry makes known then have that.
  std::string family;
  int priority = kLowestPriority;
  Case reduced;

  /// Entries with a signature of version 1 call it a crash when the compiled
  /// program crashes, which is a miscompile.
  bool hasKindOf(const Failure &failure) const;
};

/// An entry that is open for the compiler that the finding was made with.
Regression makeRegression(const Finding &finding);
/// As much of the finding as an entry keeps.
Finding findingOf(const Regression &entry);

/// The entries' folders at or below `path`, sorted. Finding folders count too.
llvm::Expected<std::vector<std::string>> listRegressions(llvm::StringRef path);

/// Whether it is an entry's folder, and not a finding's.
bool isRegressionEntry(llvm::StringRef path);

/// Where an entry keeps entries for the other signatures of its cause. They
/// share its statuses and are not replayed; their cases let their signatures be
/// recomputed.
std::string aliasesFolder(llvm::StringRef entryFolder);
llvm::Expected<std::vector<Regression>> readAliases(const Regression &entry);
/// The present and former signatures of the entry, and of those of its aliases
/// that can be read.
std::vector<std::string> namesOf(const Regression &entry);

/// Reads an entry, or a finding folder as one.
llvm::Expected<Regression> readRegression(llvm::StringRef folder);

/// Writes `entry.folder`.
llvm::Error writeRegression(const Regression &entry);

/// The entry as today's recipe names it. If it was stored by another, its case
/// is triaged again; it stays as it is if the compiler does not have the bug.
Regression withCurrentSignature(Compiler &compiler, Regression entry);

struct KnownBug {
  std::string family;
  /// Statuses::onMain.
  std::optional<BugStatus> onMain;
  std::string link;
};
/// By signature.
using KnownBugs = std::map<std::string, KnownBug>;

/// The entries in `corpora` that are open for the compiler, and their aliases.
/// Pass shippedRegressions() among them; an empty path is skipped. Of two
/// entries with one signature, the first states the family.
llvm::Expected<KnownBugs> knownBugs(Compiler &compiler,
                                    llvm::ArrayRef<std::string> corpora);

/// Whether the finding is known. If so, it takes its entry's family, and is
/// less urgent if a later compiler has a fix.
bool applyKnown(const KnownBugs &known, Finding &finding);

} // namespace tosafuzz
