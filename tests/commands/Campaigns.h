// What the tests of `fuzz` and `merge` share: small campaigns, a look into
// their folders, and a campaign that runs in the background.

#pragma once

#include "support/Json.h"
#include "tests/helpers/Command.h"
#include "tests/helpers/Paths.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Program.h"

#include <map>

namespace tosafuzz::testing {

using Arguments = std::vector<std::string>;

/// `fuzz` on operators that MLIR 22 folds wrongly, or on ones that it does not.
Arguments buggyCampaign(const std::string &folder, const Arguments &more);
Arguments cleanCampaign(const std::string &folder, const Arguments &more);

Json objectIn(const std::string &folder, llvm::StringRef file);
/// The sum of "cases" in `stats.json`, or 0 if there is none yet.
int64_t casesIn(const std::string &folder);
/// Each `finding.json`, by signature.
std::map<std::string, Json> findingsIn(const std::string &folder);
/// The names in a sub-folder.
std::vector<std::string> namesIn(const std::string &folder,
                                 llvm::StringRef sub);

/// Polls for up to two minutes, so that a loaded machine fails no test.
bool eventually(llvm::function_ref<bool()> condition);

class BackgroundTool {
public:
  /// Both output streams go to the file `log`.
  BackgroundTool(const Arguments &arguments, const std::string &log);
  BackgroundTool(const BackgroundTool &) = delete;
  ~BackgroundTool();

  /// Its children, their children and so on.
  std::vector<int> descendants() const;
  /// Sends a signal and returns the exit status, which is negative if it died.
  int stop(int signal);

private:
  llvm::sys::ProcessInfo process;
};

} // namespace tosafuzz::testing
