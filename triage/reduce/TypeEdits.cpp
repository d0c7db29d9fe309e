// Edits of element types, and of operators within a family. They show whether a
// cause belongs to one type or operator, or is shared by many.

#include "tosa/spec/Operators.h"
#include "triage/reduce/Edits.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <map>

namespace tosafuzz {
namespace {

/// The plainest first.
constexpr Element kPlainest[] = {Element::F32, Element::I32, Element::I8,
                                 Element::I16, Element::F16};

size_t plainness(Element element) {
  return llvm::find(kPlainest, element) - kPlainest;
}

double largest(Element element) {
  return isFloat(element)
             ? llvm::APFloat::getLargest(semanticsOf(element)).convertToDouble()
             : double(maxOf(element));
}

/// The like value of another type: the extremes stay extremes.
Tensor convert(const Tensor &tensor, Element to) {
  Element from = tensor.element();
  std::vector<int64_t> words;
  for (int64_t word : tensor.words()) {
    double value = isFloat(from) ? std::bit_cast<double>(word) : double(word);
    if (std::abs(value) == largest(from) && from != Element::Bool)
      value = std::copysign(largest(to), value);
    if (isFloat(to))
      words.push_back(std::bit_cast<int64_t>(roundTo(to, value)));
    else if (!isFloat(from) && word == minOf(from) && word < 0)
      words.push_back(minOf(to));
    else if (std::isnan(value) || value <= double(minOf(to)))
      words.push_back(std::isnan(value) ? 0 : minOf(to));
    else
      words.push_back(value >= double(maxOf(to)) ? maxOf(to) : int64_t(value));
  }
  return Tensor::ofWords(to, tensor.shape(), std::move(words));
}

void retypeValue(Case &testCase, ValueId id, Element to, bool asZero = false) {
  Type &type = testCase.program.types[id];
  if (type.element == to)
    return;
  type.element = to;
  type.quantized.clear();
  if (const Tensor *leaf = leafOf(testCase, id))
    setLeaf(testCase, id,
            asZero ? Tensor::ofWords(to, leaf->shape(), {0})
                   : convert(*leaf, to));
}

Element operandElement(const Row &row, size_t index) {
  return row.operands[std::min(index, row.operands.size() - 1)];
}

/// The first row with the node's data and result types.
const Row *rowForData(const Program &program, const Node &node) {
  for (const Row &row : infoOf(node.op).rows) {
    bool fits = !row.operands.empty() &&
                (node.results.empty() ||
                 program.types[node.results[0]].element == row.result);
    for (size_t i = 0; fits && i < node.operands.size(); ++i)
      fits = operandInfo(node.op, i).role != Role::Data ||
             program.types[node.operands[i]].element == operandElement(row, i);
    if (fits)
      return &row;
  }
  return nullptr;
}

/// Gives parameters and attributes the types that go with the node's data.
void followRow(Case &testCase, Node &node) {
  const Row *row = rowForData(testCase.program, node);
  if (!row)
    return;
  for (auto [index, operand] : llvm::enumerate(node.operands)) {
    const OperandInfo &info = operandInfo(node.op, index);
    if (info.role == Role::Parameter && info.meaning != Meaning::Multiplier)
      retypeValue(testCase, operand, operandElement(*row, index),
                  info.meaning == Meaning::ZeroPoint);
  }
  if (row->accumulator)
    node.attrs.set(Attr::AccType, *row->accumulator);
  for (Attr bound : {Attr::MinVal, Attr::MaxVal})
    if (const Tensor *value = node.attrs.tensor(bound);
        value && value->element() != row->result)
      node.attrs.set(bound, convert(*value, row->result));
}

using ElementMap = std::map<Element, Element>;

/// For each conversion, whether it goes from and to booleans, integers or
/// floats.
std::vector<int> conversionClasses(const Program &program) {
  std::vector<int> classes;
  walk(program.body, [&](const Node &node) {
    if (infoOf(node.op).family == Family::Conversion)
      for (ValueId id :
           llvm::concat<const ValueId>(node.operands, node.results)) {
        Element element = program.types[id].element;
        classes.push_back(element == Element::Bool ? 0
                          : isFloat(element)       ? 1
                                                   : 2);
      }
  });
  return classes;
}

bool retype(Case &testCase, const ElementMap &map) {
  Program &program = testCase.program;
  std::vector<int> classes = conversionClasses(program);
  // Parameters follow their operator; conditions and indices keep their type.
  std::vector<bool> isFixed(program.types.size());
  walk(program.body, [&](const Node &node) {
    for (auto [index, operand] : llvm::enumerate(node.operands))
      isFixed[operand] =
          isFixed[operand] || operandInfo(node.op, index).role != Role::Data ||
          operandInfo(node.op, index).meaning == Meaning::Indices ||
          operandInfo(node.op, index).meaning == Meaning::Condition;
  });
  for (ValueId id = 0; id < program.types.size(); ++id)
    if (auto to = map.find(program.types[id].element);
        to != map.end() && !isFixed[id])
      retypeValue(testCase, id, to->second);
  for (Variable &variable : program.variables)
    if (auto to = map.find(variable.type.element); to != map.end()) {
      variable.type.element = to->second;
      if (variable.initial)
        variable.initial = convert(*variable.initial, to->second);
    }
  walk(program.body, [&](Node &node) { followRow(testCase, node); });
  // Each class of conversion is code of its own, with bugs of its own.
  return conversionClasses(program) == classes;
}

/// The change of types that takes a node to another row, if that is plainer.
std::optional<ElementMap> mapToRow(const Program &program, const Node &node,
                                   const Row &row) {
  ElementMap map;
  std::vector<size_t> before;
  std::vector<size_t> after;
  auto add = [&](ValueId id, Element to) {
    Element from = program.types[id].element;
    before.push_back(plainness(from));
    after.push_back(plainness(to));
    map.emplace(from, to);
  };
  for (auto [index, operand] : llvm::enumerate(node.operands))
    if (operandInfo(node.op, index).role == Role::Data &&
        !(index == 0 && node.op == Op::Select))
      add(operand, operandElement(row, index));
  for (ValueId result : node.results)
    add(result, row.result);
  if (after >= before)
    return std::nullopt;
  return map;
}

/// The operator that stands for all those like it.
std::optional<Op> plainestLike(Op op) {
  switch (infoOf(op).family) {
  case Family::Unary:
  case Family::Conversion:
    return Op::Abs;
  case Family::Binary:
  case Family::Comparison:
  case Family::Select:
    return op == Op::Table ? Op::Abs : Op::Add;
  case Family::Reduction:
    return op == Op::ArgMax ? std::nullopt : std::optional(Op::ReduceSum);
  default:
    return std::nullopt;
  }
}

bool swapOperator(Case &testCase, size_t position, Op op, size_t firstOperand,
                  std::optional<Element> element) {
  Node &node = nodeAt(testCase, position);
  size_t count = infoOf(op).operands.size();
  if (node.operands.size() < firstOperand + count || node.results.size() != 1)
    return false;
  node.op = op;
  node.operands =
      ValueIds(llvm::ArrayRef(node.operands).slice(firstOperand, count));
  llvm::erase_if(node.attrs.entries, [&](const Attribute &entry) {
    return !llvm::is_contained(infoOf(op).attrs, entry.key);
  });
  Element to =
      element.value_or(testCase.program.types[node.operands.back()].element);
  for (ValueId id : node.operands)
    retypeValue(testCase, id, to);
  retypeValue(testCase, node.results[0], to);
  testCase.program.types[node.results[0]].quantized =
      testCase.program.types[node.operands.back()].quantized;
  return true;
}

} // namespace

Edits typeEdits(const Case &testCase) {
  Edits edits;
  // Comparisons take the same types, so one can simply stand for another.
  forEachNode(testCase, [&](size_t position, const Node &node) {
    if (node.op == Op::Greater || node.op == Op::GreaterEqual)
      edits.emplace_back([=](Case &each) {
        nodeAt(each, position).op = Op::Equal;
        return true;
      });
  });
  const Program &program = testCase.program;
  if (llvm::any_of(program.types,
                   [](const Type &type) { return !type.quantized.empty(); }))
    edits.emplace_back([](Case &c) {
      for (Type &type : c.program.types)
        type.quantized.clear();
      return true;
    });
  std::vector<ElementMap> maps;
  auto addMap = [&](const ElementMap &map) {
    if (!llvm::is_contained(maps, map))
      maps.push_back(map);
  };
  for (Element to : kPlainest)
    for (ValueId id : llvm::concat<const ValueId>(program.body.arguments,
                                                  program.body.results))
      if (Element from = program.types[id].element;
          plainness(to) < plainness(from))
        addMap({{from, to}});
  forEachNode(testCase, [&](size_t position, const Node &node) {
    if (std::optional<Op> op = plainestLike(node.op); op && *op != node.op)
      for (std::optional<Element> element :
           {std::optional<Element>(), {Element::F32}, {Element::I32}})
        for (size_t first = 0; first < (node.op == Op::Select ? 2 : 1); ++first)
          edits.emplace_back([=](Case &c) {
            return swapOperator(c, position, *op, first, element);
          });
    if (isConstant(node.op))
      return;
    for (const Row &row : infoOf(node.op).rows)
      if (!row.operands.empty() && !row.isBeyondSpec())
        if (std::optional<ElementMap> map = mapToRow(program, node, row))
          addMap(*map);
  });
  for (const ElementMap &map : maps)
    edits.emplace_back([=](Case &c) { return retype(c, map); });
  return edits;
}

} // namespace tosafuzz
