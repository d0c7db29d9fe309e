#include "fuzzers/worker/Tally.h"

#include "tosa/spec/Legality.h"

namespace tosafuzz {

static constexpr size_t kMaxReasons = 200;
static constexpr size_t kMaxReasonLength = 200;

static void noteSizes(const Program &program, const Node &node,
                      Stats::RowCounts &counts) {
  for (ValueId id : llvm::concat<const ValueId>(node.operands, node.results)) {
    const Type &type = program.types[id];
    if (!type.isStatic())
      continue;
    counts.mostElements =
        std::max<uint64_t>(counts.mostElements, elementCount(type.shape));
    for (int64_t size : type.shape)
      counts.longestAxis = std::max<uint64_t>(counts.longestAxis, size);
  }
}

void Tally::count(const Candidate &candidate, const Outcome &outcome, bool kept,
                  const Node *culprit) {
  const Case &testCase = candidate.testCase;
  ++stats.cases[nameOf(testCase.oracle).str()];
  ++stats.verdicts[nameOf(outcome.verdict).str()];
  ++stats.origins[nameOf(candidate.origin).str()];
  if (comparesValues(testCase.oracle))
    ++stats.sizeClasses[nameOf(candidate.sizes()).str()];
  stats.moreInputs += outcome.moreInputs;
  if (kept)
    ++stats.discoveries[nameOf(candidate.origin).str()];
  if (outcome.verdict == Verdict::Unsupported) {
    Stats::Counts &reasons =
        outcome.toolError ? stats.toolErrors : stats.unsupported;
    ++reasons[outcome.reason.substr(0, kMaxReasonLength)];
  }
  stats.comparedCases += outcome.compared != 0;
  stats.comparedElements += outcome.compared;
  stats.tightElements += outcome.tight;
  stats.sizesLeftUnknown += outcome.sizesLeftUnknown;
  if (!outcome.brokenRule.empty()) {
    Stats::RuleCounts &rule = stats.rules[outcome.brokenRule];
    ++rule.tried;
    rule.refused += outcome.refused;
  }
  for (const Rewrite &rewrite : outcome.rewrites)
    ++stats.patterns[rewrite.name];

  bool tight = outcome.verdict == Verdict::Pass && outcome.compared != 0 &&
               outcome.tight * 10 >= outcome.compared * 9;
  bool passed = outcome.verdict == Verdict::Pass && outcome.compared != 0;
  bool declined = outcome.verdict == Verdict::Unsupported &&
                  !outcome.toolError && operatorCount(testCase.program) == 1;
  walk(testCase.program.body, [&](const Node &node) {
    const Row *row = rowOf(testCase.program, node);
    if (!row)
      return;
    Stats::RowCounts &counts = rows[{node.op, row}];
    ++counts.tried;
    counts.tight += tight;
    counts.passed += passed;
    counts.declined += declined;
    counts.worstError = std::max(counts.worstError, outcome.worstError);
    if (comparesValues(testCase.oracle))
      noteSizes(testCase.program, node, counts);
    if (&node == culprit)
      ++(outcome.failure->kind == Kind::LoweringMissing ? counts.notLowerable
                                                        : counts.failing);
  });
}

void Tally::countTime(const Case &testCase, double seconds) {
  stats.oracleSeconds[nameOf(testCase.oracle).str()] += seconds;
  if (testCase.oracle != Oracle::Codegen)
    return;
  std::string level = "O" + std::to_string(testCase.optLevel);
  ++stats.levelCases[level];
  stats.levelSeconds[level] += seconds;
}

Stats Tally::take() {
  for (const auto &[key, counts] : rows) {
    // Rows that differ only in a parameter's type have one name.
    Stats one;
    one.rows[nameOf(key.first).str()][toString(key.first, *key.second)] =
        counts;
    stats.add(one);
  }
  rows.clear();
  return std::exchange(stats, {});
}

void addUntried(Stats &stats) {
  for (Op op : allOps())
    for (const Row &row : infoOf(op).rows)
      if (!row.isBeyondSpec())
        stats.rows[nameOf(op).str()].try_emplace(toString(op, row));
  for (const Rule *rule : allRules())
    if (rule->kind != RuleKind::Require)
      stats.rules.try_emplace(rule->name.str());
  for (Verdict verdict : allVerdicts())
    stats.verdicts.try_emplace(nameOf(verdict).str());
}

void boundReasons(Stats::Counts &reasons) {
  while (reasons.size() > kMaxReasons) {
    uint64_t others = reasons["other reasons"];
    reasons.erase("other reasons");
    auto rarest = llvm::min_element(reasons, llvm::less_second());
    others += rarest->second;
    reasons.erase(rarest);
    reasons["other reasons"] = others;
  }
}

} // namespace tosafuzz
