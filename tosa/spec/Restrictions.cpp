#include "tosa/spec/Restrictions.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace tosafuzz {

Bounds OperatorLimits::boundsOf(llvm::StringRef name) const {
  auto found = bounds.find(std::string_view(name));
  return found == bounds.end() ? Bounds() : found->second;
}

const OperatorLimits *Restrictions::find(Op op) const {
  auto found = operators.find(op);
  return found == operators.end() ? nullptr : &found->second;
}

bool Restrictions::has(Op op, const Row &row) const {
  const OperatorLimits *limits = find(op);
  return limits && llvm::is_contained(limits->rows, &row);
}

std::vector<llvm::StringRef> measuresOf(Op op) {
  using namespace measure;
  const OpInfo &info = infoOf(op);
  std::vector<llvm::StringRef> names{kRank, kSize, kElements, kBatch,
                                     kChannels};
  if (info.family == Family::Convolution)
    names.push_back(kKernel);
  if (isElementwise(info.family))
    names.push_back(kBroadcast);
  for (Attr attr : info.attrs)
    if (llvm::is_contained({AttrKind::Flag, AttrKind::Int, AttrKind::Ints},
                           infoOf(attr).kind))
      names.push_back(nameOf(attr));
  for (const OperandInfo &operand : info.operands)
    if (operand.role != Role::Data)
      names.push_back(operand.name);
  return names;
}

using Visit = llvm::function_ref<void(llvm::StringRef, int64_t)>;

static void measureType(const Type &type, Visit visit) {
  if (!type.ranked || type.element == Element::Index)
    return;
  visit(measure::kRank, std::ssize(type.shape));
  for (int64_t size : type.shape)
    if (size != kDynamic)
      visit(measure::kSize, size);
  if (type.isStatic())
    visit(measure::kElements, elementCount(type.shape));
}

static void measureAttributes(const Node &node, Visit visit) {
  for (Attr attr : infoOf(node.op).attrs) {
    AttrKind kind = infoOf(attr).kind;
    if (kind == AttrKind::Flag)
      visit(nameOf(attr), node.attrs.flag(attr) ? 1 : 0);
    else if (kind == AttrKind::Int)
      visit(nameOf(attr), node.attrs.integer(attr));
    else if (kind == AttrKind::Ints)
      for (int64_t value : node.attrs.ints(attr))
        visit(nameOf(attr), value);
  }
}

void forEachMeasure(const Program &program, const Node &node,
                    DefinitionOf definitionOf, Visit visit) {
  // A constant is measured where it is used, since a table or a zero point is
  // not held to the limits of data.
  if (isConstant(node.op))
    return;
  auto visitSize = [&](llvm::StringRef name, int64_t size) {
    if (size != kDynamic)
      visit(name, size);
  };
  Family family = infoOf(node.op).family;
  bool broadcasts = false;
  for (auto [index, id] : llvm::enumerate(node.operands)) {
    const Type &type = program.types[id];
    const OperandInfo &operand = operandInfo(node.op, index);
    const Node *source = definitionOf(id);
    if (operand.role == Role::Data) {
      measureType(type, visit);
      broadcasts |= type.shape != program.types[node.operands[0]].shape;
    } else if (source && isConstant(source->op) && !isFloat(type.element)) {
      for (int64_t value : source->attrs.tensor(Attr::Values)->words())
        visit(operand.name, value);
    }
    llvm::ArrayRef<int64_t> shape = type.shape;
    if (index == 0 && shape.size() >= 3) {
      visitSize(measure::kBatch, shape.front());
      visitSize(measure::kChannels, shape.back());
    }
    if (index == 1 && family == Family::Convolution && shape.size() >= 4)
      for (int64_t size : node.op == Op::DepthwiseConv2D
                              ? shape.take_front(2)
                              : shape.drop_front().drop_back())
        visitSize(measure::kKernel, size);
  }
  if (isElementwise(family))
    visit(measure::kBroadcast, broadcasts ? 1 : 0);
  for (ValueId id : node.results)
    measureType(program.types[id], visit);
  measureAttributes(node, visit);
}

std::string whyOutside(const Restrictions &restrictions, const Program &program,
                       const Node &node, DefinitionOf definitionOf) {
  llvm::StringRef op = nameOf(node.op);
  const OperatorLimits *limits = restrictions.find(node.op);
  if (!limits)
    return "it has no " + op.str();
  if (const Row *row = rowOf(program, node);
      row && !isConstant(node.op) && !restrictions.has(node.op, *row))
    return llvm::formatv("it has no {0} {1}", op, toString(node.op, *row));
  for (const auto &[attr, keywords] : limits->keywords)
    if (!llvm::is_contained(keywords, node.attrs.text(attr)))
      return llvm::formatv("it has no {0} with the {1} {2}", op, nameOf(attr),
                           node.attrs.text(attr));
  for (auto [index, id] : llvm::enumerate(node.operands)) {
    llvm::StringRef name = operandInfo(node.op, index).name;
    if (const Node *source = definitionOf(id);
        llvm::is_contained(limits->constants, name) &&
        !(source && isConstant(source->op)))
      return llvm::formatv("the {0} of its {1} must be constant", name, op);
  }
  std::string why;
  forEachMeasure(
      program, node, definitionOf, [&](llvm::StringRef name, int64_t value) {
        if (why.empty() && !limits->boundsOf(name).holds(value))
          why =
              llvm::formatv("it has no {0} with the {1} {2}", op, name, value);
      });
  return why;
}

std::string whyOutside(const Restrictions &restrictions,
                       const Program &program) {
  Legality legality = checkProgram(program, restrictions.target);
  if (!legality.isLegal())
    return toString(legality.violations.front());
  for (const Departure &departure : legality.departures)
    if (!llvm::is_contained(restrictions.departures, departure.kind))
      return "it takes no " + nameOf(departure.kind).str() +
             (departure.kind == Departure::Kind::TypeRow && departure.op
                  ? " beyond the specification, as " +
                        nameOf(*departure.op).str() + " has here"
                  : "");
  std::vector<const Node *> definedBy = definitions(program);
  std::string why;
  walk(program.body, [&](const Node &node) {
    if (why.empty())
      why = whyOutside(restrictions, program, node,
                       [&](ValueId id) { return definedBy[id]; });
  });
  // An argument or a constant may be returned as it is, and is then held to
  // the limits for constants.
  const OperatorLimits &limits = *restrictions.find(Op::Const);
  for (ValueId id : program.body.results) {
    if (definedBy[id] && !isConstant(definedBy[id]->op))
      continue;
    const Type &type = program.types[id];
    bool fits = llvm::any_of(limits.rows, [&](const Row *row) {
      return row->result == type.element;
    });
    measureType(type, [&](llvm::StringRef name, int64_t value) {
      fits &= limits.boundsOf(name).holds(value);
    });
    if (!fits && why.empty())
      why = "it returns no " + toString(type);
  }
  return why;
}

} // namespace tosafuzz
