// Motifs from real networks, as converters write them. Back ends match and fuse
// just these arrangements.

#include "generators/recipes/Recipes.h"

namespace tosafuzz {
namespace {

/// Adds operators of one float type. Once one cannot be added, the later ones
/// give nothing too.
class FloatLayers {
public:
  explicit FloatLayers(Builder &b)
      : b(b), element(b.random.pick(
                  {Element::F32, Element::F32, Element::F32, Element::F16})) {}

  /// Positive values below 2 * `scale`, which keep long sums tight.
  MaybeValue data(const Shape &shape, double scale = 1) {
    std::vector<double> values(elementCount(shape));
    for (double &value : values)
      value = scale * b.random.between(1, 63) / 32;
    return b.leaf(Tensor::ofFloats(element, shape, values));
  }

  MaybeValue input(int64_t rank) { return data(b.drawShape(rank)); }

  MaybeValue apply(Op op, std::initializer_list<MaybeValue> operands,
                   Attributes attrs = {}) {
    ValueIds ids;
    for (MaybeValue operand : operands) {
      if (!operand)
        return std::nullopt;
      ids.push_back(*operand);
    }
    return emitPlain(b, op, std::move(ids), element, std::move(attrs));
  }

  MaybeValue multiply(MaybeValue left, MaybeValue right) {
    return apply(Op::Mul,
                 {left, right, b.constant(splatOf(Element::I8, {1}, 0))});
  }

  MaybeValue matMul(MaybeValue left, MaybeValue right) {
    return apply(Op::MatMul, {left, right, number(1, 0), number(1, 0)});
  }

  MaybeValue number(int64_t rank, double value) {
    return b.constant(splatOf(element, Shape(rank, 1), value));
  }

  /// Along the last axis of a tensor of rank 3.
  MaybeValue reduce(Op op, MaybeValue value) {
    return apply(op, {value}, Attributes().set(Attr::Axis, int64_t(2)));
  }

  MaybeValue softmax(MaybeValue value) {
    MaybeValue powers =
        apply(Op::Exp, {apply(Op::Sub, {value, reduce(Op::ReduceMax, value)})});
    return multiply(powers,
                    apply(Op::Reciprocal, {reduce(Op::ReduceSum, powers)}));
  }

  /// It keeps the shape of an image with that many channels.
  MaybeValue convolution(MaybeValue image, int64_t channels) {
    int64_t reach = b.random.between(0, 1);
    int64_t kernel = 2 * reach + 1;
    bool depthwise =
        b.random.chance(0.3) || kernel * kernel * channels * channels >
                                    policy::kResultGrowth * b.style.maxElements;
    Shape weight = depthwise ? Shape{kernel, kernel, channels, 1}
                             : Shape{channels, kernel, kernel, channels};
    return apply(depthwise ? Op::DepthwiseConv2D : Op::Conv2D,
                 {image, data(weight, double(channels) / elementCount(weight)),
                  data({channels}), number(1, 0), number(1, 0)},
                 Attributes()
                     .set(Attr::Pad, Shape(4, reach))
                     .set(Attr::Stride, Shape(2, 1))
                     .set(Attr::Dilation, Shape(2, 1))
                     .set(Attr::AccType, Element::F32)
                     .set(Attr::LocalBound, true));
  }

  MaybeValue relu6(MaybeValue value) {
    return apply(Op::Clamp, {value},
                 Attributes()
                     .set(Attr::MinVal, splatOf(element, {}, 0))
                     .set(Attr::MaxVal, splatOf(element, {}, 6)));
  }

private:
  Builder &b;
  Element element;
};

MaybeValue quantizedConvolution(Builder &b) {
  auto growRow = [&](Op op, MaybeValue input, Element from,
                     Element to) -> MaybeValue {
    const Row *row = drawRow(b, op, [&](const Row &each) {
      return each.operands[0] == from && each.result == to;
    });
    return row ? grow(b, {op, input, row}) : std::nullopt;
  };
  MaybeValue value = growRow(
      b.random.pick({Op::Conv2D, Op::Conv2D, Op::DepthwiseConv2D, Op::MatMul}),
      std::nullopt, Element::I8, Element::I32);
  if (value)
    value = growRow(Op::Rescale, value, Element::I32, Element::I8);
  return value ? grow(b, {Op::Clamp, value}) : std::nullopt;
}

MaybeValue residualBlock(Builder &b) {
  FloatLayers layers(b);
  MaybeValue image = layers.input(4);
  int64_t channels = b.shape(*image).back();
  MaybeValue branch = layers.convolution(
      layers.relu6(layers.convolution(image, channels)), channels);
  return layers.apply(Op::Add, {image, branch});
}

MaybeValue softmax(Builder &b) {
  FloatLayers layers(b);
  return layers.softmax(layers.input(3));
}

MaybeValue attention(Builder &b) {
  FloatLayers layers(b);
  MaybeValue queries = layers.input(3);
  Shape shape = b.shape(*queries);
  MaybeValue keys = layers.apply(Op::Transpose, {layers.data(shape)},
                                 Attributes().set(Attr::Perms, Shape{0, 2, 1}));
  MaybeValue scores = layers.matMul(queries, keys);
  MaybeValue weights =
      layers.softmax(layers.multiply(scores, layers.number(3, 1.0 / shape[2])));
  return layers.matMul(weights, layers.data(shape));
}

MaybeValue layerNormalisation(Builder &b) {
  FloatLayers layers(b);
  MaybeValue input = layers.input(3);
  Shape features{1, 1, b.shape(*input).back()};
  auto mean = [&](MaybeValue value) {
    return layers.multiply(layers.reduce(Op::ReduceSum, value),
                           layers.number(3, 1.0 / features[2]));
  };
  MaybeValue centred = layers.apply(Op::Sub, {input, mean(input)});
  MaybeValue variance = mean(layers.multiply(centred, centred));
  MaybeValue scale = layers.apply(
      Op::Rsqrt,
      {layers.apply(Op::Add, {variance, layers.number(3, 0x1p-10)})});
  MaybeValue normal = layers.multiply(centred, scale);
  return layers.apply(Op::Add, {layers.multiply(normal, layers.data(features)),
                                layers.data(features, 4)});
}

} // namespace

MaybeValue growNetwork(Builder &b) {
  return b.random.pick({quantizedConvolution, quantizedConvolution,
                        residualBlock, softmax, attention,
                        layerNormalisation})(b);
}

} // namespace tosafuzz
