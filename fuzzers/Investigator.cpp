#include "fuzzers/Investigator.h"

#include "oracles/Oracles.h"

namespace tosafuzz {

/// The chances that a flaky failure gets to show again.
static constexpr int kAttempts = 3;

bool Investigator::understudyAgrees(const Case &testCase,
                                    const Failure &failure) {
  if (!understudy || failure.kind == Kind::Hang)
    return false;
  std::optional<Failure> own = judgeCase(*understudy, testCase).failure;
  // Two programs word a crash differently, but not a diagnostic or a value.
  return own && own->kind == failure.kind &&
         (failure.kind == Kind::Crash || own->message == failure.message);
}

Guess Investigator::guess(const Case &testCase, const Failure &failure) {
  return guessCause(understudyAgrees(testCase, failure) ? *understudy
                                                        : compiler,
                    testCase, failure);
}

std::vector<Finding> Investigator::investigate(const Case &testCase) {
  std::optional<Failure> failure;
  for (int attempt = 0; attempt < kAttempts && !failure; ++attempt)
    failure = judgeCase(compiler, testCase).failure;
  if (!failure)
    return {};
  if (!understudyAgrees(testCase, *failure))
    return triage(compiler, testCase, *failure);

  std::vector<Finding> findings;
  for (const Finding &lead : triage(*understudy, testCase, *failure)) {
    std::optional<Failure> again = judgeCase(compiler, lead.reduced).failure;
    if (!again)
      continue;
    if (!confirmed.contains(lead.signature)) {
      std::vector<Finding> own =
          triage(compiler, lead.reduced, *again, {.findAll = false});
      if (own.empty())
        continue;
      own[0].original = testCase;
      confirmed[lead.signature] = std::move(own[0]);
    }
    findings.push_back(confirmed[lead.signature]);
  }
  return findings.empty() ? triage(compiler, testCase, *failure) : findings;
}

} // namespace tosafuzz
