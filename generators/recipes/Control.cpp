// Recipes for regions and variables. A region's body grows like any graph, and
// is then steered back to the types that the region must give.

#include "generators/recipes/Recipes.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {
namespace {

using MaybeValues = std::optional<ValueIds>;

Shape drawConditionShape(Builder &b) {
  return Shape(b.style.shapedConditions ? b.random.pick({0, 1, 1, 1, 2, 4}) : 0,
               1);
}

ValueIds drawCarried(Builder &b, ValueId input) {
  ValueIds values{input};
  while (values.size() < 4 && b.random.chance(0.4)) {
    // With values of one type, a mix-up of their order passes the verifier.
    if (b.random.chance(0.5))
      values.push_back(drawOperand(b, b.element(input), b.shape(input)));
    else if (MaybeValue more = b.random.chance(0.5) ? b.pick() : freshValue(b))
      values.push_back(*more);
  }
  b.random.shuffle(values);
  return values;
}

std::vector<Type> typesOf(const Builder &b, const ValueIds &values) {
  std::vector<Type> types;
  for (ValueId id : values)
    types.push_back({b.element(id), b.shape(id)});
  return types;
}

/// Grows a few operators, and gives values of the wanted types.
ValueIds growBody(Builder &b, llvm::ArrayRef<Type> wanted) {
  growOperators(b, b.random.pick({0, 1, 1, 1, 2, 3}));
  ValueIds results;
  for (const Type &type : wanted) {
    auto fits = [&](ValueId id) {
      return b.element(id) == type.element && b.shape(id) == type.shape;
    };
    MaybeValue result =
        results.empty() || b.random.chance(0.3) ? b.pick() : std::nullopt;
    if (result && (fits(*result) || b.random.chance(policy::kGlue)))
      result = b.attempt(
          [&] { return convert(b, *result, type.element, type.shape); });
    else
      result = std::nullopt;
    if (!result)
      result = b.pick([&](ValueId id) {
        return fits(id) && !llvm::is_contained(results, id);
      });
    results.push_back(result ? *result
                             : b.leaf(b.drawValues(type.element, type.shape)));
  }
  return results;
}

MaybeValue emitWithRegions(Builder &b, Node node, llvm::ArrayRef<Type> types) {
  llvm::SmallVector<Element> results;
  for (const Type &type : types)
    results.push_back(type.element);
  return b.emit(std::move(node), results);
}

/// A condition that is a leaf, or that the data decide.
ValueId drawCondition(Builder &b, ValueId input) {
  Shape shape = drawConditionShape(b);
  MaybeValue computed;
  if (b.random.chance(0.25))
    computed = b.attempt([&]() -> MaybeValue {
      Element element = b.element(input);
      MaybeValue one = convert(b, input, element, shape);
      if (!one || element == Element::Bool)
        return one;
      return emitPlain(b, Op::Greater, {*one, drawOperand(b, element, shape)},
                       Element::Bool);
    });
  return computed ? *computed : drawOperand(b, Element::Bool, shape);
}

/// Loop counters are emitted whatever the options' focus.
MaybeValue emitCounting(Builder &b, Op op, ValueId left, ValueId right) {
  return b.emit({op, {left, right}},
                op == Op::Add ? Element::I32 : Element::Bool);
}

} // namespace

MaybeValue growCondIf(Builder &b, Op op, ValueId input) {
  bool captures = b.style.captures;
  ValueIds carried = drawCarried(b, input);
  std::vector<Type> types = typesOf(b, carried);
  types.resize(b.random.between(1, types.size()));
  if (captures && b.random.chance(0.6))
    carried.clear();
  Node node{op, {drawCondition(b, input)}};
  node.operands.append(carried);
  for (int branch = 0; branch < 2; ++branch) {
    std::optional<Graph> region =
        b.region(carried, !captures, [&](const ValueIds &) -> MaybeValues {
          return growBody(b, types);
        });
    node.regions.push_back(std::move(*region));
  }
  return emitWithRegions(b, std::move(node), types);
}

MaybeValue growWhileLoop(Builder &b, Op op, ValueId input) {
  Random &random = b.random;
  Shape shape = drawConditionShape(b);
  auto number = [&](int64_t value) {
    return splatOf(Element::I32, shape, value);
  };
  int64_t start = random.pick({0, 0, 1, -2});
  int64_t step = random.pick({1, 1, 1, 2, -1});
  int64_t limit = start + step * random.pick({0, 1, 2, 2, 3, 4});

  ValueIds carried = drawCarried(b, input);
  std::vector<Type> dataTypes = typesOf(b, carried);
  size_t counter = random.below(carried.size() + 1);
  carried.insert(carried.begin() + counter, b.leaf(number(start)));

  bool isolated = !b.style.captures;
  std::optional<Graph> condition = b.region(
      carried, isolated, [&](const ValueIds &arguments) -> MaybeValues {
        ValueId high = b.leaf(number(limit));
        ValueId low = arguments[counter];
        if (step < 0)
          std::swap(high, low);
        MaybeValue going = emitCounting(b, Op::Greater, high, low);
        return going ? MaybeValues({*going}) : std::nullopt;
      });
  std::optional<Graph> body = b.region(
      carried, isolated, [&](const ValueIds &arguments) -> MaybeValues {
        ValueIds results = growBody(b, dataTypes);
        MaybeValue next = emitCounting(b, Op::Add, arguments[counter],
                                       b.constant(number(step)));
        if (!next)
          return std::nullopt;
        results.insert(results.begin() + counter, *next);
        return results;
      });
  if (!condition || !body)
    return std::nullopt;
  Node node{op, carried};
  node.regions = {std::move(*condition), std::move(*body)};
  return emitWithRegions(b, std::move(node), typesOf(b, carried));
}

MaybeValue growCall(Builder &b, Op op, ValueId input) {
  Node node{op, drawCarried(b, input)};
  std::vector<Type> types;
  std::optional<Graph> callee =
      b.region(node.operands, true, [&](const ValueIds &) -> MaybeValues {
        growOperators(b, b.random.between(1, 3));
        MaybeValue result = b.pick();
        if (!result)
          return std::nullopt;
        types = typesOf(b, {*result});
        return ValueIds{*result};
      });
  if (!callee)
    return std::nullopt;
  node.regions.push_back(std::move(*callee));
  return emitWithRegions(b, std::move(node), types);
}

MaybeValue growVariable(Builder &b, Op op, ValueId input) {
  Random &random = b.random;
  std::vector<Variable> &variables = b.program.variables;
  Type type{b.element(input), b.shape(input)};
  // Reads and writes of one variable must keep their order, so it is reused.
  auto found = llvm::find_if(variables, [&](const Variable &variable) {
    return variable.type == type;
  });
  bool writes = op == Op::VariableWrite;
  std::string name;
  if (found != variables.end() && random.chance(0.8)) {
    name = found->name;
  } else {
    Variable variable{.type = type};
    // Bufferization takes only globals that have a value.
    if (!writes || b.oracle == Oracle::Codegen ||
        b.oracle == Oracle::Optimizer || random.chance(0.6))
      variable.initial = b.drawValues(type.element, type.shape);
    name = b.addVariable(std::move(variable));
  }
  Attributes attrs;
  attrs.set(Attr::Name, name);
  auto read = [&] {
    return b.emit({Op::VariableRead, {}, {}, attrs}, type.element);
  };
  if (!writes)
    return read();
  for (ValueId value = input;;
       value = drawOperand(b, type.element, type.shape)) {
    if (random.chance(0.4))
      b.attempt(read);
    if (!b.emit({Op::VariableWrite, {value}, {}, attrs}, {}))
      return std::nullopt;
    if (!random.chance(0.35))
      return read();
  }
}

} // namespace tosafuzz
