#include "fuzzers/worker/Tally.h"

#include "tosa/spec/Legality.h"

namespace tosafuzz {

static constexpr size_t kMaxReasons = 200;
static constexpr size_t kMaxReasonLength = 200;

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
  walk(testCase.program.body, [&](const Node &node) {
    const Row *row = rowOf(testCase.program, node);
    if (!row)
      return;
    Stats::RowCounts &counts = rows[{node.op, row}];
    ++counts.tried;
    counts.tight += tight;
    if (&node == culprit)
      ++(outcome.failure->kind == Kind::LoweringMissing ? counts.notLowerable
                                                        : counts.failing);
  });
}

Stats Tally::take() {
  for (const auto &[key, counts] : rows) {
    Stats::RowCounts &named =
        stats.rows[nameOf(key.first).str()][toString(key.first, *key.second)];
    named.tried += counts.tried;
    named.tight += counts.tight;
    named.failing += counts.failing;
    named.notLowerable += counts.notLowerable;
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
