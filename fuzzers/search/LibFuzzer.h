// The seam to libFuzzer, which keeps the corpus and chooses the parents. Its
// hooks are global symbols, so this is the one place with a global target.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <functional>
#include <string>
#include <vector>

namespace tosafuzz {

/// libFuzzer's `-max_len`, unless its user sets another.
inline constexpr size_t kMaxCaseBytes = 1 << 20;

struct Parents {
  /// Corpus entries. The second is empty except for a crossover.
  llvm::StringRef first;
  llvm::StringRef second;
  size_t maxSize = kMaxCaseBytes;
  /// From libFuzzer's `-seed`.
  unsigned seed = 0;
};

struct FuzzTarget {
  /// The next input: not empty, and no longer than `maxSize`.
  std::function<std::string(const Parents &)> mutate;
  /// False keeps the input out of the corpus.
  std::function<bool(llvm::StringRef)> test;
};

/// `arguments` are libFuzzer's command line, the program's name first.
[[noreturn]] void runLibFuzzer(std::vector<std::string> arguments,
                               const FuzzTarget &target);

/// Tells libFuzzer that the running input has a feature, which is below
/// kFeatureCount.
inline constexpr uint32_t kFeatureCount = 1 << 19;
void raiseFeature(uint32_t feature);

} // namespace tosafuzz
