#include "reports/store/Regressions.h"

#include "corpus/CaseReader.h"
#include "corpus/CaseWriter.h"
#include "oracles/Oracles.h"
#include "reports/render/Describe.h"
#include "reports/store/FindingFolder.h"
#include "reports/store/Records.h"
#include "support/Files.h"
#include "triage/Triage.h"

#include "llvm/Support/VersionTuple.h"

#include <nlohmann/json.hpp>

namespace tosafuzz {

static constexpr int kEntryFormatVersion = 1;

static std::string entryPath(llvm::StringRef folder) {
  return joinPath(folder, "entry.json");
}

bool isRegressionEntry(llvm::StringRef path) {
  return pathExists(entryPath(path));
}

/// The release that "22.1.8" or "23.0.0git" names.
static std::optional<llvm::VersionTuple> releaseOf(llvm::StringRef compiler) {
  llvm::StringRef digits = compiler.take_front(
      std::min(compiler.size(), compiler.find_first_not_of("0123456789.")));
  llvm::VersionTuple version;
  if (!digits.contains('.') || version.tryParse(digits))
    return std::nullopt;
  return version;
}

bool Regression::isOpenFor(llvm::StringRef compiler) const {
  std::optional<llvm::VersionTuple> wanted = releaseOf(compiler), nearest;
  bool anyRelease = false;
  // Nothing is known of a release that precedes all those recorded.
  bool open = true;
  for (const Expectation &status : statuses) {
    if (status.compiler == compiler)
      return status.open;
    std::optional<llvm::VersionTuple> release = releaseOf(status.compiler);
    anyRelease |= release.has_value();
    if (wanted && release && *release <= *wanted && release >= nearest) {
      nearest = release;
      open = status.open;
    }
  }
  return wanted && anyRelease ? open : statuses.back().open;
}

void Regression::setStatus(llvm::StringRef compiler, bool open) {
  std::erase_if(statuses, [&](const Expectation &status) {
    return status.compiler == compiler;
  });
  statuses.push_back({compiler.str(), open});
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
          .summary = summaryOf(finding),
          .statuses = {{finding.compiler, true}},
          .kind = failure.kind,
          .step = failure.step,
          .symptom = failure.symptom,
          .message = failure.message,
          .blamed = finding.blame.step,
          .pattern = finding.blame.pattern,
          .ops = finding.ops,
          .beyondSpec = failure.beyondSpec,
          .flaky = finding.flaky,
          .reduced = finding.reduced};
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
    std::string state = status.at("state");
    if (state != "open" && state != "fixed")
      throw std::invalid_argument("a state is 'open' or 'fixed', not '" +
                                  state + "'");
    entry.statuses.push_back({status.at("compiler"), state == "open"});
  }
  if (entry.statuses.empty())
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
}

llvm::Expected<Regression> readRegression(llvm::StringRef folder) {
  Regression entry;
  if (isFindingFolder(folder)) {
    llvm::Expected<StoredFinding> stored = readReducedFinding(folder);
    if (!stored)
      return stored.takeError();
    entry = makeRegression(stored->finding);
    entry.signatureVersion = stored->signatureVersion;
  } else if (llvm::Error error = readRecord(
                 entryPath(folder), kEntryFormatVersion,
                 [&](Json &record) { takeEntry(record, entry); })) {
    return error;
  } else if (llvm::Error error = readCase(joinPath(folder, "case.json"))
                                     .moveInto(entry.reduced)) {
    return error;
  }
  entry.folder = folder;
  return entry;
}

std::string aliasesFolder(llvm::StringRef entryFolder) {
  return joinPath(entryFolder, "aliases");
}

llvm::Expected<std::vector<Regression>> readAliases(const Regression &entry) {
  std::vector<std::string> folders;
  if (std::string parent = aliasesFolder(entry.folder);
      isFolder(parent))
    if (llvm::Error error = collectEntries(parent, folders))
      return error;
  std::vector<Regression> aliases;
  for (const std::string &folder : folders)
    if (llvm::Error error =
            readRegression(folder).moveInto(aliases.emplace_back()))
      return error;
  return aliases;
}

bool answersTo(const Regression &entry, llvm::StringRef signature) {
  auto has = [&](const Regression &form) {
    return form.signature == signature;
  };
  return has(entry) || llvm::any_of(llvm::expectedToOptional(readAliases(entry))
                                        .value_or(std::vector<Regression>()),
                                    has);
}

llvm::Error writeRegression(const Regression &entry) {
  Json statuses = Json::array();
  for (const Expectation &status : entry.statuses)
    statuses.push_back({{"compiler", status.compiler},
                        {"state", status.open ? "open" : "fixed"}});
  std::string text = toText({{"version", kEntryFormatVersion},
                             {"summary", entry.summary},
                             {"link", entry.link},
                             {"status", statuses},
                             {"signature", entry.signature},
                             {"signature_version", entry.signatureVersion},
                             {"kind", nameOf(entry.kind).str()},
                             {"pass", nameOf(entry.blamed)},
                             {"pattern", entry.pattern},
                             {"ops", entry.ops},
                             {"beyond_spec", entry.beyondSpec},
                             {"flaky", entry.flaky},
                             {"stage", nameOf(entry.step)},
                             {"symptom", nameOf(entry.symptom)},
                             {"message", entry.message}});
  // An entry's case never changes, and its folder may hold a team's notes.
  if (isRegressionEntry(entry.folder))
    return writeFile(entryPath(entry.folder), text);
  return replaceFolder(entry.folder, {{"entry.json", text},
                                      {"case.json", toJson(entry.reduced)}});
}

std::vector<std::string> currentSignatures(Compiler &compiler,
                                           const Regression &entry) {
  if (entry.signatureVersion == kSignatureVersion)
    return {entry.signature};
  std::vector<std::string> signatures;
  Outcome outcome = judgeCase(compiler, entry.reduced);
  if (outcome.failure && entry.hasKindOf(*outcome.failure))
    for (const Finding &finding :
         triage(compiler, entry.reduced, *outcome.failure, {.findAll = false}))
      signatures.push_back(finding.signature);
  return signatures;
}

llvm::Expected<std::set<std::string>>
knownSignatures(Compiler &compiler, llvm::ArrayRef<std::string> corpora) {
  std::vector<std::string> folders;
  for (const std::string &corpus : corpora)
    if (!corpus.empty())
      if (llvm::Error error = collectEntries(corpus, folders))
        return error;
  std::set<std::string> known;
  std::string id = compiler.id();
  for (const std::string &folder : folders) {
    llvm::Expected<Regression> entry = readRegression(folder);
    if (!entry)
      return entry.takeError();
    if (!entry->isOpenFor(id))
      continue;
    llvm::Expected<std::vector<Regression>> forms = readAliases(*entry);
    if (!forms)
      return forms.takeError();
    forms->push_back(std::move(*entry));
    for (const Regression &form : *forms)
      for (std::string &signature : currentSignatures(compiler, form))
        known.insert(std::move(signature));
  }
  return known;
}

} // namespace tosafuzz
