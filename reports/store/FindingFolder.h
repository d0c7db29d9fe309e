// A finding on disk: docs/formats.md describes the folder.

#pragma once

#include "triage/Finding.h"
#include <map>

namespace tosafuzz {

/// What a campaign knows about a finding besides the finding itself.
struct Sightings {
  /// It is an open entry of a regression corpus.
  bool known = false;
  uint64_t hits = 1;
  double firstSeenSeconds = 0;
  /// It no longer fails with the compiler that is now under test.
  bool fixed = false;
};

enum class FindingState : uint8_t { New, Known, Fixed };

FindingState stateOf(const Sightings &sightings);
/// "new", "known" or "fixed".
llvm::StringRef nameOf(FindingState state);

struct StoredFinding {
  std::string folder;
  Finding finding;
  Sightings sightings;
  /// The kSignatureVersion that its signature was made with.
  int signatureVersion = 0;
  /// The `--opt`, `--run` and `--timeout` that it was found with.
  CompilerOptions compiler;
};

/// A readable folder name that only this signature has.
std::string folderName(llvm::StringRef signature);

/// Writes the whole folder below `parent`, all or nothing, and returns its
/// path. `compiler` is how it was run, for `repro.sh` and `issue.md`. Those
/// take a run or two of it, in `running` or else in a new one.
llvm::Expected<std::string> writeFinding(llvm::StringRef parent,
                                         const Finding &finding,
                                         const Sightings &sightings,
                                         const CompilerOptions &compiler,
                                         Compiler *running = nullptr);

/// What people have added to a finding's folder, by name and contents. An
/// `issue.md` that they have changed is named `issue.edited.md`. These outlive
/// a better sample and a new signature.
std::map<std::string, std::string> notesIn(llvm::StringRef folder);

/// Rewrites only the counts in `finding.json`.
llvm::Error updateSightings(llvm::StringRef folder, const Sightings &sightings);

llvm::Expected<StoredFinding> readFinding(llvm::StringRef folder);

/// The same without Finding::original, which may be a whole model.
llvm::Expected<StoredFinding> readReducedFinding(llvm::StringRef folder);

/// Where the finding is now that once had this folder, before a newer recipe
/// gave it another signature.
std::optional<std::string> renamedFinding(llvm::StringRef oldFolder);

bool isFindingFolder(llvm::StringRef path);

} // namespace tosafuzz
