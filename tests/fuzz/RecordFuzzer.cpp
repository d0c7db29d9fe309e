// Fuzzes the readers of short texts: targets, pipelines, what a compiler
// or an adapter prints, and the JSON records of cases and campaigns. Each gets
// every input.

#include "compiler/adapters/Protocol.h"
#include "compiler/diagnostics/Frames.h"
#include "compiler/diagnostics/Messages.h"
#include "compiler/diagnostics/Wording.h"
#include "corpus/CaseWriter.h"
#include "fuzzers/campaign/CampaignState.h"
#include "passes/Pipeline.h"
#include "reports/store/FindingFolder.h"
#include "reports/store/Regressions.h"
#include "reports/store/Stats.h"
#include "reports/store/SuiteFolder.h"
#include "support/Files.h"
#include "support/TemporaryFolder.h"
#include "tosa/io/TargetFile.h"

using namespace tosafuzz;
using llvm::cantFail;
using llvm::consumeError;

static void readAsRecords(llvm::StringRef text) {
  static TemporaryFolder scratch = [] {
    TemporaryFolder made = cantFail(TemporaryFolder::create("tosafuzz-fuzz"));
    for (const char *name : {"case.json", "original.json"})
      cantFail(writeFile(joinPath(made.path(), name), toJson(Case())));
    return made;
  }();
  const std::string &folder = scratch.path();
  for (const char *name : {"finding.json", "entry.json", "manifest.json"})
    cantFail(writeFile(joinPath(folder, name), text));
  consumeError(readFinding(folder).takeError());
  consumeError(readRegression(folder).takeError());
  consumeError(readSuite(folder).takeError());
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  llvm::StringRef text(data, size);
  consumeError(parseTarget(text).takeError());
  consumeError(splitPipeline(text).takeError());
  if (auto stats = llvm::expectedToOptional(parseStats(text))) {
    Stats sum;
    sum.add(*stats);
    cantFail(parseStats(toJson(sum)));
  }
  gistOf(firstDiagnostic(text).message);
  lastPassStarted(withoutStackDump(text));
  patternOnStack(stackIn(text));
  consumeError(parseGreeting(text).takeError());
  consumeError(parseReply(text, text.str()).takeError());
  CampaignFolder campaign;
  consumeError(parseState(text, campaign));
  parseWaitingFileName(text);
  if (text.starts_with("{"))
    readAsRecords(text);
  return 0;
}
