#include "tosa/spec/Operators.h"

#include "tosa/ops/Definition.h"

#include <algorithm>

namespace tosafuzz {

const OpInfo &infoOf(Op op) { return definitionOf(op).info; }

bool isBeyondSpec(Op op, SpecVersion version) {
  return std::ranges::all_of(infoOf(op).rows, [&](const Row &row) {
    return row.isBeyondSpec(version);
  });
}

bool isBeyondSpec(Element element, SpecVersion version) {
  // Every type of the specification can be a constant.
  Op constant = element == Element::Index ? Op::ConstShape : Op::Const;
  return std::ranges::none_of(infoOf(constant).rows, [&](const Row &row) {
    return row.result == element && !row.isBeyondSpec(version);
  });
}

const OperandInfo &operandInfo(Op op, size_t index) {
  static constexpr OperandInfo kSurplus{"operand"};
  const OpInfo &info = infoOf(op);
  if (index < info.operands.size())
    return info.operands[index];
  return info.variadic ? info.operands.back() : kSurplus;
}

bool Row::isIn(const Target &target) const {
  Features usable = target.usableFeatures();
  return std::ranges::any_of(needsIn(target.version), [&](Features all) {
    return (usable & all) == all;
  });
}

std::string toString(Op op, const Row &row) {
  if (infoOf(op).regions != 0)
    return "any";
  std::string text;
  for (size_t i = 0; i < row.operands.size(); ++i)
    if (operandInfo(op, i).role == Role::Data)
      text += (text.empty() ? "" : ",") + nameOf(row.operands[i]).str();
  text += "->" + nameOf(row.result).str();
  return row.accumulator ? text + " acc " + nameOf(*row.accumulator).str()
                         : text;
}

} // namespace tosafuzz
