// The oracles as data: Oracles.def has a row for each.

#pragma once

#include "passes/Catalog.h"

namespace tosafuzz {

enum class Oracle : uint8_t {
#define ORACLE(Enumerator, ...) Enumerator,
#include "corpus/Oracles.def"
};

struct OracleInfo {
  llvm::StringLiteral name;
  /// Roughly what one case costs, beside the others. A program that reaches new
  /// code is passed on to the costlier oracles.
  double cost = 1;
  /// The share of a campaign's time that it gets even when it finds nothing.
  double leastShare = 0;
  /// The level at which the program is run and its values are compared. Its
  /// cases get passes that lead there. Without it, the oracle runs nothing and
  /// chooses its own passes.
  std::optional<IRLevel> runsAt;
  /// It needs Capabilities::showsSteps.
  bool needsSteps = true;
  /// A compiler that shows its steps must have this pass.
  llvm::StringLiteral needsPass = "";
};

const OracleInfo &infoOf(Oracle oracle);
llvm::ArrayRef<Oracle> allOracles();
llvm::StringRef nameOf(Oracle oracle);
std::optional<Oracle> parseOracle(llvm::StringRef name);

inline bool comparesValues(Oracle oracle) {
  return infoOf(oracle).runsAt.has_value();
}

/// Whether the oracle's programs are lowered out of TOSA.
inline bool lowersPrograms(Oracle oracle) {
  return comparesValues(oracle) && infoOf(oracle).runsAt != IRLevel::Tosa;
}

} // namespace tosafuzz
