#include "triage/BucketKey.h"

#include "corpus/Traits.h"
#include "oracles/ValueOracles.h"
#include "triage/ShortTimeouts.h"
#include "triage/Signature.h"
#include "triage/reduce/BlackBox.h"
#include "triage/reduce/Subgraph.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include "compiler/diagnostics/Frames.h"
#include "compiler/diagnostics/Wording.h"
#include "triage/Blame.h"
#include "triage/Cause.h"
#include "triage/StepSearch.h"
#include <set>

namespace tosafuzz {

/// If a failure needs more operators, naming them would make every key new.
static constexpr size_t kMaxNeeded = 3;

/// The case with no more passes than it needs to fail, and not the JIT unless
/// only the JIT shows the failure.
static Case cheapestForm(Compiler &compiler, const Case &testCase,
                         const Failure &failure) {
  Case cheap = testCase;
  if (!comparesValues(cheap.oracle) || failure.kind == Kind::LoweringMissing)
    return cheap;
  if (failure.pass >= 0 && failure.kind != Kind::RejectsValid) {
    cheap.passes.resize(failure.pass + 1);
    cheap.anyLevel = true;
  } else if (cheap.oracle == Oracle::Codegen && !cheap.anyLevel) {
    while (!cheap.passes.empty() && !lowersTosa(cheap.passes.back()))
      cheap.passes.pop_back();
    cheap.oracle = Oracle::Lowering;
    if (cheap.passes.empty() || !tryCase(compiler, cheap))
      return testCase;
  }
  return cheap;
}

/// The operators that the failure names, if it names just one.
static std::optional<size_t> namedOperator(const Program &program,
                                           const Failure &failure) {
  std::vector<size_t> named = operatorPositions(program);
  llvm::erase_if(named, [&](size_t position) {
    return nameOf(program.body.nodes[position].op) != failure.op;
  });
  bool namesSource =
      failure.kind != Kind::Miscompile && failure.kind != Kind::InvalidIR;
  if (!namesSource || named.size() != 1)
    return std::nullopt;
  return named.front();
}

/// The oracles that run nothing name what is wrong themselves, so their key
/// needs no further job.
static Bucket staticBucket(const Program &program, const Failure &failure) {
  Bucket bucket;
  std::vector<std::string> words{nameOf(failure.kind).str(),
                                 nameOf(failure.step), failure.op, failure.rule,
                                 nameOf(failure.symptom)};
  llvm::append_range(words, llvm::ArrayRef(failure.stack).take_front(4));
  bucket.key = llvm::xxh3_64bits(llvm::join(words, "\n"));
  // The fault is not among a node's traits, so steering away from them would
  // hide the operator's other gaps.
  std::optional<size_t> named = namedOperator(program, failure);
  if (named && failure.kind != Kind::AcceptsInvalid) {
    std::vector<const Node *> definedBy = definitions(program);
    bucket.culprit = nodeTraits(program, program.body.nodes[*named],
                                [&](ValueId id) { return definedBy[id]; });
  }
  return bucket;
}

/// Those that a signature would have, short of the values that only reduction
/// can tell from chance.
static Marks marksOf(const Program &program, Kind kind, llvm::StringRef op) {
  Marks marks = unusualFormsOf(program);
  if (kind == Kind::Miscompile || marks.empty())
    marks.merge(settingsOf(program, op));
  if (kind == Kind::Miscompile)
    marks.merge(arithmeticOf(program, op));
  if (kind == Kind::Miscompile || !unusualFormsOf(program).empty())
    marks.merge(constnessOf(program, op));
  return marks;
}

/// For a failure in the last pass, which is below TOSA. As in its signature,
/// the operators count only by their kind of loop, unless the pass is about
/// arithmetic.
static Bucket bucketBelowTosa(Compiler &compiler, const FailingCase &failing) {
  const Failure &failure = failing.failure;
  const Pass &pass = failing.testCase.passes.back();
  std::set<std::string> words{nameOf(failure.kind).str(), pass.name().str(),
                              nameOf(failure.symptom), failure.pattern,
                              innermostOwnFunction(failure.stack)};
  if (failure.kind != Kind::Miscompile) {
    words.insert(failure.op);
  } else {
    words.insert(wordingOf(llvm::StringRef(failure.message).split(':').first));
    Program smallest = failing.testCase.program;
    searchSubgraphs(failing.testCase, /*thorough=*/false, [&](Case part) {
      std::optional<FailingCase> again = tryCase(compiler, std::move(part));
      bool isSame = again && again->failure.symptom == failure.symptom;
      if (isSame)
        smallest = std::move(again->testCase.program);
      return isSame;
    });
    words.merge(loopKindsOf(smallest));
    const PassInfo *info = findOptimizerPass(pass.name());
    if (info && info->atAnyLevel && operatorCount(smallest) == 1)
      words.insert(lastOperator(smallest));
    for (llvm::StringRef option : pass.options())
      if (option.starts_with("set="))
        words.insert(option.str());
  }
  return {.key = llvm::xxh3_64bits(llvm::join(words, "\n")),
          .guiltyPass = pass.name().str(),
          .setting = settingAfter(
              llvm::ArrayRef(failing.testCase.passes).drop_back())};
}

std::optional<Bucket> bucketWithoutOperators(Compiler &backEnd,
                                             Compiler &linked,
                                             const Case &testCase,
                                             const Failure &failure) {
  if (failure.wrong.empty())
    return std::nullopt;
  Case alone = testCase;
  ValueIds &results = alone.program.body.results;
  results = {results[failure.wrong.front().result]};
  tidy(alone);
  for (Case &folded : foldedForms(linked, alone)) {
    if (operatorCount(folded.program) != 0)
      break;
    std::optional<FailingCase> failing = tryCase(backEnd, std::move(folded));
    if (failing && keepsWrongValue(failing->failure, failure))
      return Bucket{.key = llvm::xxh3_64bits("no operator"),
                    .isExternalOnly = true};
  }
  return std::nullopt;
}

Bucket bucketOf(Compiler &compiler, const Case &testCase,
                const Failure &failure) {
  if (!comparesValues(testCase.oracle) &&
      (!failure.op.empty() || failure.kind == Kind::InvalidIR))
    return staticBucket(testCase.program, failure);
  // What a black box says as it dies names the cause, so no job is needed.
  if (std::string gist = gistOf(failure.message); failure.kind == Kind::Crash &&
                                                  failure.step == Stage::Run &&
                                                  !gist.empty())
    return {.key =
                llvm::xxh3_64bits(gist + innermostOwnFunction(failure.stack)),
            .isExact = true};
  ShortTimeoutCompiler quick(compiler);
  if (testCase.oracle == Oracle::Optimizer && endsBelowTosa(testCase.passes)) {
    FailingCase cut{testCase, failure};
    if (failure.pass >= 0)
      cut.testCase.passes.resize(failure.pass + 1);
    else
      cut = cutPipeline(quick, std::move(cut));
    if (endsBelowTosa(cut.testCase.passes))
      return bucketBelowTosa(quick, cut);
    cut.testCase.oracle = Oracle::Lowering;
    return bucketOf(compiler, cut.testCase, cut.failure);
  }
  Case smallest = testCase;
  Symptom symptom = failure.symptom;
  if (std::optional<size_t> named = namedOperator(testCase.program, failure)) {
    // Only the form of its operands counts, so their values need not be known.
    smallest.oracle = Oracle::Verifier;
    smallest = subgraphOf(smallest, knownValues(smallest), {*named})
                   .value_or(smallest);
  } else {
    searchSubgraphs(
        cheapestForm(quick, testCase, failure),
        /*thorough=*/false,
        [&](Case part) {
          std::optional<FailingCase> failing = tryCase(quick, std::move(part));
          if (!failing ||
              !isSameBug(causeOf(failing->testCase.program, failing->failure),
                         causeOf(testCase.program, failure)))
            return false;
          smallest = std::move(failing->testCase);
          symptom = failing->failure.symptom;
          return true;
        },
        isFatal(failure.kind) ? nullptr : &compiler);
  }

  std::set<std::string> words{nameOf(failure.kind).str(), nameOf(symptom),
                              failure.rule, failure.pattern};
  words.insert(failure.pass >= 0 ? nameOf(failure.step)
                                 : nameOf(testCase.oracle).str());
  if (failure.kind == Kind::Crash)
    words.insert(gistOf(failure.message));
  Bucket bucket;
  const Program &program = smallest.program;
  std::vector<size_t> positions = operatorPositions(program);
  if (!positions.empty() && positions.size() <= kMaxNeeded) {
    // Their regions do not fail on their own, so they do not count.
    const Node &last = program.body.nodes[positions.back()];
    for (size_t position : positions)
      words.insert(nameOf(program.body.nodes[position].op).str());
    if (failure.kind != Kind::AcceptsInvalid)
      words.merge(marksOf(program, failure.kind, nameOf(last.op)));
    std::vector<const Node *> definedBy = definitions(program);
    for (size_t position : positions)
      bucket.needed.push_back(
          nodeTraits(program, program.body.nodes[position],
                     [&](ValueId id) { return definedBy[id]; }));
    bucket.culprit = bucket.needed.back();
  } else {
    words.insert(failure.op);
    // Wrong values may come of any pass.
    if (failure.pass < 0 && failure.step != Stage::Verify)
      for (const Pass &pass : testCase.passes)
        words.insert(pass.text());
  }
  bucket.key = llvm::xxh3_64bits(llvm::join(words, "\n"));
  return bucket;
}

} // namespace tosafuzz
