// Which blocks of the linked MLIR's TOSA code ran, with no rebuild of LLVM.

#pragma once

#include "llvm/ADT/ArrayRef.h"

#include <memory>
#include <string>
#include <vector>

namespace tosafuzz {

class Coverage {
public:
  /// Finds the blocks of TOSA and of the passes that a user linked in. Call it
  /// before a recording compiler runs a job. Where that is impossible the
  /// result has no blocks, and `note` says why.
  /// `belowTosa` adds the passes of Linalg, Affine, SCF, Vector and the like.
  static std::unique_ptr<Coverage> arm(bool belowTosa = false);
  ~Coverage();

  /// For Sandbox::Options::onStart. With a Coverage, the next child has a
  /// one-shot breakpoint on each block not yet reached; no other sandbox has
  /// any.
  static void enterChild(Coverage *recording);

  /// A recording child calls this after each job.
  void finishJob();

  /// The blocks first reached since the last call.
  std::vector<uint32_t> takeNewBlocks();

  /// How coverage is measured, or why it is not.
  std::string note() const;

  struct Function {
    /// Such as "TosaFolders.cpp".
    std::string file;
    std::string name;
    /// Its blocks are numbered consecutively, the same in every process of one
    /// program.
    uint32_t firstBlock = 0;
    uint32_t blockCount = 0;
  };
  llvm::ArrayRef<Function> functions() const;
  uint32_t blockCount() const;

  /// The linked rewrite patterns of TOSA, named as Rewrite::name is.
  std::vector<std::string> patterns() const;

private:
  struct State;
  explicit Coverage(std::unique_ptr<State> state);
  std::unique_ptr<State> state;
};

} // namespace tosafuzz
