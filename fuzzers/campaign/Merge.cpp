#include "fuzzers/campaign/Merge.h"

#include "compiler/mlir/LinkedCompiler.h"
#include "corpus/CaseReader.h"
#include "fuzzers/search/Feedback.h"
#include "oracles/Oracles.h"
#include "support/Files.h"
#include "triage/ShortTimeouts.h"

namespace tosafuzz {

static void absorbState(CampaignFolder &into, const CampaignFolder &from) {
  if (into.fingerprint.empty()) {
    into.fingerprint = from.fingerprint;
    into.earlier.compiler = from.earlier.compiler;
  }
  if (into.fingerprint == from.fingerprint) {
    into.memory.signatureOfKey.insert(from.memory.signatureOfKey.begin(),
                                      from.memory.signatureOfKey.end());
    into.memory.groups.insert(from.memory.groups.begin(),
                              from.memory.groups.end());
  }
  if (into.earlier.compiler != from.earlier.compiler)
    into.warnings.push_back("'" + from.path + "' tested the compiler " +
                            from.earlier.compiler + ", not " +
                            into.earlier.compiler);
  if (into.coverage.reached.empty())
    into.coverage.layout = from.coverage.layout;
  if (into.coverage.layout == from.coverage.layout)
    into.coverage.reached.insert(from.coverage.reached.begin(),
                                 from.coverage.reached.end());
}

llvm::Error absorbCampaign(CampaignFolder &into, const CampaignFolder &from) {
  if (from.findings.hasStaleSignatures())
    into.warnings.push_back(
        "'" + from.path +
        "' names its findings as another version of tosafuzz did, so one may "
        "be there twice until `tosafuzz fuzz` next runs on '" +
        into.path + "'; `--runs 0` is enough");
  for (auto set : {&CampaignFolder::findings, &CampaignFolder::onlyInBaseline})
    for (const auto &[signature, stored] : (from.*set).bySignature)
      if (llvm::Error error = (into.*set).adopt(stored))
        return error;
  for (const std::string &file : from.list("corpus"))
    if (std::optional<std::string> bytes = expectedToOptional(readFile(file)))
      if (llvm::Error error = into.addEntry(*bytes))
        return error;

  into.corpusIsMeasured &= from.corpusIsMeasured;
  llvm::append_range(into.findings.unreadable, from.findings.unreadable);
  absorbState(into, from);
  for (const auto &[key, waiting] : from.waiting)
    if (llvm::Error error = into.addWaiting(waiting.failure, 0))
      return error;
  for (const auto &[key, hits] : from.waitingHits)
    into.waitingHits[key] = std::max(into.waitingHits[key], hits);
  for (const auto &[key, signature] : into.memory.signatureOfKey)
    into.removeWaiting(key);
  if (llvm::Error error =
          into.runs().absorb({from.pathOf("runs"), into.warnings}))
    return error;
  return into.runs().prune();
}

void minimizeCorpus(CampaignFolder &folder, CompilerOptions options) {
  std::unique_ptr<Coverage> coverage = Coverage::arm();
  options.coverage = coverage.get();
  std::unique_ptr<Compiler> compiler = makeLinkedCompiler(options);
  // Blocks of the linked MLIR say nothing of a campaign on another compiler.
  CoverageMap map = mapOf(*coverage);
  if (!folder.corpusIsMeasured || map.functions.empty())
    return;
  folder.coverage.setMap(map);

  ShortTimeoutCompiler quick(*compiler);
  Feedback feedback;
  for (const std::string &file : folder.listCorpus()) {
    llvm::Expected<Case> entry = readCase(file);
    if (!entry) {
      folder.warnings.push_back("passing over a corpus entry: " +
                                toString(entry.takeError()));
      continue;
    }
    Outcome outcome = judgeCase(quick, *entry);
    std::vector<uint32_t> blocks = coverage->takeNewBlocks();
    folder.coverage.reached.insert(blocks.begin(), blocks.end());
    // An entry may need a pass that only a user's own compiler has.
    bool unjudged =
        entry->userPasses && outcome.verdict == Verdict::Unsupported;
    if (!feedback.observe(*entry, outcome, blocks) && !unjudged)
      folder.removeEntry(file);
  }
}

} // namespace tosafuzz
