// Recipes for the operators that slide a window over an image: convolutions,
// pools and RESIZE. Strides must divide exactly, so each axis is solved for.

#include "generators/recipes/Recipes.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>

namespace tosafuzz {
namespace {

/// One spatial axis of a window.
struct Window {
  int64_t kernel = 1;
  int64_t dilation = 1;
  int64_t stride = 1;
  int64_t before = 0;
  int64_t after = 0;
};

/// The attribute is free where it has no effect, up to the level's limit.
int64_t drawIdleStep(Builder &b) {
  if (b.random.chance(policy::kExtremeAttribute))
    return b.random.pick<int64_t>({255, 256, limitsOf(Level::EightK).stride});
  return b.random.pick({1, 1, 2, 3});
}

int64_t drawStride(Builder &b, int64_t span) {
  if (span == 0)
    return drawIdleStep(b);
  for (int attempt = 0; attempt < 3; ++attempt) {
    int64_t stride =
        b.random.between(1, std::min<int64_t>(span, attempt == 0 ? 9 : 4));
    if (span % stride == 0)
      return stride;
  }
  return 1;
}

/// As networks have them: "same" or no padding, and more at the far end if the
/// stride needs it. Nothing if that does not fit the axis.
std::optional<Window> drawLargeWindow(Random &random, int64_t size, bool pool) {
  Window window{.kernel = random.pick<int64_t>(
                    {1, 2, 3, 3, 3, 5, 7, 8, 9, 11, 17, pool ? size : 1}),
                .dilation = pool ? 1 : random.pick({1, 1, 1, 1, 2, 4}),
                .stride = random.pick({1, 1, 1, 2, 2, 3, 4, 8})};
  int64_t reach = (window.kernel - 1) * window.dilation;
  if (random.chance(0.6))
    window.before = window.after = reach / 2;
  int64_t span = size - 1 + window.before + window.after - reach;
  window.after += llvm::mod(-span, window.stride);
  if (span < 0 || (pool && window.after >= window.kernel))
    return std::nullopt;
  return window;
}

/// One whose numbers are inside a target file's limits, and often at them.
std::optional<Window> drawLimitedWindow(Random &random,
                                        const OperatorLimits &limits,
                                        int64_t size, bool pool) {
  constexpr int64_t kUsualMost = 3, kFarthest = 64;
  bool isLimited = false;
  auto draw = [&](Attr attr, int64_t least) {
    Bounds bounds = limits.boundsOf(nameOf(attr));
    isLimited |= bounds != Bounds();
    least = std::max(least, bounds.low);
    int64_t most =
        std::max(least, bounds.high <= kFarthest ? bounds.high : kUsualMost);
    return random.chance(policy::kAtLimit)   ? most
           : random.chance(policy::kAtLimit) ? least
                                             : random.between(least, most);
  };
  Window window{draw(Attr::Kernel, 1), pool ? 1 : draw(Attr::Dilation, 1),
                draw(Attr::Stride, 1), draw(Attr::Pad, 0), draw(Attr::Pad, 0)};
  int64_t span = size - 1 + window.before + window.after -
                 (window.kernel - 1) * window.dilation;
  if (!isLimited || span < 0 || span % window.stride != 0 ||
      (pool && std::max(window.before, window.after) >= window.kernel))
    return std::nullopt;
  return window;
}

Window drawWindow(Builder &b, Op op, int64_t size, bool pointwise) {
  Random &random = b.random;
  bool pool = infoOf(op).family == Family::Pooling;
  if (const OperatorLimits *limits = limitsOf(b.options, op))
    for (unsigned attempt = 0; attempt < policy::kAttempts && !pointwise;
         ++attempt)
      if (auto window = drawLimitedWindow(random, *limits, size, pool))
        return *window;
  if (b.style.isLarge() && !pointwise && random.chance(0.8))
    if (std::optional<Window> window = drawLargeWindow(random, size, pool))
      return *window;
  for (;;) {
    Window window;
    if (!pointwise)
      window.kernel = random.chance(b.style.longAxis ? 0.6 : 0.15)
                          ? size
                          : random.between(1, 3);
    if (pool && !pointwise && random.chance(0.25))
      window.kernel = random.between(size, size + 4);
    if (!pool && random.chance(0.35))
      window.dilation =
          window.kernel == 1 ? drawIdleStep(b) : random.pick({2, 3});
    int64_t most = pool ? window.kernel - 1 : random.pick({1, 1, 2, 3});
    if (!pool && random.chance(policy::kExtremeAttribute)) {
      most = 8;
      window.dilation = random.between(1, 8);
    }
    if (random.chance(pointwise ? 0.3 : 0.6)) {
      window.before = random.between(0, most);
      window.after = random.between(0, most);
    }
    int64_t span = size - 1 + window.before + window.after -
                   (window.kernel - 1) * window.dilation;
    if (span < 0)
      continue;
    if (!pointwise || random.chance(0.3))
      window.stride = drawStride(b, span);
    return window;
  }
}

/// Here the padding is `out_pad`, which may be negative.
Window drawTransposedWindow(Builder &b, int64_t size, bool strided) {
  Random &random = b.random;
  for (;;) {
    Window window{random.between(1, 3)};
    if (random.chance(0.1))
      window.kernel = random.between(4, 5);
    if (strided)
      window.stride = random.between(1, size > 3 ? 2 : 4);
    if (b.style.isLarge() && random.chance(0.2))
      window = {.kernel = random.between(4, 9),
                .stride = strided ? random.between(2, 8) : 1};
    if (random.chance(0.6)) {
      window.before = random.between(1 - window.kernel, 2);
      window.after = random.between(1 - window.kernel, 2);
    }
    if ((size - 1) * window.stride + window.before + window.after +
            window.kernel >=
        1)
      return window;
  }
}

struct Geometry {
  Shape kernel, dilation, stride, pad;

  void add(const Window &window) {
    kernel.push_back(window.kernel);
    dilation.push_back(window.dilation);
    stride.push_back(window.stride);
    pad.append({window.before, window.after});
  }
};

llvm::ArrayRef<int64_t> spatialSizes(const Draft &draft) {
  return llvm::ArrayRef(draft.shape).drop_front().drop_back();
}

/// One axis of a RESIZE.
struct Scaling {
  int64_t numerator = 1;
  int64_t denominator = 1;
  int64_t offset = 0;
  int64_t border = 0;
};

Scaling drawScaling(Builder &b, int64_t size, int64_t largestNumerator) {
  Random &random = b.random;
  Scaling scaling;
  int64_t &n = scaling.numerator;
  int64_t &d = scaling.denominator;
  n = random.between(1, 8);
  d = random.chance(0.15) ? n : random.between(1, random.chance(0.8) ? 4 : 15);
  if (random.chance(3 * policy::kExtremeAttribute)) {
    n = random.chance(0.3) ? largestNumerator
                           : random.between(1, largestNumerator);
    d = random.chance(0.2) ? 16 * n - 1 : random.between(n / 3 + 1, 2 * n);
  }
  if (random.chance(0.6))
    scaling.offset = random.between(-n, random.chance(0.8) ? n - 1 : size * n);
  int64_t reach = (size - 1) * n - scaling.offset;
  int64_t steps =
      std::max<int64_t>((reach + (random.chance(0.5) ? n - 1 : 0)) / d, 0);
  if (random.chance(0.25))
    steps = random.between(0, steps);
  steps =
      std::min(steps, std::max(b.style.maxSize + 3,
                               b.style.isLarge() ? 4 * size : size + size / 2));
  scaling.border = steps * d - reach;
  return scaling;
}

} // namespace

bool draftConvolution(Builder &b, Draft &draft) {
  Random &random = b.random;
  Op op = draft.node.op;
  bool transposed = op == Op::TransposeConv2D;
  bool pointwise = draft.noOp || random.chance(0.15);
  bool strided = random.chance(0.6);
  Geometry geometry;
  for (int64_t size : spatialSizes(draft))
    geometry.add(transposed ? drawTransposedWindow(b, size, strided)
                            : drawWindow(b, op, size, pointwise));

  int64_t inputChannels = draft.shape.back();
  int64_t factor = random.between(1, 3);
  if (b.style.isLarge() && (op != Op::DepthwiseConv2D || random.chance(0.1)))
    factor = b.drawSize();
  int64_t channels = factor;
  Shape weight = geometry.kernel;
  weight.push_back(inputChannels);
  if (op == Op::DepthwiseConv2D) {
    weight.push_back(factor);
    channels *= inputChannels;
  } else {
    weight.insert(weight.begin(), factor);
  }
  if (elementCount(weight) > policy::kResultGrowth * b.style.maxElements)
    return false;

  draft.node.operands = {draft.input};
  addOperand(b, draft, weight);
  addOperand(b, draft, {random.chance(0.25) ? 1 : channels});
  addZeroPoint(b, draft);
  addZeroPoint(b, draft);
  Attributes &attrs = draft.node.attrs;
  attrs.set(transposed ? Attr::OutPad : Attr::Pad, geometry.pad)
      .set(Attr::Stride, geometry.stride);
  if (!transposed)
    attrs.set(Attr::Dilation, geometry.dilation);
  if (random.chance(isFloat(draft.row.result) ? policy::kLocalBound : 0.1))
    attrs.set(Attr::LocalBound, true);
  return true;
}

bool draftPool(Builder &b, Draft &draft) {
  // A pool's own padding could stand for a pad that is narrower than its
  // kernel.
  int64_t padding = 0;
  if (const Node *pad = b.echo(draft.input, Op::Pad))
    padding = *llvm::max_element(
        b.allowed(pad->operands[1]).representative().words());
  Geometry geometry;
  for (int64_t size : spatialSizes(draft)) {
    Window window = drawWindow(b, draft.node.op, size, draft.noOp);
    if (padding > 0 && size > padding)
      window = {b.random.between(padding + 1, size)};
    geometry.add(window);
  }
  draft.node.operands = {draft.input};
  Op op = draft.node.op;
  if (op == Op::AvgPool2D || op == Op::AvgPool2DAdaptive) {
    addZeroPoint(b, draft);
    addZeroPoint(b, draft);
  }
  for (auto [key, entries] : {std::pair(Attr::Kernel, geometry.kernel),
                              {Attr::Stride, geometry.stride},
                              {Attr::Pad, geometry.pad}}) {
    if (isNew(op))
      draft.node.operands.push_back(shapeOperand(b, entries));
    else
      draft.node.attrs.set(key, entries);
  }
  drawNanMode(b, draft);
  return true;
}

bool draftResize(Builder &b, Draft &draft) {
  Element element = b.element(draft.input);
  // In a narrow float a finer fraction could round to the other tap.
  int64_t largestNumerator =
      isFloat(element) && bitWidth(element) < 32 ? 128 : 2048;
  Shape scale;
  Shape offset;
  Shape border;
  for (int64_t size : spatialSizes(draft)) {
    int64_t same = b.random.between(1, 3);
    Scaling axis = draft.noOp || b.random.chance(policy::kNoOp)
                       ? Scaling{same, same}
                       : drawScaling(b, size, largestNumerator);
    scale.append({axis.numerator, axis.denominator});
    offset.push_back(axis.offset);
    border.push_back(axis.border);
  }
  draft.node.operands = {draft.input, shapeOperand(b, scale),
                         shapeOperand(b, offset), shapeOperand(b, border)};
  bool bilinear =
      isFloat(element) ? b.random.chance(0.5) : draft.row.result != element;
  setKeyword(draft.node, Attr::Mode,
             bilinear ? "BILINEAR" : "NEAREST_NEIGHBOR");
  return true;
}

} // namespace tosafuzz
