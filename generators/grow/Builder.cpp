#include "generators/grow/Builder.h"

#include "corpus/Traits.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/SaveAndRestore.h"

namespace tosafuzz {

Builder::Builder(Oracle oracle, const GeneratorOptions &options,
                 const Style &style, Random &random)
    : oracle(oracle), options(options), style(style), random(random),
      evaluator(program, {.maxLoopIterations = policy::kMaxLoopIterations,
                          .maxOperatorSteps = policy::kStepsPerElement *
                                              std::max(style.maxElements,
                                                       policy::kTileElements)}),
      scopes(1) {
  program.types.reserve(4 * style.operators + 8);
}

const Node *Builder::echo(ValueId id, Op op) {
  const Node *node = producer(id);
  return node && node->op == op && random.chance(policy::kEchoProducer)
             ? node
             : nullptr;
}

MaybeValue Builder::pick(llvm::function_ref<bool(ValueId)> fits) {
  bool useLoose = random.chance(policy::kUseLoose);
  bool latest = random.chance(policy::kLatestValue);
  MaybeValue picked;
  unsigned seen = 0;
  for (size_t i = visible.size(); i-- > scopes.back().firstVisible;) {
    ValueId id = visible[i];
    if ((facts[id].loose && !useLoose) || !fits(id))
      continue;
    if (latest)
      return id;
    if (random.below(++seen) == 0)
      picked = id;
  }
  return picked;
}

MaybeValue Builder::pick() {
  return pick([](ValueId) { return true; });
}

int64_t Builder::drawSize() {
  if (!style.distinctSizes && random.chance(style.unitDimension))
    return 1;
  if (style.isLarge())
    return drawLargeSize(style.sizes, random);
  return random.between(2, random.chance(0.5) ? 3 : style.maxSize);
}

Shape Builder::drawShape(int64_t rank) {
  if (style.isLarge())
    return drawLargeShape(style.sizes, rank, style.maxElements, random);
  Shape sizes;
  if (style.longAxis && rank > 0) {
    sizes.assign(rank, 1);
    random.pick(sizes) = random.between(1, 2);
    random.pick(sizes) =
        random.chance(0.5) ? random.between(16, 64) : random.between(65, 300);
    return sizes;
  }
  if (style.equalSizes && rank <= 4) {
    sizes.assign(rank, rank == 4 ? 2 : random.between(2, 3));
    return sizes;
  }
  for (int64_t i = 0; i < rank; ++i) {
    int64_t size = drawSize();
    while (style.distinctSizes && llvm::is_contained(sizes, size))
      ++size;
    sizes.push_back(size);
  }
  while (elementCount(sizes) > style.maxElements) {
    int64_t &size =
        style.distinctSizes ? *llvm::max_element(sizes) : random.pick(sizes);
    int64_t smaller = (size + 1) / 2;
    while (style.distinctSizes && smaller > 1 &&
           llvm::is_contained(sizes, smaller))
      --smaller;
    size = smaller;
  }
  return sizes;
}

Tensor Builder::drawValues(Element element, const Shape &shape,
                           const Domain &domain) {
  Flavor flavor = tame ? Flavor::Small : drawFlavor(style.edgeValues, random);
  // Along a long axis, values of one sign make the most of each rounding.
  if (style.longAxis && !tame && random.chance(0.35))
    flavor = Flavor::Cluster;
  if (style.isLarge() && isFloat(element) && !domain.isBounded() &&
      random.chance(policy::kOneSign))
    return drawValues(element, shape, {.low = 0, .noZero = domain.noZero},
                      random.pick({Flavor::Small, Flavor::Natural}));
  return drawValues(element, shape, domain, flavor);
}

Tensor Builder::drawValues(Element element, const Shape &shape,
                           const Domain &domain, Flavor flavor) {
  Element drawn = element;
  if (style.narrowValues && bitWidth(element) == 64)
    drawn = isFloat(element) ? Element::F32 : Element::I32;
  if (!domain.distinct && random.chance(style.splat))
    return Tensor::ofWords(element, shape,
                           {drawWord(drawn, flavor, domain, random)});
  Tensor values = drawTensor(drawn, shape, flavor, domain, random);
  return drawn == element ? values
                          : Tensor::ofWords(element, shape, values.words());
}

void Builder::define(ValueId id, Facts known) {
  facts.resize(program.types.size());
  facts[id] = known;
}

ValueId Builder::argument(const Tensor &values) {
  ValueId id = program.addValue(values.type());
  program.body.arguments.push_back(id);
  inputs.push_back(values);
  evaluator.bind(id, Allowed(values));
  define(id, {});
  return id;
}

ValueId Builder::constant(const Tensor &values) {
  Node node = makeConstant(program, values);
  if (node.op == Op::Const) {
    if (random.chance(style.resource))
      node.attrs.set(Attr::Form, std::string("RESOURCE"));
    else if (random.chance(style.arithConstant))
      node.attrs.set(Attr::Form, std::string("ARITH"));
  }
  ValueId id = node.results.front();
  // A float constant may flush its subnormals.
  if (!isFloat(values.element()) || evaluator.step(node))
    evaluator.bind(id, Allowed(values));
  define(id, {&scopes.back().nodes.emplace_back(std::move(node))});
  return id;
}

ValueId Builder::leaf(const Tensor &values) {
  ValueId id = scopes.back().seesArguments && random.chance(style.argument)
                   ? argument(values)
                   : constant(values);
  visible.push_back(id);
  return id;
}

ValueId Builder::parameter(const Tensor &values) {
  llvm::SaveAndRestore rarer(style.resource,
                             style.resource * policy::kResourceParameter);
  if (!random.chance(style.runtimeParameter))
    return constant(values);
  if (scopes.back().seesArguments && !random.chance(policy::kComputedParameter))
    return argument(values);
  ValueId source = constant(values);
  auto compute = [&]() -> MaybeValue {
    if (!style.allows(Op::Identity))
      return std::nullopt;
    return emit({Op::Identity, {source}}, values.element());
  };
  return attempt(compute).value_or(source);
}

std::string Builder::addVariable(Variable variable) {
  if (program.variables.empty())
    beforeVariables = evaluator;
  variable.name = "v" + std::to_string(program.variables.size());
  return program.variables.emplace_back(std::move(variable)).name;
}

bool Builder::isLoose(llvm::ArrayRef<ValueId> values) const {
  if (!comparesValues(oracle))
    return false;
  int64_t tight = 0;
  int64_t size = 0;
  for (ValueId id : values) {
    tight += evaluator[id].tightCount();
    size += evaluator[id].size();
  }
  return tight < policy::kTightShare * size;
}

bool Builder::keepsSharp(llvm::ArrayRef<ValueId> values) {
  return !isLoose(values) || random.chance(policy::kKeepLoose);
}

void Builder::append(Node node) {
  const Node &added = scopes.back().nodes.emplace_back(std::move(node));
  operatorsAdded += isConstant(added.op) ? 0 : 1;
  for (ValueId id : added.results) {
    define(id, {&added});
    if (element(id) != Element::Index && !isConstant(added.op))
      visible.push_back(id);
  }
}

MaybeValue Builder::emit(Node node, llvm::ArrayRef<Element> results) {
  for (Element result : results)
    node.results.push_back(program.addValue({result}));
  if (evaluator.step(node))
    return std::nullopt;
  for (ValueId id : node.results) {
    if (evaluator[id].size() > policy::kResultGrowth * style.maxElements)
      return std::nullopt;
    program.types[id].shape = evaluator[id].shape();
  }
  bool loose = isLoose(node.results);
  if (loose && !random.chance(policy::kKeepLoose))
    return std::nullopt;
  auto definitionOf = [&](ValueId id) { return producer(id); };
  if (options.restrictions &&
      !whyOutside(*options.restrictions, program, node, definitionOf).empty())
    return std::nullopt;
  if (options.keepChance &&
      !random.chance(options.keepChance(
          oracle, nodeTraits(program, node, definitionOf)))) {
    steeredAway = true;
    return std::nullopt;
  }

  // A node without results stands for the value that it took.
  ValueId first = results.empty() ? node.operands[0] : node.results[0];
  append(std::move(node));
  for (ValueId id : scopes.back().nodes.back().results)
    facts[id].loose = loose;
  return first;
}

bool Builder::adopt(Node node) {
  if (evaluator.step(node))
    return false;
  append(std::move(node));
  return true;
}

MaybeValue Builder::attempt(llvm::function_ref<MaybeValue()> step) {
  size_t types = program.types.size();
  size_t variables = program.variables.size();
  size_t arguments = inputs.size();
  size_t nodes = scopes.back().nodes.size();
  size_t values = visible.size();
  unsigned count = operatorsAdded;
  // Values that are undone are simply bound again; only variables need a copy.
  std::optional<Evaluator> saved;
  if (variables != 0)
    saved = evaluator;
  if (MaybeValue result = step())
    return result;
  if (!saved && !program.variables.empty())
    saved = std::move(beforeVariables);
  program.types.resize(types);
  program.body.arguments.resize(arguments);
  inputs.erase(inputs.begin() + arguments, inputs.end());
  scopes.back().nodes.resize(nodes);
  visible.resize(values);
  operatorsAdded = count;
  program.variables.resize(variables);
  if (saved)
    evaluator = std::move(*saved);
  return std::nullopt;
}

MaybeValue Builder::retry(llvm::function_ref<MaybeValue()> step) {
  llvm::SaveAndRestore wasTame(tame);
  // Another attempt would undo the campaign's steering.
  steeredAway = false;
  for (unsigned i = 0; i < policy::kAttempts && !steeredAway; ++i) {
    tame = wasTame.get() || i >= policy::kTameAttempt;
    if (MaybeValue result = attempt(step)) {
      steeredAway = false;
      return result;
    }
  }
  return std::nullopt;
}

std::optional<Graph> Builder::region(
    const ValueIds &arguments, bool isolated,
    llvm::function_ref<std::optional<ValueIds>(const ValueIds &)> body) {
  Evaluator outer = evaluator;
  size_t outerValues = visible.size();
  size_t outerInputs = inputs.size();
  scopes.push_back({{},
                    isolated ? outerValues : scopes.back().firstVisible,
                    !isolated && scopes.back().seesArguments});
  Graph graph;
  for (ValueId source : arguments) {
    ValueId id = program.addValue({element(source), shape(source)});
    evaluator.bind(id, evaluator[source]);
    define(id, {nullptr, facts[source].loose});
    graph.arguments.push_back(id);
    visible.push_back(id);
  }
  std::optional<ValueIds> results = body(graph.arguments);
  llvm::move(scopes.back().nodes, std::back_inserter(graph.nodes));
  scopes.pop_back();
  visible.resize(outerValues);
  evaluator = std::move(outer);
  for (size_t i = outerInputs; i < inputs.size(); ++i)
    evaluator.bind(program.body.arguments[i], Allowed(inputs[i]));
  if (!results)
    return std::nullopt;
  graph.results = std::move(*results);
  return graph;
}

Case Builder::finish(ValueIds results) {
  Graph &body = program.body;
  body.nodes.reserve(scopes.front().nodes.size());
  llvm::move(scopes.front().nodes, std::back_inserter(body.nodes));

  llvm::BitVector used(program.types.size());
  llvm::StringSet<> variables;
  walk(body, [&](const Node &node) {
    for (ValueId id : node.operands)
      used.set(id);
    for (const Graph &inner : node.regions)
      for (ValueId id : inner.results)
        used.set(id);
    if (node.attrs.has(Attr::Name))
      variables.insert(node.attrs.text(Attr::Name));
  });
  llvm::erase_if(program.variables, [&](const Variable &variable) {
    return !variables.contains(variable.name);
  });

  bool adding = results.empty();
  for (const Node &node : llvm::reverse(body.nodes)) {
    for (ValueId id : node.results) {
      if (isConstant(node.op) || element(id) == Element::Index ||
          llvm::is_contained(results, id))
        continue;
      if (used[id] ? adding && random.chance(style.extraResult)
                   : results.empty() || !random.chance(policy::kDeadValue))
        results.push_back(id);
    }
  }
  if (results.empty() && !visible.empty())
    results.push_back(visible.back());
  if (adding && !visible.empty() && random.chance(policy::kOddResult))
    results.push_back(random.pick(visible));
  if (adding && oracle == Oracle::Optimizer && !results.empty() &&
      random.chance(policy::kSharedResult))
    results.push_back(ValueId(random.pick(results)));
  for (ValueId id : results)
    used.set(id);
  body.results = std::move(results);

  llvm::erase_if(body.nodes, [&](const Node &node) {
    return isConstant(node.op) && !used[node.results.front()];
  });
  Case finished{.oracle = oracle, .target = options.target};
  ValueIds arguments = std::exchange(body.arguments, {});
  for (auto [id, input] : llvm::zip_equal(arguments, inputs)) {
    if (!used[id])
      continue;
    body.arguments.push_back(id);
    finished.inputs.push_back(std::move(input));
  }
  finished.program = std::move(program);
  renumber(finished.program);
  return finished;
}

} // namespace tosafuzz
