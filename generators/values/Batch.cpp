#include "generators/values/Batch.h"

#include "tosa/eval/Work.h"
#include "tosa/ir/Bits.h"
#include "tosa/spec/Legality.h"
#include "tosa/spec/TrueShapes.h"

namespace tosafuzz {

int64_t wordOfBits(Element element, uint64_t bits) {
  int64_t word = fromBits(element, bits);
  return element == Element::I4 ? std::max(word, minOf(element)) : word;
}

std::optional<Batch> Batch::of(const Case &testCase) {
  const Program &program = testCase.program;
  llvm::BitVector isParameter(program.types.size());
  bool isUniform = true;
  for (const Node &node : program.body.nodes) {
    if (node.op != Op::Const && node.op != Op::Identity &&
        !isElementwise(infoOf(node.op).family))
      return std::nullopt;
    isUniform &= !node.attrs.flag(Attr::PerChannel);
    for (auto [index, id] : llvm::enumerate(node.operands))
      if (operandInfo(node.op, index).role != Role::Data)
        isParameter.set(id);
  }
  for (const Node &node : program.body.nodes)
    if (node.op == Op::Const && !isParameter[node.results[0]])
      isUniform &= node.attrs.tensor(Attr::Values)->isSplat();
  auto shapes =
      llvm::expectedToOptional(trueShapes(program, argumentShapes(testCase)));
  if (!shapes || testCase.inputs.size() != program.body.arguments.size())
    return std::nullopt;

  Batch batch;
  batch.pattern = testCase;
  Program &widened = batch.pattern.program;
  for (auto [id, type] : llvm::enumerate(widened.types)) {
    if (isParameter[id])
      continue;
    type.ranked = true;
    type.shape = isUniform ? Shape() : (*shapes)[id];
    type.shape.insert(type.shape.begin(), 1);
    batch.elementsInRow =
        std::max(batch.elementsInRow, elementCount(type.shape));
  }
  for (Node &node : widened.body.nodes)
    if (node.op == Op::Const && !isParameter[node.results[0]])
      node.attrs.set(Attr::Values,
                     node.attrs.tensor(Attr::Values)
                         ->reshaped(widened.types[node.results[0]].shape));
  for (auto [position, id] : llvm::enumerate(program.body.arguments))
    if (!isParameter[id])
      batch.positions.push_back(position);
  if (batch.positions.empty())
    return std::nullopt;
  std::optional<Case> trial =
      batch.withRows(Columns(batch.positions.size(), {0, 0}));
  if (!trial || !checkProgram(trial->program, trial->target).isLegal())
    return std::nullopt;
  return batch;
}

unsigned Batch::bits() const {
  unsigned bits = 0;
  for (size_t position : positions)
    bits += bitWidth(pattern.inputs[position].element());
  return bits;
}

Columns Batch::enumerate(uint64_t first, int64_t count) const {
  Columns columns(positions.size());
  unsigned shift = 0;
  for (auto [index, column] : llvm::enumerate(columns)) {
    Element element = elementOf(index);
    column.resize(count);
    for (int64_t row = 0; row < count; ++row)
      column[row] = int64_t((first + row) >> shift);
    loadBits(element, reinterpret_cast<const char *>(column.data()),
             sizeof(int64_t), column);
    if (element == Element::I4)
      llvm::replace(column, minOf(element) - 1, minOf(element));
    shift += bitWidth(element);
  }
  return columns;
}

std::optional<Case> Batch::withRows(Columns columns) const {
  Case testCase = pattern;
  Program &program = testCase.program;
  for (auto [position, column] : llvm::zip(positions, columns)) {
    Type &type = program.types[program.body.arguments[position]];
    int64_t copies = elementCount(type.shape);
    type.shape[0] = std::ssize(column);
    if (copies > 1)
      for (int64_t word : std::exchange(column, {}))
        column.insert(column.end(), copies, word);
    testCase.inputs[position] =
        Tensor::ofWords(type.element, type.shape, std::move(column));
  }
  if (llvm::errorToBool(updateShapes(program, argumentShapes(testCase))))
    return std::nullopt;
  return testCase;
}

/// The words of the rows that `wanted` picks.
static Columns columnsOf(const Case &testCase, llvm::ArrayRef<size_t> positions,
                         const llvm::BitVector &wanted) {
  Columns columns;
  for (size_t position : positions) {
    const Tensor &input = testCase.inputs[position];
    int64_t copies = input.size() / wanted.size();
    std::vector<int64_t> &column = columns.emplace_back();
    for (unsigned row : wanted.set_bits())
      column.push_back(input.intAt(row * copies));
  }
  return columns;
}

std::optional<Batch::Filled> Batch::fill(Columns columns, bool nominal) const {
  llvm::BitVector unpredictable(columns.front().size());
  std::optional<Case> testCase = withRows(std::move(columns));
  if (!testCase)
    return std::nullopt;
  Evaluation evaluation =
      evaluate(testCase->program, testCase->inputs,
               {.nominal = nominal, .unpredictableRows = &unpredictable});
  if (evaluation.stop || unpredictable.all())
    return std::nullopt;
  if (unpredictable.any())
    return fill(columnsOf(*testCase, positions, unpredictable.flip()), nominal);
  return Filled{std::move(*testCase), std::move(evaluation),
                unpredictable.size()};
}

std::optional<Case> Batch::rowOf(const Filled &filled, int64_t row) const {
  return withRows(columnsOf(filled.testCase, positions,
                            llvm::BitVector(filled.rows).set(row)));
}

} // namespace tosafuzz
