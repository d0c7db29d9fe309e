// A test suite on disk, which docs/targets.md describes: a manifest, and a
// folder for each test, as a `--run` command gets one.

#pragma once

#include "generators/Suite.h"
#include "support/Json.h"
#include "tosa/spec/Restrictions.h"

namespace tosafuzz {

class SuiteWriter {
public:
  /// Fails if the folder holds anything, which may be a device's results.
  static llvm::Expected<SuiteWriter>
  create(std::string folder, const Restrictions &target, bool isClaimed);

  /// False, with nothing written, if its files take more than `mostBytes`.
  llvm::Expected<bool> add(SuiteTest test, uint64_t mostBytes = UINT64_MAX);
  /// Writes the manifest, without which the folder is no suite.
  llvm::Error finish() const;

  size_t count() const { return manifest["tests"].size(); }
  uint64_t bytes = 0;

private:
  std::string folder;
  Json manifest;
};

struct Suite {
  std::string folder;
  Restrictions target;
  /// The target is a user's file, so a refusal is a finding.
  bool isClaimed = false;
  /// The names of the tests' folders.
  std::vector<std::string> tests;
};

llvm::Expected<Suite> readSuite(const std::string &folder);
llvm::Expected<Case> readSuiteCase(const Suite &suite, llvm::StringRef test);

} // namespace tosafuzz
