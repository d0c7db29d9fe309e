#include "fuzzers/campaign/Recorder.h"

#include "fuzzers/worker/Tally.h"
#include "passes/Pipeline.h"
#include "reports/render/Conformance.h"
#include "support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Chrono.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

#include "compiler/Compilers.h"
#include "triage/Recheck.h"
#include <filesystem>
#include <random>

namespace tosafuzz {

/// Changes when a program is rebuilt, which its version often does not.
static std::string stampOf(llvm::StringRef program) {
  std::error_code code;
  auto changed = std::filesystem::last_write_time(program.str(), code);
  if (code)
    return program.str();
  return llvm::formatv("{0} {1}",
                       std::filesystem::file_size(program.str(), code),
                       int64_t(changed.time_since_epoch().count()));
}

static std::string fingerprintOf(const Compiler &compiler,
                                 const CampaignOptions &options) {
  std::string parts = llvm::join_items(
      "\n", compiler.id(), stampOf("/proc/self/exe"),
      stampOf(options.compiler.spec.command),
      options.baseline ? stampOf(options.baseline->spec.command) : "");
  return llvm::utohexstr(llvm::xxh3_64bits(parts));
}

Recorder::Recorder(CampaignFolder &folder, Compiler &compiler,
                   const CampaignOptions &options, Display &display)
    : casesOf(options.jobs), folder(folder), compiler(compiler),
      options(options), display(display),
      earlierRanExternal(!folder.corpusIsMeasured),
      runName(llvm::formatv(
          "{0:%Y%m%d-%H%M%S.%L}-{1:x-8}.json",
          llvm::sys::TimePoint<>(std::chrono::system_clock::now()),
          std::random_device()())) {}

llvm::Error Recorder::open() {
  for (const std::string &warning : std::exchange(folder.warnings, {}))
    display.warn(warning);
  run.compiler = folder.earlier.compiler = compiler.id();
  const GeneratorOptions &generator = options.search.generator;
  Stats &stats = folder.earlier;
  stats.pipeline = generator.passes ? joinPipeline(*generator.passes) : "";
  stats.baseline = options.baseline ? describe(options.baseline->spec) : "";
  describeTarget(generator.target, generator.restrictions.get(), stats);
  // A table of what works is for a back end's author.
  if (!generator.restrictions && !options.search.isBlackBox)
    stats.targetRows.clear();
  for (Oracle oracle : options.search.oracles)
    run.cases[nameOf(oracle).str()] = 0;

  FindingSet &findings = folder.findings;
  std::string fingerprint = fingerprintOf(compiler, options);
  if (fingerprint != folder.fingerprint || findings.hasStaleSignatures()) {
    auto renamed = findings.recheck(compiler, options.compiler);
    if (!renamed)
      return renamed.takeError();
    if (llvm::Error error = folder.runs().renameHits(*renamed))
      return error;
    folder.sumRuns();
    folder.fingerprint = fingerprint;
    folder.memory = {};
    for (const auto &[signature, stored] : findings.bySignature)
      if (!stored.sightings.fixed)
        folder.memory.signatures.insert(signature);
    size_t open = folder.memory.signatures.size();
    if (!findings.bySignature.empty())
      display.say(llvm::formatv(
                      "The compiler or this tool has changed, so the findings "
                      "were rechecked: {0} still there, {1} fixed.",
                      open, findings.bySignature.size() - open)
                      .str());
  }

  warnOfOtherCompilers();
  if (llvm::Error error = markKnown())
    return error;
  return save();
}

bool Recorder::canTriage(const WaitingFailure &failure) const {
  if (failure.onBaseline)
    return options.baseline.has_value();
  // Older folders do not say, but their runs without coverage were external.
  if (!failure.compiler)
    return options.compiler.spec.isExternal() || !earlierRanExternal;
  return canSpeakFor(options.compiler.spec.kind, *failure.compiler);
}

void Recorder::warnOfOtherCompilers() {
  size_t findings =
      llvm::count_if(folder.findings.bySignature, [&](const auto &each) {
        return !canSpeakFor(options.compiler.spec.kind,
                            each.second.compiler.spec.kind);
      });
  size_t failures = llvm::count_if(folder.waiting, [&](const auto &each) {
    return !canTriage(each.second.failure);
  });
  if (findings + failures != 0)
    display.warn(
        llvm::formatv("{0} findings and {1} waiting failures are of a compiler "
                      "that this command does not name; they stay as they are",
                      findings, failures)
            .str());
}

/// With a baseline, a finding is known if and only if the baseline has it.
llvm::Error Recorder::markKnown() {
  std::unique_ptr<Compiler> baseline;
  if (options.baseline && !folder.findings.bySignature.empty())
    if (llvm::Error error = makeCompiler(*options.baseline).moveInto(baseline))
      return error;
  for (auto &[signature, stored] : folder.findings.bySignature) {
    if (!canSpeakFor(options.compiler.spec.kind, stored.compiler.spec.kind))
      continue;
    Sightings sightings = stored.sightings;
    sightings.known = baseline ? hasBug(*baseline, stored.finding)
                               : options.known.contains(signature);
    if (llvm::Error error = FindingSet::update(stored, sightings))
      return error;
  }
  return llvm::Error::success();
}

llvm::Error Recorder::record(const CoverageMap &map, unsigned /*worker*/) {
  if (!folder.coverage.map && map.functions.empty())
    display.say("Only semantic features guide this campaign: " + map.note);
  folder.corpusIsMeasured &= !map.functions.empty();
  folder.coverage.setMap(map);
  return llvm::Error::success();
}

void Recorder::countHits(uint64_t key, uint64_t count) {
  auto known = folder.memory.signatureOfKey.find(key);
  if (known == folder.memory.signatureOfKey.end()) {
    folder.waitingHits[key] += count;
  } else if (known->second.empty()) {
    run.unconfirmed += count;
  } else {
    run.hits[known->second] += count;
    auto stored = folder.findings.bySignature.find(known->second);
    failed |= stored != folder.findings.bySignature.end() &&
              options.policy.failsOn(stored->second);
  }
}

llvm::Error Recorder::record(const Progress &progress, unsigned worker) {
  llvm::Expected<Stats> stats = parseStats(progress.stats);
  if (!stats)
    return stats.takeError();
  run.add(*stats);
  boundReasons(run.unsupported);
  boundReasons(run.toolErrors);
  casesOf[worker] += stats->caseCount();
  for (uint32_t block : progress.blocks)
    if (folder.coverage.reached.insert(block).second)
      lastDiscovery = run.seconds;
  for (uint64_t key : progress.hits)
    countHits(key, 1);
  return llvm::Error::success();
}

llvm::Error Recorder::record(const NewEntry &entry, unsigned /*worker*/) {
  return folder.addEntry(entry.bytes);
}

llvm::Error Recorder::record(const DeadEntry &entry, unsigned /*worker*/) {
  if (!entry.damage.empty()) {
    // Every worker reports it, and the first report moves it.
    std::optional<std::string> bytes = expectedToOptional(readFile(entry.path));
    if (!bytes)
      return llvm::Error::success();
    llvm::Expected<std::string> aside =
        folder.setAside(*bytes, /*isOnlyCopy=*/true);
    if (!aside)
      return aside.takeError();
    display.warn("the corpus entry '" + entry.path + "' cannot be read (" +
                 entry.damage + "); it is now '" + *aside + "'");
  }
  folder.removeEntry(entry.path);
  return llvm::Error::success();
}

llvm::Error Recorder::record(const WaitingFailure &failure, unsigned worker) {
  WaitingFailure placed = failure;
  placed.compiler = options.compiler.spec.kind;
  return folder.addWaiting(placed, worker);
}

llvm::Error Recorder::record(const Resolution &resolution,
                             unsigned /*worker*/) {
  bool onBaseline = resolution.onBaseline;
  FindingSet &set = onBaseline ? folder.onlyInBaseline : folder.findings;
  for (Finding finding : resolution.findings) {
    bool isInCorpus = applyKnown(options.known, finding);
    // The workers have left out what the baseline has too.
    bool isRegression = options.baseline && !onBaseline;
    Sightings sightings{.known = isInCorpus && !isRegression,
                        .firstSeenSeconds =
                            folder.earlier.seconds + run.seconds};
    // A stored sample that the policy overlooks must not hide one that it fails
    // on. One that counts as fixed is always replaced.
    if (auto old = set.bySignature.find(finding.signature);
        old != set.bySignature.end() && !options.policy.failsOn(old->second) &&
        options.policy.failsOn({.finding = finding, .sightings = sightings}))
      old->second.sightings.fixed = true;
    llvm::Expected<bool> isNew =
        onBaseline ? set.add(finding, sightings, *options.baseline, nullptr)
                   : set.add(finding, sightings, options.compiler, &compiler);
    if (!isNew)
      return isNew.takeError();
    const StoredFinding &stored = set.bySignature[finding.signature];
    failed |= !onBaseline && options.policy.failsOn(stored);
    if (*isNew) {
      display.announce(stored, onBaseline);
      lastDiscovery = run.seconds;
    }
  }

  uint64_t key = resolution.key;
  bool wasWaiting = !folder.memory.signatureOfKey.contains(key);
  folder.memory.learn(key, resolution.group, resolution.signatures);
  if (wasWaiting)
    countHits(key, std::max<uint64_t>(folder.waitingHits[key], 1));
  // The key's hits go to its own signature; any other was hit just this once.
  for (const std::string &signature : resolution.signatures)
    if (signature != folder.memory.signatureOfKey[key])
      ++run.hits[signature];
  folder.removeWaiting(key);
  return llvm::Error::success();
}

llvm::Error Recorder::record(const SetupFailure &failure, unsigned /*worker*/) {
  return llvm::createStringError(failure.message);
}

llvm::Error Recorder::save() {
  if (run.cpuSeconds != 0)
    if (llvm::Error error = folder.runs().write(runName, run))
      return error;
  return folder.save(run);
}

} // namespace tosafuzz
