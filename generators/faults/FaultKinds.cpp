// The single faults. None knows an operator's rules: each changes one thing
// that any node may have, and checkProgram says what that broke.

#include "generators/faults/FaultSite.h"
#include "generators/faults/WrongTypes.h"
#include "tosa/spec/Operators.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <limits>

namespace tosafuzz {
namespace {

bool editOperand(FaultSite &site, size_t index, const TypeEdit &edit) {
  Type type = site.operandType(index);
  if (!edit(type))
    return false;
  site.setOperandType(index, type);
  return true;
}

bool editResult(FaultSite &site, size_t index, const TypeEdit &edit) {
  Type type = site.resultType(index);
  if (!edit(type))
    return false;
  site.setResultType(index, type);
  return true;
}

/// A change that leaves the results as they were mostly breaks their shapes,
/// which would hide whatever else it broke.
void maybeRefit(FaultSite &site, Random &random) {
  if (random.chance(0.7))
    site.refitResults();
}

bool changeOperandType(FaultSite &site, Random &random) {
  if (site.node().operands.empty())
    return false;
  size_t index = random.below(site.node().operands.size());
  if (!editOperand(site, index, drawTypeEdit(site.operandType(index), random)))
    return false;
  maybeRefit(site, random);
  return true;
}

bool changeResultType(FaultSite &site, Random &random) {
  if (site.node().results.empty())
    return false;
  size_t index = random.below(site.node().results.size());
  return editResult(site, index, drawTypeEdit(site.resultType(index), random));
}

/// Changes a size, rank or element type wherever the node has it, so that its
/// operands and results still agree with each other.
bool changeTypeThroughout(FaultSite &site, Random &random) {
  if (site.node().operands.empty() || !site.node().regions.empty())
    return false;
  Type model = site.operandType(
      random.chance(0.7) ? 0 : random.below(site.node().operands.size()));
  TypeEdit edit = drawTypeEdit(model, random);
  bool changed = false;
  for (size_t i = 0; i < site.node().operands.size(); ++i) {
    // A zero point may share its shape with the data by chance alone.
    Type type = site.operandType(i);
    if (operandInfo(site.node().op, i).role == Role::Parameter && edit(type) &&
        type.element == site.operandType(i).element && random.chance(0.8))
      continue;
    changed |= editOperand(site, i, edit);
  }
  for (size_t i = 0; i < site.node().results.size(); ++i)
    changed |= editResult(site, i, edit);
  Type bound{model.element};
  for (Attribute &entry : site.node().attrs.entries)
    if (auto *value = std::get_if<Tensor>(&entry.value))
      if (Type type = value->type();
          type == bound && edit(type) && type.shape.empty())
        *value = refill(*value, type);
  maybeRefit(site, random);
  return changed;
}

/// A value near `value`, or near a bound that a rule might derive from the
/// node's sizes and other integers.
int64_t otherInteger(int64_t value, const FaultSite &site,
                     llvm::ArrayRef<int64_t> siblings, Random &random) {
  Shape landmarks(siblings);
  for (size_t i = 0; i < site.node().operands.size(); ++i) {
    Shape shape = site.operandType(i).shape;
    landmarks.append(shape);
    landmarks.push_back(static_cast<int64_t>(shape.size()));
  }
  for (const Attribute &entry : site.node().attrs.entries)
    landmarks.append(Shape(site.node().attrs.ints(entry.key)));
  int64_t landmark = landmarks.empty() ? 2 : random.pick(landmarks);
  value = std::clamp<int64_t>(value, INT32_MIN, INT32_MAX);
  landmark = std::clamp<int64_t>(landmark, -(1 << 20), 1 << 20);
  int64_t other = random.pick<int64_t>({value - 1, value + 1, 0, -1, landmark,
                                        landmark, landmark + 1, -landmark});
  return other == value ? value + 1 : other;
}

/// Changes one entry. Its neighbour may make up for it, as the pads on the two
/// sides of an axis can, which keeps the result's shape right.
void changeEntry(Shape &values, const FaultSite &site, Random &random) {
  size_t index = random.below(values.size());
  int64_t old = std::clamp<int64_t>(values[index], INT32_MIN, INT32_MAX);
  values[index] = otherInteger(old, site, values, random);
  if ((index ^ 1) < values.size() && random.chance(0.35))
    values[index ^ 1] =
        std::clamp<int64_t>(values[index ^ 1], INT32_MIN, INT32_MAX) + old -
        values[index];
}

Tensor otherBound(const Tensor &bound, Random &random) {
  Element element = bound.element();
  if (random.chance(0.25))
    return refill(bound, {otherElement(element, random), bound.shape()});
  if (!isFloat(element))
    return Tensor::ofInts(element, bound.shape(),
                          {random.pick({minOf(element), maxOf(element)})});
  using Double = std::numeric_limits<double>;
  return Tensor::ofFloats(
      element, bound.shape(),
      random.pick({Double::quiet_NaN(), Double::quiet_NaN(), Double::infinity(),
                   -Double::infinity(), 100.0, -100.0}));
}

bool changeAttribute(FaultSite &site, Random &random) {
  llvm::ArrayRef<Attr> keys = infoOf(site.node().op).attrs;
  if (keys.empty() || isConstant(site.node().op))
    return false;
  Attr key = random.pick(keys);
  Attributes &attrs = site.node().attrs;
  switch (infoOf(key).kind) {
  case AttrKind::Flag:
    attrs.set(key, !attrs.flag(key));
    // This flag also gives the multiplier its type.
    if (key == Attr::Scale32 && site.node().operands.size() > 1 &&
        random.chance(0.8))
      site.setOperandType(1, {attrs.flag(key) ? Element::I32 : Element::I16,
                              site.operandType(1).shape});
    break;
  case AttrKind::Int:
    attrs.set(key, otherInteger(attrs.integer(key), site, {}, random));
    break;
  case AttrKind::Ints: {
    Shape values(attrs.ints(key));
    if (values.empty() || random.chance(0.06))
      values.push_back(static_cast<int64_t>(values.size()));
    else if (random.chance(0.06))
      values.pop_back();
    else
      changeEntry(values, site, random);
    attrs.set(key, values);
    break;
  }
  case AttrKind::Text: {
    llvm::ArrayRef<llvm::StringLiteral> keywords = infoOf(key).keywords;
    std::string text = keywords.empty() ? attrs.text(key).str() + "_other"
                                        : random.pick(keywords).str();
    if (text == attrs.text(key))
      return false;
    attrs.set(key, text);
    break;
  }
  case AttrKind::Element:
    attrs.set(key,
              otherElement(attrs.element(key).value_or(Element::F32), random));
    break;
  case AttrKind::Tensor:
    if (!attrs.tensor(key))
      return false;
    attrs.set(key, otherBound(*attrs.tensor(key), random));
    break;
  }
  maybeRefit(site, random);
  return true;
}

/// An operand that is not ordinary data.
std::optional<size_t> pickParameter(const FaultSite &site, Random &random) {
  llvm::SmallVector<size_t> indices;
  for (size_t i = 0; i < site.node().operands.size(); ++i)
    if (operandInfo(site.node().op, i).role != Role::Data)
      indices.push_back(i);
  if (indices.empty())
    return std::nullopt;
  return random.pick(indices);
}

bool changeConstantOperand(FaultSite &site, Random &random) {
  std::optional<size_t> index = pickParameter(site, random);
  std::optional<Tensor> old =
      index ? site.constantOperand(*index) : std::nullopt;
  if (!old || old->size() == 0)
    return false;
  Element element = old->element();
  if (isFloat(element)) {
    site.setOperandValues(
        *index, Tensor::ofFloats(element, old->shape(),
                                 random.pick({1.0, -1.0, 0.5, -0.0})));
    return true;
  }
  std::vector<int64_t> words = old->expandedWords();
  Shape values(words.begin(), words.end());
  if (element != Element::Index && random.chance(0.3))
    random.pick(values) = random.pick({minOf(element), maxOf(element)});
  else
    changeEntry(values, site, random);
  site.setOperandValues(*index,
                        refill(Tensor::ofInts(Element::I64, old->shape(),
                                              {values.begin(), values.end()}),
                               old->type()));
  maybeRefit(site, random);
  return true;
}

/// Sizes whose product is 2^64 or just above, which wraps to a small number.
bool overflowSizes(FaultSite &site, Random &random) {
  if (site.node().operands.empty() || !site.node().regions.empty())
    return false;
  Shape model = site.operandType(0).shape;
  unsigned bits = random.between(2, 62);
  Shape huge{int64_t{1} << bits,
             (int64_t{1} << (64 - bits)) + random.between(0, 1)};
  huge.resize(std::max<size_t>(model.size(), 2), 1);
  TypeEdit edit = [&](Type &type) {
    bool matches = type.shape == model && type.element != Element::Index;
    if (matches)
      type.shape = huge;
    return matches;
  };
  bool changed = false;
  for (size_t i = 0; i < site.node().operands.size(); ++i)
    if (operandInfo(site.node().op, i).role == Role::Data) {
      site.makeOperandVariable(i);
      changed |= editOperand(site, i, edit);
    }
  for (size_t i = 0; i < site.node().results.size(); ++i)
    editResult(site, i, edit);
  return changed;
}

/// Fills a shape operand with entries that cannot all hold, such as [0, -1],
/// and hides the result's sizes, so that only the operand says so.
bool scrambleShapeOperand(FaultSite &site, Random &random) {
  std::optional<size_t> index = pickParameter(site, random);
  std::optional<Tensor> old =
      index ? site.constantOperand(*index) : std::nullopt;
  if (!old || old->element() != Element::Index || old->size() == 0 ||
      site.node().results.size() != 1)
    return false;
  std::vector<int64_t> entries = old->expandedWords();
  for (int64_t &entry : entries)
    entry = random.pick<int64_t>({entry, entry, entry + 1, 0, -1, -1, -2});
  site.setOperandValues(*index,
                        Tensor::ofInts(Element::Index, old->shape(), entries));
  if (Type result = site.resultType(0); random.chance(0.5)) {
    llvm::fill(result.shape, kDynamic);
    site.setResultType(0, result);
  }
  return true;
}

/// No operator's own check ever sees its type.
bool addUnusedVariable(FaultSite &site, Random &random) {
  Element element = random.pick(allElements());
  if (element == Element::Index)
    return false;
  site.program.variables.push_back(
      {"unused", {element, {random.between(1, 3)}}});
  return true;
}

bool makeParameterVariable(FaultSite &site, Random &random) {
  std::optional<size_t> index = pickParameter(site, random);
  if (!index || (!isTensor(site.operandType(*index)) && random.chance(0.7)))
    return false;
  site.makeOperandVariable(*index);
  return true;
}

bool dropAttribute(FaultSite &site, Random &random) {
  Attributes &attrs = site.node().attrs;
  if (attrs.entries.empty() || isConstant(site.node().op))
    return false;
  attrs.erase(random.pick(attrs.entries).key);
  return true;
}

bool dropRegion(FaultSite &site, Random & /*random*/) {
  if (site.node().regions.empty())
    return false;
  site.node().regions.pop_back();
  return true;
}

bool changeOperandCount(FaultSite &site, Random &random) {
  ValueIds &operands = site.node().operands;
  if (operands.empty())
    return false;
  if (random.chance(0.5))
    operands.push_back(ValueId(operands.back()));
  else
    operands.resize(random.chance(0.8) ? operands.size() - 1 : 0);
  if (!operands.empty())
    maybeRefit(site, random);
  return true;
}

bool changeResultCount(FaultSite &site, Random &random) {
  if (site.node().results.empty())
    return false;
  if (random.chance(0.5))
    site.addResult(site.resultType(0));
  else
    site.dropLastResult();
  return true;
}

bool changeRegionSignature(FaultSite &site, Random &random) {
  if (site.node().regions.empty() || site.node().op == Op::Call)
    return false;
  Program &program = site.program;
  Graph &region = random.pick(site.node().regions);
  bool ofArguments = random.chance(0.5);
  ValueIds &ids = ofArguments ? region.arguments : region.results;
  auto addZeros = [&](const Type &type) {
    region.nodes.insert(region.nodes.begin(),
                        makeConstant(program, zerosOf(type)));
    return region.nodes.front().results.front();
  };
  if (ids.empty() || random.chance(0.15)) {
    Type type{Element::I32};
    ids.push_back(ofArguments ? program.addValue(type) : addZeros(type));
    return true;
  }
  size_t index = random.below(ids.size());
  Type old = program.types[ids[index]], type = old;
  if (!old.isStatic() || !drawTypeEdit(old, random)(type))
    return false;
  if (ofArguments)
    replaceUses(region, ids[index], addZeros(old));
  if (random.chance(0.15))
    ids.erase(ids.begin() + index);
  else
    ids[index] = ofArguments ? program.addValue(type) : addZeros(type);
  return true;
}

/// Changes the variable that the node reads or writes, and the node with it.
bool changeVariable(FaultSite &site, Random &random) {
  for (Variable &variable : site.program.variables) {
    if (variable.name != site.node().attrs.text(Attr::Name) ||
        !variable.type.isStatic())
      continue;
    TypeEdit edit = drawTypeEdit(variable.type, random);
    if (!edit(variable.type))
      return false;
    if (variable.initial)
      variable.initial = refill(*variable.initial, variable.type);
    return site.node().results.empty() ? editOperand(site, 0, edit)
                                       : editResult(site, 0, edit);
  }
  return false;
}

struct Fault {
  int weight;
  /// Returns false if the node has nothing of the sort to change.
  bool (*inject)(FaultSite &, Random &);
};

constexpr Fault kFaults[] = {
    {12, changeOperandType},     {10, changeResultType},
    {10, changeTypeThroughout},  {20, changeAttribute},
    {14, changeConstantOperand}, {2, makeParameterVariable},
    {1, changeOperandCount},     {1, changeResultCount},
    {30, changeRegionSignature}, {8, changeVariable},
    {1, dropAttribute},          {1, dropRegion},
    {1, overflowSizes},          {10, scrambleShapeOperand},
    {1, addUnusedVariable},
};

const Fault &pickFault(Random &random) {
  int total = 0;
  for (const Fault &fault : kFaults)
    total += fault.weight;
  int64_t left = random.between(1, total);
  return *llvm::find_if(
      kFaults, [&](const Fault &fault) { return (left -= fault.weight) <= 0; });
}

} // namespace

bool changeOneThing(FaultSite &site, Random &random) {
  for (int attempt = 0; attempt < 20; ++attempt)
    if (pickFault(random).inject(site, random))
      return true;
  return false;
}

} // namespace tosafuzz
