#include "reports/store/Stats.h"

#include "support/Files.h"

#include "llvm/Support/JSON.h"

#include <cmath>

namespace json = llvm::json;

namespace tosafuzz {
namespace {

constexpr size_t kMaxSamples = 400;

/// Whether Stats::add sums a field or leaves it alone.
enum class Is : uint8_t { Count, State };

template <typename Struct, typename Member>
struct Field {
  llvm::StringLiteral name;
  Member Struct::*member;
  Is is = Is::Count;
};

template <typename Struct>
constexpr auto kFields = std::tuple();

template <>
constexpr auto kFields<Stats::FileCoverage> =
    std::tuple(Field("hit", &Stats::FileCoverage::hit),
               Field("total", &Stats::FileCoverage::total));
template <>
constexpr auto kFields<Stats::RowCounts> =
    std::tuple(Field("tried", &Stats::RowCounts::tried),
               Field("tight", &Stats::RowCounts::tight),
               Field("failing", &Stats::RowCounts::failing),
               Field("not_lowerable", &Stats::RowCounts::notLowerable));
template <>
constexpr auto kFields<Stats::RuleCounts> =
    std::tuple(Field("tried", &Stats::RuleCounts::tried),
               Field("refused", &Stats::RuleCounts::refused));
template <>
constexpr auto kFields<Stats::Sample> =
    std::tuple(Field("seconds", &Stats::Sample::seconds),
               Field("blocks", &Stats::Sample::blocks),
               Field("findings", &Stats::Sample::findings),
               Field("cases", &Stats::Sample::cases),
               Field("worker_bytes", &Stats::Sample::workerBytes),
               Field("cpu_seconds", &Stats::Sample::cpuSeconds),
               Field("fresh_seconds", &Stats::Sample::freshSeconds));
template <>
constexpr auto kFields<Stats> = std::tuple(
    Field("compiler", &Stats::compiler, Is::State),
    Field("seconds", &Stats::seconds), Field("cpu_seconds", &Stats::cpuSeconds),
    Field("cpu_split", &Stats::cpuSplit),
    Field("oracle_seconds", &Stats::oracleSeconds),
    Field("cases", &Stats::cases), Field("verdicts", &Stats::verdicts),
    Field("compared_cases", &Stats::comparedCases),
    Field("compared_elements", &Stats::comparedElements),
    Field("tight_elements", &Stats::tightElements),
    Field("sizes_left_unknown", &Stats::sizesLeftUnknown),
    Field("unsupported", &Stats::unsupported),
    Field("origins", &Stats::origins),
    Field("discoveries", &Stats::discoveries),
    Field("corpus_entries", &Stats::corpusEntries, Is::State),
    Field("hits", &Stats::hits),
    Field("awaiting_triage", &Stats::awaitingTriage, Is::State),
    Field("unconfirmed", &Stats::unconfirmed),
    Field("worker_restarts", &Stats::workerRestarts),
    Field("tool_errors", &Stats::toolErrors),
    Field("peak_worker_bytes", &Stats::peakWorkerBytes, Is::State),
    Field("coverage", &Stats::coverage, Is::State),
    Field("coverage_note", &Stats::coverageNote, Is::State),
    Field("unreached_functions", &Stats::unreachedFunctions, Is::State),
    Field("patterns", &Stats::patterns),
    Field("unreached_patterns", &Stats::unreachedPatterns, Is::State),
    Field("rows", &Stats::rows), Field("rules", &Stats::rules),
    Field("history", &Stats::history, Is::State));

template <typename Struct, typename Visit>
void forEachField(Visit visit) {
  std::apply([&](const auto &...fields) { (visit(fields), ...); },
             kFields<Struct>);
}

template <typename T>
concept Map = requires { typename T::mapped_type; };
template <typename T>
concept List = std::is_same_v<T, std::vector<typename T::value_type>>;
template <typename T>
concept Record = std::tuple_size_v<decltype(kFields<T>)> != 0;

/// Diagnostics and users' names may hold any bytes.
std::string asUtf8(llvm::StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

template <typename T>
void write(json::OStream &out, const T &value);

template <typename T>
void writeMember(json::OStream &out, llvm::StringRef name, const T &value) {
  out.attributeBegin(asUtf8(name));
  write(out, value);
  out.attributeEnd();
}

template <Record T>
void writeFields(json::OStream &out, const T &value) {
  forEachField<T>([&](const auto &field) {
    writeMember(out, field.name, value.*field.member);
  });
}

template <typename T>
void write(json::OStream &out, const T &value) {
  if constexpr (Record<T>)
    out.object([&] { writeFields(out, value); });
  else if constexpr (Map<T>)
    out.object([&] {
      for (const auto &[key, item] : value)
        writeMember(out, key, item);
    });
  else if constexpr (List<T>)
    out.array([&] {
      for (const auto &item : value)
        write(out, item);
    });
  else if constexpr (std::is_same_v<T, std::string>)
    out.value(asUtf8(value));
  else if constexpr (std::is_same_v<T, double>)
    out.rawValue(std::to_string(std::isfinite(value) ? value : 0));
  else
    out.value(value);
}

/// An absent field keeps its default, so fields can be added freely.
template <typename T>
bool read(const json::Value &in, T &value, json::Path path) {
  if constexpr (Record<T> || Map<T>) {
    const json::Object *object = in.getAsObject();
    if (!object) {
      path.report("expected object");
      return false;
    }
    bool good = true;
    if constexpr (Record<T>)
      forEachField<T>([&](const auto &field) {
        if (const json::Value *item = object->get(field.name))
          good &= read(*item, value.*field.member, path.field(field.name));
      });
    else
      for (const auto &[key, item] : *object)
        good &= read(item, value[key.str()], path.field(key));
    return good;
  } else if constexpr (List<T>) {
    const json::Array *array = in.getAsArray();
    if (!array) {
      path.report("expected array");
      return false;
    }
    return llvm::all_of(*array, [&](const json::Value &item) {
      json::Path inner = path.index(value.size());
      return read(item, value.emplace_back(), inner);
    });
  } else {
    return json::fromJSON(in, value, path);
  }
}

template <typename T>
void accumulate(T &sum, const T &value) {
  if constexpr (Record<T>)
    forEachField<T>([&](const auto &field) {
      if (field.is == Is::Count)
        accumulate(sum.*field.member, value.*field.member);
    });
  else if constexpr (Map<T>)
    for (const auto &[key, item] : value)
      accumulate(sum[key], item);
  else if constexpr (std::is_arithmetic_v<T>)
    sum += value;
}

} // namespace

uint64_t Stats::caseCount() const {
  uint64_t count = 0;
  for (const auto &[oracle, tried] : cases)
    count += tried;
  return count;
}

double Stats::sharpness() const {
  return comparedElements == 0 ? 0 : double(tightElements) / comparedElements;
}

Stats::FileCoverage Stats::totalCoverage() const {
  FileCoverage sum;
  for (const auto &[file, blocks] : coverage)
    accumulate(sum, blocks);
  return sum;
}

void Stats::add(const Stats &later) {
  Sample last = history.empty() ? Sample() : history.back();
  auto fresh = cpuSplit.find("fresh");
  for (Sample sample : later.history) {
    sample.seconds += seconds;
    sample.cases += caseCount();
    sample.cpuSeconds += cpuSeconds;
    sample.freshSeconds += fresh == cpuSplit.end() ? 0 : fresh->second;
    sample.blocks = std::max(sample.blocks, last.blocks);
    sample.findings = std::max(sample.findings, last.findings);
    addSample(sample);
  }
  accumulate(*this, later);
  peakWorkerBytes = std::max(peakWorkerBytes, later.peakWorkerBytes);
}

void Stats::addSample(const Sample &sample) {
  history.push_back(sample);
  if (history.size() <= kMaxSamples)
    return;
  // Thinning by time rather than by position keeps the samples evenly spread.
  // Spans that are powers of two nest, so that gaps do not add up.
  double span =
      std::exp2(std::ceil(std::log2(2 * sample.seconds / kMaxSamples)));
  std::vector<Sample> kept = {history.front()};
  for (const Sample &each : llvm::ArrayRef(history).drop_front().drop_back())
    if (std::floor(each.seconds / span) >
        std::floor(kept.back().seconds / span))
      kept.push_back(each);
  kept.push_back(sample);
  history = std::move(kept);
}

std::string toJson(const Stats &stats, bool indented) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  stream.SetBuffered();
  json::OStream out(stream, indented ? 1 : 0);
  out.object([&] {
    out.attribute("format", kStatsFormatVersion);
    writeMember(out, "sharpness", stats.sharpness());
    writeFields(out, stats);
  });
  stream.flush();
  return text + "\n";
}

llvm::Expected<Stats> parseStats(llvm::StringRef text) {
  llvm::Expected<json::Value> document = json::parse(text);
  if (!document)
    return document.takeError();
  if (const json::Object *object = document->getAsObject())
    if (object->getInteger("format") > kStatsFormatVersion)
      return llvm::createStringError(
          "these statistics have a newer format than this tosafuzz reads");
  Stats stats;
  json::Path::Root root("stats");
  if (!read(*document, stats, root))
    return root.getError();
  return stats;
}

llvm::Expected<Stats> readStats(llvm::StringRef campaignFolder) {
  std::string path = joinPath(campaignFolder, "stats.json");
  llvm::Expected<std::string> text = readFile(path);
  if (!text)
    return text.takeError();
  llvm::Expected<Stats> stats = parseStats(*text);
  if (!stats)
    return llvm::createFileError(path, stats.takeError());
  return stats;
}

llvm::Error writeStats(llvm::StringRef campaignFolder, const Stats &stats) {
  return writeFile(joinPath(campaignFolder, "stats.json"), toJson(stats));
}

} // namespace tosafuzz
