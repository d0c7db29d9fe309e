#include "reports/render/Conformance.h"

#include "support/Files.h"
#include "tosa/spec/Restrictions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

namespace tosafuzz {
namespace {

constexpr int kConformanceFormatVersion = 1;

enum class RowState : uint8_t { Passed, Failed, Refused, NotJudged, NotTried };
constexpr RowState kStates[] = {RowState::Passed, RowState::Failed,
                                RowState::Refused, RowState::NotJudged,
                                RowState::NotTried};

std::string nameOf(RowState state) {
  static constexpr const char *kNames[] = {"passed", "failed", "refused",
                                           "not-judged", "not-tried"};
  return kNames[static_cast<size_t>(state)];
}

RowState stateOf(const Stats::RowCounts &counts,
                 llvm::ArrayRef<const StoredFinding *> blamed) {
  auto isRefusal = [](const StoredFinding *stored) {
    Kind kind = stored->finding.failure.kind;
    return kind == Kind::RejectsValid || kind == Kind::LoweringMissing;
  };
  if (!blamed.empty())
    return llvm::all_of(blamed, isRefusal) ? RowState::Refused
                                           : RowState::Failed;
  if (counts.passed != 0)
    return RowState::Passed;
  if (counts.declined != 0)
    return RowState::Refused;
  return counts.tried == 0 ? RowState::NotTried : RowState::NotJudged;
}

/// The extensions that bring the row, or else its profiles.
std::vector<std::string> featuresOf(const Row &row) {
  std::vector<std::string> profiles, extensions;
  for (Feature feature : allFeatures())
    if (llvm::any_of(row.needsIn(row.isBeyondSpec() ? kSpec1_1Draft : kSpec1_0),
                     [&](Features all) {
                       return (all & tosafuzz::featuresOf({feature})) != 0;
                     }))
      (isProfile(feature) ? profiles : extensions)
          .emplace_back(nameOf(feature));
  if (profiles.empty() && extensions.empty())
    return {"dialect"};
  return extensions.empty() ? profiles : extensions;
}

Stats::RowCounts countsOf(const Stats &stats, Op op, const Row &row) {
  auto ofOp = stats.rows.find(nameOf(op).str());
  if (ofOp == stats.rows.end())
    return {};
  auto found = ofOp->second.find(toString(op, row));
  return found == ofOp->second.end() ? Stats::RowCounts() : found->second;
}

TemplateData rowData(Op op, const Row &row, const Stats::RowCounts &counts,
                     llvm::ArrayRef<const StoredFinding *> blamed) {
  TemplateData findings = TemplateData::array();
  for (const StoredFinding *stored : blamed)
    findings.push_back(fileNameOf(stored->folder));
  return {{"operator", nameOf(op)},
          {"row", toString(op, row)},
          {"features", featuresOf(row)},
          {"state", nameOf(stateOf(counts, blamed))},
          {"tried", counts.tried},
          {"passed", counts.passed},
          {"declined", counts.declined},
          {"most_elements", counts.mostElements},
          {"longest_axis", counts.longestAxis},
          {"worst_error", counts.worstError},
          {"worst_error_text",
           counts.worstError == 0
               ? ""
               : llvm::formatv("{0:P0}", counts.worstError).str()},
          {"findings", findings}};
}

} // namespace

std::string rowName(Op op, const Row &row) {
  return nameOf(op).str() + " " + toString(op, row);
}

void describeTarget(const Target &target, const Restrictions *restrictions,
                    Stats &stats) {
  std::vector<std::string> parts{"TOSA " + nameOf(target.version)};
  if (target.features == featuresIn(target.version))
    parts.emplace_back("every profile and extension");
  else
    for (Feature feature : allFeatures())
      if (target.has(feature))
        parts.emplace_back(nameOf(feature));
  parts.push_back("level " + nameOf(target.level).str());
  stats.target = llvm::join(parts, ", ");
  if (restrictions && !restrictions->name.empty())
    stats.target = restrictions->name + " (" + stats.target + ")";
  stats.targetRows.clear();
  for (Op op : allOps())
    for (const Row &row : infoOf(op).rows)
      if (!isConstant(op) && row.isIn(target) &&
          (!restrictions || restrictions->has(op, row)))
        stats.targetRows.push_back(rowName(op, row));
}

std::string blamedRow(const Finding &finding) {
  const Program &program = finding.reduced.program;
  bool isAlone = operatorCount(program) == 1;
  // A back end's phase stands where a pattern would, and names no operator.
  bool isNamed =
      !finding.blame.pattern.empty() && finding.blame.step != Stage::Run;
  std::string name;
  walk(program.body, [&](const Node &node) {
    if (const Row *row = rowOf(program, node);
        row && !isConstant(node.op) &&
        (isAlone || (isNamed && nameOf(node.op) == finding.blame.op)))
      name = rowName(node.op, *row);
  });
  return name;
}

TemplateData conformanceOf(const CampaignSummary &campaign) {
  const Stats &stats = campaign.stats;
  if (stats.targetRows.empty())
    return nullptr;
  std::map<std::string, std::vector<const StoredFinding *>> blamed;
  for (const StoredFinding &stored : campaign.findings)
    if (!stored.sightings.fixed)
      blamed[blamedRow(stored.finding)].push_back(&stored);

  std::set<std::string> left(stats.targetRows.begin(), stats.targetRows.end());
  TemplateData rows = TemplateData::array();
  std::map<std::string, std::map<std::string, int>> sums;
  // A row of either profile says nothing of which one the target has.
  std::set<std::string> needed;
  for (Op op : allOps())
    for (const Row &row : infoOf(op).rows) {
      std::string name = rowName(op, row);
      if (left.erase(name) == 0)
        continue;
      rows.push_back(rowData(op, row, countsOf(stats, op, row), blamed[name]));
      std::vector<std::string> own = featuresOf(row);
      for (const std::string &feature : own)
        ++sums[feature][rows.back()["state"]];
      if (own.size() == 1)
        needed.insert(own.front());
    }
  TemplateData features = TemplateData::array();
  for (auto &[feature, counts] : sums) {
    if (!needed.contains(feature) && !needed.empty())
      continue;
    features.push_back({{"feature", feature}});
    for (RowState state : kStates)
      features.back()[nameOf(state)] = counts[nameOf(state)];
  }
  return {{"version", kConformanceFormatVersion},
          {"note", "This is not Arm's official conformance suite. Passing it "
                   "is no claim of conformance."},
          {"target", stats.target},
          {"features", features},
          {"rows", rows},
          {"findings_of_several_operators", blamed[""].size()}};
}

} // namespace tosafuzz
