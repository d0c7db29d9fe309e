// Recipes for the operators that move data, or reduce it along an axis.

#include "generators/recipes/Recipes.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

namespace tosafuzz {

static Shape entriesOf(const Builder &b, ValueId shapeValue) {
  std::vector<int64_t> words =
      b.allowed(shapeValue).representative().expandedWords();
  return {words.begin(), words.end()};
}

/// How many times larger a result may be than the input.
static int64_t roomFor(const Builder &b, const Shape &shape) {
  return 2 * b.style.maxElements / elementCount(shape);
}

/// Any axis; the producer's if it has one; one of size 1 for a no-op.
static int64_t drawAxis(Builder &b, const Draft &draft) {
  int64_t rank = draft.shape.size();
  const Node *inner = b.producer(draft.input);
  if (inner && inner->attrs.has(Attr::Axis) &&
      b.random.chance(policy::kEchoProducer))
    return std::min(inner->attrs.integer(Attr::Axis), rank - 1);
  if (draft.noOp)
    return llvm::min_element(draft.shape) - draft.shape.begin();
  if (b.random.chance(b.style.longAxis ? 0.7 : 0.2))
    return llvm::max_element(draft.shape) - draft.shape.begin();
  return b.random.below(rank);
}

bool draftAlongAxis(Builder &b, Draft &draft) {
  draft.node.operands = {draft.input};
  draft.node.attrs.set(Attr::Axis, drawAxis(b, draft));
  drawNanMode(b, draft);
  return true;
}

bool draftConcat(Builder &b, Draft &draft) {
  Random &random = b.random;
  int64_t axis = drawAxis(b, draft);
  int64_t count = draft.noOp ? 1 : random.pick({2, 2, 2, 3, 3, 4});
  if (random.chance(policy::kLongList))
    count = std::clamp<int64_t>(2 * roomFor(b, draft.shape), 2,
                                random.pick({6, 9, 17, 64}));
  ValueIds &operands = draft.node.operands;
  operands = {draft.input};
  while (std::ssize(operands) < count) {
    if (random.chance(count > 4 ? 0.7 : 0.2)) {
      operands.push_back(ValueId(random.pick(operands)));
      continue;
    }
    Shape shape = draft.shape;
    if (random.chance(0.6))
      shape[axis] = b.style.isLarge() && count <= 4
                        ? std::min(b.drawSize(), 2 * shape[axis])
                        : random.between(1, count > 4 ? 1 : 3);
    operands.push_back(drawOperand(b, draft.row.result, shape));
  }
  random.shuffle(operands);
  draft.node.attrs.set(Attr::Axis, axis);
  return true;
}

/// Zero and the lowest value are what convolutions and pools pad with.
static Tensor drawPadValue(Builder &b, const Draft &draft) {
  Element element = draft.row.operands[2];
  if (const Node *inner = b.echo(draft.input, Op::Pad))
    return b.allowed(inner->operands[2]).representative();
  if (b.random.chance(0.35))
    return splatOf(element, {1}, 0);
  if (b.random.chance(draft.shape.size() == 4 ? 0.55 : 0.2))
    return extremeOf(element, {1}, false, b.random.chance(0.3));
  return b.drawValues(element, {1});
}

bool draftPad(Builder &b, Draft &draft) {
  Random &random = b.random;
  size_t rank = draft.shape.size();
  bool spatialOnly = rank >= 4 && random.chance(0.7);
  Shape padding(2 * rank);
  Shape padded = draft.shape;
  for (size_t i = 0; i < 2 * rank && !draft.noOp; ++i) {
    size_t place = random.below(2 * rank);
    size_t axis = place / 2;
    if ((spatialOnly && (axis == 0 || axis == rank - 1)) ||
        roomFor(b, padded) < 1)
      continue;
    int64_t amount = random.pick({1, 1, 1, 2, 3});
    if (b.style.isLarge() && random.chance(0.3))
      amount = std::min(b.drawSize(), padded[axis]);
    padded[axis] += amount - padding[place];
    padding[place] = amount;
  }
  draft.node.operands = {draft.input, shapeOperand(b, padding),
                         b.parameter(drawPadValue(b, draft))};
  return true;
}

Shape factorize(int64_t count, int64_t rank, Random &random) {
  Shape shape(rank, 1);
  for (int64_t factor = 2; count > 1 && rank > 0; ++factor)
    for (; count % factor == 0; count /= factor)
      random.pick(shape) *= factor;
  return shape;
}

/// The same sizes with unit dimensions added, or neighbours merged.
static Shape regroup(Shape shape, Random &random) {
  for (int64_t edits = random.between(1, 2); edits > 0; --edits) {
    if (shape.size() >= 2 &&
        (shape.size() == policy::kMaxRank || random.chance(0.5))) {
      size_t axis = random.below(shape.size() - 1);
      shape[axis] *= shape[axis + 1];
      shape.erase(shape.begin() + axis + 1);
    } else {
      shape.insert(shape.begin() + random.below(shape.size() + 1), 1);
    }
  }
  return shape;
}

bool draftReshape(Builder &b, Draft &draft) {
  Random &random = b.random;
  int64_t count = elementCount(draft.shape);
  Shape shape;
  if (draft.noOp)
    shape = draft.shape;
  else if (const Node *inner = b.echo(draft.input, Op::Reshape))
    shape = b.shape(inner->operands[0]);
  else if (count == 1 && random.chance(0.3))
    shape = {};
  else if (random.chance(0.4))
    shape = regroup(draft.shape, random);
  else
    shape = factorize(count, std::max<int64_t>(drawRank(random), 1), random);
  if (!shape.empty() && random.chance(b.style.inferredSize))
    random.pick(shape) = -1;
  draft.node.operands = {draft.input, shapeOperand(b, shape)};
  return true;
}

/// The positions along an axis where the parts of a pad, a concatenation or a
/// tiling meet, the two ends included.
static Shape seamsOf(const Builder &b, const Draft &draft, size_t axis) {
  int64_t size = draft.shape[axis];
  Shape seams{0, size};
  const Node *inner = b.producer(draft.input);
  if (!inner)
    return seams;
  if (inner->op == Op::Pad) {
    Shape padding = entriesOf(b, inner->operands[1]);
    seams.append({padding[2 * axis], size - padding[2 * axis + 1]});
  } else if (inner->op == Op::Tile) {
    int64_t period = b.shape(inner->operands[0])[axis];
    seams.append({period, size - period});
  } else if (inner->op == Op::Concat &&
             inner->attrs.integer(Attr::Axis) == static_cast<int64_t>(axis)) {
    int64_t position = 0;
    for (ValueId part : llvm::drop_end(inner->operands))
      seams.push_back(position += b.shape(part)[axis]);
  }
  llvm::sort(seams);
  seams.erase(llvm::unique(seams), seams.end());
  return seams;
}

/// A range of an axis: within one part, across a seam, or anywhere.
static std::pair<int64_t, int64_t> drawRange(const Shape &seams,
                                             Random &random) {
  int64_t size = seams.back();
  int64_t low = 0;
  int64_t high = size;
  if (random.chance(0.6)) {
    size_t first = random.below(seams.size() - 1);
    low = seams[first];
    high =
        seams[random.chance(0.6) ? first + 1
                                 : random.between(first + 1, seams.size() - 1)];
  }
  int64_t start = random.chance(0.5) ? low : random.between(low, high - 1);
  int64_t end = random.chance(0.5) ? high : random.between(start + 1, high);
  if (end < size && random.chance(0.1))
    ++end;
  if (start > 0 && random.chance(0.1))
    --start;
  return {start, end - start};
}

bool draftSlice(Builder &b, Draft &draft) {
  Random &random = b.random;
  bool oneElement = !draft.noOp && random.chance(0.1);
  Shape starts;
  Shape sizes;
  for (auto [axis, extent] : llvm::enumerate(draft.shape)) {
    auto [start, size] = draft.noOp
                             ? std::pair<int64_t, int64_t>(0, extent)
                             : drawRange(seamsOf(b, draft, axis), random);
    if (oneElement)
      size = 1;
    starts.push_back(start);
    sizes.push_back(
        start + size == extent && random.chance(b.style.inferredSize) ? -1
                                                                      : size);
  }
  draft.node.operands = {draft.input, shapeOperand(b, starts),
                         shapeOperand(b, sizes)};
  return true;
}

bool draftTile(Builder &b, Draft &draft) {
  Shape multiples(draft.shape.size(), 1);
  int64_t room = std::max<int64_t>(roomFor(b, draft.shape), 2);
  for (size_t i = 0; i < multiples.size() && !draft.noOp; ++i) {
    int64_t factor = std::min(room, b.style.isLarge() && b.random.chance(0.3)
                                        ? b.drawSize()
                                        : b.random.between(2, 3));
    b.random.pick(multiples) = factor;
    room /= factor;
    if (room < 2)
      break;
  }
  draft.node.operands = {draft.input, shapeOperand(b, multiples)};
  return true;
}

bool draftTranspose(Builder &b, Draft &draft) {
  Shape perms(draft.shape.size());
  std::iota(perms.begin(), perms.end(), 0);
  if (const Node *inner = b.echo(draft.input, Op::Transpose)) {
    for (auto [to, from] : llvm::enumerate(inner->attrs.ints(Attr::Perms)))
      perms[from] = to;
  } else if (!draft.noOp) {
    b.random.shuffle(perms);
  }
  draft.node.operands = {draft.input};
  draft.node.attrs.set(Attr::Perms, perms);
  return true;
}

} // namespace tosafuzz
