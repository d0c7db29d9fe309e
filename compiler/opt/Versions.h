// How other versions of the TOSA dialect differ from the linked one. Which
// differences a program has is found by trying it, not from its version number,
// since forks and nightly builds lie between releases.

#pragma once

#include "passes/Pass.h"

#include <string>
#include <vector>

namespace tosafuzz {

/// One property that another version spells differently. A `*` stands for any
/// operator, or for the same text on both sides.
struct Difference {
  llvm::StringLiteral op;
  /// Empty for the default of a property that the linked version lacks.
  llvm::StringLiteral ours;
  llvm::StringLiteral theirs;
  /// A program in our spelling that only verifies where ours is understood.
  llvm::StringLiteral probe;
  /// For a difference that is no property's, these do the respelling.
  std::string (*toTheirs)(llvm::StringRef text) = nullptr;
  std::string (*toOurs)(llvm::StringRef text) = nullptr;
};

llvm::ArrayRef<Difference> allDifferences();

/// A program that only verifies where the draft of TOSA 1.1 is understood.
llvm::StringRef draftProbe();

/// Takes generic text of any version.
std::string toOurSpelling(llvm::StringRef text);

std::string toTheirSpelling(llvm::StringRef text,
                            llvm::ArrayRef<Difference> differences);

/// Before 22 there is no `tosa-attach-target`: `tosa-validate` takes the target
/// as options. One pass for each of `passes`, and "" for one that goes away.
Passes withTargetAsOptions(llvm::ArrayRef<Pass> passes);

} // namespace tosafuzz
