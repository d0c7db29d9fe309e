#include "tosa/eval/Evaluator.h"

#include "tosa/eval/Work.h"
#include "tosa/ops/Call.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {
namespace {

using Values = llvm::SmallVector<Allowed, 2>;

/// For each value, the node of its own graph after which nothing reads it.
class LastUses {
public:
  explicit LastUses(const Program &program)
      : users(program.types.size()), depths(program.types.size()) {
    visit(program.body);
  }

  std::vector<const Node *> users;

private:
  void visit(const Graph &graph) {
    auto define = [&](const ValueIds &ids) {
      for (ValueId id : ids)
        depths[id] = path.size() - 1;
    };
    auto use = [&](const ValueIds &ids) {
      for (ValueId id : ids)
        users[id] = path[depths[id]];
    };
    path.push_back(nullptr);
    define(graph.arguments);
    for (const Node &node : graph.nodes) {
      path.back() = &node;
      use(node.operands);
      for (const Graph &region : node.regions)
        visit(region);
      define(node.results);
    }
    path.back() = nullptr;
    use(graph.results);
    path.pop_back();
  }

  std::vector<size_t> depths;
  llvm::SmallVector<const Node *> path;
};

} // namespace

/// One call of `step` or of `evaluate`.
class Evaluator::Run {
public:
  explicit Run(Evaluator &state) : state(state), program(*state.program) {
    state.values.resize(program.types.size());
    state.variables.resize(program.variables.size());
  }

  /// Also holds values to their declared types, frees them, and tells progress.
  void coverWholeProgram() {
    whole = true;
    if (!state.options.keepValues)
      lastUsers = LastUses(program).users;
    if (state.options.progress)
      walk(program.body,
           [&](const Node &node) { totalWork += workOf(program, node); });
  }

  /// Binds the arguments, runs the nodes, and leaves the results in `values`.
  std::optional<Stop> graph(const Graph &graph, const Node *owner,
                            Values &values) {
    if (auto stop =
            bind(graph.arguments, values, owner,
                 owner ? RuleName("region.arguments") : RuleName("input.type")))
      return stop;
    for (const Node &each : graph.nodes)
      if (auto stop = node(each))
        return stop;
    values.clear();
    for (ValueId id : graph.results)
      values.push_back(state[id]);
    return std::nullopt;
  }

  std::optional<Stop> node(const Node &node) {
    Site site(program, node);
    llvm::SmallVector<const Allowed *, 5> operands;
    for (ValueId id : node.operands) {
      const Allowed &value = state[id];
      operands.push_back(&value);
      site.in.push_back({value.element(), true, value.shape(), value.exact()});
    }
    site.check();
    if (site.violation)
      return stopFor(*site.violation);
    if (site.unpredictable)
      return stopFor(*site.unpredictable);

    Values results;
    std::optional<Stop> stop;
    if (!node.regions.empty())
      stop = regions(node, operands, results);
    else if (infoOf(node.op).family == Family::Variable)
      stop = variable(node, operands, results);
    else
      stop = compute(site, operands, results);
    if (!stop)
      stop = bind(node.results, results, &node, "result.shape");
    if (!stop)
      finish(node);
    return stop;
  }

private:
  std::optional<Stop> bind(const ValueIds &ids, Values &values,
                           const Node *node, RuleName rule) {
    auto broken = [&](std::string detail) {
      return stopFor({rule.rule, node ? std::optional(node->op) : std::nullopt,
                      std::move(detail), node ? node->line : 0});
    };
    if (ids.size() != values.size())
      return broken("their number differs");
    for (auto [id, value] : llvm::zip(ids, values)) {
      const Type &type = program.types[id];
      if (type.element != value.element() ||
          llvm::is_contained(value.shape(), kDynamic) ||
          (whole && !type.admits(value.shape())))
        return broken("declared " + toString(type) + ", but it is " +
                      toString(Type{value.element(), value.shape()}));
      state.values[id] = std::move(value);
    }
    return std::nullopt;
  }

  void finish(const Node &node) {
    if (!lastUsers.empty())
      for (ValueId id : node.operands)
        if (lastUsers[id] == &node)
          state.values[id].reset();
    if (totalWork > 0) {
      doneWork += workOf(program, node);
      state.options.progress(std::min(doneWork / totalWork, 1.0));
    }
  }

  std::optional<Stop> compute(const Site &site,
                              llvm::ArrayRef<const Allowed *> operands,
                              Values &results) {
    const Node &node = site.node;
    int64_t largest = 0;
    for (auto [index, operand] : llvm::enumerate(operands)) {
      const OperandInfo &info = operandInfo(node.op, index);
      if (!operand->exact() && info.role != Role::Data && node.op != Op::Pad)
        return unsupportedStop(node, info.name + " has several allowed values");
      largest = std::max(largest, operand->size());
    }
    if (!site.result || llvm::is_contained(*site.result, kDynamic))
      return unsupportedStop(node,
                             "the operands do not fix the result's shape");
    if (std::max(largest, elementCount(*site.result)) > kMaxTensorElements)
      return unsupportedStop(node, "a tensor has more than the evaluator's "
                                   "limit of " +
                                       llvm::Twine(kMaxTensorElements) +
                                       " elements");
    Call call(site, state.options, operands);
    definitionOf(node.op).run(call);
    results = std::move(call.results);
    return std::move(call.stop);
  }

  std::optional<Stop> variable(const Node &node,
                               llvm::ArrayRef<const Allowed *> operands,
                               Values &results) {
    std::string name = node.attrs.text(Attr::Name).str();
    auto declared = std::ranges::find(program.variables, name, &Variable::name);
    std::optional<Allowed> &value =
        state.variables[declared - program.variables.begin()];
    if (node.op == Op::VariableWrite)
      value = *operands[0];
    else if (value || declared->initial)
      results.push_back(value ? *value : Allowed(*declared->initial));
    else
      return stopFor(
          {RuleName("variable.written").rule, node.op, name, node.line});
    return std::nullopt;
  }

  std::optional<Stop> regions(const Node &node,
                              llvm::ArrayRef<const Allowed *> operands,
                              Values &values) {
    if (depth == kMaxRegionDepth)
      return unsupportedStop(node, "regions nest deeper than the evaluator's "
                                   "limit of " +
                                       llvm::Twine(kMaxRegionDepth));
    bool branches = node.op == Op::CondIf;
    if (branches && !operands[0]->exact())
      return unsupportedStop(node, "the condition may be true or false");
    for (const Allowed *operand : operands.drop_front(branches ? 1 : 0))
      values.push_back(*operand);
    size_t taken = branches && operands[0]->rangeAt(0).low == 0 ? 1 : 0;
    ++depth;
    std::optional<Stop> stop = node.op == Op::WhileLoop
                                   ? loop(node, values)
                                   : graph(node.regions[taken], &node, values);
    --depth;
    return stop;
  }

  std::optional<Stop> loop(const Node &node, Values &values) {
    while (true) {
      Values condition = values;
      if (auto stop = graph(node.regions[0], &node, condition))
        return stop;
      if (condition.size() != 1 || condition[0].size() != 1)
        return stopFor(
            {RuleName("condition.size").rule, node.op, "", node.line});
      if (!condition[0].exact())
        return unsupportedStop(node, "the condition may be true or false");
      if (condition[0].rangeAt(0).low == 0)
        return std::nullopt;
      if (++iterations > state.options.maxLoopIterations)
        return unsupportedStop(
            node, "loops run more than the evaluator's limit of " +
                      llvm::Twine(state.options.maxLoopIterations) +
                      " iterations");
      if (auto stop = graph(node.regions[1], &node, values))
        return stop;
    }
  }

  Evaluator &state;
  const Program &program;
  bool whole = false;
  std::vector<const Node *> lastUsers;
  double totalWork = 0, doneWork = 0;
  int64_t iterations = 0;
  int depth = 0;
};

Evaluator::Evaluator(const Program &program, EvalOptions options)
    : program(&program), options(std::move(options)) {}

void Evaluator::bind(ValueId id, Allowed value) {
  if (id >= values.size())
    values.resize(id + 1);
  values[id] = std::move(value);
}

const Allowed &Evaluator::operator[](ValueId id) const { return *values[id]; }

std::optional<Stop> Evaluator::step(const Node &node) {
  return Run(*this).node(node);
}

Evaluation evaluate(const Program &program, llvm::ArrayRef<Tensor> inputs,
                    const EvalOptions &options) {
  Evaluator state(program, options);
  Evaluator::Run run(state);
  run.coverWholeProgram();
  Values values;
  for (const Tensor &input : inputs)
    values.emplace_back(input);
  Evaluation evaluation;
  evaluation.stop = run.graph(program.body, nullptr, values);
  if (!evaluation.stop)
    evaluation.results.assign(values.begin(), values.end());
  if (!evaluation.stop && options.progress)
    options.progress(1);
  if (options.keepValues)
    evaluation.values = std::move(state.values);
  return evaluation;
}

} // namespace tosafuzz
