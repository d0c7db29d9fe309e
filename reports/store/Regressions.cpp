#include "reports/store/Regressions.h"

#include "corpus/CaseReader.h"
#include "corpus/CaseWriter.h"
#include "oracles/Oracles.h"
#include "reports/render/Describe.h"
#include "reports/store/FindingFolder.h"
#include "reports/store/Records.h"
#include "support/Files.h"
#include "triage/Triage.h"

#include "compiler/Compilers.h"
#include "reports/store/Replay.h"
#include "triage/Family.h"
#include <nlohmann/json.hpp>

namespace tosafuzz {

static constexpr int kEntryFormatVersion = 1;

/// Of a crash, enough to name it.
static constexpr size_t kKeptFrames = 12;

static std::string entryPath(llvm::StringRef folder) {
  return joinPath(folder, "entry.json");
}

bool isRegressionEntry(llvm::StringRef path) {
  return pathExists(entryPath(path));
}

bool Regression::hasKindOf(const Failure &failure) const {
  return failure.kind == kind ||
         (kind == Kind::Crash && step == Stage::Run &&
          failure.step == Stage::Run && failure.kind == Kind::Miscompile);
}

Regression makeRegression(const Finding &finding) {
  const Failure &failure = finding.failure;
  return {.signature = finding.signature,
          .signatureVersion = kSignatureVersion,
          .formerSignatures = finding.formerSignatures,
          .summary = summaryOf(finding),
          .statuses = {{{finding.compiler}}},
          .kind = failure.kind,
          .step = failure.step,
          .symptom = failure.symptom,
          .message = failure.message,
          .blamed = finding.blame.step,
          .pattern = finding.blame.pattern,
          .ops = finding.ops,
          .beyondSpec = failure.beyondSpec,
          .flaky = finding.flaky,
          .stack = llvm::ArrayRef(failure.stack).take_front(kKeptFrames),
          .op = finding.blame.op,
          .family = finding.family,
          .priority = finding.priority,
          .reduced = finding.reduced};
}

Finding findingOf(const Regression &entry) {
  return {.signature = entry.signature,
          .failure = {.kind = entry.kind,
                      .step = entry.step,
                      .message = entry.message,
                      .symptom = entry.symptom,
                      .stack = entry.stack,
                      .beyondSpec = entry.beyondSpec},
          .blame = {entry.blamed, entry.pattern, entry.op},
          .ops = entry.ops,
          .reduced = entry.reduced,
          .flaky = entry.flaky,
          .family = entry.family,
          .priority = entry.priority};
}

static llvm::Error collectEntries(llvm::StringRef path,
                                  std::vector<std::string> &found) {
  // A folder with only a case is a damaged entry, which must not go unnoticed.
  if (isRegressionEntry(path) || isFindingFolder(path) ||
      pathExists(joinPath(path, "case.json"))) {
    found.push_back(path.str());
    return llvm::Error::success();
  }
  llvm::Expected<std::vector<std::string>> children = listFolder(path);
  if (!children)
    return children.takeError();
  for (const std::string &child : *children)
    if (isFolder(child))
      if (llvm::Error error = collectEntries(child, found))
        return error;
  return llvm::Error::success();
}

llvm::Expected<std::vector<std::string>> listRegressions(llvm::StringRef path) {
  std::vector<std::string> found;
  if (llvm::Error error = collectEntries(path, found))
    return error;
  return found;
}

static void takeEntry(const Json &record, Regression &entry) {
  record.at("signature").get_to(entry.signature);
  record.at("signature_version").get_to(entry.signatureVersion);
  record.at("summary").get_to(entry.summary);
  entry.link = record.value("link", "");
  for (const Json &status : record.at("status")) {
    std::string name = status.at("state");
    std::optional<BugState> state = parseBugState(name);
    if (!state)
      throw std::invalid_argument(
          "a state is 'open', 'fixed' or 'cannot-tell', not '" + name + "'");
    entry.statuses.all.push_back({status.at("compiler"), *state});
  }
  if (entry.statuses.all.empty())
    throw std::invalid_argument("it has no status");
  entry.kind = kindIn(record);
  entry.step = parseStep(record.at("stage").get<std::string>());
  entry.symptom = parseSymptom(record.at("symptom").get<std::string>());
  record.at("message").get_to(entry.message);
  entry.blamed = parseStep(record.at("pass").get<std::string>());
  record.at("pattern").get_to(entry.pattern);
  record.at("ops").get_to(entry.ops);
  record.at("beyond_spec").get_to(entry.beyondSpec);
  record.at("flaky").get_to(entry.flaky);
  // Entries with a signature of recipe 2 lack these.
  entry.formerSignatures =
      record.value("former_signatures", entry.formerSignatures);
  entry.stack = record.value("stack", entry.stack);
  entry.op = record.value("op", "");
  entry.family = record.value("family", "");
  entry.priority = record.value("priority", 0);
}

llvm::Expected<Regression> readRegression(llvm::StringRef folder) {
  Regression entry;
  if (isFindingFolder(folder)) {
    llvm::Expected<StoredFinding> stored = readReducedFinding(folder);
    if (!stored)
      return stored.takeError();
    entry = makeRegression(stored->finding);
    entry.signatureVersion = stored->signatureVersion;
  } else if (llvm::Error error =
                 readRecord(entryPath(folder), kEntryFormatVersion,
                            [&](Json &record) { takeEntry(record, entry); })) {
    return error;
  } else if (llvm::Error error = readCase(joinPath(folder, "case.json"))
                                     .moveInto(entry.reduced)) {
    return error;
  }
  entry.folder = folder;
  if (entry.family.empty())
    entry.family = familyOf(findingOf(entry));
  if (entry.priority == 0)
    entry.priority = priorityOf(findingOf(entry));
  return entry;
}

std::string aliasesFolder(llvm::StringRef entryFolder) {
  return joinPath(entryFolder, "aliases");
}

llvm::Expected<std::vector<Regression>> readAliases(const Regression &entry) {
  std::vector<std::string> folders;
  if (std::string parent = aliasesFolder(entry.folder); isFolder(parent))
    if (llvm::Error error = collectEntries(parent, folders))
      return error;
  std::vector<Regression> aliases;
  for (const std::string &folder : folders)
    if (llvm::Error error =
            readRegression(folder).moveInto(aliases.emplace_back()))
      return error;
  return aliases;
}

std::vector<std::string> namesOf(const Regression &entry) {
  std::vector<std::string> names;
  auto add = [&](const Regression &form) {
    names.push_back(form.signature);
    llvm::append_range(names, form.formerSignatures);
  };
  add(entry);
  if (auto aliases = llvm::expectedToOptional(readAliases(entry)))
    llvm::for_each(*aliases, add);
  return names;
}

llvm::Error writeRegression(const Regression &entry) {
  Json statuses = Json::array();
  for (const BugStatus &status : entry.statuses.all)
    statuses.push_back(
        {{"compiler", status.compiler}, {"state", nameOf(status.state).str()}});
  // A compiler without a name inherits the last status of the user's own.
  bool isKnown = entry.statuses.of("").value_or(
                     entry.statuses.all.front().state) == BugState::Open;
  std::string text = toText({{"version", kEntryFormatVersion},
                             {"summary", entry.summary},
                             {"link", entry.link},
                             {"status", statuses},
                             {"signature", entry.signature},
                             {"signature_version", entry.signatureVersion},
                             {"former_signatures", entry.formerSignatures},
                             {"family", entry.family},
                             {"priority", entry.priority},
                             {"known", isKnown},
                             {"kind", nameOf(entry.kind).str()},
                             {"pass", nameOf(entry.blamed)},
                             {"pattern", entry.pattern},
                             {"op", entry.op},
                             {"ops", entry.ops},
                             {"beyond_spec", entry.beyondSpec},
                             {"flaky", entry.flaky},
                             {"stage", nameOf(entry.step)},
                             {"symptom", nameOf(entry.symptom)},
                             {"message", entry.message},
                             {"stack", entry.stack}});
  // An entry's case never changes, and its folder may hold a team's notes.
  if (isRegressionEntry(entry.folder))
    return writeFile(entryPath(entry.folder), text);
  return replaceFolder(entry.folder, {{"entry.json", text},
                                      {"case.json", toJson(entry.reduced)}});
}

Regression withCurrentSignature(Compiler &compiler, Regression entry) {
  if (entry.signatureVersion == kSignatureVersion)
    return entry;
  Recheck now = recheck(compiler, entry);
  if (now.presence != Presence::There)
    return entry;
  std::vector<Finding> found =
      triage(compiler, entry.reduced, *now.outcome.failure,
             {.findAll = false, .linked = linkedBeside(compiler).get()});
  if (found.empty())
    return entry;
  // The entry keeps its case, and so what that case shows.
  Finding shown = explain(compiler, entry.reduced, *now.outcome.failure);
  Regression renewed = makeRegression(shown);
  renewed.folder = entry.folder;
  renewed.signature = found.front().signature;
  renewed.formerSignatures = entry.formerSignatures;
  if (renewed.signature != entry.signature)
    renewed.formerSignatures.push_back(entry.signature);
  renewed.summary = entry.summary;
  renewed.link = entry.link;
  renewed.statuses = entry.statuses;
  renewed.flaky = entry.flaky;
  bool statesFamily = entry.family != familyOf(findingOf(entry));
  renewed.family = statesFamily ? entry.family : found.front().family;
  renewed.priority = found.front().priority;
  return renewed;
}

bool applyKnown(const KnownBugs &known, Finding &finding) {
  auto entry = known.find(finding.signature);
  if (entry == known.end())
    return false;
  finding.family = entry->second.family;
  finding.link = entry->second.link;
  const std::optional<BugStatus> &onMain = entry->second.onMain;
  finding.onMain = onMain ? toString(*onMain) : "";
  if (onMain && onMain->state == BugState::Fixed)
    finding.priority = std::min(finding.priority + 1, kLowestPriority);
  return true;
}

llvm::Expected<KnownBugs> knownBugs(Compiler &compiler,
                                    llvm::ArrayRef<std::string> corpora) {
  std::vector<std::string> folders;
  for (const std::string &corpus : corpora)
    if (!corpus.empty())
      if (llvm::Error error = collectEntries(corpus, folders))
        return error;
  KnownBugs known;
  std::string id = compiler.id();
  for (const std::string &folder : folders) {
    llvm::Expected<Regression> entry = readRegression(folder);
    if (!entry)
      return entry.takeError();
    // A bug that a compiler could not be asked about is still no news there.
    std::optional<BugState> state = entry->statuses.of(id);
    if (!state || state == BugState::Fixed)
      continue;
    llvm::Expected<std::vector<Regression>> forms = readAliases(*entry);
    if (!forms)
      return forms.takeError();
    Regression main = withCurrentSignature(compiler, std::move(*entry));
    for (Regression &alias : *forms)
      alias = withCurrentSignature(compiler, std::move(alias));
    forms->push_back(main);
    for (const Regression &form : *forms)
      if (form.signatureVersion == kSignatureVersion)
        known.try_emplace(
            form.signature,
            KnownBug{main.family, main.statuses.onMain(), main.link});
  }
  return known;
}

} // namespace tosafuzz
