#include "triage/reduce/Subgraph.h"

#include "oracles/Oracles.h"
#include "tosa/eval/Evaluator.h"
#include "tosa/spec/Legality.h"
#include "tosa/spec/TrueShapes.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace tosafuzz {

/// Marks what a node uses, in its regions too.
static void markUses(const Node &node, llvm::BitVector &used) {
  for (ValueId operand : node.operands)
    used.set(operand);
  for (const Graph &region : node.regions) {
    for (const Node &inner : region.nodes)
      markUses(inner, used);
    for (ValueId result : region.results)
      used.set(result);
  }
}

/// A value that only has to have the right type.
static Tensor placeholder(const Type &type,
                          const std::optional<Shape> &trueShape) {
  Shape shape = trueShape.value_or(type.shape);
  llvm::replace(shape, kDynamic, int64_t(1));
  return Tensor::ofWords(type.element, std::move(shape), {0});
}

void addPlaceholderInputs(Case &testCase) {
  std::vector<Tensor> inputs;
  for (auto [index, id] : llvm::enumerate(testCase.program.body.arguments)) {
    const Type &type = testCase.program.types[id];
    bool fits = index < testCase.inputs.size() &&
                type.admits(testCase.inputs[index].shape());
    inputs.push_back(
        placeholder(type, fits ? std::optional(testCase.inputs[index].shape())
                               : std::nullopt));
  }
  testCase.inputs = std::move(inputs);
}

/// Values for a program that is never run: constants keep theirs.
static KnownValues placeholderValues(const Case &testCase) {
  const Program &program = testCase.program;
  auto shapes =
      llvm::expectedToOptional(trueShapes(program, argumentShapes(testCase)));
  std::vector<const Node *> definedBy = definitions(program);
  KnownValues values(program.types.size());
  for (auto [id, type] : llvm::enumerate(program.types)) {
    if (const Tensor *constant =
            definedBy[id] ? definedBy[id]->attrs.tensor(Attr::Values) : nullptr)
      values[id] = *constant;
    else if (type.element != Element::Index)
      values[id] = placeholder(type, shapes && type.admits((*shapes)[id])
                                         ? std::optional((*shapes)[id])
                                         : std::nullopt);
  }
  return values;
}

KnownValues knownValues(const Case &testCase) {
  if (testCase.oracle == Oracle::Verifier ||
      !checkProgram(testCase.program, testCase.target).isLegal())
    return placeholderValues(testCase);
  KnownValues values(testCase.program.types.size());
  Evaluation run = evaluate(testCase.program, testCase.inputs,
                            {.keepValues = true, .nominal = true});
  for (auto [value, allowed] : llvm::zip(values, run.values))
    if (allowed)
      value = allowed->representative();
  return values;
}

std::vector<size_t> operatorPositions(const Program &program) {
  std::vector<size_t> positions;
  for (auto [position, node] : llvm::enumerate(program.body.nodes))
    if (!isConstant(node.op))
      positions.push_back(position);
  return positions;
}

ValueId addArgument(Case &testCase, const Type &type, const Tensor &value) {
  ValueId id = testCase.program.addValue(type);
  testCase.program.body.arguments.push_back(id);
  testCase.inputs.push_back(value);
  return id;
}

void tidy(Case &testCase) {
  Graph &body = testCase.program.body;
  llvm::BitVector used(testCase.program.types.size());
  for (ValueId result : body.results)
    used.set(result);
  // What is dead inside a region stays, since it may be what a pass trips over.
  // So do writes, and the shapes that a verifier is asked about.
  auto isLive = [&](const Node &node) {
    bool hasEffect = false;
    for (const Graph &region : node.regions)
      walk(region, [&](const Node &inner) {
        hasEffect |= inner.op == Op::VariableWrite;
      });
    return hasEffect || node.results.empty() ||
           (testCase.oracle == Oracle::Verifier && !isConstant(node.op) &&
            testCase.program.types[node.results[0]].element ==
                Element::Index) ||
           llvm::any_of(node.results,
                        [&](ValueId id) { return used.test(id); });
  };
  for (size_t i = body.nodes.size(); i-- > 0;) {
    if (isLive(body.nodes[i]))
      markUses(body.nodes[i], used);
    else
      body.nodes.erase(body.nodes.begin() + i);
  }
  for (size_t i = body.arguments.size(); i-- > 0;) {
    if (used.test(body.arguments[i]))
      continue;
    body.arguments.erase(body.arguments.begin() + i);
    testCase.inputs.erase(testCase.inputs.begin() + i);
  }
  renumber(testCase.program);
}

std::optional<Case> subgraphOf(const Case &testCase, const KnownValues &values,
                               llvm::ArrayRef<size_t> kept) {
  const Program &whole = testCase.program;
  llvm::BitVector usedInside(whole.types.size());
  llvm::BitVector usedOutside(whole.types.size());
  for (auto [position, node] : llvm::enumerate(whole.body.nodes))
    markUses(node,
             llvm::binary_search(kept, position) ? usedInside : usedOutside);
  for (ValueId result : whole.body.results)
    usedOutside.set(result);

  Case part = testCase;
  if (part.oracle == Oracle::Verifier)
    addPlaceholderInputs(part);
  Graph &body = part.program.body;
  body.nodes.clear();
  body.results.clear();
  for (auto [position, node] : llvm::enumerate(whole.body.nodes)) {
    bool isKept = llvm::binary_search(kept, position);
    if (isKept ||
        (isConstant(node.op) && llvm::any_of(node.results, [&](ValueId id) {
           return usedInside.test(id);
         }))) {
      body.nodes.push_back(node);
      for (ValueId id : node.results)
        if (isKept && whole.types[id].element != Element::Index &&
            (usedOutside.test(id) || !usedInside.test(id)))
          // A compiler may fail only on a value that is returned twice.
          body.results.append(
              std::max<size_t>(llvm::count(whole.body.results, id), 1), id);
      continue;
    }
    for (ValueId id : node.results) {
      if (!usedInside.test(id))
        continue;
      bool isShape = whole.types[id].element == Element::Index;
      if (!values[id])
        return std::nullopt;
      if (isShape) {
        body.nodes.push_back({Op::ConstShape, {}, {id}});
        body.nodes.back().attrs.set(Attr::Values, *values[id]);
        continue;
      }
      body.arguments.push_back(id);
      part.inputs.push_back(*values[id]);
    }
  }
  tidy(part);
  return part;
}

std::optional<Case> withoutOperators(const Case &testCase,
                                     llvm::ArrayRef<size_t> removed) {
  std::vector<size_t> rest = operatorPositions(testCase.program);
  llvm::erase_if(rest, [&](size_t position) {
    return llvm::is_contained(removed, position);
  });
  if (rest.empty() || removed.empty())
    return std::nullopt;
  return subgraphOf(testCase, knownValues(testCase), rest);
}

/// A region as a program of its own. What it takes from outside keeps its value
/// where it ran, and whatever it computes and does not use becomes a result.
static std::optional<Case> regionAsCase(const Case &testCase,
                                        const KnownValues &values,
                                        const Graph &region) {
  const Program &whole = testCase.program;
  Case part = testCase;
  Graph &body = part.program.body = region;
  body.arguments.clear();
  part.inputs.clear();
  llvm::BitVector used(whole.types.size());
  llvm::BitVector defined(whole.types.size());
  for (const Node &node : region.nodes)
    markUses(node, used);
  for (ValueId id : region.results)
    used.set(id);
  for (const Node &node : region.nodes)
    for (ValueId id : node.results)
      if (!used.test(id) && whole.types[id].element != Element::Index)
        body.results.push_back(id);
  walk(region, [&](const Node &node) {
    for (ValueId id : node.results)
      defined.set(id);
    for (const Graph &inner : node.regions)
      for (ValueId id : inner.arguments)
        defined.set(id);
  });
  std::vector<const Node *> definedBy = definitions(whole);
  KnownValues placeholders = placeholderValues(testCase);
  for (ValueId id : used.reset(defined).set_bits()) {
    if (definedBy[id] && isConstant(definedBy[id]->op)) {
      body.nodes.insert(body.nodes.begin(), *definedBy[id]);
    } else if (whole.types[id].element == Element::Index) {
      return std::nullopt;
    } else {
      body.arguments.push_back(id);
      part.inputs.push_back(values[id] ? *values[id] : *placeholders[id]);
    }
  }
  tidy(part);
  return part;
}

/// Goes on inside the first region that fails on its own. Returns the position
/// of its operator.
static std::optional<size_t>
searchRegions(const Case &testCase, const KnownValues &values,
              llvm::ArrayRef<size_t> positions, bool thorough,
              llvm::function_ref<bool(Case)> fails) {
  for (size_t position : positions)
    for (const Graph &region : testCase.program.body.nodes[position].regions) {
      std::optional<Case> part = regionAsCase(testCase, values, region);
      if (part && operatorCount(part->program) != 0 && fails(*part)) {
        searchSubgraphs(*part, thorough, fails);
        return position;
      }
    }
  return std::nullopt;
}

/// The parts of a window to try next. The middle one catches neighbours that
/// the halves part.
static llvm::SmallVector<llvm::ArrayRef<size_t>, 3>
narrowerWindows(llvm::ArrayRef<size_t> window) {
  size_t size = window.size();
  if (size < 2)
    return {};
  llvm::SmallVector<llvm::ArrayRef<size_t>, 3> parts{
      window.take_front(size / 2), window.drop_front(size / 2)};
  if (size > 2)
    parts.push_back(window.slice(size / 4, size - size / 2));
  return parts;
}

static void prefetchWindows(Compiler &compiler, const Case &testCase,
                            const KnownValues &values,
                            llvm::ArrayRef<size_t> positions) {
  std::vector<llvm::ArrayRef<size_t>> windows{positions};
  std::vector<Job> jobs;
  for (size_t next = 0; next < windows.size(); ++next)
    for (llvm::ArrayRef<size_t> window : narrowerWindows(windows[next])) {
      if (llvm::is_contained(windows, window))
        continue;
      windows.push_back(window);
      if (std::optional<Case> part = subgraphOf(testCase, values, window))
        jobs.push_back(firstJob(*part));
    }
  compiler.prefetch(jobs);
}

/// The values again with NaN, with -infinity and with +infinity wherever that
/// is allowed too, leaving out what is no change. A compiler's order of summing
/// or its sign of a zero may lead there, although the plain run's does not.
static std::vector<KnownValues> nonFiniteVariants(const Case &testCase,
                                                  const KnownValues &plain) {
  if (!comparesValues(testCase.oracle) ||
      !checkProgram(testCase.program, testCase.target).isLegal())
    return {};
  Evaluation run =
      evaluate(testCase.program, testCase.inputs, {.keepValues = true});
  std::vector<KnownValues> variants;
  for (double special : {std::nan(""), -kInfinity, kInfinity}) {
    KnownValues values = plain;
    for (auto [value, allowed] : llvm::zip(values, run.values)) {
      if (!value || !allowed || allowed->exact() || !isFloat(value->element()))
        continue;
      std::vector<int64_t> words = value->expandedWords();
      for (auto [index, word] : llvm::enumerate(words))
        if (allowed->setAt(index).intersects(FloatSet::of(special)))
          word = std::bit_cast<int64_t>(special);
      value =
          Tensor::ofWords(value->element(), value->shape(), std::move(words));
    }
    if (values != plain)
      variants.push_back(std::move(values));
  }
  return variants;
}

std::vector<size_t> searchSubgraphs(const Case &testCase, bool thorough,
                                    llvm::function_ref<bool(Case)> fails,
                                    Compiler *compiler) {
  std::vector<size_t> kept = operatorPositions(testCase.program);
  if (operatorCount(testCase.program) < 2)
    return kept;
  KnownValues values = knownValues(testCase);
  auto keepOnly = [&](std::vector<size_t> candidate) {
    std::optional<Case> part = subgraphOf(testCase, values, candidate);
    if (!part || !fails(std::move(*part)))
      return false;
    kept = std::move(candidate);
    return true;
  };
  // Past this, most of the windows would never be asked for.
  constexpr size_t kMaxPrefetchedOperators = 16;
  if (compiler && compiler->capabilities().batchSize > 1 &&
      compiler->capabilities().showsSteps &&
      kept.size() <= kMaxPrefetchedOperators)
    prefetchWindows(*compiler, testCase, values, kept);
  while (llvm::any_of(narrowerWindows(kept), keepOnly)) {
  }
  for (size_t chunk = (kept.size() + 3) / 4; thorough && chunk != 0; chunk /= 2)
    for (size_t start = 0; start < kept.size() && kept.size() > 1;) {
      std::vector<size_t> rest = kept;
      rest.erase(rest.begin() + start,
                 rest.begin() + std::min(start + chunk, rest.size()));
      if (rest.empty() || !keepOnly(std::move(rest)))
        start += chunk;
    }
  // A whole model's values are too many to hold four times.
  constexpr size_t kMaxVariedOperators = 64;
  if (thorough && kept.size() > 1 &&
      operatorCount(testCase.program) <= kMaxVariedOperators)
    for (KnownValues &variant : nonFiniteVariants(testCase, values)) {
      std::swap(values, variant);
      // What matters comes after the operator that may give such a value.
      for (size_t count = 1; count < kept.size(); ++count)
        keepOnly(llvm::ArrayRef(kept).take_back(count));
      std::swap(values, variant);
    }
  if (std::optional<size_t> holder =
          searchRegions(testCase, values, kept, thorough, fails))
    return {*holder};
  return kept;
}

} // namespace tosafuzz
