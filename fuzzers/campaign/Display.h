// What a campaign prints: a live panel on a terminal, plain lines in a pipe,
// and a table of findings at the end.

#pragma once

#include "fuzzers/campaign/FailOn.h"

namespace tosafuzz {

class CampaignFolder;

struct CampaignStatus {
  /// The counts of this run.
  const Stats &run;
  std::optional<double> secondsLeft;
  std::optional<uint64_t> runsLeft;
  /// Since the last new block or finding.
  double quietSeconds = 0;
};

class Display {
public:
  /// It writes to standard output, and looks at whether that is a terminal.
  Display();

  /// A line that stays, above the panel.
  void say(llvm::StringRef line);
  /// The same on standard error.
  void warn(llvm::StringRef line);
  void announce(const StoredFinding &stored, bool fixedByChange);

  /// How often `show` should be called.
  double interval() const { return live ? 0.5 : 10; }
  void show(const CampaignStatus &status, const CampaignFolder &folder);

  /// The totals and the findings, each with the command that reproduces it.
  void summarize(const CampaignFolder &folder, const Stats &totals);

private:
  void erasePanel();
  std::string paint(llvm::StringRef code, llvm::StringRef text) const;
  void tabulate(llvm::StringRef title,
                const std::map<std::string, StoredFinding> &findings,
                llvm::StringRef status);

  bool live;
  bool colour;
  size_t panelLines = 0;
};

/// "45s", "2m05s", "3h20m".
std::string formatDuration(double seconds);
/// Takes "90", "1.5s", "10m", "1h30m" and "2d".
std::optional<double> parseDuration(llvm::StringRef text);

} // namespace tosafuzz
