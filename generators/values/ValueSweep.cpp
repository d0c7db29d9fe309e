#include "generators/values/ValueSweep.h"

#include "generators/Policy.h"
#include "generators/grow/Inputs.h"
#include "generators/values/Batch.h"
#include "generators/values/HardValues.h"
#include "tosa/spec/Operators.h"

namespace tosafuzz {
namespace {

/// Draws the values of one argument.
struct ValueDrawer {
  Element element;
  Domain domain;
  /// The types that the program may round it to.
  llvm::ArrayRef<Element> others;
  llvm::ArrayRef<Tensor> constants;
  Random &random;

  /// `partner` is what another argument of its type has at this position.
  int64_t draw(std::optional<int64_t> partner) const {
    int64_t word = drawAny(partner);
    return domain.contains(element, word)
               ? word
               : drawWord(element, Flavor::Wide, domain, random);
  }

  int64_t drawAny(std::optional<int64_t> partner) const {
    if (!constants.empty() && random.chance(0.7))
      return drawNear(element, random.pick(constants), random);
    switch (random.below(10)) {
    case 0:
    case 1:
      return drawNearTie(element, random.pick(others), random);
    case 2:
      return partner ? drawOverflowPartner(element, *partner, random)
                     : drawNearOverflow(element, random);
    case 3:
      return drawWord(element, Flavor::Edges, domain, random);
    case 4:
    case 5:
      return drawWord(element, Flavor::Wide, domain, random);
    default:
      return wordOfBits(element, random.next());
    }
  }
};

std::vector<Element> resultElements(const Program &program) {
  std::vector<Element> elements{Element::I32};
  walk(program.body, [&](const Node &node) {
    for (ValueId id : node.results)
      if (!isConstant(node.op))
        elements.insert(elements.end(), 3, program.types[id].element);
  });
  return elements;
}

} // namespace

std::optional<Case> sweepValues(const Case &testCase, int64_t rows,
                                Random &random,
                                llvm::ArrayRef<Tensor> constants) {
  std::optional<Batch> batch = Batch::of(testCase);
  if (!batch)
    return std::nullopt;
  Columns columns;
  if (constants.empty() && batch->bits() <= kFullSweepBits &&
      batch->rowSize() == 1) {
    columns = batch->enumerate(0, int64_t(1) << batch->bits());
  } else {
    std::vector<Domain> domains = argumentDomains(testCase);
    std::vector<Element> others = resultElements(testCase.program);
    for (auto [index, position] : llvm::enumerate(batch->varied())) {
      ValueDrawer drawer{batch->elementOf(index), domains[position], others,
                         constants, random};
      bool hasPartner =
          index > 0 && batch->elementOf(index - 1) == drawer.element;
      std::vector<int64_t> column(llvm::divideCeil(rows, batch->rowSize()));
      for (auto [row, word] : llvm::enumerate(column))
        word = drawer.draw(hasPartner ? std::optional(columns.back()[row])
                                      : std::nullopt);
      columns.push_back(std::move(column));
    }
  }
  std::optional<Batch::Filled> filled = batch->fill(std::move(columns));
  return filled ? std::optional(std::move(filled->testCase)) : std::nullopt;
}

std::vector<Tensor> varyInputs(const Case &testCase, Random &random,
                               llvm::ArrayRef<Tensor> constants) {
  const Program &program = testCase.program;
  llvm::BitVector fixed(program.types.size());
  bool loops = false;
  walk(program.body, [&](const Node &node) {
    loops |= node.op == Op::WhileLoop;
    for (auto [index, id] : llvm::enumerate(node.operands))
      if (operandInfo(node.op, index).role != Role::Data)
        fixed.set(id);
  });
  std::vector<Element> others = resultElements(program);
  std::vector<Tensor> inputs = testCase.inputs;
  for (auto [input, id, domain] :
       llvm::zip(inputs, program.body.arguments, argumentDomains(testCase))) {
    if (fixed[id] || (loops && input.size() == 1))
      continue;
    Element element = input.element();
    bool isHard = !constants.empty() || random.chance(0.2);
    input = drawTensor(element, input.shape(),
                       isHard ? Flavor::Small : drawFlavor(0.5, random), domain,
                       random);
    if (!isHard || domain.distinct)
      continue;
    std::vector<int64_t> words = input.expandedWords();
    for (int64_t &word : words)
      if (random.chance(0.6))
        word = ValueDrawer{element, domain, others, constants, random}.draw(
            std::nullopt);
    input = Tensor::ofWords(element, input.shape(), std::move(words));
  }
  return inputs;
}

} // namespace tosafuzz
