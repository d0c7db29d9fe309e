#include "reports/store/Stats.h"

#include "support/Files.h"
#include "support/Json.h"

#include <cmath>

namespace tosafuzz {
namespace {

constexpr size_t kMaxSamples = 400;

/// Whether Stats::add sums a field, keeps the larger, or leaves it alone.
enum class Is : uint8_t { Count, Largest, State };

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
constexpr auto kFields<Stats::RowCounts> = std::tuple(
    Field("tried", &Stats::RowCounts::tried),
    Field("tight", &Stats::RowCounts::tight),
    Field("failing", &Stats::RowCounts::failing),
    Field("not_lowerable", &Stats::RowCounts::notLowerable),
    Field("passed", &Stats::RowCounts::passed),
    Field("declined", &Stats::RowCounts::declined),
    Field("most_elements", &Stats::RowCounts::mostElements, Is::Largest),
    Field("longest_axis", &Stats::RowCounts::longestAxis, Is::Largest),
    Field("worst_error", &Stats::RowCounts::worstError, Is::Largest));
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
    Field("pipeline", &Stats::pipeline, Is::State),
    Field("target", &Stats::target, Is::State),
    Field("baseline", &Stats::baseline, Is::State),
    Field("seconds", &Stats::seconds), Field("cpu_seconds", &Stats::cpuSeconds),
    Field("cpu_split", &Stats::cpuSplit),
    Field("oracle_seconds", &Stats::oracleSeconds),
    Field("opt_level_cases", &Stats::levelCases),
    Field("opt_level_seconds", &Stats::levelSeconds),
    Field("cases", &Stats::cases), Field("verdicts", &Stats::verdicts),
    Field("compared_cases", &Stats::comparedCases),
    Field("compared_elements", &Stats::comparedElements),
    Field("tight_elements", &Stats::tightElements),
    Field("size_classes", &Stats::sizeClasses),
    Field("more_inputs", &Stats::moreInputs),
    Field("sizes_left_unknown", &Stats::sizesLeftUnknown),
    Field("unsupported", &Stats::unsupported),
    Field("origins", &Stats::origins),
    Field("discoveries", &Stats::discoveries),
    Field("corpus_entries", &Stats::corpusEntries, Is::State),
    Field("hits", &Stats::hits),
    Field("awaiting_triage", &Stats::awaitingTriage, Is::State),
    Field("awaiting_by_kind", &Stats::awaitingByKind, Is::State),
    Field("unconfirmed", &Stats::unconfirmed),
    Field("worker_restarts", &Stats::workerRestarts),
    Field("tool_errors", &Stats::toolErrors),
    Field("peak_worker_bytes", &Stats::peakWorkerBytes, Is::Largest),
    Field("coverage", &Stats::coverage, Is::State),
    Field("coverage_note", &Stats::coverageNote, Is::State),
    Field("unreached_functions", &Stats::unreachedFunctions, Is::State),
    Field("patterns", &Stats::patterns),
    Field("unreached_patterns", &Stats::unreachedPatterns, Is::State),
    Field("rows", &Stats::rows),
    Field("target_rows", &Stats::targetRows, Is::State),
    Field("rules", &Stats::rules), Field("history", &Stats::history, Is::State),
    Field("summed_runs", &Stats::summedRuns, Is::State));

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

template <typename T>
Json write(const T &value) {
  if constexpr (Record<T>) {
    Json object = Json::object();
    forEachField<T>([&](const auto &field) {
      object[field.name.str()] = write(value.*field.member);
    });
    return object;
  } else if constexpr (Map<T>) {
    // Appended, since looking a key up in an ordered_json takes linear time.
    Json::object_t object;
    for (const auto &[key, item] : value)
      object.push_back({key, write(item)});
    return object;
  } else if constexpr (List<T>) {
    Json array = Json::array();
    for (const auto &item : value)
      array.push_back(write(item));
    return array;
  } else if constexpr (std::is_same_v<T, double>) {
    return std::isfinite(value) ? std::round(value * 1e6) / 1e6 : 0;
  } else {
    return value;
  }
}

/// Throws if a value has the wrong type; `path` names it, as "cases.rewrite".
/// An absent field keeps its default, so fields can be added freely.
template <typename T>
void read(const nlohmann::json &in, T &value, const std::string &path) {
  auto require = [&](bool holds, const char *expected) {
    if (!holds)
      throw std::invalid_argument(path + " is not " + expected);
  };
  if constexpr (Record<T>) {
    require(in.is_object(), "an object");
    forEachField<T>([&](const auto &field) {
      if (auto item = in.find(field.name.str()); item != in.end())
        read(*item, value.*field.member, path + "." + field.name.str());
    });
  } else if constexpr (Map<T>) {
    require(in.is_object(), "an object");
    for (const auto &[key, item] : in.items())
      read(item, value[key], path + "." + key);
  } else if constexpr (List<T>) {
    require(in.is_array(), "a list");
    for (const nlohmann::json &item : in)
      read(item, value.emplace_back(), path + "[]");
  } else {
    if constexpr (std::is_same_v<T, std::string>)
      require(in.is_string(), "a string");
    else if constexpr (std::is_same_v<T, double>)
      require(in.is_number(), "a number");
    else
      require(in.is_number_unsigned(), "a count");
    in.get_to(value);
  }
}

template <typename T>
void accumulate(T &sum, const T &value) {
  if constexpr (Record<T>)
    forEachField<T>([&](const auto &field) {
      auto &member = sum.*field.member;
      if (field.is == Is::Count)
        accumulate(member, value.*field.member);
      else if constexpr (std::is_arithmetic_v<std::decay_t<decltype(member)>>)
        if (field.is == Is::Largest)
          member = std::max(member, value.*field.member);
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
}

void Stats::addSample(const Sample &sample) {
  history.push_back(sample);
  if (history.size() <= kMaxSamples)
    return;
  // Keep the first sample of each `span` seconds, which spreads them evenly.
  // The span is a power of two, so that a later, wider one covers whole earlier
  // spans and leaves no larger gap than its own width.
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
  Json document = {{"format", kStatsFormatVersion},
                   {"sharpness", write(stats.sharpness())}};
  document.update(write(stats));
  return jsonText(document, indented ? 1 : -1) + "\n";
}

llvm::Expected<Stats> parseStats(llvm::StringRef text) {
  try {
    auto document = nlohmann::json::parse(text.begin(), text.end());
    if (document.is_object() &&
        document.value("format", 0) > kStatsFormatVersion)
      return llvm::createStringError(
          "these statistics have a newer format than this tosafuzz reads");
    Stats stats;
    read(document, stats, "stats");
    return stats;
  } catch (const std::exception &error) {
    return llvm::createStringError(llvm::Twine(error.what()));
  }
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
