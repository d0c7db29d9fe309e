#include "fuzzers/worker/Triager.h"

#include "corpus/Traits.h"
#include "oracles/Oracles.h"
#include "passes/Catalog.h"
#include "support/Random.h"
#include "triage/Inherited.h"
#include "triage/ShortTimeouts.h"

#include "compiler/diagnostics/Wording.h"
#include "llvm/ADT/Hashing.h"

namespace tosafuzz {

/// The chances that a flaky failure gets to show again.
static constexpr int kAttempts = 3;

static uint64_t appearanceOf(Oracle oracle, const Failure &failure) {
  constexpr size_t kTellingFrames = 4;
  llvm::ArrayRef stack =
      llvm::ArrayRef(failure.stack).take_front(kTellingFrames);
  return llvm::hash_combine(
      oracle, failure.kind, nameOf(failure.step), failure.pattern, failure.op,
      failure.rule, nameOf(failure.symptom),
      failure.kind == Kind::Crash ? gistOf(failure.message) : "",
      llvm::hash_combine_range(stack));
}

/// Whether its appearance is enough to tell it from other failures of the same
/// program.
static bool isDistinctive(const Failure &failure) {
  return failure.kind != Kind::Miscompile &&
         failure.kind != Kind::ShapeInference &&
         !(failure.stack.empty() && failure.pattern.empty() &&
           failure.op.empty() && failure.symptom == Symptom::None);
}

Bucket Triager::bucket(const Case &testCase, const Failure &failure) {
  std::optional<FailingCase> like;
  if (linked)
    like = compiler.capabilities().showsSteps
               ? sharedFailure(*linked, testCase, failure)
               : inheritedFailure(*linked, testCase, failure);
  if (linked && !like && !compiler.capabilities().showsSteps)
    if (std::optional<Bucket> bare =
            bucketWithoutOperators(compiler, *linked, testCase, failure))
      return *bare;
  const Failure &seen = like ? like->failure : failure;
  uint64_t side = mixBits(like.has_value(), uint64_t(failure.kind));
  std::vector<Bucket> &alike =
      buckets[mixBits(appearanceOf(testCase.oracle, seen), side)];
  llvm::SmallVector<uint64_t, 32> present;
  forEachOperator(testCase.program, [&](const Node &, uint64_t traits) {
    present.push_back(traits);
  });
  for (const Bucket &earlier : alike)
    if (llvm::all_of(earlier.needed, [&](uint64_t traits) {
          return llvm::is_contained(present, traits);
        }))
      return earlier;

  Bucket bucket = like ? bucketOf(*linked, like->testCase, seen)
                       : bucketOf(compiler, testCase, seen);
  bucket.isExternalOnly = linked && !like;
  if (linked)
    bucket.key = mixBits(bucket.key, side);
  if (!bucket.needed.empty() && isDistinctive(seen))
    alike.push_back(bucket);
  return bucket;
}

std::vector<Finding> Triager::triageCase(const Case &testCase) {
  // Triage gives a hang its whole time once, to confirm it.
  ShortTimeoutCompiler quick(compiler);
  quick.waitsForCrashes = true;
  std::optional<Failure> failure;
  for (int attempt = 0; attempt < kAttempts && !failure; ++attempt)
    failure = judgeCase(attempt == 0 ? quick : compiler, testCase).failure;
  // Below TOSA most are only slow, and are not worth reducing to learn that.
  if (failure && failure->kind == Kind::Hang && endsBelowTosa(testCase.passes))
    failure = judgeCase(compiler, testCase).failure;
  if (!failure)
    return {};
  return triage(compiler, testCase, *failure, {.linked = linked});
}

} // namespace tosafuzz
