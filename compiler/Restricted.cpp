#include "compiler/Restricted.h"

#include "compiler/ForwardingCompiler.h"
#include "tosa/spec/Restrictions.h"
#include "tosa/spec/TrueShapes.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {
namespace {

/// The operand that gives the result's shape, and may hold a -1.
std::optional<size_t> sizeOperandOf(Op op) {
  if (op == Op::Reshape)
    return 1;
  return op == Op::Slice ? std::optional<size_t>(2) : std::nullopt;
}

void spellOutSizes(Program &program, Graph &graph) {
  std::vector<Node> nodes;
  for (Node &node : graph.nodes) {
    for (Graph &region : node.regions)
      spellOutSizes(program, region);
    if (std::optional<size_t> index = sizeOperandOf(node.op)) {
      Shape shape = program.types[node.results[0]].shape;
      nodes.push_back(makeConstant(
          program, Tensor::ofInts(Element::Index, {std::ssize(shape)},
                                  {shape.begin(), shape.end()})));
      node.operands[*index] = nodes.back().results[0];
    }
    nodes.push_back(std::move(node));
  }
  graph.nodes = std::move(nodes);
}

/// The job's program with the sizes that its inputs give it.
std::optional<Program> withTrueSizes(const Job &job) {
  std::vector<Shape> arguments;
  arguments.reserve(job.inputs.size());
  for (const Tensor &input : job.inputs)
    arguments.push_back(input.shape());
  if (arguments.size() != job.program.body.arguments.size())
    return std::nullopt;
  auto shapes = llvm::expectedToOptional(trueShapes(job.program, arguments));
  if (!shapes)
    return std::nullopt;
  Program program = job.program;
  for (auto [type, shape] : llvm::zip(program.types, *shapes)) {
    type.ranked = true;
    type.shape = shape;
  }
  spellOutSizes(program, program.body);
  removeDeadCode(program);
  return program;
}

class RestrictedCompiler final : public ForwardingCompiler {
public:
  RestrictedCompiler(std::unique_ptr<Compiler> compiler,
                     std::shared_ptr<const Restrictions> usersTarget)
      : ForwardingCompiler(std::move(compiler)), own(inner.capabilities()),
        isClaimed(usersTarget != nullptr) {
    if (isClaimed)
      own.restrictions = std::move(usersTarget);
  }

  Capabilities capabilities() const override { return own; }

  Compilation run(const Job &job) override {
    // Illegal programs are for the verifier, whatever the target.
    if (own.showsSteps &&
        (!job.text.empty() || !checkProgram(job.program).isLegal()))
      return inner.run(job);
    std::string why = whyOutside(*own.restrictions, job.program);
    if (why.empty())
      return runInside(job);
    if (std::optional<Program> sized =
            own.showsSteps ? std::nullopt : withTrueSizes(job)) {
      Job changed = job;
      changed.program = std::move(*sized);
      why = whyOutside(*own.restrictions, changed.program);
      if (why.empty()) {
        Compilation result = runInside(changed);
        // A report has to show the program that was really given.
        if (job.trace)
          result.program = std::move(changed.program);
        return result;
      }
    }
    return {.status = Status::Unsupported,
            .message = "outside the target: " + why};
  }

private:
  Compilation runInside(const Job &job) {
    Compilation result = inner.run(job);
    if (!own.showsSteps && result.step == Stage::Run &&
        (result.status == Status::PassFailed ||
         (isClaimed && result.status == Status::Unsupported)))
      result.status = Status::Refused;
    return result;
  }

  Capabilities own;
  bool isClaimed;
};

} // namespace

std::unique_ptr<Compiler>
restricted(std::unique_ptr<Compiler> compiler,
           std::shared_ptr<const Restrictions> usersTarget) {
  if (!usersTarget && !compiler->capabilities().restrictions)
    return compiler;
  return std::make_unique<RestrictedCompiler>(std::move(compiler),
                                              std::move(usersTarget));
}

} // namespace tosafuzz
