// Which compilers have a regression entry's bug.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace tosafuzz {

enum class BugState : uint8_t {
  Open,
  Fixed,
  /// The compiler cannot run the case, or fails on it for another cause.
  CannotTell,
};

/// "open", "fixed" or "cannot-tell".
llvm::StringRef nameOf(BugState state);
std::optional<BugState> parseBugState(llvm::StringRef name);

struct BugStatus {
  /// Compiler::id.
  std::string compiler;
  BugState state = BugState::Open;
};

/// "open in 22.1.8", "cannot tell with tosa-opt-2026.11.0".
std::string toString(const BugStatus &status);

struct Statuses {
  /// In the order that they were recorded. Never empty.
  std::vector<BugStatus> all;

  void set(llvm::StringRef compiler, BugState state);

  /// The compiler's own, or else the one that it inherits, as
  /// docs/regressions.md says. Nothing if the entry is about other compilers.
  std::optional<BugState> of(llvm::StringRef compiler) const;
  bool isOpenFor(llvm::StringRef compiler) const {
    return of(compiler) == BugState::Open;
  }

  /// That of the newest compiler that can tell, if it is newer than the linked
  /// MLIR.
  std::optional<BugStatus> onMain() const;
};

} // namespace tosafuzz
