// Edits of sizes and ranks, true and declared.

#include "tosa/spec/Legality.h"
#include "tosa/spec/TrueShapes.h"
#include "triage/reduce/Edits.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

namespace tosafuzz {
namespace {

/// `length` entries along one axis, from `start`.
Tensor sliceAxis(const Tensor &tensor, size_t axis, int64_t start,
                 int64_t length) {
  Shape shape = tensor.shape();
  int64_t size = std::exchange(shape[axis], length);
  if (tensor.isSplat())
    return Tensor::ofWords(tensor.element(), shape, tensor.words().vec());
  int64_t inner = elementCount(llvm::ArrayRef(shape).drop_front(axis + 1));
  std::vector<int64_t> words;
  for (int64_t base = 0; base < tensor.size(); base += size * inner)
    llvm::append_range(
        words, tensor.words().slice(base + start * inner, length * inner));
  return Tensor::ofWords(tensor.element(), shape, std::move(words));
}

/// Which of the dimensions that have one size are to shrink together.
struct Dimensions {
  int64_t size = 0;
  std::optional<size_t> axis;
  std::optional<ValueId> leaf;
  /// With a leaf and an axis: one more of each, as the two operands of a matrix
  /// product have their common size on different axes.
  std::optional<std::pair<ValueId, size_t>> partner;

  bool has(ValueId id, size_t at) const {
    return (axis.value_or(at) == at && leaf.value_or(id) == id) ||
           partner == std::pair(id, at);
  }
};

/// Up to here a size is small, and needs no search.
constexpr int64_t kSmallSize = 6;

bool shrink(Case &testCase, const Dimensions &which, int64_t start,
            int64_t length) {
  for (ValueId id : leavesOf(testCase)) {
    Tensor tensor = *leafOf(testCase, id);
    for (size_t axis = 0; axis < tensor.shape().size(); ++axis)
      if (tensor.shape()[axis] == which.size && which.has(id, axis))
        tensor = sliceAxis(tensor, axis, start, length);
    setLeaf(testCase, id, tensor);
  }
  // An illegal program has no true shapes to follow, so its declared ones
  // shrink.
  if (testCase.oracle == Oracle::Verifier && !which.leaf)
    for (Type &type : testCase.program.types)
      for (auto [axis, size] : llvm::enumerate(type.shape))
        if (size == which.size && which.axis.value_or(axis) == axis &&
            type.element != Element::Index)
          size = length;
  if (followShapes(testCase))
    return true;
  // A shape operand may spell the same size.

  walk(testCase.program.body, [&](Node &node) {
    const Tensor *shape = node.attrs.tensor(Attr::Values);
    if (node.op != Op::ConstShape || !shape)
      return;
    std::vector<int64_t> sizes = shape->expandedWords();
    llvm::replace(sizes, which.size, length);
    node.attrs.set(Attr::Values,
                   Tensor::ofWords(Element::Index, shape->shape(), sizes));
  });
  return followShapes(testCase);
}

void addShrinks(const Dimensions &which, Edits &edits) {
  int64_t size = which.size;
  llvm::SmallSetVector<int64_t, 4> lengths;
  for (int64_t length :
       {int64_t(1), (size + 1) / 2, size / 2 + 1, size - size / 4, size - 1})
    if (length < size)
      lengths.insert(length);
  for (int64_t length : lengths)
    for (int64_t start : {int64_t(0), size - length})
      edits.emplace_back(
          [=](Case &c) { return shrink(c, which, start, length); });
}

/// For a size that halving has left large. It tries the sizes at which tiles
/// and vectors end, smallest first, then a binary search, and at last each size
/// that is not far below.
void addSearch(const Dimensions &which, Edits &edits) {
  constexpr int64_t kNearby = 16;
  int64_t size = which.size;
  if (size <= kSmallSize)
    return;
  llvm::SmallSetVector<int64_t, 32> lengths;
  for (int64_t power = 2; power + 1 < size; power *= 2)
    lengths.insert_range(std::array{power, power + 1});
  for (int64_t step = size / 4; step > kNearby; step /= 2)
    lengths.insert(size - step);
  for (int64_t length = std::max<int64_t>(size - kNearby, 3); length < size - 1;
       ++length)
    lengths.insert(length);
  for (int64_t length : lengths)
    edits.emplace_back([=](Case &c) { return shrink(c, which, 0, length); });
}

/// Each way for sizes to shrink together, the widest first.
std::vector<Dimensions> dimensionsOf(const Case &testCase) {
  llvm::SmallSetVector<int64_t, 8> sizes;
  llvm::SmallSetVector<std::pair<int64_t, size_t>, 8> axes;
  std::vector<Dimensions> single;
  for (ValueId id : leavesOf(testCase))
    for (auto [axis, size] : llvm::enumerate(leafOf(testCase, id)->shape())) {
      if (size == 1)
        continue;
      sizes.insert(size);
      axes.insert({size, axis});
      single.push_back({size, axis, id});
    }
  std::vector<Dimensions> all;
  for (int64_t size : sizes)
    all.push_back({size});
  for (auto [size, axis] : axes)
    all.push_back({size, axis});
  llvm::append_range(all, single);
  for (const Dimensions &first : single)
    for (const Dimensions &second : single)
      if (first.size > kSmallSize && first.size == second.size &&
          first.leaf < second.leaf && first.axis != second.axis)
        all.push_back({first.size, first.axis, first.leaf,
                       std::pair(*second.leaf, *second.axis)});
  return all;
}

/// Drops one axis from the attributes and shape operands that index by axis.
void dropAxisOfNode(Case &testCase, Node &node, size_t rank, int64_t axis) {
  if (node.attrs.has(Attr::Axis) && node.attrs.integer(Attr::Axis) > axis)
    node.attrs.set(Attr::Axis, node.attrs.integer(Attr::Axis) - 1);
  if (node.attrs.ints(Attr::Perms).size() == rank) {
    Shape perms;
    for (int64_t from : node.attrs.ints(Attr::Perms))
      if (from != axis)
        perms.push_back(from > axis ? from - 1 : from);
    node.attrs.set(Attr::Perms, perms);
  }
  size_t perAxis = node.op == Op::Pad ? 2 : 1;
  for (ValueId operand : node.operands) {
    const Tensor *shape = leafOf(testCase, operand);
    if (!shape || shape->element() != Element::Index ||
        size_t(shape->size()) != rank * perAxis || node.op == Op::Reshape)
      continue;
    std::vector<int64_t> entries = shape->expandedWords();
    entries.erase(entries.begin() + axis * perAxis,
                  entries.begin() + (axis + 1) * perAxis);
    setLeaf(
        testCase, operand,
        Tensor::ofWords(Element::Index, {int64_t(entries.size())}, entries));
  }
}

/// Drops an axis of size one from all data of the given rank.
bool dropAxis(Case &testCase, size_t rank, size_t axis) {
  Program &program = testCase.program;
  std::vector<bool> isData(program.types.size(), true);
  walk(program.body, [&](const Node &node) {
    for (auto [index, operand] : llvm::enumerate(node.operands))
      isData[operand] =
          isData[operand] && operandInfo(node.op, index).role == Role::Data;
  });
  for (auto [id, type] : llvm::enumerate(program.types))
    if (isData[id] && type.shape.size() == rank)
      type.shape.erase(type.shape.begin() + axis);
  for (ValueId id : leavesOf(testCase)) {
    Tensor tensor = *leafOf(testCase, id);
    Shape shape = tensor.shape();
    if (!isData[id] || shape.size() != rank)
      continue;
    if (shape[axis] != 1)
      return false;
    shape.erase(shape.begin() + axis);
    setLeaf(testCase, id,
            Tensor::ofWords(tensor.element(), shape, tensor.words().vec()));
  }
  walk(program.body,
       [&](Node &node) { dropAxisOfNode(testCase, node, rank, axis); });
  return followShapes(testCase);
}

} // namespace

std::optional<Case> withSize(const Case &testCase, ValueId leaf, size_t axis,
                             int64_t length) {
  int64_t size = leafOf(testCase, leaf)->shape()[axis];
  std::vector<Dimensions> all = dimensionsOf(testCase);
  for (const Dimensions &which : llvm::reverse(all))
    if (Case smaller = testCase; which.size == size && which.has(leaf, axis) &&
                                 shrink(smaller, which, 0, length))
      return smaller;
  return std::nullopt;
}

Edits sizeEdits(const Case &testCase) {
  Edits edits;
  std::vector<Dimensions> all = dimensionsOf(testCase);
  for (const Dimensions &which : all)
    addShrinks(which, edits);
  for (const Dimensions &which : all)
    addSearch(which, edits);
  llvm::SmallSetVector<std::pair<size_t, size_t>, 8> unitAxes;
  for (ValueId id : leavesOf(testCase)) {
    const Shape &shape = leafOf(testCase, id)->shape();
    for (auto [axis, size] : llvm::enumerate(shape))
      if (size == 1)
        unitAxes.insert({shape.size(), axis});
  }
  for (std::pair<size_t, size_t> unit : unitAxes)
    edits.emplace_back(
        [=](Case &c) { return dropAxis(c, unit.first, unit.second); });
  return edits;
}

Edits revealEdits(const Case &testCase) {
  const std::vector<Type> &types = testCase.program.types;
  if (llvm::all_of(types, [](const Type &type) { return type.isStatic(); }))
    return {};
  auto shapes = llvm::expectedToOptional(
      trueShapes(testCase.program, argumentShapes(testCase)));
  if (!shapes)
    return {};
  Edits edits;
  // Reveals the chosen sizes, and the ranks of the values that they are in.
  auto reveal = [&](const auto &chosen) {
    edits.emplace_back([=](Case &c) {
      for (auto [id, type] : llvm::enumerate(c.program.types)) {
        const Shape &shape = (*shapes)[id];
        if (!type.ranked && chosen(id, shape.size())) {
          type.ranked = true;
          type.shape.assign(shape.size(), kDynamic);
        }
        for (size_t axis = 0; axis < std::min(type.shape.size(), shape.size());
             ++axis)
          if (chosen(id, axis))
            type.shape[axis] = shape[axis];
      }
      return true;
    });
  };
  reveal([](size_t, size_t) { return true; });
  // The ranks alone.
  reveal([=](size_t id, size_t axis) { return axis == (*shapes)[id].size(); });
  for (size_t only = 0; only < 6; ++only)
    reveal([=](size_t, size_t axis) { return axis == only; });
  for (auto [index, type] : llvm::enumerate(types)) {
    if (type.isStatic())
      continue;
    reveal([only = index](size_t id, size_t) { return id == only; });
    for (size_t at = 0; at <= (*shapes)[index].size(); ++at)
      reveal([at, only = index](size_t id, size_t axis) {
        return id == only && axis == at;
      });
  }
  return edits;
}

} // namespace tosafuzz
