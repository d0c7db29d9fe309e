#include "fuzzers/campaign/CampaignFolder.h"

#include "fuzzers/campaign/CampaignState.h"
#include "fuzzers/worker/Tally.h"
#include "support/Files.h"
#include "support/Json.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SHA1.h"

#include "corpus/CaseReader.h"
#include "reports/render/CampaignSummary.h"
#include <fcntl.h>
#include <filesystem>
#include <unistd.h>

namespace fs = std::filesystem;

namespace tosafuzz {

static constexpr size_t kMaxSetAside = 20;

static void removeQuietly(const fs::path &path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

/// Removes what a killed writer left.
static void removeTemporaries(const std::string &folder) {
  std::error_code code;
  for (fs::directory_iterator entry(folder, code), end; !code && entry != end;
       entry.increment(code)) {
    std::string name = entry->path().filename();
    if (name.starts_with(".") && name.ends_with(".tmp"))
      removeQuietly(entry->path());
  }
}

/// As libFuzzer names its entries.
static std::string contentName(llvm::StringRef bytes) {
  return llvm::toHex(llvm::SHA1::hash(llvm::arrayRefFromStringRef(bytes)),
                     /*LowerCase=*/true);
}

std::string CampaignFolder::pathOf(llvm::StringRef name) const {
  return joinPath(path, name);
}

std::vector<std::string> CampaignFolder::list(llvm::StringRef name) const {
  return llvm::expectedToOptional(listFolder(pathOf(name)))
      .value_or(std::vector<std::string>());
}

llvm::Error CampaignFolder::checkFormat() const {
  std::string file = pathOf("campaign.json");
  llvm::Expected<std::string> text = readFile(file);
  if (!text)
    return text.takeError();
  std::optional<int64_t> format;
  if (llvm::Error error = readJson(*text, [&](const Json &json) {
        if (json.contains("format"))
          format = json.at("format").get<int64_t>();
      }))
    return llvm::createFileError(file, std::move(error));
  if (!format)
    return llvm::createStringError("'" + file + "' names no format");
  if (*format > kCampaignFormatVersion)
    return llvm::createStringError(llvm::formatv(
        "'{0}' has format {1}, which is newer than the format {2} that this "
        "tosafuzz reads; use a newer tosafuzz or another folder",
        path, *format, kCampaignFormatVersion));
  return llvm::Error::success();
}

llvm::Error CampaignFolder::lock() {
  std::error_code code;
  fs::create_directories(path, code);
  int descriptor = code ? -1
                        : ::open(pathOf(".lock").c_str(),
                                 O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0)
    return llvm::createStringError(
        "cannot write to '" + path +
        "': " + (code ? code.message() : llvm::sys::StrError()));
  unlock.emplace([descriptor] { close(descriptor); });
  // This kind of lock works over NFS, and forked workers do not inherit it.
  struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (fcntl(descriptor, F_SETLK, &whole) == 0 ||
      (errno != EACCES && errno != EAGAIN))
    return llvm::Error::success();
  fcntl(descriptor, F_GETLK, &whole);
  return llvm::createStringError(
      llvm::formatv("'{0}' is in use by another campaign (process {1}); give "
                    "each its own folder, and merge them afterwards",
                    path, whole.l_pid));
}

llvm::Expected<CampaignFolder> CampaignFolder::open(llvm::StringRef path) {
  CampaignFolder folder;
  folder.path = path;
  bool resumed = pathExists(folder.pathOf("campaign.json"));
  if (resumed)
    if (llvm::Error error = folder.checkFormat())
      return error;
  // A campaign prunes its corpus, so it must not take over another's files.
  if (!resumed)
    for (const std::string &file : folder.list("corpus"))
      if (llvm::errorToBool(readCase(file).takeError()))
        return llvm::createStringError(
            "'" + path + "' is not a campaign's folder, and '" + file +
            "' is not a case; name a new folder");
  if (llvm::Error error = folder.lock())
    return error;
  if (llvm::Error error = writeFile(
          folder.pathOf("campaign.json"),
          llvm::formatv("{{\"format\": {0}}\n", kCampaignFormatVersion).str()))
    return error;
  if (resumed)
    for (const char *name :
         {"", "corpus", "findings", "fixed", "runs", "set-aside", "waiting"})
      removeTemporaries(folder.pathOf(name));
  for (const char *name : {"corpus", "findings"}) {
    std::error_code code;
    if (fs::create_directory(folder.pathOf(name), code); code)
      return llvm::createFileError(folder.pathOf(name), code);
  }
  if (llvm::Error error = folder.runs().prune())
    return error;
  folder.load();
  return folder;
}

llvm::Expected<CampaignFolder> CampaignFolder::read(llvm::StringRef path) {
  CampaignFolder folder;
  folder.path = path;
  if (!pathExists(folder.pathOf("campaign.json")))
    return llvm::createStringError(
        "'" + path + "' is not a campaign's folder: it has no campaign.json");
  if (llvm::Error error = folder.checkFormat())
    return error;
  folder.load();
  return folder;
}

void CampaignFolder::load() {
  findings = FindingSet::load(pathOf("findings"));
  onlyInBaseline = FindingSet::load(pathOf("fixed"));
  for (const FindingSet *set : {&findings, &onlyInBaseline})
    for (const std::string &why : set->unreadable)
      warnings.push_back("passing over a finding that cannot be read: " + why);
  corpusEntries = list("corpus").size();
  // For its coverage, until a worker says what there is to reach.
  earlier = llvm::expectedToOptional(readStats(path)).value_or(Stats());
  sumRuns();
  if (std::optional<std::string> text =
          llvm::expectedToOptional(readFile(pathOf("state.json"))))
    if (llvm::Error error = parseState(*text, *this))
      warnings.push_back("passing over the damaged '" + pathOf("state.json") +
                         "': " + toString(std::move(error)));

  for (const FindingSet *set : {&findings, &onlyInBaseline})
    for (const auto &[signature, stored] : set->bySignature)
      if (!stored.sightings.fixed)
        memory.signatures.insert(signature);
  // A finding whose folder was removed is to be found again.
  std::erase_if(memory.signatureOfKey, [&](const auto &entry) {
    return !memory.signatures.contains(entry.second);
  });
  loadWaiting();
}

void CampaignFolder::sumRuns() {
  Stats sum;
  sum.compiler = earlier.compiler;
  sum.pipeline = earlier.pipeline;
  sum.target = earlier.target;
  sum.baseline = earlier.baseline;
  sum.targetRows = earlier.targetRows;
  sum.coverage = earlier.coverage;
  sum.coverageNote = earlier.coverageNote;
  sum.unreachedFunctions = earlier.unreachedFunctions;
  sum.unreachedPatterns = earlier.unreachedPatterns;
  runs().addTo(sum);
  earlier = std::move(sum);
}

std::vector<std::string> CampaignFolder::listCorpus() const {
  std::vector<std::pair<uintmax_t, std::string>> sized;
  for (std::string &file : list("corpus")) {
    std::error_code code;
    uintmax_t size = fs::file_size(file, code);
    if (!code)
      sized.emplace_back(size, std::move(file));
  }
  llvm::sort(sized);
  auto files = llvm::make_second_range(sized);
  return {files.begin(), files.end()};
}

std::string CampaignFolder::entryPath(llvm::StringRef bytes) const {
  return joinPath(pathOf("corpus"), contentName(bytes));
}

llvm::Error CampaignFolder::addEntry(llvm::StringRef bytes) {
  std::string file = entryPath(bytes);
  if (pathExists(file))
    return llvm::Error::success();
  ++corpusEntries;
  return writeFile(file, bytes);
}

void CampaignFolder::removeEntry(llvm::StringRef entryPath) {
  std::error_code ignored;
  if (fs::remove(entryPath.str(), ignored) && corpusEntries != 0)
    --corpusEntries;
}

llvm::Expected<std::string> CampaignFolder::setAside(llvm::StringRef bytes,
                                                     bool isOnlyCopy) const {
  std::string file = joinPath(pathOf("set-aside"), contentName(bytes));
  if (!isOnlyCopy && list("set-aside").size() >= kMaxSetAside &&
      !pathExists(file))
    file = joinPath(pathOf("set-aside"), "latest");
  if (llvm::Error error = writeFile(file, bytes))
    return error;
  return file;
}

std::string CampaignFolder::waitingPath(const WaitingFailure &failure) const {
  return joinPath(pathOf("waiting"), waitingFileName(failure));
}

void CampaignFolder::loadWaiting() {
  for (const std::string &file : list("waiting")) {
    std::optional<WaitingFailure> failure =
        parseWaitingFileName(fileNameOf(file));
    std::optional<std::string> bytes = llvm::expectedToOptional(readFile(file));
    if (!failure || !bytes)
      continue;
    failure->bytes = std::move(*bytes);
    waiting[failure->key] = {*failure, static_cast<unsigned>(waiting.size())};
  }
  std::erase_if(waitingHits,
                [&](const auto &hit) { return !waiting.contains(hit.first); });
}

llvm::Error CampaignFolder::addWaiting(const WaitingFailure &failure,
                                       unsigned worker) {
  if (!waiting.try_emplace(failure.key, Waiting{failure, worker}).second)
    return llvm::Error::success();
  return writeFile(waitingPath(failure), failure.bytes);
}

void CampaignFolder::removeWaiting(uint64_t key) {
  if (auto removed = waiting.extract(key))
    removeQuietly(waitingPath(removed.mapped().failure));
  waitingHits.erase(key);
}

Stats CampaignFolder::totals(const Stats &run) const {
  Stats sum = earlier;
  sum.add(run);
  sum.corpusEntries = corpusEntries;
  sum.awaitingTriage = waiting.size();
  sum.awaitingByKind.clear();
  for (const auto &[key, each] : waiting)
    if (each.failure.kind)
      ++sum.awaitingByKind[nameOf(*each.failure.kind).str()];
  boundReasons(sum.unsupported);
  boundReasons(sum.toolErrors);
  addUntried(sum);
  coverage.describe(sum);
  return sum;
}

llvm::Error CampaignFolder::checkComplete(const FailOn &policy) const {
  if (!findings.unreadable.empty())
    return llvm::createStringError(
        "a finding cannot be read, so this is no pass: " +
        findings.unreadable.front());
  if (llvm::any_of(waiting, [&](const auto &each) {
        return policy.mayFailOn(each.second.failure);
      }))
    return llvm::createStringError(untriagedNotice(totals({})));
  return llvm::Error::success();
}

llvm::Error CampaignFolder::save(const Stats &run) {
  Stats sum = totals(run);
  if (llvm::Error error = writeFile(pathOf("state.json"), stateToJson(*this)))
    return error;
  for (FindingSet *set : {&findings, &onlyInBaseline})
    if (llvm::Error error = set->updateHits(sum.hits))
      return error;
  return writeStats(path, sum);
}

} // namespace tosafuzz
