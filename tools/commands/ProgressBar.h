// A progress bar on standard error, for work that turns out to be slow.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <chrono>

namespace tosafuzz {

/// Shows nothing for the first half second, nor anywhere but on a terminal.
class ProgressBar {
public:
  ProgressBar();
  ProgressBar(const ProgressBar &) = delete;
  ProgressBar &operator=(const ProgressBar &) = delete;
  /// Erases the bar.
  ~ProgressBar();

  void update(llvm::StringRef activity, double share);
  /// Prints a line that stays, on a terminal or not.
  void announce(llvm::StringRef line);

private:
  std::chrono::steady_clock::time_point nextDraw;
  bool drawn = false;
};

} // namespace tosafuzz
