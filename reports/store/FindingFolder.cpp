#include "reports/store/FindingFolder.h"

#include "compiler/Compilers.h"
#include "corpus/CaseReader.h"
#include "corpus/CaseWriter.h"
#include "reports/render/Describe.h"
#include "reports/render/IssueText.h"
#include "reports/render/Title.h"
#include "reports/repro/Reproducer.h"
#include "reports/store/Records.h"
#include "support/Files.h"
#include "tosa/io/TargetFile.h"
#include "triage/Triage.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include "triage/Family.h"
#include <filesystem>
#include <nlohmann/json.hpp>

namespace tosafuzz {

static constexpr int kFindingFormatVersion = 1;

FindingState stateOf(const Sightings &sightings) {
  return sightings.fixed   ? FindingState::Fixed
         : sightings.known ? FindingState::Known
                           : FindingState::New;
}

llvm::StringRef nameOf(FindingState state) {
  switch (state) {
  case FindingState::New:
    return "new";
  case FindingState::Known:
    return "known";
  case FindingState::Fixed:
    return "fixed";
  }
  llvm_unreachable("unknown state");
}

static std::string recordPath(llvm::StringRef folder) {
  return joinPath(folder, "finding.json");
}

bool isFindingFolder(llvm::StringRef path) {
  return pathExists(recordPath(path));
}

std::string folderName(llvm::StringRef signature) {
  constexpr size_t kMaxReadable = 72;
  std::string name;
  for (char c : signature) {
    if (llvm::isAlnum(c) || c == '_')
      name += c;
    else if (!name.empty() && name.back() != '-')
      name += '-';
  }
  llvm::StringRef readable = name;
  if (readable.size() > kMaxReadable)
    readable = readable.take_front(kMaxReadable).rsplit('-').first;
  return (readable.empty() ? "finding" : readable.rtrim('-').str()) + "-" +
         llvm::utohexstr(llvm::xxh3_64bits(signature) >> 32, true, 8);
}

static void putSightings(Json &record, const Sightings &sightings) {
  record["known"] = sightings.known;
  record["hits"] = sightings.hits;
  record["first_seen_s"] = sightings.firstSeenSeconds;
  record["fixed"] = sightings.fixed;
}

static Json toRecord(const Failure &failure) {
  Json wrong = Json::array();
  for (const WrongResult &result : failure.wrong) {
    Json elements = Json::array();
    for (const WrongElement &element : result.elements)
      elements.push_back({{"index", element.index},
                          {"allowed", element.allowed},
                          {"actual", element.actual}});
    wrong.push_back({{"result", result.result},
                     {"type_mismatch", result.typeMismatch},
                     {"count", result.count},
                     {"elements", elements}});
  }
  return {{"stage", nameOf(failure.step)},
          {"pass_index", failure.pass},
          {"pattern", failure.pattern},
          {"op", failure.op},
          {"rule", failure.rule},
          {"message", failure.message},
          {"symptom", nameOf(failure.symptom)},
          {"note", failure.note},
          {"passes", textsOf(failure.passes)},
          {"stack", failure.stack},
          {"output", failure.output},
          {"wrong", wrong}};
}

static void takeFailure(const Json &record, Failure &failure) {
  failure.step = parseStep(record.at("stage").get<std::string>());
  record.at("pass_index").get_to(failure.pass);
  record.at("pattern").get_to(failure.pattern);
  record.at("op").get_to(failure.op);
  record.at("rule").get_to(failure.rule);
  record.at("message").get_to(failure.message);
  failure.symptom = parseSymptom(record.at("symptom").get<std::string>());
  record.at("note").get_to(failure.note);
  for (const Json &pass : record.at("passes"))
    failure.passes.emplace_back(pass.get<std::string>());
  record.at("stack").get_to(failure.stack);
  failure.output = record.value("output", "");
  for (const Json &wrong : record.at("wrong")) {
    WrongResult &result = failure.wrong.emplace_back();
    wrong.at("result").get_to(result.result);
    wrong.at("type_mismatch").get_to(result.typeMismatch);
    wrong.at("count").get_to(result.count);
    for (const Json &element : wrong.at("elements"))
      result.elements.push_back(
          {element.at("index"), element.at("allowed"), element.at("actual")});
  }
}

static Json toRecord(const Finding &finding, const Sightings &sightings,
                     const CompilerOptions &compiler) {
  Json record = {{"version", kFindingFormatVersion},
                 {"signature", finding.signature},
                 {"signature_version", kSignatureVersion},
                 {"former_signatures", finding.formerSignatures},
                 {"family", finding.family},
                 {"priority", finding.priority},
                 {"summary", summaryOf(finding)},
                 {"kind", nameOf(finding.failure.kind).str()},
                 {"oracle", nameOf(finding.reduced.oracle).str()},
                 {"pass", nameOf(finding.blame.step)},
                 {"pattern", finding.blame.pattern},
                 {"op", finding.blame.op},
                 {"ops", finding.ops}};
  putSightings(record, sightings);
  record["title"] = titleOf(finding);
  record["flaky"] = finding.flaky;
  record["beyond_spec"] = finding.failure.beyondSpec;
  record["compiler"]["id"] = finding.compiler;
  for (const CompilerInfo &info : externalCompilers())
    record["compiler"][info.name.str()] = compiler.spec.commandIf(info.kind);
  record["compiler"]["is_back_end"] = finding.isOfBackEnd;
  record["compiler"]["timeout_s"] = compiler.timeoutSeconds;
  if (compiler.restrictions)
    record["compiler"]["target"] = toJson(*compiler.restrictions);
  record["failure"] = toRecord(finding.failure);
  record["experiments"] = Json::array();
  for (const Experiment &experiment : finding.blame.experiments)
    record["experiments"].push_back(
        {{"change", experiment.change}, {"fails", experiment.fails}});
  return record;
}

static void takeFinding(const Json &record, StoredFinding &stored) {
  Finding &finding = stored.finding;
  record.at("signature").get_to(finding.signature);
  record.at("signature_version").get_to(stored.signatureVersion);
  finding.blame.step = parseStep(record.at("pass").get<std::string>());
  record.at("pattern").get_to(finding.blame.pattern);
  record.at("op").get_to(finding.blame.op);
  record.at("ops").get_to(finding.ops);
  record.at("flaky").get_to(finding.flaky);
  record.at("beyond_spec").get_to(finding.failure.beyondSpec);
  finding.failure.kind = kindIn(record);
  takeFailure(record.at("failure"), finding.failure);
  // Findings with a signature of recipe 2 lack these.
  finding.formerSignatures =
      record.value("former_signatures", finding.formerSignatures);
  finding.family = record.value("family", "");
  finding.priority = record.value("priority", 0);
  for (const Json &experiment : record.value("experiments", Json::array()))
    finding.blame.experiments.push_back(
        {experiment.at("change"), experiment.at("fails")});
  stored.sightings = {record.at("known"), record.at("hits"),
                      record.at("first_seen_s"), record.at("fixed")};
  const Json &compiler = record.at("compiler");
  compiler.at("id").get_to(finding.compiler);
  for (const CompilerInfo &info : externalCompilers())
    if (std::string command = compiler.value(info.name.str(), "");
        !command.empty())
      stored.compiler.spec = {info.kind, command};
  finding.isOfBackEnd = compiler.value(
      "is_back_end", stored.compiler.spec.kind == CompilerKind::Run);
  compiler.at("timeout_s").get_to(stored.compiler.timeoutSeconds);
  if (compiler.contains("target")) {
    llvm::Expected<Restrictions> target =
        parseTarget(jsonText(compiler["target"]));
    if (!target)
      throw std::invalid_argument("its target: " +
                                  llvm::toString(target.takeError()));
    stored.compiler.restrictions =
        std::make_shared<Restrictions>(std::move(*target));
  }
}

std::map<std::string, std::string> notesIn(llvm::StringRef folder) {
  namespace fs = std::filesystem;
  constexpr llvm::StringLiteral kOurs[] = {
      "finding.json", "case.json",   "original.json", "repro.mlir",
      "repro.sh",     "driver.mlir", "hidden.mlir",   "wrong.mlir",
      "before.mlir",  "after.mlir",  "schedule.mlir", "pass-input.mlir"};
  std::map<std::string, std::string> notes;
  std::error_code code;
  // All our files are written within a moment of each other.
  auto written = fs::last_write_time(joinPath(folder, "case.json"), code) +
                 std::chrono::seconds(2);
  for (fs::recursive_directory_iterator entry(folder.str(), code), end;
       !code && entry != end; entry.increment(code)) {
    std::string name = entry->path().lexically_relative(folder.str());
    bool isIssue = name == "issue.md";
    if (!isRegularFile(entry->path().string()) ||
        llvm::is_contained(kOurs, name) || name.starts_with("run/") ||
        (isIssue && entry->last_write_time(code) <= written))
      continue;
    if (auto text = llvm::expectedToOptional(readFile(entry->path().string())))
      notes[isIssue ? "issue.edited.md" : name] = std::move(*text);
  }
  return notes;
}

/// Options that mean the same from any working folder.
static CompilerOptions forTheRecord(CompilerOptions options) {
  options.coverage = nullptr;
  options.spec = withAbsoluteCommand(options.spec);
  return options;
}

llvm::Expected<std::string> writeFinding(llvm::StringRef parent,
                                         const Finding &finding,
                                         const Sightings &sightings,
                                         const CompilerOptions &compiler,
                                         Compiler *running) {
  CompilerOptions options = forTheRecord(compiler);
  std::unique_ptr<Compiler> own;
  if (!running) {
    if (llvm::Error error = makeCompiler(options).moveInto(own))
      return error;
    running = own.get();
  }
  Reproducer reproducer = makeReproducer(*running, finding, options);
  FolderContents files = {
      {"finding.json", toText(toRecord(finding, sightings, options))},
      {"case.json", toJson(finding.reduced)},
      {"original.json", toJson(finding.original)},
      {"repro.mlir", reproducer.program},
      {"repro.sh", reproducer.script},
      {"driver.mlir", reproducer.driver},
      {"hidden.mlir", reproducer.hidden},
      {"wrong.mlir", reproducer.wrongOutput},
      {"schedule.mlir", reproducer.schedule},
      {"pass-input.mlir", reproducer.passInput},
      {"before.mlir", finding.blame.before},
      {"after.mlir", finding.blame.after},
      {"issue.md", issueText(finding, reproducer)}};
  for (auto &[name, bytes] : reproducer.runFiles)
    files["run/" + name] = std::move(bytes);
  std::erase_if(files, [](const auto &file) { return file.second.empty(); });
  std::string folder = joinPath(parent, folderName(finding.signature));
  for (auto &[name, text] : notesIn(folder))
    files[name] = std::move(text);
  if (llvm::Error error = replaceFolder(folder, files))
    return error;
  return folder;
}

llvm::Error updateSightings(llvm::StringRef folder,
                            const Sightings &sightings) {
  std::string text;
  if (llvm::Error error = readRecord(recordPath(folder), kFindingFormatVersion,
                                     [&](Json &record) {
                                       putSightings(record, sightings);
                                       text = toText(record);
                                     }))
    return error;
  return writeFile(recordPath(folder), text);
}

llvm::Expected<StoredFinding> readReducedFinding(llvm::StringRef folder) {
  StoredFinding stored{folder.str()};
  if (llvm::Error error =
          readRecord(recordPath(folder), kFindingFormatVersion,
                     [&](Json &record) { takeFinding(record, stored); }))
    return error;
  Finding &finding = stored.finding;
  if (llvm::Error error =
          readCase(joinPath(folder, "case.json")).moveInto(finding.reduced))
    return error;
  if (finding.family.empty())
    finding.family = familyOf(finding);
  if (finding.priority == 0)
    finding.priority = priorityOf(finding);
  auto optionalFile = [&](llvm::StringRef name) {
    return llvm::expectedToOptional(readFile(joinPath(folder, name)))
        .value_or("");
  };
  finding.blame.before = optionalFile("before.mlir");
  finding.blame.after = optionalFile("after.mlir");
  return stored;
}

std::optional<std::string> renamedFinding(llvm::StringRef oldFolder) {
  std::string parent = parentFolderOf(oldFolder);
  for (const std::string &folder :
       llvm::expectedToOptional(listFolder(parent.empty() ? "." : parent))
           .value_or(std::vector<std::string>()))
    if (auto stored = llvm::expectedToOptional(readReducedFinding(folder)))
      for (const std::string &name : stored->finding.formerSignatures)
        if (folderName(name) == fileNameOf(oldFolder))
          return folder;
  return std::nullopt;
}

llvm::Expected<StoredFinding> readFinding(llvm::StringRef folder) {
  llvm::Expected<StoredFinding> stored = readReducedFinding(folder);
  if (stored)
    if (llvm::Error error = readCase(joinPath(folder, "original.json"))
                                .moveInto(stored->finding.original))
      return error;
  return stored;
}

} // namespace tosafuzz
