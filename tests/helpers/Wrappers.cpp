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

std::string writeBackEnd(const ScratchDir &dir, llvm::StringRef name,
                         llvm::StringRef faults) {
  return writeWrapper(dir, name, "tool='" + buildPath("bin/tosafuzz") + R"sh('
program=$1/program.mlir
has() { grep -Eq "$1" "$program"; }
)sh" + faults.str() + R"sh(
set -- "$1" eval "$program"
for input in "$1"/input-*.npy; do [ -e "$input" ] && set -- "$@" --input "$input"; done
results=$(grep '"func.return"' "$program" | tail -n 1 | tr -cd % | wc -c)
for index in $(seq 0 $((results - 1))); do set -- "$@" --output "$1/result-$index.npy"; done
shift
"$tool" "$@" >/dev/null 2>&1 || exit 77)sh");
}

std::string mlir21Opt() {
  const char *folder = std::getenv("TOSAFUZZ_MLIR21_BIN");
  return folder ? joinPath(folder, "mlir-opt") : "";
}

} // namespace tosafuzz::testing
