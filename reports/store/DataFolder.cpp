// Finds the data that ships with the tool, wherever the tool was put.

#include "reports/store/Regressions.h"
#include "support/Files.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace fs = llvm::sys::fs;

// The installed CMake package defines this in a user's own program.
extern "C" [[gnu::weak]] const char tosafuzzPackageData[];

namespace tosafuzz {

std::string dataFolder() {
  std::string program =
      fs::getMainExecutable("", reinterpret_cast<void *>(&dataFolder));
  llvm::StringRef bin = llvm::sys::path::parent_path(program);
  // A build tree, an installation, a fuzzing service's flat folder, and a
  // user's own program that links the installed libraries.
  for (const std::string &candidate :
       {joinPath(bin, "../share/tosafuzz/checkout"),
        joinPath(bin, "../share/tosafuzz"), joinPath(bin, "share/tosafuzz"),
        std::string(tosafuzzPackageData ? tosafuzzPackageData : "")}) {
    llvm::SmallString<128> real;
    if (!fs::real_path(candidate, real) && fs::is_directory(real))
      return std::string(real);
  }
  return "";
}

static std::string shipped(llvm::StringRef name) {
  std::string data = dataFolder();
  std::string folder = joinPath(data, name);
  return !data.empty() && fs::is_directory(folder) ? folder : "";
}

std::string shippedRegressions() { return shipped("regressions"); }

std::string shippedSeeds() { return shipped("seeds"); }

} // namespace tosafuzz
