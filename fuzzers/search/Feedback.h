// Decides which cases are worth keeping, and tells libFuzzer the same.

#pragma once

#include "oracles/Verdict.h"

#include "llvm/ADT/BitVector.h"

namespace tosafuzz {

struct Novelty {
  size_t blocks = 0;
  size_t features = 0;

  explicit operator bool() const { return blocks + features != 0; }
};

class Feedback {
public:
  /// Past this many entries only new blocks earn a place, so that a corpus
  /// stays quick to replay and each entry gets its turn.
  static constexpr size_t kFullCorpus = 5000;

  Feedback();

  /// `newBlocks` are those that no earlier case of this process reached.
  Novelty observe(const Case &testCase, const Outcome &outcome,
                  llvm::ArrayRef<uint32_t> newBlocks);

private:
  llvm::BitVector seen;
  size_t kept = 0;
};

} // namespace tosafuzz
