#include "triage/check/Exhaustive.h"

#include "generators/pipelines/Pipelines.h"
#include "generators/values/Batch.h"
#include "generators/values/ValueSweep.h"
#include "oracles/ManyInputs.h"
#include "oracles/ValueOracles.h"
#include "support/process/Usage.h"
#include "tosa/eval/Work.h"
#include "triage/Triage.h"
#include "triage/reduce/Subgraph.h"

namespace tosafuzz {
namespace {

constexpr unsigned kMaxBits = 32;
/// The elements of one compilation. More would not save time, and fewer would
/// spend it on compiling.
constexpr int64_t kBatchElements = 1 << 19;
constexpr int64_t kDrawnRows = 1 << 16;
constexpr size_t kSetsPerCompilation = 256;

/// Whether each element of a result depends on at most one element of each
/// argument. Inputs that are one value throughout then show all it can get.
bool readsOneElementOfEach(const Program &program) {
  struct Origin {
    llvm::BitVector arguments;
    bool moved = false;
  };
  const ValueIds &arguments = program.body.arguments;
  std::vector<Origin> origins(program.types.size(),
                              {llvm::BitVector(arguments.size())});
  for (auto [position, id] : llvm::enumerate(arguments))
    origins[id].arguments.set(position);
  for (const Node &node : program.body.nodes) {
    Family family = infoOf(node.op).family;
    if (family != Family::Layout && family != Family::Data &&
        !isElementwise(family))
      return false;
    Origin &result = origins[node.results[0]];
    for (auto [index, id] : llvm::enumerate(node.operands)) {
      const Origin &operand = origins[id];
      bool meetsItself = result.arguments.anyCommon(operand.arguments) &&
                         (result.moved || operand.moved);
      bool isParameter = operandInfo(node.op, index).role != Role::Data;
      if ((meetsItself && node.op != Op::Concat) ||
          (isParameter && operand.arguments.any() &&
           elementCount(program.types[id].shape) != 1))
        return false;
      result.arguments |= operand.arguments;
      result.moved |= operand.moved;
    }
    result.moved |= family == Family::Layout;
  }
  return true;
}

/// All the inputs of a program, in the order of their bit patterns.
struct Enumeration {
  explicit Enumeration(const Case &testCase)
      : like(testCase.inputs), splats(readsOneElementOfEach(testCase.program)) {
    for (const Tensor &input : like)
      bits += bitWidth(input.element()) * (splats ? 1 : input.size());
  }

  std::vector<Tensor> at(uint64_t index) const {
    std::vector<Tensor> inputs;
    for (const Tensor &input : like) {
      std::vector<int64_t> words(splats ? 1 : input.size());
      for (int64_t &word : words) {
        word = wordOfBits(input.element(), index);
        index >>= bitWidth(input.element());
      }
      inputs.push_back(
          Tensor::ofWords(input.element(), input.shape(), std::move(words)));
    }
    return inputs;
  }

  std::vector<Tensor> like;
  bool splats;
  uint64_t bits = 0;
};

class Exhauster {
public:
  Exhauster(Compiler &compiler, const ExamineOptions &options,
            Examination &examination)
      : compiler(compiler), options(options), examination(examination) {}

  /// Whether every input was tried.
  bool run(const Case &testCase) {
    Enumeration all(testCase);
    std::optional<Batch> batch = Batch::of(testCase);
    if (all.bits > kMaxBits) {
      batch ? drawRows(testCase) : drawSets(testCase);
      return false;
    }
    if (batch && batch->bits() == all.bits)
      return enumerateRows(*batch);
    return enumerateSets(testCase, all);
  }

private:
  bool goesOn(double share) const {
    if (options.progress)
      options.progress("trying inputs", share);
    return !stopped && cpuSeconds() < options.cpuDeadline;
  }

  /// Whether the outcome is a judgement.
  bool count(const Outcome &outcome, uint64_t inputs) {
    stopped = outcome.verdict == Verdict::Unsupported;
    if (stopped)
      examination.skipped.push_back("--exhaustive: " + outcome.reason);
    else
      examination.inputsTried += inputs;
    return !stopped;
  }

  /// One bug may be wrong on millions of inputs, so ever fewer are triaged.
  bool isWorthTriage(const Outcome &outcome) {
    return outcome.failure && llvm::has_single_bit(++failures);
  }

  void record(const Case &testCase, const Failure &failure) {
    examination.add(
        triage(compiler, testCase, failure, {.linked = options.linked}));
  }

  /// The first wrong row alone is far quicker to reduce, if it fails too.
  void recordRow(const Batch &batch, const Batch::Filled &filled,
                 const Failure &failure) {
    if (!failure.wrong.empty() && !failure.wrong[0].elements.empty()) {
      const WrongResult &wrong = failure.wrong[0];
      int64_t size = filled.evaluation.results[wrong.result].size();
      if (std::optional<Case> row =
              batch.rowOf(filled, wrong.elements[0].index * filled.rows / size))
        if (std::optional<FailingCase> alone =
                tryCase(compiler, std::move(*row)))
          return record(alone->testCase, alone->failure);
    }
    record(filled.testCase, failure);
  }

  /// The rows, if the compiler gives them just the results that rounding to
  /// nearest does. Those are allowed, and far cheaper to compute than all that
  /// is. Where a compiler rounds otherwise, this is tried only now and then.
  std::optional<Batch::Filled> passedAsNominal(const Batch &batch,
                                               uint64_t first, uint64_t rows) {
    constexpr unsigned kPause = 16;
    if (nominalPause > 0) {
      --nominalPause;
      return std::nullopt;
    }
    std::optional<Batch::Filled> filled =
        batch.fill(batch.enumerate(first, rows), /*nominal=*/true);
    auto isSame = [](const Tensor &actual, const Allowed &nominal) {
      return nominal.exact() && actual == *nominal.exact();
    };
    if (filled)
      if (Compilation run = compiler.run(firstJobOfValues(filled->testCase));
          run.status == Status::Done && run.results &&
          std::ranges::equal(*run.results, filled->evaluation.results, isSame))
        return filled;
    nominalPause = kPause;
    return std::nullopt;
  }

  bool enumerateRows(const Batch &batch) {
    uint64_t total = uint64_t(1) << batch.bits();
    uint64_t step = std::max<int64_t>(kBatchElements / batch.rowSize(), 1);
    for (uint64_t first = 0; first < total; first += step) {
      if (!goesOn(double(first) / double(total)))
        return false;
      uint64_t rows = std::min(step, total - first);
      std::optional<Batch::Filled> filled = passedAsNominal(batch, first, rows);
      Outcome outcome;
      bool passed = filled.has_value();
      if (!passed)
        filled = batch.fill(batch.enumerate(first, rows));
      if (!passed && filled) {
        const Case &testCase = filled->testCase;
        outcome = judgeValues(compiler,
                              {testCase,
                               checkProgram(testCase.program, testCase.target),
                               filled->evaluation},
                              firstJobOfValues(testCase));
      }
      if (!count(outcome, rows))
        return false;
      examination.inputsUnpredictable += rows - (filled ? filled->rows : 0);
      if (isWorthTriage(outcome))
        recordRow(batch, *filled, *outcome.failure);
    }
    return true;
  }

  void drawRows(const Case &testCase) {
    while (goesOn(0)) {
      std::optional<Case> swept = sweepValues(testCase, kDrawnRows, random);
      if (!swept)
        return drawSets(testCase);
      Outcome outcome = judgeCase(compiler, *swept);
      count(outcome,
            swept->inputs[Batch::of(testCase)->varied()[0]].shape()[0]);
      if (isWorthTriage(outcome))
        record(*swept, *outcome.failure);
    }
  }

  size_t setsPerCompilation(const Case &testCase) const {
    return takesMoreInputs(compiler, testCase)
               ? std::clamp<size_t>(kMuchWork / workOf(testCase.program), 1,
                                    kSetsPerCompilation)
               : 1;
  }

  void trySets(Case testCase, std::vector<std::vector<Tensor>> sets) {
    size_t unpredictable = std::erase_if(sets, [&](const auto &inputs) {
      return evaluate(testCase.program, inputs).stop.has_value();
    });
    examination.inputsTried += unpredictable;
    examination.inputsUnpredictable += unpredictable;
    // A failure ends a run, so the sets after it get another.
    for (llvm::ArrayRef rest = sets; !rest.empty() && !stopped;) {
      testCase.inputs = rest.front();
      Outcome outcome =
          judgeOnManyInputs(compiler, testCase, rest.drop_front());
      size_t done = 1 + (outcome.failure
                             ? llvm::find(rest, testCase.inputs) - rest.begin()
                             : outcome.moreInputs);
      count(outcome, done);
      if (isWorthTriage(outcome))
        record(testCase, *outcome.failure);
      rest = rest.drop_front(done);
    }
  }

  bool enumerateSets(const Case &testCase, const Enumeration &all) {
    uint64_t total = uint64_t(1) << all.bits;
    for (uint64_t next = 0; next < total;) {
      if (!goesOn(double(next) / double(total)))
        return false;
      std::vector<std::vector<Tensor>> sets;
      while (next < total && sets.size() < setsPerCompilation(testCase))
        sets.push_back(all.at(next++));
      trySets(testCase, std::move(sets));
    }
    return !stopped;
  }

  void drawSets(const Case &testCase) {
    while (goesOn(0)) {
      std::vector<std::vector<Tensor>> sets(setsPerCompilation(testCase));
      for (std::vector<Tensor> &inputs : sets)
        inputs = varyInputs(testCase, random);
      trySets(testCase, std::move(sets));
    }
  }

  Compiler &compiler;
  const ExamineOptions &options;
  Examination &examination;
  Random random{options.seed};
  uint64_t failures = 0;
  unsigned nominalPause = 0;
  bool stopped = false;
};

/// The program itself, or else one for each result if that brings each of them
/// within reach.
std::vector<Case> partsToEnumerate(const Case &whole) {
  if (Enumeration(whole).bits <= kMaxBits)
    return {whole};
  std::vector<Case> parts;
  for (ValueId result : whole.program.body.results) {
    Case &part = parts.emplace_back(whole);
    part.program.body.results = {result};
    tidy(part);
    if (Enumeration(part).bits > kMaxBits)
      return {whole};
  }
  return parts;
}

} // namespace

void tryEveryInput(Compiler &compiler, const Case &subject,
                   const ExamineOptions &options, Examination &examination) {
  Case testCase{subject.program, subject.inputs};
  testCase.target = subject.target;
  testCase.oracle = *llvm::max_element(options.oracles, [](Oracle a, Oracle b) {
    return infoOf(a).cost < infoOf(b).cost;
  });
  testCase.userPasses = testCase.anyLevel = options.passes.has_value();
  if (options.passes)
    testCase.passes = *options.passes;
  else if (compiler.capabilities().showsSteps)
    testCase.passes =
        standardPipelines(testCase.oracle, testCase.program).front();
  examination.inputsTried = 0;
  Exhauster exhauster(compiler, options, examination);
  examination.exhaustive =
      llvm::all_of(partsToEnumerate(testCase),
                   [&](const Case &part) { return exhauster.run(part); });
}

} // namespace tosafuzz
