// `tosa-fuzzer`: the search as a plain libFuzzer target, for OSS-Fuzz,
// ClusterFuzzLite and anything else that drives libFuzzer.

#include "compiler/coverage/Coverage.h"
#include "compiler/mlir/LinkedCompiler.h"
#include "corpus/CaseReader.h"
#include "corpus/CaseWriter.h"
#include "fuzzers/campaign/FailOn.h"
#include "fuzzers/search/Explorer.h"
#include "fuzzers/worker/Meter.h"
#include "oracles/Oracles.h"
#include "reports/store/DataFolder.h"
#include "reports/store/Regressions.h"
#include "support/Files.h"
#include "triage/Triage.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

#include "triage/BucketKey.h"
#include <unordered_set>

using namespace tosafuzz;

namespace {

/// libFuzzer passes over flags with two dashes, and hands them on to the
/// processes that it starts.
struct Flags {
  SearchOptions search;
  std::vector<std::string> corpora;
  bool fromScratch = false;
  FailOn policy;
};

llvm::Error addOracles(llvm::StringRef names, char separator, Flags &flags) {
  for (llvm::StringRef name : llvm::split(names, separator)) {
    std::optional<Oracle> oracle = parseOracle(name);
    if (!oracle)
      return llvm::createStringError(
          "'" + name + "' is not one of the oracles " +
          llvm::join(llvm::map_range(allOracles(),
                                     [](Oracle each) { return nameOf(each); }),
                     ", "));
    if (!llvm::is_contained(flags.search.oracles, *oracle))
      flags.search.oracles.push_back(*oracle);
  }
  return llvm::Error::success();
}

llvm::Error parseFlag(llvm::StringRef argument, Flags &flags) {
  if (argument.consume_front("--oracle="))
    return addOracles(argument, ',', flags);
  if (argument.consume_front("--fail-on=")) {
    auto names = llvm::split(argument, ',');
    return FailOn::parse(std::vector<std::string>(names.begin(), names.end()))
        .moveInto(flags.policy);
  }
  if (argument.consume_front("--known="))
    flags.corpora.push_back(argument.str());
  else if (argument == "--from-scratch")
    flags.fromScratch = true;
  // OSS-Fuzz puts a bare `--` before libFuzzer's flags.
  else if (argument.starts_with("--") && argument != "--")
    return llvm::createStringError(
        "unknown flag '" + argument +
        "'. Besides libFuzzer's own (-help=1) there are --oracle=A,B, "
        "--fail-on=KINDS, --known=DIR and --from-scratch");
  return llvm::Error::success();
}

llvm::Expected<Flags> parseFlags(llvm::ArrayRef<std::string> arguments) {
  Flags flags;
  for (const std::string &argument : arguments.drop_front())
    if (llvm::Error error = parseFlag(argument, flags))
      return error;
  std::string program = fileNameOf(arguments[0]);
  llvm::StringRef suffix = llvm::StringRef(program).split("--").second;
  if (flags.search.oracles.empty() && !suffix.empty())
    if (llvm::Error error = addOracles(suffix, '-', flags))
      return error;
  if (flags.search.oracles.empty())
    flags.search.oracles = allOracles().vec();
  if (!flags.fromScratch)
    flags.corpora.push_back(shippedRegressions());
  return flags;
}

class PlainTarget {
public:
  explicit PlainTarget(Flags given) : flags(std::move(given)) {
    compiler =
        meter.watch(makeLinkedCompiler({.coverage = coverage.get()}), [] {});
  }

  llvm::Error loadKnown() {
    return knownBugs(*triageCompiler, flags.corpora).moveInto(known);
  }

  std::string mutate(const Parents &parents) {
    // `-minimize_crash` asks for less than it gives, from its first call on.
    if (shrunk || (!seeded && parents.maxSize < parents.first.size()))
      return shrink(parents);
    if (!std::exchange(seeded, true)) {
      explorer.reseed(parents.seed);
      explorer.planOpening(0, 1, /*sweep=*/true);
    }
    made = explorer.propose(parents);
    madeBytes = toCbor(made.testCase);
    return madeBytes.size() <= parents.maxSize ? madeBytes : "?";
  }

  bool test(llvm::StringRef bytes) {
    if (bytes.empty() || bytes != madeBytes) {
      std::optional<Case> parsed = expectedToOptional(parseCase(bytes));
      if (!parsed || !llvm::is_contained(flags.search.oracles, parsed->oracle))
        return false;
      made = {std::move(*parsed), Origin::Replay};
      madeBytes = bytes;
    }
    Outcome outcome = judgeCase(*compiler, made.testCase);
    explorer.observe(made, bytes, outcome, coverage->takeNewBlocks());
    explorer.scheduler.charge(made.testCase.oracle, meter.lap().cost);
    if (outcome.failure)
      abortIfNew(made.testCase, *outcome.failure);
    return true;
  }

private:
  /// The findings that are worth stopping for.
  std::vector<Finding> newFindings(const Case &testCase,
                                   const Failure &failure) {
    std::vector<Finding> findings = triage(*triageCompiler, testCase, failure);
    llvm::erase_if(findings, [&](const Finding &finding) {
      return !flags.policy.failsOn(
          {.finding = finding,
           .sightings = {.known = known.contains(finding.signature)}});
    });
    return findings;
  }

  void abortIfNew(const Case &testCase, const Failure &failure) {
    Bucket bucket = bucketOf(*triageCompiler, testCase, failure);
    if (bucket.culprit)
      explorer.steering.noteCulprit(testCase.oracle, *bucket.culprit);
    if (flags.policy.kinds.empty() || !passedOver.insert(bucket.key).second)
      return;
    std::vector<Finding> findings = newFindings(testCase, failure);
    if (findings.empty())
      return;
    llvm::errs() << "ASSERTION FAILED: " << findings[0].signature << "\n"
                 << findings[0].failure.message << "\n"
                 << "`tosafuzz repro FILE` explains the input.\n";
    std::abort();
  }

  /// A random mutation would slide to another bug, so the one smaller input on
  /// offer is the reducer's.
  std::string shrink(const Parents &parents) {
    if (std::exchange(shrunk, true))
      return "?";
    std::optional<Case> parent = expectedToOptional(parseCase(parents.first));
    Outcome outcome = parent ? judgeCase(*triageCompiler, *parent) : Outcome();
    if (outcome.failure)
      for (const Finding &finding : newFindings(*parent, *outcome.failure))
        if (std::string bytes = toCbor(finding.reduced);
            bytes.size() <= parents.maxSize)
          return bytes;
    return "?";
  }

  Flags flags;
  std::unique_ptr<Coverage> coverage = Coverage::arm();
  Meter meter{/*fixedWeights=*/true};
  std::unique_ptr<Compiler> compiler;
  std::unique_ptr<Compiler> triageCompiler = makeLinkedCompiler({});
  Explorer explorer{flags.search, 0};
  KnownBugs known;
  /// The keys of failures that turned out to be known.
  std::unordered_set<uint64_t> passedOver;
  bool seeded = false;
  bool shrunk = false;
  /// The last case, so that what the mutator made need not be parsed.
  Candidate made;
  std::string madeBytes;
};

} // namespace

int main(int argc, char **argv) {
  llvm::ExitOnError check("tosa-fuzzer: error: ", 2);
  std::vector<std::string> arguments(argv, argv + argc);
  PlainTarget target(check(parseFlags(arguments)));
  check(target.loadKnown());
  runLibFuzzer(arguments,
               {[&](const Parents &parents) { return target.mutate(parents); },
                [&](llvm::StringRef bytes) { return target.test(bytes); }});
}
