#include "generators/grow/HiddenTypes.h"

#include "corpus/Traits.h"
#include "tosa/spec/Legality.h"
#include "tosa/spec/TrueShapes.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallSet.h"

namespace tosafuzz {

/// Constants, shapes and one-element parameters always state their types, and
/// all parameters their `ranks`.
static llvm::BitVector hideableValues(const Program &program,
                                      bool ranks = false) {
  llvm::BitVector hideable(program.types.size(), true);
  walk(program.body, [&](const Node &node) {
    for (ValueId id : node.results)
      if (isConstant(node.op) || program.types[id].element == Element::Index)
        hideable.reset(id);
    for (auto [index, id] : llvm::enumerate(node.operands))
      if (operandInfo(node.op, index).role != Role::Data &&
          (ranks || elementCount(program.types[id].shape) == 1))
        hideable.reset(id);
    // Its operands and its result have one type but for the elements.
    if (node.op == Op::ApplyScale)
      for (ValueId id :
           llvm::concat<const ValueId>(node.operands, node.results))
        hideable.reset(id);
  });
  return hideable;
}

void hideShapes(Program &program, const Hiding &hiding, Random &random) {
  using Mode = Hiding::Mode;
  if (hiding.mode == Mode::Nothing)
    return;
  int64_t hiddenSize = random.between(1, 4);
  if (!program.body.arguments.empty()) {
    const Shape &shape =
        program.types[random.pick(program.body.arguments)].shape;
    hiddenSize = shape.empty() ? hiddenSize : random.pick(shape);
  }
  std::vector<const Node *> producers = definitions(program);
  llvm::BitVector hideable = hideableValues(program);
  llvm::BitVector mayBeUnranked = hideableValues(program, true);
  for (ValueId id : hideable.set_bits()) {
    Type &type = program.types[id];
    double chance = producers[id] ? hiding.onResults : hiding.onArguments;
    for (auto [axis, size] : llvm::enumerate(type.shape))
      if (hiding.mode == Mode::Batch     ? axis == 0
          : hiding.mode == Mode::OneSize ? size == hiddenSize
                                         : random.chance(chance))
        size = kDynamic;
    if (chance > 0 && mayBeUnranked[id] && random.chance(hiding.unranked)) {
      type.ranked = false;
      type.shape.clear();
    }
  }
  matchCalls(program);
}

static std::vector<Shape> trueShapesOrNone(const Case &testCase) {
  auto shapes = trueShapes(testCase.program, argumentShapes(testCase));
  if (shapes)
    return std::move(*shapes);
  llvm::consumeError(shapes.takeError());
  return {};
}

void toggleOneSize(Case &testCase, Random &random) {
  Program &program = testCase.program;
  std::vector<Shape> shapes = trueShapesOrNone(testCase);
  if (shapes.empty())
    return;
  llvm::BitVector hideable = hideableValues(program);
  for (int attempt = 0; attempt < 8; ++attempt) {
    ValueId id = random.below(shapes.size());
    Shape &shape = program.types[id].shape;
    if (!hideable[id] || shape.empty())
      continue;
    size_t axis = random.below(shape.size());
    shape[axis] = shape[axis] == kDynamic ? shapes[id][axis] : kDynamic;
    break;
  }
  matchCalls(program);
}

void revealShapes(Case &testCase, bool sizes) {
  std::vector<Type> &types = testCase.program.types;
  if (llvm::all_of(types, [&](const Type &type) {
        return sizes ? type.isStatic() : type.ranked;
      }))
    return;
  for (auto [type, shape] : llvm::zip(types, trueShapesOrNone(testCase))) {
    if (sizes || !type.ranked)
      type.shape = shape;
    type.ranked = true;
  }
}

static void matchCalls(std::vector<Type> &types, const Graph &graph) {
  for (const Node &node : graph.nodes) {
    bool call = node.op == Op::Call && node.regions.size() == 1;
    if (call)
      for (auto [inner, outer] :
           llvm::zip(node.regions[0].arguments, node.operands))
        types[inner] = types[outer];
    for (const Graph &region : node.regions)
      matchCalls(types, region);
    if (call)
      for (auto [outer, inner] :
           llvm::zip(node.results, node.regions[0].results))
        types[outer] = types[inner];
  }
}

void matchCalls(Program &program) { matchCalls(program.types, program.body); }

/// Whether the operator's data operands and result have the very same type.
static bool passesTypeOn(Op op) {
  Family family = infoOf(op).family;
  return family == Family::Layout || family == Family::Pooling ||
         llvm::is_contained({Op::Clamp, Op::Identity, Op::Maximum, Op::Minimum,
                             Op::ReduceMax, Op::ReduceMin, Op::Select},
                            op);
}

bool takesQuantized(Op op) {
  Family family = infoOf(op).family;
  return family == Family::Convolution || family == Family::MatMul ||
         op == Op::Rescale || passesTypeOn(op);
}

static std::string drawQuantizedType(Element storage, Random &random) {
  std::string name = nameOf(storage).str();
  if (isUnsigned(storage))
    name.erase(1, 1);
  return "!quant.uniform<" + name + ":f32, " +
         random.pick({"5.000000e-01", "1.000000e+00", "3.906250e-03"}) +
         (bitWidth(storage) == 8 ? random.pick({"", ":3", ":127"}) : "") + ">";
}

void quantize(Program &program, Random &random) {
  llvm::IntEqClasses groups(program.types.size());
  std::vector<ValueId> plain;
  walk(program.body, [&](const Node &node) {
    bool passes = passesTypeOn(node.op);
    bool takes = takesQuantized(node.op);
    for (auto [index, id] : llvm::enumerate(node.operands)) {
      bool isData = operandInfo(node.op, index).role == Role::Data ||
                    (node.op == Op::Pad && index == 2);
      if (!isData || !takes || program.types[id].element == Element::Bool)
        plain.push_back(id);
      else if (passes)
        groups.join(id, node.results[0]);
    }
    // A convolution's input and weights are both quantized, or neither is.
    if (takes && !passes && node.op != Op::Rescale)
      groups.join(node.operands[0], node.operands[1]);
    if (!takes && (node.op != Op::Const || node.attrs.has(Attr::Form)))
      llvm::append_range(plain, node.results);
    for (const Graph &region : node.regions) {
      llvm::append_range(plain, region.arguments);
      llvm::append_range(plain, region.results);
    }
  });
  for (auto [id, type] : llvm::enumerate(program.types))
    if (!llvm::is_contained(
            {Element::I4, Element::I8, Element::I16, Element::I32, Element::U8},
            type.element))
      plain.push_back(id);

  llvm::BitVector stays(program.types.size());
  for (ValueId id : plain)
    stays.set(groups.findLeader(id));
  uint64_t seed = random.next();
  for (auto [id, type] : llvm::enumerate(program.types)) {
    Random ofGroup(mixBits(seed, groups.findLeader(id)));
    if (!stays[groups.findLeader(id)] && ofGroup.chance(0.85))
      type.quantized = drawQuantizedType(type.element, ofGroup);
  }
}

static void forEachTraits(const Program &program,
                          llvm::function_ref<void(uint64_t)> visit) {
  std::vector<const Node *> producers = definitions(program);
  walk(program.body, [&](const Node &node) {
    if (!isConstant(node.op))
      visit(
          nodeTraits(program, node, [&](ValueId id) { return producers[id]; }));
  });
}

double keepChanceOfChange(const Program &before, const Case &after,
                          const GeneratorOptions &options) {
  if (!options.keepChance)
    return 1;
  llvm::SmallSet<uint64_t, 32> seen;
  forEachTraits(before, [&](uint64_t traits) { seen.insert(traits); });
  double chance = 1;
  forEachTraits(after.program, [&](uint64_t traits) {
    if (seen.insert(traits).second)
      chance *= options.keepChance(after.oracle, traits);
  });
  return chance;
}

} // namespace tosafuzz
