// The counts of a campaign's `fuzz` commands, in its folder `runs/`. Each
// command has a file of its own, so that a merge can tell which it already has.
// Old ones are summed into one file, which lists their names.

#pragma once

#include "reports/store/Stats.h"

namespace tosafuzz {

class Runs {
public:
  /// How many of the newest commands keep a file of their own.
  static constexpr size_t kKept = 20;

  /// `warnings` gets a line for each file that is passed over.
  Runs(std::string folder, std::vector<std::string> &warnings)
      : folder(std::move(folder)), warnings(warnings) {}

  llvm::Error write(llvm::StringRef name, const Stats &run) const;
  /// Counts each command once, however many files have it.
  void addTo(Stats &sum) const;
  /// Copies the files that this folder lacks, or has an earlier state of.
  llvm::Error absorb(const Runs &other) const;
  /// Sums all but the newest files into one.
  llvm::Error prune() const;
  llvm::Error
  renameHits(const std::map<std::string, std::string> &renamed) const;

private:
  /// By the file's name, which starts with the time.
  using Files = std::map<std::string, Stats>;

  void warn(const std::string &warning) const;
  Files read() const;
  Files withoutRepeats(Files files) const;

  std::string folder;
  std::vector<std::string> &warnings;
};

} // namespace tosafuzz
