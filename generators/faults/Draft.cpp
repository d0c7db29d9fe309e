#include "generators/faults/Draft.h"

#include "generators/faults/FaultSite.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

namespace tosafuzz {

std::optional<size_t> fixedRank(Op op) {
  switch (infoOf(op).family) {
  case Family::Convolution:
  case Family::Pooling:
  case Family::Image:
    return op == Op::Conv3D ? 5 : 4;
  case Family::MatMul:
  case Family::Fft:
  case Family::Indexing:
    return 3;
  default:
    return std::nullopt;
  }
}

std::vector<const Row *> rowsFor(Op op, const GeneratorOptions &options) {
  std::vector<const Row *> rows;
  Family family = infoOf(op).family;
  if (family == Family::Shape || family == Family::Foreign ||
      op == Op::ConstShape)
    return rows;
  for (const Row &row : infoOf(op).rows)
    if (row.isIn(options.target) &&
        (options.types.empty() || family == Family::Control ||
         llvm::is_contained(options.types, row.operands.empty()
                                               ? row.result
                                               : row.operands.front())))
      rows.push_back(&row);
  return rows;
}

static AttrValue smallestValue(Attr key, const Row &row, size_t rank) {
  switch (key) {
  case Attr::AccType:
    return row.accumulator.value_or(row.result);
  case Attr::Axis:
    return static_cast<int64_t>(rank - 1);
  case Attr::Dilation:
  case Attr::Kernel:
  case Attr::Stride:
    return Shape(rank - 2, 1);
  case Attr::Pad:
  case Attr::OutPad:
    return Shape(2 * (rank - 2), 0);
  case Attr::Perms: {
    Shape perms(rank);
    std::iota(perms.begin(), perms.end(), 0);
    return perms;
  }
  case Attr::MinVal:
  case Attr::MaxVal:
    return zerosOf({row.result});
  case Attr::Scale32:
    return row.operands.front() != Element::I48;
  case Attr::Mode:
    return std::string(isFloat(row.result) || row.result == row.operands.front()
                           ? "NEAREST_NEIGHBOR"
                           : "BILINEAR");
  default:
    if (infoOf(key).kind == AttrKind::Flag)
      return false;
    return Attributes().text(key).str();
  }
}

Draft smallestDraft(Op op, const Row &row, size_t rank) {
  const OpInfo &info = infoOf(op);
  Shape ones(rank, 1);
  Draft draft{op, &row, {}, ones};
  for (const OperandInfo &operand : info.operands)
    draft.operands.push_back(operand.role == Role::Parameter ? Shape{1} : ones);
  if (info.family != Family::Data && info.family != Family::Variable)
    for (Attr key : info.attrs)
      draft.attrs.set(key, smallestValue(key, row, rank));
  if (info.family == Family::Convolution)
    draft.operands[2] = {1};
  else if (info.family == Family::Indexing)
    draft.operands[1] = {1, 1};
  else if (info.family == Family::Pooling && isNew(op))
    llvm::copy(std::array<Shape, 3>{{{1, 1}, {1, 1}, {0, 0, 0, 0}}},
               draft.operands.end() - 3);
  else if (op == Op::ArgMax)
    draft.result.pop_back();
  else if (op == Op::Table)
    draft.operands[1] = {row.operands.front() == Element::I8 ? 256 : 513};
  else if (op == Op::Pad)
    draft.operands[1].assign(2 * rank, 0);
  else if (op == Op::Slice)
    draft.operands[1].assign(rank, 0);
  else if (op == Op::Resize)
    draft.operands = {ones, ones, {0, 0}, {0, 0}};
  return draft;
}

ValueId addConstant(Program &program, Graph &graph, const Tensor &values) {
  return graph.nodes.emplace_back(makeConstant(program, values)).results[0];
}

static ValueId addOperand(Program &program, const Draft &draft, size_t index) {
  const Shape &shape = draft.operands[index];
  Role role = operandInfo(draft.op, index).role;
  if (role == Role::Shape)
    return addConstant(program, program.body,
                       Tensor::ofInts(Element::Index,
                                      {static_cast<int64_t>(shape.size())},
                                      {shape.begin(), shape.end()}));
  llvm::ArrayRef<Element> elements = draft.row->operands;
  Type type{elements[std::min(index, elements.size() - 1)], shape};
  if (role == Role::Data)
    return program.body.arguments.emplace_back(program.addValue(type));
  if (operandInfo(draft.op, index).meaning == Meaning::Count)
    return addConstant(program, program.body,
                       Tensor::ofInts(type.element, shape, {1}));
  bool isRescale = draft.op == Op::Rescale;
  if (isRescale && index == 1 && !draft.attrs.flag(Attr::Scale32))
    type.element = Element::I16;
  return addConstant(program, program.body,
                     isRescale && index == 2
                         ? Tensor::ofInts(type.element, shape, {30})
                         : zerosOf(type));
}

Program toProgram(const Draft &draft) {
  Program program;
  Node node{draft.op, {}, {}, draft.attrs};
  for (size_t i = 0; i < draft.operands.size(); ++i)
    node.operands.push_back(addOperand(program, draft, i));
  Type type{draft.row->result, draft.result};
  if (draft.op == Op::Const)
    node.attrs.set(Attr::Values, zerosOf(type));
  if (draft.family() == Family::Variable) {
    node.attrs.set(Attr::Name, std::string("state"));
    program.variables.push_back({"state", type, zerosOf(type)});
  }
  if (draft.op != Op::VariableWrite)
    node.results.push_back(program.addValue(type));
  if (draft.family() == Family::Fft)
    node.results.push_back(program.addValue(type));
  program.body.results = node.results;
  program.body.nodes.push_back(std::move(node));
  return program;
}

} // namespace tosafuzz
