// Edits for failures that do not depend on values: those of the `verifier` and
// `shapes` oracles, whose fault must survive, and most crashes and invalid IR.

#include "tosa/spec/Legality.h"
#include "tosa/spec/TrueShapes.h"
#include "triage/reduce/Edits.h"
#include "triage/reduce/Subgraph.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {
namespace {

/// Gives a value another true shape, with zeros behind it.
void reshapeValue(Case &testCase, ValueId id,
                  llvm::function_ref<void(Shape &)> change) {
  Type &type = testCase.program.types[id];
  if (type.ranked)
    change(type.shape);
  if (const Tensor *leaf = leafOf(testCase, id)) {
    Shape shape = leaf->shape();
    change(shape);
    setLeaf(testCase, id, Tensor::ofWords(leaf->element(), shape, {0}));
  }
}

/// Whether a node has the operands and ranks that its operator calls for, and
/// shares none of its data, so that each can be reshaped by itself.
bool isWellFormed(const Case &testCase, const Node &node, size_t rank) {
  auto hasRank = [&](ValueId id) {
    const Type &type = testCase.program.types[id];
    const Tensor *leaf = leafOf(testCase, id);
    return (!type.ranked || type.shape.size() == rank) &&
           (!leaf || leaf->shape().size() == rank);
  };
  return node.operands.size() == infoOf(node.op).operands.size() &&
         node.results.size() == 1 && node.operands[0] != node.operands[1] &&
         hasRank(node.operands[0]) && hasRank(node.operands[1]) &&
         hasRank(node.results[0]);
}

bool flattenConv3D(Case &testCase, Node &node) {
  if (!isWellFormed(testCase, node, 5))
    return false;
  for (ValueId id : {node.operands[0], node.operands[1], node.results[0]})
    reshapeValue(testCase, id,
                 [](Shape &shape) { shape.erase(shape.begin() + 1); });
  for (Attr key : {Attr::Stride, Attr::Dilation, Attr::Pad})
    node.attrs.set(
        key, Shape(node.attrs.ints(key).take_back(key == Attr::Pad ? 4 : 2)));
  node.op = Op::Conv2D;
  return true;
}

bool widenDepthwise(Case &testCase, Node &node) {
  if (!isWellFormed(testCase, node, 4))
    return false;
  // The input's channels count, should the weight's disagree with them.
  const Shape &input = testCase.program.types[node.operands[0]].shape;
  int64_t channels = input.empty() ? kDynamic : input.back();
  reshapeValue(testCase, node.operands[1], [&](Shape &shape) {
    bool hidden = shape[2] == kDynamic || shape[3] == kDynamic;
    int64_t outputs =
        elementCount({channels == kDynamic ? shape[2] : channels, shape[3]});
    shape = {hidden ? kDynamic : outputs, shape[0], shape[1], shape[2]};
  });
  node.op = Op::Conv2D;
  return true;
}

bool averageToMax(Case & /*testCase*/, Node &node) {
  node.op = Op::MaxPool2D;
  node.operands.truncate(std::min<size_t>(node.operands.size(), 1));
  node.attrs.erase(Attr::AccType);
  return true;
}

/// A branch that runs the loop's body once, or not at all.
bool loopToBranch(Case &testCase, Node &node) {
  if (node.regions.size() != 2)
    return false;
  node.op = Op::CondIf;
  node.regions[0].results = node.regions[0].arguments;
  Node condition =
      makeConstant(testCase.program, Tensor::ofInts(Element::Bool, {}, {0}));
  node.operands.insert(node.operands.begin(), condition.results.front());
  auto insert = [&](Graph &graph) {
    auto place = llvm::find_if(
        graph.nodes, [&](const Node &other) { return &other == &node; });
    if (place == graph.nodes.end())
      return false;
    graph.nodes.insert(place, condition);
    return true;
  };
  std::vector<Graph *> graphs{&testCase.program.body};
  walk(testCase.program.body, [&](Node &outer) {
    llvm::append_range(graphs, llvm::make_pointer_range(outer.regions));
  });
  return llvm::any_of(graphs, [&](Graph *graph) { return insert(*graph); });
}

/// Operators that compilers check with the code of a plainer relative. If the
/// relative fails alike, the two are one finding.
constexpr std::pair<Op, bool (*)(Case &, Node &)> kRelatives[] = {
    {Op::Conv3D, flattenConv3D},
    {Op::DepthwiseConv2D, widenDepthwise},
    {Op::AvgPool2D, averageToMax},
    {Op::WhileLoop, loopToBranch},
};

std::optional<std::vector<Shape>> truthOf(const Case &testCase) {
  return llvm::expectedToOptional(
      trueShapes(testCase.program, argumentShapes(testCase)));
}

/// Makes the results that were declared wrongly in `before` wrong again, in the
/// same way, after an edit has set them right.
void restoreFault(const Case &before, llvm::ArrayRef<Shape> truth,
                  Case &after) {
  for (auto [old, shape, type] :
       llvm::zip(before.program.types, truth, after.program.types)) {
    if (old.admits(shape))
      continue;
    size_t axis = llvm::mismatch(old.shape, shape).first - old.shape.begin();
    if (old.shape.size() != shape.size())
      type.shape.push_back(1);
    else if (!type.shape.empty())
      ++type.shape[std::min(axis, type.shape.size() - 1)];
  }
}

/// The edits of sizes and attributes, which are written for legal cases with
/// inputs, applied to a `verifier` case.
void addBorrowedEdits(const Case &testCase, Edits &edits) {
  auto filled = std::make_shared<Case>(testCase);
  filled->oracle = Oracle::Shapes;
  for (ValueId id : testCase.program.body.arguments)
    if (const Type &type = testCase.program.types[id];
        !type.isStatic() || elementCount(type.shape) < 1)
      return;
  addPlaceholderInputs(*filled);
  std::optional<std::vector<Shape>> truth = truthOf(*filled);
  for (auto *list : {sizeEdits, attributeEdits})
    for (Edit &edit : list(*filled))
      edits.emplace_back([=, edit = std::move(edit)](Case &c) {
        c = *filled;
        bool followed = edit(c);
        if (followed && truth)
          restoreFault(*filled, *truth, c);
        c.oracle = Oracle::Verifier;
        return followed || !truth;
      });
}

/// Makes a declared size 1 or 2 wherever it stands on one axis, which keeps the
/// types in step when a broken rule leaves no true shapes to follow.
void addDeclaredShrinks(const Case &testCase, Edits &edits) {
  llvm::SmallVector<std::pair<size_t, int64_t>> sizes;
  for (const Type &type : testCase.program.types)
    for (auto [axis, size] : llvm::enumerate(type.shape))
      if (type.element != Element::Index &&
          !llvm::is_contained(sizes, std::pair<size_t, int64_t>(axis, size)))
        sizes.emplace_back(axis, size);
  for (auto [axis, size] : sizes)
    for (int64_t smaller = 1; smaller < std::min<int64_t>(size, 3); ++smaller)
      edits.emplace_back([=](Case &c) {
        for (auto [id, type] : llvm::enumerate(c.program.types))
          if (type.element != Element::Index && axis < type.shape.size() &&
              type.shape[axis] == size)
            reshapeValue(c, id, [&](Shape &shape) {
              if (axis < shape.size())
                shape[axis] = smaller;
            });
        return true;
      });
}

/// Turns a nested operator into a constant of zeros. Those of the body are cut
/// away instead.
void addRegionCuts(const Case &testCase, Edits &edits) {
  std::optional<std::vector<Shape>> truth = truthOf(testCase);
  const std::vector<Node> &top = testCase.program.body.nodes;
  forEachNode(testCase, [&](size_t position, const Node &node) {
    if (!truth || isConstant(node.op) || node.results.size() != 1 ||
        testCase.program.types[node.results[0]].element == Element::Index ||
        llvm::is_contained(llvm::make_pointer_range(top), &node))
      return;
    ValueId id = node.results[0];
    edits.emplace_back([=, shape = (*truth)[id]](Case &c) {
      Type &type = c.program.types[id];
      type = {type.element, shape, true, type.quantized};
      Node constant{Op::Const, {}, {id}};
      constant.attrs.set(Attr::Values,
                         Tensor::ofWords(type.element, shape, {0}));
      nodeAt(c, position) = std::move(constant);
      return true;
    });
  });
}

} // namespace

/// A limit on tensors may be missed whichever operator has the tensor.
static bool keepOnlyType(Case &testCase, const Type &type) {
  Case plain{.oracle = testCase.oracle, .target = testCase.target};
  Program &program = plain.program;
  ValueId argument = program.addValue(type);
  ValueId result = program.addValue(type);
  program.body = {
      {argument}, {Node{Op::Identity, {argument}, {result}}}, {result}};
  addPlaceholderInputs(plain);
  testCase = std::move(plain);
  return true;
}

Edits staticEdits(const Case &testCase) {
  Edits edits;
  // The fault may lie in what the passes do to any module.
  if (!comparesValues(testCase.oracle))
    edits.emplace_back([](Case &c) {
      c.program = {};
      c.inputs.clear();
      return true;
    });
  forEachNode(testCase, [&](size_t position, const Node &node) {
    for (auto [op, swap] : kRelatives)
      if (node.op == op)
        edits.emplace_back(
            [=](Case &c) { return swap(c, nodeAt(c, position)); });
  });
  addRegionCuts(testCase, edits);
  for (ValueId id : leavesOf(testCase))
    if (leafOf(testCase, id)->words().size() > 1)
      edits.emplace_back([=](Case &c) {
        const Tensor &leaf = *leafOf(c, id);
        setLeaf(c, id,
                Tensor::ofWords(leaf.element(), leaf.shape(), {leaf.intAt(0)}));
        return true;
      });
  if (testCase.oracle == Oracle::Verifier) {
    addDeclaredShrinks(testCase, edits);
    addBorrowedEdits(testCase, edits);
  }
  if (testCase.oracle == Oracle::Verifier &&
      !checkProgram(testCase.program, testCase.target).overLevel.empty() &&
      llvm::none_of(testCase.program.body.nodes,
                    [](const Node &node) { return node.op == Op::Identity; }))
    for (const Type &type : testCase.program.types)
      edits.emplace_back([=](Case &each) { return keepOnlyType(each, type); });
  return edits;
}

} // namespace tosafuzz
