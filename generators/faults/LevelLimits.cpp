// Programs at and just past the limits of a level. Each is the smallest form of
// an operator with one quantity stretched. Data operands are arguments, so no
// tensor of the stretched size ever exists.

#include "generators/faults/Draft.h"
#include "generators/faults/FaultSite.h"
#include "generators/faults/Faults.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace tosafuzz {
namespace {

/// Stretches the first dimension, which every operator carries through, until
/// the widest tensor takes the most bytes that a level allows.
void stretchSize(Draft &draft, const Limits &limits, bool past) {
  unsigned bits = bitWidth(draft.row->result);
  size_t stretched = draft.family() == Family::Convolution ? 1 : SIZE_MAX;
  auto carries = [&](size_t index) {
    return index < stretched && operandInfo(draft.op, index).role == Role::Data;
  };
  for (auto [index, element] : llvm::enumerate(draft.row->operands))
    if (carries(index))
      bits = std::max(bits, bitWidth(element));
  // An i48 may take six bytes or eight: stay clear of what depends on that.
  if (bits == 48 && !past)
    bits = 64;
  int64_t most = llvm::maxIntN(limits.log2Size + 1) / std::max(bits / 8, 1U);
  int64_t size = most + (past && most < INT64_MAX ? 1 : 0);
  for (auto [index, shape] : llvm::enumerate(draft.operands))
    if (carries(index))
      shape[0] = size;
  draft.result[0] = size;
  if (draft.op == Op::Reshape || draft.op == Op::Slice)
    draft.operands.back()[0] = size;
}

/// Stretches a kernel, dilation, pad or stride along one axis.
void stretchWindow(Draft &draft, const Limits &limits, bool past,
                   Random &random) {
  size_t axis = random.below(draft.result.size() - 2);
  int64_t &input = draft.operands[0][axis + 1];
  int64_t &output = draft.result[axis + 1];
  int64_t extent = limits.kernel + past;
  bool transposed = draft.op == Op::TransposeConv2D;
  Attr padKey = transposed ? Attr::OutPad : Attr::Pad;
  size_t side = 2 * axis + random.below(2);
  if (random.chance(0.3)) {
    draft.setEntry(Attr::Stride, axis, limits.stride + past);
  } else if (draft.family() == Family::Pooling) {
    // A pool's pad is smaller than its kernel, so it has no limit of its own.
    int64_t pad = random.chance(0.5) ? extent - 1 : 0;
    draft.setEntry(Attr::Kernel, axis, extent);
    draft.setEntry(padKey, side, pad);
    input = extent - pad;
  } else if (random.chance(0.5)) {
    draft.setEntry(padKey, side, extent);
    output += extent;
  } else {
    int64_t &kernel =
        draft.operands[1][axis + (draft.op == Op::DepthwiseConv2D ? 0 : 1)];
    if (transposed) {
      output = kernel = extent;
      return;
    }
    int64_t dilation = random.pick<int64_t>({1, 2, 64, limits.kernel});
    kernel = limits.kernel / dilation + past;
    draft.setEntry(Attr::Dilation, axis, dilation);
    input = (kernel - 1) * dilation + 1;
  }
}

void stretchFft(Draft &draft, const Limits &limits, bool past, Random &random) {
  size_t axis = random.between(1, 2);
  auto size = static_cast<int64_t>(llvm::bit_floor<uint64_t>(limits.kernel))
              << (past ? 1 : 0);
  for (Shape &operand : draft.operands)
    operand[axis] = size;
  draft.result[axis] =
      draft.op == Op::RFFT2D && axis == 2 ? size / 2 + 1 : size;
}

/// Besides the level's scale, a resize has fixed limits of its own.
void stretchResize(Draft &draft, const Limits &limits, bool past,
                   Random &random) {
  struct Axis {
    int64_t input, numerator, denominator, offset, border;
  };
  int64_t step = past ? 1 : 0;
  Axis axis = random.pick<Axis>({{2, limits.scale + step, 1, 0, 0},
                                 {2, 2 * (limits.scale + step), 2, 0, 0},
                                 {1, 2048 + step, 2048, 0, 0},
                                 {1, 2, 31 + step, 0, 0},
                                 {16383 + step, 1, 1, 0, -1},
                                 {8192, 2, 1, 0, step},
                                 {2, 2, 1, -2 - step, 0},
                                 {20, 2, 1, 31 + step, 0},
                                 {20, 2, 1, 0, -32 - step},
                                 {2, 2, 1, 0, 1 + step}});
  size_t index = random.below(2);
  draft.operands[0][index + 1] = axis.input;
  draft.operands[1][2 * index] = axis.numerator;
  draft.operands[1][2 * index + 1] = axis.denominator;
  draft.operands[2][index] = axis.offset;
  draft.operands[3][index] = axis.border;
  draft.result[index + 1] =
      ((axis.input - 1) * axis.numerator - axis.offset + axis.border) /
          axis.denominator +
      1;
}

Program stretchOperator(Op op, const Row &row, const Limits &limits, bool past,
                        Random &random) {
  std::optional<size_t> rank = fixedRank(op);
  Draft draft = smallestDraft(op, row, rank.value_or(2));
  Family family = draft.family();
  if (random.chance(rank ? 0.1 : 0.4) || family == Family::MatMul ||
      family == Family::Indexing) {
    stretchSize(draft, limits, past);
  } else if (family == Family::Fft) {
    stretchFft(draft, limits, past, random);
  } else if (family == Family::Image) {
    stretchResize(draft, limits, past, random);
  } else if (rank) {
    stretchWindow(draft, limits, past, random);
  } else if (op == Op::Concat && random.chance(0.6)) {
    draft.result.back() = limits.listSize + past;
    draft.operands.resize(draft.result.back(), Shape{1, 1});
  } else {
    draft = smallestDraft(op, row, limits.rank + past);
  }
  return toProgram(draft);
}

/// Asserts that a shape of this many entries equals itself.
Program stretchShape(int64_t length) {
  Program program;
  Graph &body = program.body;
  body.results = body.arguments = {program.addValue({Element::I32})};
  ValueId shape =
      addConstant(program, body, Tensor::ofInts(Element::Index, {length}, {1}));
  Node assertion{Op::AssertEqualShape, {shape, shape}};
  assertion.attrs.set(Attr::AllowBroadcast, false);
  body.nodes.push_back(std::move(assertion));
  renumber(program);
  return program;
}

/// Builds `depth` nested control-flow operators that hand a list through.
struct Nest {
  Program &program;
  llvm::ArrayRef<Op> ops;
  std::vector<Type> list;

  Random &random;

  ValueIds addList() {
    ValueIds ids;
    for (const Type &type : list)
      ids.push_back(program.addValue(type));
    return ids;
  }

  ValueId addCondition(Graph &graph) {
    return addConstant(program, graph, zerosOf({Element::Bool}));
  }

  Graph build(int64_t depth) {
    Graph graph{addList()};
    graph.results = graph.arguments;
    if (depth == 0)
      return graph;
    Node node{random.pick(ops), graph.arguments};
    if (node.op == Op::CondIf) {
      node.operands.insert(node.operands.begin(), addCondition(graph));
      node.regions = {build(depth - 1), build(0)};
      random.shuffle(node.regions);
    } else {
      node.regions = {build(0), build(depth - 1)};
      node.regions[0].results = {addCondition(node.regions[0])};
    }
    graph.results = node.results = addList();
    graph.nodes.push_back(std::move(node));
    return graph;
  }
};

Program stretchControlFlow(llvm::ArrayRef<Op> ops, const Target &target,
                           bool past, Random &random) {
  const Limits &limits = limitsOf(target.level);
  Program program;
  Type type{target.has(Feature::ProInt) ? Element::I32 : Element::F32};
  Nest nest{program, ops, {type}, random};
  int64_t depth = 1;
  switch (random.below(6)) {
  case 0:
    nest.list[0].shape.assign(limits.rank + past, 1);
    break;
  case 1:
    nest.list[0].shape = {llvm::maxIntN(limits.log2Size + 1) / 4 + past};
    break;
  case 2:
  case 3:
    nest.list.resize(limits.listSize + past, type);
    break;
  default:
    depth = limits.nesting + past;
  }
  program.body = nest.build(depth);
  return program;
}

/// Operators with several limits are listed several times.
std::vector<Op> operatorsFor(const GeneratorOptions &options) {
  std::vector<Op> ops;
  for (Op op : options.ops.empty() ? allOps() : llvm::ArrayRef(options.ops)) {
    bool hasMany = fixedRank(op) || op == Op::Concat ||
                   infoOf(op).family == Family::Control;
    if (!rowsFor(op, options).empty())
      ops.insert(ops.end(), op == Op::Resize ? 30 : hasMany ? 4 : 1, op);
  }
  return ops;
}

} // namespace

Case levelLimitCase(const GeneratorOptions &options, Random &random) {
  Case edge;
  edge.oracle = Oracle::Verifier;
  edge.target = options.target;
  if (options.target.has(Feature::Shape) && options.ops.empty() &&
      random.chance(0.02)) {
    edge.program = stretchShape(limitsOf(options.target.level).shapeLength +
                                random.between(0, 1));
    return edge;
  }
  std::vector<Op> ops = operatorsFor(options);
  if (ops.empty())
    ops = operatorsFor({.target = options.target});
  if (ops.empty())
    return edge;
  Op op = random.pick(ops);
  bool past = random.chance(0.5);
  if (infoOf(op).family == Family::Control) {
    llvm::erase_if(
        ops, [](Op other) { return infoOf(other).family != Family::Control; });
    edge.program = stretchControlFlow(ops, options.target, past, random);
  } else {
    std::vector<const Row *> rows = rowsFor(op, options);
    if (rows.empty())
      rows = rowsFor(op, {.target = options.target});
    edge.program = stretchOperator(
        op, *random.pick(rows), limitsOf(options.target.level), past, random);
  }
  renumber(edge.program);
  return edge;
}

} // namespace tosafuzz
