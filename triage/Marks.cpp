#include "triage/Marks.h"

#include "corpus/Traits.h"
#include "tosa/spec/Operators.h"
#include <cmath>

namespace tosafuzz {
namespace {

void markAttributes(const Node &node, Marks &marks) {
  for (const Attribute &entry : node.attrs.entries) {
    llvm::ArrayRef<llvm::StringLiteral> keywords = infoOf(entry.key).keywords;
    // These two say how a result is judged or a multiplier is typed, and one
    // cause often shows under either setting.
    if (entry.key == Attr::LocalBound || entry.key == Attr::Scale32)
      continue;
    if (node.attrs.flag(entry.key))
      marks.insert(nameOf(entry.key).str());
    else if (!keywords.empty() &&
             node.attrs.text(entry.key) != keywords.front())
      marks.insert(node.attrs.text(entry.key).lower());
  }
}

llvm::StringRef classOf(Element element) {
  if (element == Element::Bool)
    return "bool";
  return isFloat(element) ? "float" : "int";
}

void markArithmetic(const Program &program, const Node &node, Marks &marks) {
  if (node.operands.empty() || node.results.empty() || !node.regions.empty())
    return;
  ValueId operand =
      node.op == Op::Select ? node.operands.back() : node.operands.front();
  std::string mark = classOf(program.types[operand].element).str();
  if (infoOf(node.op).family == Family::Conversion)
    mark += "-to-" + classOf(program.types[node.results.front()].element).str();
  marks.insert(mark);
}

void forEachCounted(const Program &program, llvm::StringRef only,
                    llvm::function_ref<void(const Node &)> visit) {
  // The guilty operator may be one that an earlier step made.
  bool isThere = false;
  walk(program.body,
       [&](const Node &node) { isThere |= nameOf(node.op) == only; });
  walk(program.body, [&](const Node &node) {
    if (!isThere || nameOf(node.op) == only || isConstant(node.op))
      visit(node);
  });
}

/// The operators that take a size of -1 for "whatever is left".
bool infersASize(const Node &node, llvm::ArrayRef<const Node *> definedBy) {
  if ((node.op != Op::Slice && node.op != Op::Reshape && node.op != Op::Tile) ||
      node.operands.empty())
    return false;
  const Node *sizes = definedBy[node.operands.back()];
  const Tensor *values = sizes ? sizes->attrs.tensor(Attr::Values) : nullptr;
  return values && llvm::is_contained(values->words(), -1);
}

} // namespace

Marks unusualFormsOf(const Program &program) {
  Marks marks;
  for (const Type &type : program.types) {
    if (!type.ranked)
      marks.insert(mark::kUnranked);
    else if (!type.isStatic())
      marks.insert(mark::kDynamic);
    if (!type.encoding.empty())
      marks.insert(mark::kEncoded);
    if (!type.quantized.empty())
      marks.insert(mark::kQuantized);
    else if (isUnsigned(type.element))
      marks.insert(mark::kUnsigned);
  }
  std::vector<const Node *> definedBy = definitions(program);
  walk(program.body, [&](const Node &node) {
    if (infersASize(node, definedBy))
      marks.insert(mark::kDynamic);
    if (formOf(&node) == OperandForm::Resource)
      marks.insert(mark::kResource);
  });
  return marks;
}

Marks settingsOf(const Program &program, llvm::StringRef only) {
  Marks marks;
  std::vector<const Node *> definedBy = definitions(program);
  forEachCounted(program, only, [&](const Node &node) {
    markAttributes(node, marks);
    for (auto [index, operand] : llvm::enumerate(node.operands))
      if (operandInfo(node.op, index).role != Role::Data &&
          !isConstant(formOf(definedBy[operand])))
        marks.insert(mark::kRuntimeParameter);
  });
  return marks;
}

Marks arithmeticOf(const Program &program, llvm::StringRef only) {
  Marks marks;
  forEachCounted(program, only, [&](const Node &node) {
    markArithmetic(program, node, marks);
  });
  return marks;
}

Marks constnessOf(const Program &program, llvm::StringRef only) {
  Marks marks;
  std::vector<const Node *> definedBy = definitions(program);
  forEachCounted(program, only, [&](const Node &node) {
    size_t data = 0;
    size_t constants = 0;
    for (auto [index, operand] : llvm::enumerate(node.operands))
      if (operandInfo(node.op, index).role == Role::Data) {
        ++data;
        constants += isConstant(formOf(definedBy[operand])) ? 1 : 0;
      }
    if (constants != 0)
      marks.insert(constants == data ? "all-constant" : "part-constant");
  });
  return marks;
}

Marks specialValuesOf(const Case &testCase) {
  Marks marks;
  auto look = [&](const Tensor &tensor) {
    if (!isFloat(tensor.element()))
      return;
    for (int64_t word : tensor.words())
      if (auto value = std::bit_cast<double>(word); !std::isfinite(value))
        marks.insert(std::isnan(value) ? mark::kNaN : mark::kInfinity);
  };
  llvm::for_each(testCase.inputs, look);
  walk(testCase.program.body, [&](const Node &node) {
    if (const Tensor *values = node.attrs.tensor(Attr::Values))
      look(*values);
  });
  return marks;
}

Marks largeSizesOf(const Program &program) {
  constexpr int64_t kSmallVector = 8;
  bool isLarge = false;
  walk(program.body, [&](const Node &node) {
    for (auto [index, id] : llvm::enumerate(node.operands))
      isLarge |= operandInfo(node.op, index).role == Role::Data &&
                 program.types[id].element != Element::Index &&
                 llvm::any_of(program.types[id].shape,
                              [](int64_t size) { return size > kSmallVector; });
  });
  return isLarge ? Marks{"large"} : Marks();
}

Marks loopKindsOf(const Program &program) {
  Marks marks;
  walk(program.body, [&](const Node &node) {
    Family family = infoOf(node.op).family;
    if (!node.regions.empty())
      marks.insert("region");
    else if (family == Family::Variable)
      marks.insert("variable");
    else if (family == Family::Layout || family == Family::Indexing ||
             family == Family::Image)
      marks.insert("move");
    else if (!isElementwise(family) && family != Family::Data &&
             family != Family::Shape && family != Family::Foreign)
      marks.insert("sum");
  });
  return marks.empty() ? Marks{"elementwise"} : marks;
}

} // namespace tosafuzz
