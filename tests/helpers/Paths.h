// Where tests find the source tree, the built programs and scratch space.

#pragma once

#include "support/TemporaryFolder.h"

#include <string>

namespace tosafuzz::testing {

/// A path below the root of the source tree.
std::string sourcePath(llvm::StringRef relative);
/// A path below the build folder, such as "bin/tosafuzz".
std::string buildPath(llvm::StringRef relative);
/// The folder with the stock mlir-opt and mlir-runner.
std::string mlirBin();

/// The contents of a file. Fails the test if it cannot be read.
std::string contentsOf(llvm::StringRef path);

/// An empty folder that is removed with everything in it.
class ScratchDir {
public:
  std::string path(llvm::StringRef relative = "") const;
  /// Writes a file, and returns its path.
  std::string write(llvm::StringRef relative, llvm::StringRef contents) const;

private:
  TemporaryFolder root =
      llvm::cantFail(TemporaryFolder::create("tosafuzz-test"));
};

} // namespace tosafuzz::testing
