#include "tosa/spec/Legality.h"

#include "tosa/ops/Site.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {
namespace {

/// Whether one tensor can have both shapes.
bool agree(const Known &a, const Known &b) {
  if (a.rank() != b.rank())
    return false;
  for (size_t i = 0; i < a.shape.size(); ++i)
    if (a.dim(i) != b.dim(i))
      return false;
  return true;
}

bool hasEmptyDimension(const Type &type) {
  return type.element != Element::Index &&
         llvm::any_of(type.shape, [](int64_t size) {
           return size < 1 && size != kDynamic;
         });
}

/// Goes through a program with the declared types.
class Checker {
public:
  Checker(const Program &program, const Target &target)
      : program(program), target(target), facts(program.types.size()) {}

  Legality run() {
    for (const Variable &variable : program.variables)
      checkVariable(variable);
    checkGraph(program.body, nullptr, 0);
    checkInterface();
    if (!legality.violations.empty())
      legality.conformance = Conformance::Illegal;
    else if (!legality.departures.empty())
      legality.conformance = Conformance::BeyondSpec;
    return std::move(legality);
  }

private:
  struct Facts {
    const Graph *graph = nullptr;
    const Node *definition = nullptr;
    std::optional<Tensor> value;
  };

  /// `describe` is called only for the first departure, as most programs that
  /// have one have many.
  void noteDeparture(Departure departure,
                     llvm::function_ref<std::string()> describe) {
    if (legality.departures.empty())
      legality.reason = describe();
    if (!llvm::is_contained(legality.departures, departure))
      legality.departures.push_back(departure);
  }

  void noteType(const Type &type, std::optional<Op> op) {
    auto noteIf = [&](bool departs, Departure::Kind kind) {
      if (departs)
        noteDeparture({kind, op}, [&] { return "the type " + toString(type); });
    };
    noteIf(!type.ranked, Departure::Kind::HiddenRank);
    noteIf(type.ranked && !type.isStatic(), Departure::Kind::HiddenSize);
    noteIf(!type.quantized.empty(), Departure::Kind::QuantizedType);
    noteIf(!type.encoding.empty(), Departure::Kind::Encoding);
    noteIf(isBeyondSpec(type.element, target.version),
           Departure::Kind::ElementType);
  }

  void noteUses(const Graph &graph, const ValueIds &ids, const Node *owner) {
    for (ValueId id : ids)
      if (facts[id].graph != &graph)
        noteDeparture({Departure::Kind::OuterValue, owner->op}, [] {
          return "a region that uses a value from outside it";
        });
  }

  void noteRow(const Site &site) {
    Op op = site.node.op;
    if (site.row->isBeyondSpec(target.version)) {
      Departure::Kind kind = Departure::Kind::TypeRow;
      if (infoOf(op).family == Family::Foreign)
        kind = Departure::Kind::OtherDialect;
      else if (isBeyondSpec(op, target.version))
        kind = Departure::Kind::Operator;
      noteDeparture({kind, op}, [&] {
        return nameOf(op).str() + " " + toString(op, *site.row);
      });
    }
    if (site.beyondSpec)
      noteDeparture({site.beyondSpec->kind, op}, [&] {
        return (nameOf(op) + " with " + site.beyondSpec->text).str();
      });
  }

  /// Copies the rules that the site found broken into the result.
  void collect(const Site &site, std::optional<Op> op) {
    auto keep = [&](const std::optional<Violation> &violation,
                    std::vector<Violation> &list) {
      if (violation)
        list.emplace_back(*violation).op = op;
    };
    keep(site.violation, legality.violations);
    keep(site.unpredictable, legality.unpredictable);
    keep(site.overLevel, legality.overLevel);
  }

  void checkInterface() {
    const Graph &body = program.body;
    for (ValueId id : body.arguments)
      noteType(program.types[id], std::nullopt);
    Node none;
    Site site(program, none, &target);
    for (ValueId id : llvm::concat<const ValueId>(body.arguments, body.results))
      if (program.types[id].element == Element::Index)
        site.errorIf(true, "graph.tensors", toString(program.types[id]));
    collect(site, std::nullopt);
  }

  void checkVariable(const Variable &variable) {
    Node node{Op::VariableRead};
    Site site(program, node, &target);
    Known declared = knownOf(variable.type);
    const std::string &name = variable.name;
    site.errorIf(&*std::ranges::find(program.variables, name,
                                     &Variable::name) != &variable,
                 "variable.declared", name);
    site.errorIf(hasEmptyDimension(variable.type), "size.positive", name);
    site.errorIf(variable.initial &&
                     (variable.initial->element() != declared.element ||
                      !variable.type.admits(variable.initial->shape())),
                 "variable.type", name);
    const std::vector<Row> &rows = infoOf(node.op).rows;
    auto row = std::ranges::find(rows, declared.element, &Row::result);
    site.errorIf(row == rows.end(), "type.row", name);
    if (row != rows.end() && row->isBeyondSpec(target.version))
      noteDeparture({Departure::Kind::TypeRow}, [&] {
        return "a variable of " + nameOf(declared.element).str();
      });
    else if (row != rows.end())
      site.errorIf(!row->isIn(target), "target.row", name);
    site.levelCheck(declared);
    noteType(variable.type, std::nullopt);
    collect(site, std::nullopt);
  }

  /// `owner` is the operator whose region the graph is, or null.
  void checkGraph(const Graph &graph, const Node *owner, int64_t depth) {
    for (ValueId id : graph.arguments) {
      facts[id].graph = &graph;
      if (owner)
        noteType(program.types[id], owner->op);
    }
    for (const Node &node : graph.nodes) {
      if (owner)
        noteUses(graph, node.operands, owner);
      checkNode(node, depth);
      for (const Graph &region : node.regions)
        checkGraph(region, &node, depth + (node.op == Op::Call ? 0 : 1));
      for (ValueId id : node.results) {
        facts[id].graph = &graph;
        facts[id].definition = &node;
        noteType(program.types[id], node.op);
      }
    }
    if (owner)
      noteUses(graph, graph.results, owner);
  }

  void checkNode(const Node &node, int64_t depth) {
    Site site(program, node, &target);
    for (ValueId id : node.operands) {
      site.in.push_back(knownOf(program.types[id]));
      site.in.back().value = facts[id].value ? &*facts[id].value : nullptr;
    }
    site.check();
    if (!site.violation && node.regions.empty())
      checkResults(site);
    else if (!site.violation)
      checkRegions(site, depth);
    checkConstantOperands(site);

    collect(site, node.op);
    if (site.violation)
      return;
    noteRow(site);
    if (isConstant(node.op))
      facts[node.results[0]].value = *node.attrs.tensor(Attr::Values);
    else if (site.value)
      facts[node.results[0]].value = std::move(site.value);
  }

  void checkResults(Site &site) {
    for (ValueId id : site.node.results) {
      const Type &type = program.types[id];
      Known declared = knownOf(type);
      Known actual{type.element, site.result.has_value()};
      if (site.result)
        actual.shape = *site.result;
      if (!agree(declared, actual))
        site.errorIf(true,
                     declared.rank() != actual.rank()
                         ? RuleName("result.rank")
                         : RuleName("result.shape"),
                     "declared " + toString(type) + ", but it is " +
                         toString(Type{type.element, *site.result}));
      site.errorIf(hasEmptyDimension(type), "size.positive");
    }
    if (infoOf(site.node.op).family == Family::Foreign)
      return;
    for (const Known &operand : site.in)
      site.levelCheck(operand);
    for (ValueId id : site.node.results)
      site.levelCheck(knownOf(program.types[id]));
  }

  bool match(llvm::ArrayRef<ValueId> a, llvm::ArrayRef<ValueId> b) const {
    return llvm::equal(a, b, [&](ValueId x, ValueId y) {
      const Type &one = program.types[x], &other = program.types[y];
      return one.element == other.element &&
             agree(knownOf(one), knownOf(other));
    });
  }

  void checkRegions(Site &site, int64_t depth) {
    const Node &node = site.node;
    llvm::ArrayRef<ValueId> inputs = node.operands;
    if (node.op == Op::CondIf)
      inputs = inputs.drop_front();
    bool loops = node.op == Op::WhileLoop;
    site.errorIf(loops && !match(inputs, node.results), "result.shape");
    for (const Graph &region : node.regions) {
      site.errorIf(!match(inputs, region.arguments), "region.arguments");
      if (loops && &region == &node.regions.front())
        checkLoopCondition(site, region);
      else
        site.errorIf(!match(region.results, node.results) ||
                         (loops && !match(region.results, inputs)),
                     "region.results");
    }
    for (ValueId id : node.results)
      site.errorIf(hasEmptyDimension(program.types[id]), "size.positive");
    if (node.op == Op::Call)
      return;
    site.levelCheck(depth + 1, &Limits::nesting, "level.nesting");
    // No limit is stated for the ranks in a list, but size binds every tensor.
    for (ValueId id : llvm::concat<const ValueId>(node.operands, node.results))
      site.sizeCheck(knownOf(program.types[id]));
  }

  void checkLoopCondition(Site &site, const Graph &region) {
    site.errorIf(region.results.size() != 1, "condition.size");
    for (ValueId id : region.results) {
      Known condition = knownOf(program.types[id]);
      for (Size size : condition.dims())
        site.errorIf(size != 1, "condition.size");
      site.errorIf(condition.element != Element::Bool, "condition.type");
    }
  }

  void checkConstantOperands(Site &site) {
    for (auto [index, id] : llvm::enumerate(site.node.operands)) {
      const OperandInfo &operand = operandInfo(site.node.op, index);
      const Node *source = facts[id].definition;
      if (source && isConstant(source->op))
        continue;
      site.errorIf(operand.role == Role::Parameter &&
                       (operand.meaning == Meaning::Count ||
                        !target.has(Feature::Dynamic)),
                   "operand.constant", operand.name);
      site.errorIf(operand.role == Role::Shape &&
                       !(source && infoOf(source->op).family == Family::Shape),
                   "operand.resolvable", operand.name);
    }
  }

  const Program &program;
  const Target &target;
  std::vector<Facts> facts;
  Legality legality;
};

} // namespace

llvm::StringRef nameOf(Departure::Kind kind) {
  switch (kind) {
  case Departure::Kind::HiddenSize:
    return "hidden-size";
  case Departure::Kind::HiddenRank:
    return "hidden-rank";
  case Departure::Kind::QuantizedType:
    return "quantized-type";
  case Departure::Kind::Encoding:
    return "encoding";
  case Departure::Kind::ElementType:
    return "element-type";
  case Departure::Kind::TypeRow:
    return "type-row";
  case Departure::Kind::Operator:
    return "operator";
  case Departure::Kind::OtherDialect:
    return "other-dialect";
  case Departure::Kind::InferredSize:
    return "inferred-size";
  case Departure::Kind::ValueRange:
    return "value-range";
  case Departure::Kind::OuterValue:
    return "outer-value";
  }
  llvm_unreachable("every kind is handled above");
}

Legality checkProgram(const Program &program, const Target &target) {
  return Checker(program, target).run();
}

Target defaultTargetOf(const Program &program, Level level) {
  SpecVersion version = kSpec1_0;
  walk(program.body, [&](const Node &node) {
    if (infoOf(node.op).rows.back().isNew)
      if (const Row *row = rowOf(program, node); row && row->isNew)
        version = kSpec1_1Draft;
  });
  return {featuresIn(version), level, version};
}

const Row *rowOf(const Program &program, const Node &node) {
  const OpInfo &info = infoOf(node.op);
  if (info.regions != 0)
    return &info.rows.front();
  if (!info.variadic && node.operands.size() != info.operands.size())
    return nullptr;
  llvm::SmallVector<Element, 8> operands;
  for (ValueId id : node.operands)
    operands.push_back(program.types[id].element);
  if (node.op == Op::Rescale) {
    if (operands[1] !=
        (node.attrs.flag(Attr::Scale32) ? Element::I32 : Element::I16))
      return nullptr;
    operands[1] = Element::I32;
  }
  std::optional<Element> accumulator = node.attrs.element(Attr::AccType);
  auto matches = [&](const Row &row) {
    for (ValueId id : node.results)
      if (program.types[id].element != row.result)
        return false;
    for (size_t i = 0; i < operands.size(); ++i)
      if (operands[i] != row.operands[info.variadic ? 0 : i])
        return false;
    return !row.accumulator || row.accumulator == accumulator;
  };
  auto found = llvm::find_if(info.rows, matches);
  return found == info.rows.end() ? nullptr : &*found;
}

} // namespace tosafuzz
