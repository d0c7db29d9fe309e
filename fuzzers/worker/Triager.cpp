#include "fuzzers/worker/Triager.h"

#include "corpus/Traits.h"
#include "oracles/Oracles.h"
#include "support/Random.h"
#include "triage/ShortTimeouts.h"

#include "llvm/ADT/Hashing.h"

namespace tosafuzz {

/// The chances that a flaky failure gets to show again.
static constexpr int kAttempts = 3;

static bool died(const Failure &failure) {
  return failure.kind == Kind::Crash || failure.kind == Kind::Hang;
}

std::optional<Failure> Triager::likeFailure(const Case &testCase,
                                                 const Failure &failure) {
  if (!linked)
    return std::nullopt;
  ShortTimeoutCompiler quick(*linked);
  std::optional<Failure> own = judgeCase(quick, testCase).failure;
  // Two programs word a diagnostic or a value alike, but what crashes one may
  // hang the other.
  bool agrees = own && (died(failure) ? died(*own)
                                      : own->kind == failure.kind &&
                                            own->message == failure.message);
  return agrees ? own : std::nullopt;
}

static uint64_t appearanceOf(Oracle oracle, const Failure &failure) {
  constexpr size_t kTellingFrames = 4;
  llvm::ArrayRef stack =
      llvm::ArrayRef(failure.stack).take_front(kTellingFrames);
  return llvm::hash_combine(
      oracle, failure.kind, nameOf(failure.step), failure.pattern, failure.op,
      failure.rule, nameOf(failure.symptom), llvm::hash_combine_range(stack));
}

/// Whether its appearance says enough for a known failure not to be standing
/// by.
static bool isDistinctive(const Failure &failure) {
  return failure.kind != Kind::Miscompile &&
         failure.kind != Kind::ShapeInference &&
         !(failure.stack.empty() && failure.pattern.empty() &&
           failure.op.empty() && failure.symptom == Symptom::None);
}

Bucket Triager::bucket(const Case &testCase, const Failure &failure) {
  std::optional<Failure> like = likeFailure(testCase, failure);
  const Failure &seen = like ? *like : failure;
  uint64_t side = mixBits(like.has_value(), uint64_t(failure.kind));
  std::vector<Bucket> &alike =
      buckets[mixBits(appearanceOf(testCase.oracle, seen), side)];
  llvm::SmallVector<uint64_t, 32> present;
  forEachOperator(testCase.program, [&](const Node &, uint64_t traits) {
    present.push_back(traits);
  });
  for (const Bucket &earlier : alike)
    if (llvm::all_of(earlier.suspects, [&](uint64_t traits) {
          return llvm::is_contained(present, traits);
        }))
      return earlier;

  Bucket bucket = bucketOf(like ? *linked : compiler, testCase, seen);
  bucket.isExternalOnly = linked && !like;
  if (linked)
    bucket.key = mixBits(bucket.key, side);
  if (!bucket.suspects.empty() && isDistinctive(seen))
    alike.push_back(bucket);
  return bucket;
}

std::vector<Finding> Triager::triageCase(const Case &testCase) {
  // Triage gives a hang its whole time once, to confirm it.
  ShortTimeoutCompiler quick(compiler);
  std::optional<Failure> failure;
  for (int attempt = 0; attempt < kAttempts && !failure; ++attempt)
    failure = judgeCase(attempt == 0 ? quick : compiler, testCase).failure;
  if (!failure)
    return {};
  std::optional<Failure> like = likeFailure(testCase, *failure);
  if (!like)
    return triage(compiler, testCase, *failure);

  std::vector<Finding> findings;
  for (const Finding &lead : triage(*linked, testCase, *like)) {
    std::optional<Failure> again = judgeCase(quick, lead.reduced).failure;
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
