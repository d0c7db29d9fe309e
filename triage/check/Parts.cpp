#include "triage/check/Parts.h"

#include "generators/grow/HiddenTypes.h"
#include "tosa/eval/Evaluator.h"
#include "tosa/eval/Work.h"
#include "tosa/spec/TrueShapes.h"
#include "triage/reduce/Edits.h"
#include "triage/reduce/Subgraph.h"

#include "llvm/ADT/IntEqClasses.h"

namespace tosafuzz {
namespace {

/// What all the pipelines of a check take together, measured on models.
constexpr double kSecondsPerStep = 5e-8;
constexpr double kBytesPerElement = 128;

/// A part takes a few seconds.
constexpr size_t kPartOperators = 16;
constexpr int64_t kPartElements = 1 << 17;
constexpr double kPartWork = 1e7;

bool isSmallEnough(const Case &part) {
  Case revealed = part;
  revealShapes(revealed, /*sizes=*/true);
  return largestTensor(revealed.program) <= kPartElements &&
         workOf(revealed.program) <= kPartWork;
}

/// Halves the largest size that can be, until the part is small enough.
bool shrinkToFit(Case &part) {
  while (!isSmallEnough(part)) {
    std::vector<std::tuple<int64_t, ValueId, size_t>> axes;
    for (ValueId id : leavesOf(part))
      for (auto [axis, size] : llvm::enumerate(leafOf(part, id)->shape()))
        if (size > 1)
          axes.emplace_back(size, id, axis);
    llvm::sort(axes, std::greater<>());
    std::optional<Case> smaller;
    for (auto [size, id, axis] : axes)
      if (!smaller)
        smaller = withSize(part, id, axis, (size + 1) / 2);
    if (!smaller)
      return false;
    part = std::move(*smaller);
  }
  return true;
}

/// The positions of the operators that values join, in order.
std::vector<std::vector<size_t>> connectedOperators(const Program &program) {
  std::vector<size_t> positions = operatorPositions(program);
  std::vector<std::optional<unsigned>> producers(program.types.size());
  llvm::IntEqClasses classes(positions.size());
  for (auto [index, position] : llvm::enumerate(positions)) {
    const Node &node = program.body.nodes[position];
    for (ValueId id : node.operands)
      if (producers[id])
        classes.join(*producers[id], index);
    for (ValueId id : node.results)
      producers[id] = index;
  }
  classes.compress();
  std::vector<std::vector<size_t>> groups(classes.getNumClasses());
  for (auto [index, position] : llvm::enumerate(positions))
    groups[classes[index]].push_back(position);
  return groups;
}

class Cutter {
public:
  explicit Cutter(const Case &whole)
      : whole(whole), zeros(whole.program.types.size()) {
    if (auto shapes = llvm::expectedToOptional(
            trueShapes(whole.program, argumentShapes(whole))))
      for (auto [zero, type, shape] :
           llvm::zip(zeros, whole.program.types, *shapes))
        if (type.element != Element::Index &&
            !llvm::is_contained(shape, kDynamic))
          zero = Tensor::ofWords(type.element, shape, {0});
  }

  void add(llvm::ArrayRef<size_t> positions) {
    std::optional<Case> part;
    if (positions.size() <= kPartOperators)
      part = subgraphOf(whole, zeros, positions);
    bool fits = part && isSmallEnough(*part);
    if (!fits && positions.size() > 1) {
      add(positions.take_front(positions.size() / 2));
      add(positions.drop_front(positions.size() / 2));
      return;
    }
    if (!part || part->program.body.results.empty() || !shrinkToFit(*part))
      return;
    auto same = llvm::find_if(parts, [&](const Part &other) {
      return other.testCase.program == part->program && other.shrunk == !fits;
    });
    if (same == parts.end())
      parts.push_back({std::move(*part), positions.size(), !fits});
    else
      same->operators += positions.size();
  }

  std::vector<Part> parts;

private:
  const Case &whole;
  KnownValues zeros;
};

} // namespace

bool fitsBudget(const Case &testCase, double seconds, uint64_t memoryBytes) {
  Case revealed = testCase;
  revealShapes(revealed, /*sizes=*/true);
  const Program &program = revealed.program;
  // The inputs, the constants and the results stay, and a few values at a time.
  double elements = 2.0 * largestTensor(program);
  for (ValueId id : llvm::concat<const ValueId>(program.body.arguments,
                                                program.body.results))
    elements += elementCount(program.types[id].shape);
  walk(program.body, [&](const Node &node) {
    if (const Tensor *values = node.attrs.tensor(Attr::Values))
      elements += double(values->words().size());
  });
  return largestTensor(program) <= kMaxTensorElements &&
         workOf(program) * kSecondsPerStep <= seconds &&
         (memoryBytes == 0 ||
          elements * kBytesPerElement <= double(memoryBytes));
}

std::vector<Part> cutIntoParts(const Case &whole) {
  Cutter cutter(whole);
  for (const std::vector<size_t> &group : connectedOperators(whole.program))
    cutter.add(group);
  std::ranges::sort(cutter.parts, [](const Part &a, const Part &b) {
    return a.operators > b.operators;
  });
  return std::move(cutter.parts);
}

} // namespace tosafuzz
