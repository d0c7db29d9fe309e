#include "reports/store/DataFolder.h"

#include "support/Files.h"

#include "llvm/Support/raw_ostream.h"

#include <filesystem>

namespace fs = std::filesystem;

// The installed CMake package defines this in a user's own program.
extern "C" [[gnu::weak]] const char tosafuzzPackageData[];

namespace tosafuzz {

std::string dataFolder() {
  std::error_code code;
  fs::path bin = fs::read_symlink("/proc/self/exe", code).parent_path();
  // A build tree, an installation, a fuzzing service's flat folder, and a
  // user's own program that links the installed libraries.
  for (const fs::path &candidate :
       {bin / "../share/tosafuzz/checkout", bin / "../share/tosafuzz",
        bin / "share/tosafuzz",
        fs::path(tosafuzzPackageData ? tosafuzzPackageData : "")})
    if (fs::is_directory(candidate, code))
      return fs::canonical(candidate, code);
  return "";
}

static std::string shipped(const char *name, const char *consequence) {
  fs::path data = dataFolder(), folder = data / name;
  std::error_code code;
  if (!data.empty() && fs::is_directory(folder, code) &&
      !fs::is_empty(folder, code) && !code)
    return folder;
  llvm::errs() << "tosafuzz: warning: share/tosafuzz/" << name
               << " is not beside this program's folder, so " << consequence
               << "; copy the whole installation\n";
  return "";
}

std::string shippedRegressions() {
  return shipped("regressions", "MLIR's known bugs count as new");
}

std::string shippedSeeds() {
  return shipped("seeds", "a campaign starts without its seeds");
}

} // namespace tosafuzz
