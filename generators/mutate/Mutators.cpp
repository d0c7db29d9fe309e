#include "generators/mutate/Mutators.h"

#include "generators/grow/Growth.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {
namespace {

/// An input or a `const`.
struct Leaf {
  ValueId id;
  Tensor values;
  /// Null for an input.
  Node *node = nullptr;
  size_t argument = 0;
};

std::vector<Leaf> leavesOf(Case &testCase) {
  std::vector<Leaf> leaves;
  for (auto [index, input] : llvm::enumerate(testCase.inputs))
    leaves.push_back(
        {testCase.program.body.arguments[index], input, nullptr, index});
  walk(testCase.program.body, [&](Node &node) {
    if (node.op == Op::Const)
      leaves.push_back(
          {node.results[0], *node.attrs.tensor(Attr::Values), &node});
  });
  return leaves;
}

void setLeaf(Case &testCase, const Leaf &leaf, const Tensor &values) {
  if (leaf.node) {
    leaf.node->attrs.set(Attr::Values, values);
    testCase.program.types[leaf.id] = values.type();
  } else {
    testCase.inputs[leaf.argument] = values;
  }
}

Node *pickNode(Program &program, Random &random,
               llvm::function_ref<bool(const Node &)> fits) {
  Node *picked = nullptr;
  unsigned seen = 0;
  walk(program.body, [&](Node &node) {
    if (fits(node) && random.below(++seen) == 0)
      picked = &node;
  });
  return picked;
}

llvm::BitVector parametersOf(const Program &program) {
  llvm::BitVector parameters(program.types.size());
  walk(program.body, [&](const Node &node) {
    for (auto [index, id] : llvm::enumerate(node.operands))
      if (operandInfo(node.op, index).role != Role::Data ||
          node.op == Op::SliceShape)
        parameters.set(id);
  });
  return parameters;
}

Tensor withOneElementChanged(const Tensor &tensor, Random &random) {
  std::vector<int64_t> words = tensor.expandedWords();
  if (tensor.isSplat() && random.chance(0.6))
    words.resize(1);
  int64_t &word = random.pick(words);
  word = random.chance(0.4)
             ? neighbourOf(tensor.element(), word, random)
             : drawWord(tensor.element(), Flavor::Edges, {}, random);
  return Tensor::ofWords(tensor.element(), tensor.shape(), std::move(words));
}

void nudge(llvm::MutableArrayRef<int64_t> entries, Random &random) {
  if (entries.empty())
    return;
  int64_t &entry = random.pick(entries);
  if (random.chance(0.3))
    std::swap(entry, random.pick(entries));
  else
    entry += random.pick({-1, 1});
}

} // namespace

bool editValues(Builder &b, Case &testCase) {
  std::vector<Leaf> leaves = leavesOf(testCase);
  if (leaves.empty())
    return false;
  for (int count = b.random.pick({1, 1, 2, 4}); count > 0; --count) {
    const Leaf &leaf = b.random.pick(leaves);
    if (leaf.values.size() > 0)
      setLeaf(testCase, leaf,
              b.random.chance(0.5)
                  ? withOneElementChanged(leaf.values, b.random)
                  : b.drawValues(leaf.values.element(), leaf.values.shape()));
  }
  return true;
}

bool editAttribute(Builder &b, Case &testCase) {
  Random &random = b.random;
  Node *node = pickNode(testCase.program, random, [](const Node &candidate) {
    const OpInfo &info = infoOf(candidate.op);
    return candidate.op != Op::Const && !info.attrs.empty() &&
           info.family != Family::Variable && info.family != Family::Foreign;
  });
  if (!node)
    return false;
  Attr key = random.pick(infoOf(node->op).attrs);
  Attributes &attrs = node->attrs;
  const AttrInfo &info = infoOf(key);
  if (info.kind == AttrKind::Flag) {
    attrs.set(key, !attrs.flag(key));
  } else if (!info.keywords.empty()) {
    setKeyword(*node, key, random.pick(info.keywords));
  } else if (info.kind == AttrKind::Int) {
    attrs.set(key, random.between(0, attrs.integer(key) + 1));
  } else if (info.kind == AttrKind::Ints) {
    Shape entries(attrs.ints(key));
    nudge(entries, random);
    attrs.set(key, entries);
  } else if (const Tensor *tensor = attrs.tensor(key)) {
    std::vector<int64_t> words = tensor->expandedWords();
    nudge(words, random);
    attrs.set(key, node->op == Op::ConstShape
                       ? Tensor::ofWords(Element::Index, tensor->shape(), words)
                       : withOneElementChanged(*tensor, random));
  }
  return true;
}

bool editForm(Builder &b, Case &testCase) {
  std::vector<Leaf> leaves = leavesOf(testCase);
  if (leaves.empty())
    return false;
  Leaf leaf = b.random.pick(leaves);
  Program &program = testCase.program;
  Graph &body = program.body;
  if (!leaf.node) {
    Node constant = makeConstant(program, leaf.values);
    replaceUses(body, leaf.id, constant.results[0]);
    body.nodes.insert(body.nodes.begin(), std::move(constant));
    return true;
  }
  if (leaf.node->attrs.has(Attr::Form)) {
    leaf.node->attrs.erase(Attr::Form);
    return true;
  }
  if (b.random.chance(0.25)) {
    bool arith = mayLeaveSpec(b.options) && b.random.chance(0.2);
    setKeyword(*leaf.node, Attr::Form, arith ? "ARITH" : "RESOURCE");
    return true;
  }
  auto place = llvm::find_if(
      body.nodes, [&](const Node &node) { return &node == leaf.node; });
  if (place == body.nodes.end() ||
      (parametersOf(program)[leaf.id] && !b.random.chance(0.3)))
    return false;
  body.nodes.erase(place);
  body.arguments.push_back(leaf.id);
  testCase.inputs.push_back(leaf.values);
  return true;
}

bool editLeafTypes(Builder &b, Case &testCase) {
  Random &random = b.random;
  llvm::BitVector parameters = parametersOf(testCase.program);
  std::vector<Leaf> leaves = leavesOf(testCase);
  llvm::erase_if(leaves, [&](const Leaf &leaf) { return parameters[leaf.id]; });
  if (leaves.empty())
    return false;
  Tensor model = random.pick(leaves).values;
  if (model.shape().empty() || random.chance(0.5)) {
    const Row *row = drawRow(b, Op::Reshape, [](const Row &) { return true; });
    if (!row)
      return false;
    for (const Leaf &leaf : leaves)
      if (leaf.values.element() == model.element())
        setLeaf(testCase, leaf, b.drawValues(row->result, leaf.values.shape()));
    return true;
  }
  size_t axis = random.below(model.shape().size());
  int64_t size = b.drawSize();
  for (const Leaf &leaf : leaves) {
    Shape shape = leaf.values.shape();
    if (shape.size() != model.shape().size() ||
        shape[axis] != model.shape()[axis])
      continue;
    shape[axis] = size;
    if (elementCount(shape) <= std::max(b.style.maxElements, model.size()))
      setLeaf(testCase, leaf, b.drawValues(leaf.values.element(), shape));
  }
  return true;
}

bool editOperands(Builder &b, Case &testCase) {
  Random &random = b.random;
  Program &program = testCase.program;
  std::vector<Node> &nodes = program.body.nodes;
  Node *node = pickNode(program, random, [](const Node &candidate) {
    return candidate.operands.size() >= 2;
  });
  if (!node)
    return false;
  ValueId &operand = random.pick(node->operands);
  auto matches = [&](ValueId id) {
    const Type &type = program.types[id];
    return id != operand && type.element == program.types[operand].element &&
           type.shape.size() == program.types[operand].shape.size();
  };
  if (ValueId &other = random.pick(node->operands); matches(other)) {
    std::swap(operand, other);
    return true;
  }
  std::vector<ValueId> earlier(program.body.arguments.begin(),
                               program.body.arguments.end());
  for (const Node &before : nodes) {
    if (&before != node) {
      llvm::append_range(earlier, before.results);
      continue;
    }
    llvm::erase_if(earlier, std::not_fn(matches));
    if (earlier.empty())
      break;
    operand = random.pick(earlier);
    return true;
  }
  return false;
}

} // namespace tosafuzz
