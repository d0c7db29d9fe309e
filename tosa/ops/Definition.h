// The table of operators, which each family's file adds its own to.

#pragma once

#include "tosa/spec/Operators.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace tosafuzz {

class Call;
class Site;

using Needs = llvm::SmallVector<Features, 2>;

/// An element type, and what a target must have to use it.
struct Typed {
  /// With the profile or extension that brings the type.
  Typed(Element element);
  Typed(Element element, Needs needs)
      : element(element), needs(std::move(needs)) {}

  Element element;
  Needs needs;
};
using TypeList = std::vector<Typed>;

/// All of the features.
inline Needs with(std::initializer_list<Feature> features) {
  return {featuresOf(features)};
}
Needs eitherProfile();
TypeList inEitherProfile(std::initializer_list<Element> elements);
TypeList beyondSpec(std::initializer_list<Element> elements);
/// f16, bf16 and f32, and f64 beyond the specification.
TypeList floats();
TypeList fp8s();
/// The types that only the operators that move data share.
TypeList storageTypes();
TypeList operator+(TypeList a, const TypeList &b);

inline OperandInfo zeroPoint(llvm::StringRef name) {
  return {name, Role::Parameter, Meaning::ZeroPoint};
}

struct Definition {
  OpInfo info;
  /// States the static rules and the result shape.
  void (*check)(Site &) = nullptr;
  /// Computes the results. Null where the evaluator itself does.
  void (*run)(Call &) = nullptr;

  Definition &attrs(std::vector<Attr> attrs);
  Definition &variadic();
  Definition &results(std::optional<unsigned> count);
  Definition &row(Row row);
  /// One row per type, which the result and all tensor operands share. `adjust`
  /// changes those that do not.
  Definition &rows(const TypeList &types,
                   llvm::function_ref<void(Row &)> adjust = nullptr);
};

class Table {
public:
  /// Adds every family.
  Table();

  Definition &add(Op op, Family family, std::vector<OperandInfo> operands,
                  void (*check)(Site &), void (*run)(Call &));
  Definition &operator[](Op op) { return definitions[static_cast<size_t>(op)]; }
  const Definition &operator[](Op op) const {
    return definitions[static_cast<size_t>(op)];
  }

private:
  std::vector<Definition> definitions;
};

const Definition &definitionOf(Op op);

} // namespace tosafuzz
