// The `shapes` oracle: does shape inference agree with the true shapes?

#include "oracles/Oracles.h"

#include "oracles/Outcomes.h"
#include "oracles/Verifier.h"
#include "tosa/ops/Site.h"
#include "tosa/spec/Legality.h"
#include "tosa/spec/TrueShapes.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {
namespace {

constexpr llvm::StringLiteral kPassName = "tosa-infer-shapes";
constexpr llvm::StringLiteral kPass = "func.func(tosa-infer-shapes)";

Failure inferenceFailure(Op op, Symptom symptom, std::string message) {
  Failure failure{Kind::ShapeInference, Step::ofPass(kPassName), 0};
  failure.op = nameOf(op);
  failure.symptom = std::move(symptom);
  failure.message = std::move(message);
  return failure;
}

Failure wrongType(Op op, const Type &stated, const Shape &truth) {
  return inferenceFailure(
      op,
      stated.shape.size() == truth.size() ? Symptom::WrongSize
                                          : Symptom::WrongRank,
      nameOf(op).str() + " is inferred to give " + toString(stated) +
          ", but gives " +
          toString(Type{stated.element, truth, true, stated.quantized}));
}

bool isFullyFixed(const Program &program, const Node &node,
                  llvm::ArrayRef<const Node *> defined) {
  std::optional<Shape> shape = declaredSite(program, node, defined).result;
  return shape && !llvm::is_contained(*shape, kDynamic) &&
         llvm::all_of(node.operands,
                      [&](ValueId id) { return program.types[id].isStatic(); });
}

/// The first operator whose own inference is wrong. Inference sees only the
/// declared types, which are true, so whatever it states must be true too.
std::optional<Failure> judgeOperators(const Program &program,
                                      llvm::ArrayRef<InferredType> inferred,
                                      llvm::ArrayRef<Shape> truth) {
  std::vector<const Node *> defined = definitions(program);
  for (const InferredType &answer : inferred) {
    const Node &node = *defined[answer.value];
    Type stated = answer.type;
    stated.element = program.types[answer.value].element;
    // A failure that has sizes is an answer with an impossible one.
    if (answer.failed ? !stated.shape.empty()
                      : !stated.admits(truth[answer.value]))
      return wrongType(node.op, stated, truth[answer.value]);
  }
  // FailingCase is also how an operator says that it cannot tell, which leaves
  // the IR as it was. That is wrong only when nothing is hidden from it.
  for (const InferredType &answer : inferred) {
    const Node &node = *defined[answer.value];
    if (answer.failed && isFullyFixed(program, node, defined))
      return inferenceFailure(node.op, Symptom::InferenceFailed,
                              "the shape inference of " +
                                  nameOf(node.op).str() +
                                  " fails on legal, static operands");
  }
  return std::nullopt;
}

int64_t countUnknown(const Program &program,
                     llvm::ArrayRef<InferredType> inferred) {
  std::vector<const Node *> defined = definitions(program);
  int64_t count = 0;
  for (const InferredType &answer : inferred) {
    Shape fixed = declaredSite(program, *defined[answer.value], defined)
                      .result.value_or(Shape());
    Known stated = answer.failed ? Known() : knownOf(answer.type);
    for (auto [axis, size] : llvm::enumerate(fixed))
      count += size != kDynamic && !stated.dim(axis).known ? 1 : 0;
  }
  return count;
}

/// The first declared type that is not true. Regions come before their
/// operator, whose results are inferred from them.
std::optional<Failure> judgeGraph(const Program &program, const Graph &graph,
                                  llvm::ArrayRef<Shape> truth) {
  for (const Node &node : graph.nodes) {
    auto judge = [&](const ValueIds &ids) -> std::optional<Failure> {
      for (ValueId id : ids)
        if (!program.types[id].admits(truth[id]))
          return wrongType(node.op, program.types[id], truth[id]);
      return std::nullopt;
    };
    for (const Graph &region : node.regions) {
      if (std::optional<Failure> failure = judge(region.arguments))
        return failure;
      if (std::optional<Failure> failure = judgeGraph(program, region, truth))
        return failure;
    }
    if (std::optional<Failure> failure = judge(node.results))
      return failure;
  }
  return std::nullopt;
}

/// Declares what inference has found, hands it into and out of regions, and
/// says whether any of it was new.
bool refine(Program &program, llvm::ArrayRef<InferredType> inferred) {
  bool changed = false;
  auto learn = [&](ValueId id, const Type &stated) {
    Type &type = program.types[id];
    Type old = type;
    if (stated.ranked && !std::exchange(type.ranked, true))
      type.shape = stated.shape;
    for (auto [size, known] : llvm::zip(type.shape, stated.shape))
      size = size == kDynamic ? known : size;
    changed |= type != old;
  };
  auto learnAll = [&](llvm::ArrayRef<ValueId> to,
                      llvm::ArrayRef<ValueId> from) {
    for (auto [id, source] : llvm::zip(to, from.take_back(to.size())))
      learn(id, program.types[source]);
  };
  for (const InferredType &answer : inferred)
    if (!answer.failed)
      learn(answer.value, answer.type);
  walk(program.body, [&](const Node &node) {
    if (node.regions.empty() || node.op == Op::Call)
      return;
    for (const Graph &region : node.regions)
      learnAll(region.arguments, node.operands);
    learnAll(node.results, node.regions.back().results);
  });
  return changed;
}

class ShapesOracle {
public:
  ShapesOracle(Compiler &compiler, const Case &testCase,
               std::vector<Shape> truth)
      : compiler(compiler), testCase(testCase), truth(std::move(truth)) {}

  Outcome run() {
    askOperators();
    if (outcome.verdict == Verdict::Pass &&
        !llvm::all_of(testCase.program.types, std::mem_fn(&Type::isStatic)))
      runPass();
    return std::move(outcome);
  }

private:
  void askOperators() {
    Compilation asked = runJob(compiler, firstJobOfShapes(testCase), outcome);
    if (settleTrouble(outcome, asked))
      return;
    if (asked.status != Status::Done)
      return settleRefusal(outcome, testCase, asked);
    inferred = std::move(asked.inferred);
    outcome.sizesLeftUnknown = countUnknown(testCase.program, inferred);
    if (auto failure = judgeOperators(testCase.program, inferred, truth))
      fail(outcome, std::move(*failure));
  }

  void runPass() {
    Job job{testCase.program};
    job.passes = {kPass};
    job.finish = Finish::Import;
    Compilation compilation = runJob(compiler, job, outcome);
    std::optional<Failure> failure;
    if (compilation.status == Status::InvalidIR ||
        compilation.status == Status::PassFailed)
      failure = failureOf(Kind::ShapeInference, compilation);
    else if (compilation.status == Status::Done && compilation.program)
      failure = judgeOutput(*compilation.program);
    else if (!settleTrouble(outcome, compilation))
      decline(outcome, Verdict::Unsupported, compilation.message);
    if (!failure)
      return;
    if (failure->message.empty()) {
      failure->message = "failed without a diagnostic";
      failure->symptom = Symptom::worded(failure->message);
    }
    fail(outcome, std::move(*failure));
    blameFirstWrongStep();
  }

  std::optional<Failure> judgeOutput(const Program &output) {
    llvm::Expected<std::vector<Shape>> shapes =
        trueShapes(output, argumentShapes(testCase));
    if (shapes)
      return judgeGraph(output, output.body, *shapes);
    Failure failure{Kind::ShapeInference, Step::ofPass(kPassName), 0};
    failure.message = llvm::toString(shapes.takeError());
    failure.symptom = Symptom::IllegalOutput;
    return failure;
  }

  /// What the pass does wrong often shows only further on, in a user's
  /// verifier. Following it one operator at a time finds the wrong size, or
  /// finds that every size is true and that the verifier is at fault.
  void blameFirstWrongStep() {
    constexpr int kMaxSteps = 16;
    Case refined = testCase;
    for (int step = 0; step < kMaxSteps && refine(refined.program, inferred);
         ++step) {
      Compilation asked = runJob(compiler, firstJobOfShapes(refined), outcome);
      if (asked.status == Status::Refused) {
        Outcome refusal;
        settleRefusal(refusal, refined, asked);
        if (refusal.failure && refusal.failure->op == outcome.failure->op)
          fail(outcome, std::move(*refusal.failure));
        return;
      }
      inferred = std::move(asked.inferred);
      if (auto failure = judgeOperators(refined.program, inferred, truth))
        return fail(outcome, std::move(*failure));
    }
  }

  Compiler &compiler;
  const Case &testCase;
  std::vector<Shape> truth;
  std::vector<InferredType> inferred;
  Outcome outcome;
};

} // namespace

Job firstJobOfShapes(const Case &testCase) {
  Job job{testCase.program};
  job.finish = Finish::InferTypes;
  return job;
}

Outcome judgeShapes(Compiler &compiler, const Case &testCase) {
  const Program &program = testCase.program;
  Outcome outcome;
  Legality legality = checkProgram(program, testCase.target);
  if (!legality.isLegal()) {
    decline(outcome, Verdict::Invalid, toString(legality.violations.front()));
    return outcome;
  }
  if (!legality.unpredictable.empty()) {
    decline(outcome, Verdict::Unpredictable,
            toString(legality.unpredictable.front()));
    return outcome;
  }
  if (testCase.inputs.empty() &&
      llvm::any_of(program.body.arguments,
                   [&](ValueId id) { return !program.types[id].isStatic(); })) {
    decline(outcome, Verdict::Unsupported, "no inputs fix the hidden sizes");
    return outcome;
  }
  llvm::Expected<std::vector<Shape>> truth =
      trueShapes(program, argumentShapes(testCase));
  if (!truth) {
    decline(outcome, Verdict::Invalid, llvm::toString(truth.takeError()));
    return outcome;
  }
  // Inference may build on any declared type, so each must be true.
  if (std::optional<Failure> untrue =
          judgeGraph(program, program.body, *truth)) {
    decline(outcome, Verdict::Invalid,
            "with these inputs " + untrue->op +
                " does not give the shape that it declares");
    return outcome;
  }
  outcome = ShapesOracle(compiler, testCase, std::move(*truth)).run();
  if (outcome.failure) {
    // The pass is how stock tools ask an operator's inference.
    outcome.failure->passes = {kPass};
    outcome.failure->beyondSpec =
        legality.conformance == Conformance::BeyondSpec;
  }
  return outcome;
}

} // namespace tosafuzz
