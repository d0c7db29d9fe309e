// A folder in $TMPDIR that is removed however this process ends. A helper
// process makes the folder, and removes it once its socket to us closes, which
// also happens when we get SIGKILL.

#pragma once

#include "support/process/ChildProcess.h"

namespace tosafuzz {

class TemporaryFolder {
public:
  /// The folder's name is `prefix`, a dash and six random characters.
  static llvm::Expected<TemporaryFolder> create(llvm::StringRef prefix);

  TemporaryFolder(TemporaryFolder &&) = default;
  /// The folder is gone when this returns.
  ~TemporaryFolder();

  const std::string &path() const { return folder; }
  /// Removes an entry of the folder, even one that is read-only.
  void remove(llvm::StringRef name) const;

private:
  TemporaryFolder(ChildProcess remover, std::string folder)
      : remover(std::move(remover)), folder(std::move(folder)) {}

  ChildProcess remover;
  std::string folder;
};

} // namespace tosafuzz
