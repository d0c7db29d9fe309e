#include "fuzzers/campaign/FailOn.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace tosafuzz {

FailOn::FailOn() : kinds(allKinds().vec()) {
  llvm::erase(kinds, Kind::LoweringMissing);
}

llvm::Expected<FailOn> FailOn::parse(llvm::ArrayRef<std::string> failOn) {
  FailOn policy;
  if (llvm::any_of(failOn, [](const auto &name) { return name != "flaky"; }))
    policy.kinds.clear();
  for (const std::string &name : failOn) {
    if (std::optional<Kind> kind = parseKind(name)) {
      policy.kinds.push_back(*kind);
    } else if (name == "all") {
      policy.kinds = allKinds().vec();
      policy.flaky = true;
    } else if (name == "flaky") {
      policy.flaky = true;
    } else if (name != "none") {
      std::string choices;
      for (Kind each : allKinds())
        choices += nameOf(each).str() + ", ";
      return llvm::createStringError("--fail-on: '" + name +
                                     "' is not one of " + choices +
                                     "flaky, all, none");
    }
  }
  return policy;
}

bool FailOn::failsOn(const StoredFinding &stored) const {
  return !stored.sightings.known && !stored.sightings.fixed &&
         (flaky || !stored.finding.flaky) &&
         llvm::is_contained(kinds, stored.finding.failure.kind);
}

bool FailOn::mayFailOn(const WaitingFailure &failure) const {
  // Triage may find an earlier failure of any kind behind one that was seen in
  // the middle of a pipeline. A gap in the lowering is seen at its end.
  return !failure.onBaseline && !kinds.empty() &&
         (failure.kind != Kind::LoweringMissing ||
          llvm::is_contained(kinds, Kind::LoweringMissing));
}

static std::string commonest(const Stats::Counts &counts) {
  auto most = llvm::max_element(counts, llvm::less_second());
  return llvm::formatv("{0} ({1} times)", most->first, most->second);
}

llvm::Error FailOn::checkHealth(const Stats &run) const {
  if (!run.toolErrors.empty())
    return llvm::createStringError("tosafuzz or its set-up failed: " +
                                   commonest(run.toolErrors));
  uint64_t judged = run.caseCount();
  for (Verdict verdict : {Verdict::Unsupported, Verdict::Unpredictable})
    if (auto count = run.verdicts.find(nameOf(verdict).str());
        count != run.verdicts.end())
      judged -= count->second;
  if (minJudged == 0 || (judged != 0 && judged >= minJudged * run.caseCount()))
    return llvm::Error::success();
  std::string message = llvm::formatv(
      "only {0} of {1} cases could be judged, and --min-judged asks for {2:P0}",
      judged, run.caseCount(), minJudged);
  if (!run.unsupported.empty())
    message += "; the commonest reason is: " + commonest(run.unsupported);
  return llvm::createStringError(message);
}

} // namespace tosafuzz
