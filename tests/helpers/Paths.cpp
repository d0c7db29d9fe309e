#include "tests/helpers/Paths.h"

#include "support/Files.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {

std::string sourcePath(llvm::StringRef relative) {
  return joinPath(SOURCE_DIR, relative);
}

std::string buildPath(llvm::StringRef relative) {
  return joinPath(BINARY_DIR, relative);
}

std::string mlirBin() { return MLIR_BIN; }

std::string contentsOf(llvm::StringRef path) {
  llvm::Expected<std::string> contents = readFile(path);
  if (contents)
    return *contents;
  ADD_FAILURE() << llvm::toString(contents.takeError());
  return "";
}

std::string ScratchDir::path(llvm::StringRef relative) const {
  return joinPath(root.path(), relative);
}

std::string ScratchDir::write(llvm::StringRef relative,
                              llvm::StringRef contents) const {
  EXPECT_EQ(llvm::toString(writeFile(path(relative), contents)), "");
  return path(relative);
}

} // namespace tosafuzz::testing
