// Regression corpora: one folder per root cause, with its reduced case and
// what is expected of each compiler. docs/regressions.md describes them.

#pragma once

#include "triage/Finding.h"
#include "reports/store/DataFolder.h"

#include <set>

namespace tosafuzz {

/// Whether a compiler has the bug.
struct Expectation {
  /// Compiler::id.
  std::string compiler;
  bool open = true;
};

struct Regression {
  std::string folder;
  std::string signature;
  int signatureVersion = 0;
  /// One line on what goes wrong, and where upstream tracks it.
  std::string summary;
  std::string link;
  /// In the order that they were recorded. Never empty.
  std::vector<Expectation> statuses;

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
  Case reduced;

  /// A compiler without a status of its own inherits that of the nearest
  /// earlier release or, if its id is no version, the last one recorded.
  bool isOpenFor(llvm::StringRef compiler) const;
  void setStatus(llvm::StringRef compiler, bool open);
  /// Entries with a signature of version 1 call it a crash when the compiled
  /// program crashes, which is a miscompile.
  bool hasKindOf(const Failure &failure) const;
};

/// An entry that is open for the compiler that the finding was made with.
Regression makeRegression(const Finding &finding);

/// The entries' folders at or below `path`, sorted. Finding folders count too.
llvm::Expected<std::vector<std::string>> listRegressions(llvm::StringRef path);

/// Whether it is an entry's folder, and not a finding's.
bool isRegressionEntry(llvm::StringRef path);

/// Where an entry keeps entries for the other signatures of its cause. They
/// share its statuses and are not replayed; their cases let their signatures be
/// recomputed.
std::string aliasesFolder(llvm::StringRef entryFolder);
llvm::Expected<std::vector<Regression>> readAliases(const Regression &entry);
/// Whether the signature is the entry's, or that of an alias that can be read.
bool answersTo(const Regression &entry, llvm::StringRef signature);

/// Reads an entry, or a finding folder as one.
llvm::Expected<Regression> readRegression(llvm::StringRef folder);

/// Writes `entry.folder`.
llvm::Error writeRegression(const Regression &entry);

/// The entry's signature by today's recipe. If it was stored by another, it is
/// recomputed, and there is none if the compiler does not have the bug.
std::vector<std::string> currentSignatures(Compiler &compiler,
                                           const Regression &entry);

/// The current signatures of the entries in `corpora` that are open for the
/// compiler, and of their aliases: a campaign's known findings. Pass
/// shippedRegressions() among them; an empty path is skipped.
llvm::Expected<std::set<std::string>>
knownSignatures(Compiler &compiler, llvm::ArrayRef<std::string> corpora);

} // namespace tosafuzz
