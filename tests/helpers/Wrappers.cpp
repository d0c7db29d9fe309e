#include "tests/helpers/Wrappers.h"

#include "support/Files.h"

#include <cstdlib>

namespace tosafuzz::testing {

std::string writeWrapper(const ScratchDir &dir, llvm::StringRef name,
                         llvm::StringRef body) {
  std::string path = dir.path("it's " + name.str());
  llvm::cantFail(writeFile(
      path, "#!/bin/sh\nopt='" + mlirBin() + "/mlir-opt'\n" + body.str() + "\n",
      /*executable=*/true));
  return path;
}

std::string writeEditingWrapper(const ScratchDir &dir, llvm::StringRef name,
                                llvm::StringRef edit) {
  return writeWrapper(dir, name,
                      R"sh(case "$*" in *'module()'*) exec "$opt" "$@" ;; esac
"$opt" "$@" | sed -E ')sh" +
                          edit.str() + "'");
}

std::string writeMainWrapper(const ScratchDir &dir) {
  return writeWrapper(dir, "main",
                      "exec '" +
                          sourcePath("tests/data/external/imitate-main.sh") +
                          R"(' "$opt" "$@")");
}

std::string mlir21Opt() {
  const char *folder = std::getenv("TOSAFUZZ_MLIR21_BIN");
  return folder ? joinPath(folder, "mlir-opt") : "";
}

} // namespace tosafuzz::testing
