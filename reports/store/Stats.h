// The figures of a campaign, as `stats.json` holds them.

#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <map>
#include <string>
#include <vector>

namespace tosafuzz {

inline constexpr int kStatsFormatVersion = 1;

struct Stats {
  using Counts = std::map<std::string, uint64_t>;
  using Seconds = std::map<std::string, double>;

  /// Compiler::id.
  std::string compiler;
  /// The user's pipeline, the target, and the baseline's name; or empty.
  std::string pipeline;
  std::string target;
  std::string baseline;
  double seconds = 0;
  /// Of the workers and all their child processes.
  double cpuSeconds = 0;
  /// The parts of cpuSeconds: "fresh", "triage" and "restarts".
  Seconds cpuSplit;
  /// The fresh part, by oracle.
  Seconds oracleSeconds;
  /// The fresh `codegen` cases and their time, by LLVM's optimisation level.
  Counts levelCases;
  Seconds levelSeconds;
  /// By oracle, and by verdict.
  Counts cases;
  Counts verdicts;
  /// Cases whose values were compared, their elements, and those elements whose
  /// set of allowed values was small enough to tell a wrong one.
  uint64_t comparedCases = 0;
  uint64_t comparedElements = 0;
  uint64_t tightElements = 0;
  /// The cases of the oracles that compare values, by size class.
  Counts sizeClasses;
  /// Sets of inputs that were compared besides the cases' own.
  uint64_t moreInputs = 0;
  /// Sizes that the operands fix but shape inference left unknown.
  uint64_t sizesLeftUnknown = 0;
  /// Why cases were `unsupported`.
  Counts unsupported;

  /// Cases, and those of them that reached something new, by where they came
  /// from: "sweep", "fresh", "mutation" and so on.
  Counts origins;
  Counts discoveries;
  uint64_t corpusEntries = 0;

  /// FailingCase cases, by signature.
  Counts hits;
  /// Different failures that have no signature yet: their number, and their
  /// numbers by kind. A campaign that has any is no pass.
  uint64_t awaitingTriage = 0;
  Counts awaitingByKind;
  /// Failures that triage could not make recur.
  uint64_t unconfirmed = 0;
  /// Workers that ended before they were told to.
  uint64_t workerRestarts = 0;
  /// Failures of this tool, by message.
  Counts toolErrors;
  /// The most memory that a worker and its children held.
  uint64_t peakWorkerBytes = 0;

  struct FileCoverage {
    uint64_t hit = 0;
    uint64_t total = 0;
  };
  /// By source file.
  std::map<std::string, FileCoverage> coverage;
  /// Coverage::note.
  std::string coverageNote;
  /// Each as "File.cpp: function".
  std::vector<std::string> unreachedFunctions;
  /// How often each rewrite pattern succeeded, and those that never did.
  Counts patterns;
  std::vector<std::string> unreachedPatterns;

  struct RowCounts {
    uint64_t tried = 0;
    uint64_t tight = 0;
    uint64_t failing = 0;
    uint64_t notLowerable = 0;
    /// Of the cases that had it, those that passed a comparison of values, and
    /// those that the compiler declined while it was their only operator.
    uint64_t passed = 0;
    uint64_t declined = 0;
    /// The most elements, and the longest axis, of its tensors in any case.
    uint64_t mostElements = 0;
    uint64_t longestAxis = 0;
    /// Outcome::worstError.
    double worstError = 0;
  };
  /// By operator, then by row, as toString(Op, Row) spells it.
  std::map<std::string, std::map<std::string, RowCounts>> rows;
  /// The rows that the target has, each as "add i32,i32->i32".
  std::vector<std::string> targetRows;

  struct RuleCounts {
    uint64_t tried = 0;
    uint64_t refused = 0;
  };
  std::map<std::string, RuleCounts> rules;

  struct Sample {
    double seconds = 0;
    uint64_t blocks = 0;
    uint64_t findings = 0;
    uint64_t cases = 0;
    /// The largest worker's memory, its children included.
    uint64_t workerBytes = 0;
    double cpuSeconds = 0;
    double freshSeconds = 0;
  };
  /// Running totals over time. Samples are dropped to keep at most 400.
  std::vector<Sample> history;

  /// In a sum of old runs, the names that their own files had.
  std::vector<std::string> summedRuns;

  uint64_t caseCount() const;
  /// The share of compared elements that were tight.
  double sharpness() const;
  /// Summed over the source files.
  FileCoverage totalCoverage() const;

  /// Adds the counts and times of a later run, and appends its history. Fields
  /// that describe a moment, such as `coverage`, keep their values.
  void add(const Stats &later);
  void addSample(const Sample &sample);
};

std::string toJson(const Stats &stats, bool indented = true);
llvm::Expected<Stats> parseStats(llvm::StringRef json);

llvm::Expected<Stats> readStats(llvm::StringRef campaignFolder);
llvm::Error writeStats(llvm::StringRef campaignFolder, const Stats &stats);

} // namespace tosafuzz
