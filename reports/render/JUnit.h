// The results of a replay or a suite in the form that CI systems display.

#pragma once

#include "reports/store/Replay.h"

namespace tosafuzz {

struct TestResult {
  std::string name;
  /// "failure", "error" or "skipped"; empty for a success.
  std::string element;
  std::string message;
  double seconds = 0;
};

/// `command` is the one that ran the tests, and `subject` what they tested.
std::string toJUnit(llvm::StringRef command, llvm::StringRef subject,
                    llvm::ArrayRef<TestResult> results);

/// For a replay, a regression is a failure, what cannot be judged is an error,
/// and an open entry that still fails is skipped.
std::string toJUnit(llvm::ArrayRef<ReplayResult> results,
                    llvm::StringRef compiler);

} // namespace tosafuzz
