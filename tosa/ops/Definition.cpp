#include "tosa/ops/Definition.h"

#include "tosa/ops/Families.h"

#include <algorithm>

namespace tosafuzz {

using enum Element;

static Needs usualNeeds(Element element) {
  switch (element) {
  case Bool:
    return eitherProfile();
  case I8:
  case I16:
  case I32:
    return with({Feature::ProInt});
  case I4:
    return with({Feature::Int4});
  case I48:
    return with({Feature::Int16});
  case F16:
  case F32:
    return with({Feature::ProFp});
  case BF16:
    return with({Feature::Bf16});
  case F8E4M3:
    return with({Feature::Fp8E4M3});
  case F8E5M2:
    return with({Feature::Fp8E5M2});
  default:
    return {};
  }
}

Typed::Typed(Element element) : Typed(element, usualNeeds(element)) {}

Needs eitherProfile() {
  return {featuresOf({Feature::ProInt}), featuresOf({Feature::ProFp})};
}

static TypeList needing(std::initializer_list<Element> elements,
                        const Needs &needs) {
  TypeList types;
  for (Element element : elements)
    types.emplace_back(element, needs);
  return types;
}

TypeList inEitherProfile(std::initializer_list<Element> elements) {
  return needing(elements, eitherProfile());
}

TypeList beyondSpec(std::initializer_list<Element> elements) {
  return needing(elements, {});
}

TypeList floats() { return {F16, BF16, F32, F64}; }

TypeList fp8s() { return {F8E4M3, F8E5M2}; }

TypeList storageTypes() { return beyondSpec({I4, I48, I64, U8, U16, U32}); }

TypeList operator+(TypeList a, const TypeList &b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

Definition &Definition::attrs(std::vector<Attr> attrs) {
  info.attrs = std::move(attrs);
  return *this;
}

Definition &Definition::variadic() {
  info.variadic = true;
  return *this;
}

Definition &Definition::results(std::optional<unsigned> count) {
  info.results = count;
  return *this;
}

Definition &Definition::row(Row row) {
  auto place = row.isBeyondSpec()
                   ? info.rows.end()
                   : std::ranges::find_if(info.rows, [](const Row &other) {
                       return other.isBeyondSpec();
                     });
  info.rows.insert(place, std::move(row));
  return *this;
}

Definition &Definition::rows(const TypeList &types,
                             llvm::function_ref<void(Row &)> adjust) {
  for (const Typed &type : types) {
    Row uniform{.result = type.element, .needs = type.needs};
    for (const OperandInfo &operand : info.operands)
      uniform.operands.push_back(operand.role == Role::Shape ? Index
                                                             : type.element);
    if (adjust)
      adjust(uniform);
    row(std::move(uniform));
  }
  return *this;
}

Table::Table() : definitions(allOps().size()) {
  for (auto addFamily :
       {addBinaryOps, addComparisonOps, addConversionOps, addConvolutionOps,
        addDataOps, addFftOps, addForeignOps, addImageOps, addIndexingOps,
        addLayoutOps, addPoolingOps, addReductionOps, addShapeOps, addUnaryOps})
    addFamily(*this);
  addDraftRows(*this);
}

Definition &Table::add(Op op, Family family, std::vector<OperandInfo> operands,
                       void (*check)(Site &), void (*run)(Call &)) {
  return definitions[static_cast<size_t>(op)] = {
             {family, std::move(operands)}, check, run};
}

const Definition &definitionOf(Op op) {
  static const Table kTable;
  return kTable[op];
}

} // namespace tosafuzz
