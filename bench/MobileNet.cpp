#include "bench/MobileNet.h"

#include "support/Random.h"

#include <cmath>

namespace tosafuzz {
namespace {

struct Stage {
  int64_t expansion, channels, blocks, stride;
};
constexpr Stage kStages[] = {{1, 16, 1, 1}, {6, 24, 2, 2}, {6, 32, 3, 2},
                             {6, 64, 4, 2}, {6, 96, 3, 1}, {6, 160, 3, 2},
                             {6, 320, 1, 1}};

enum class Layer : uint8_t { Linear, Activated, Depthwise };

class Builder {
public:
  Builder(Element element, uint64_t seed)
      : element(element), quantized(!isFloat(element)), random(seed) {}

  Model build(int64_t images, const Case *buried);

private:
  Shape shapeOf(ValueId id) const { return program.types[id].shape; }

  ValueId add(Op op, ValueIds operands, Type type, Attributes attrs = {}) {
    ValueId result = program.addValue(std::move(type));
    program.body.nodes.push_back(
        {op, std::move(operands), {result}, std::move(attrs)});
    return result;
  }
  ValueId constant(const Tensor &values) {
    program.body.nodes.push_back(makeConstant(program, values));
    return program.body.nodes.back().results[0];
  }
  ValueId zero(Element type) {
    return constant(Tensor::ofWords(type, {1}, {0}));
  }

  /// Evenly spread within plus and minus `reach`.
  Tensor draw(Element type, const Shape &shape, double reach) {
    std::vector<double> values(elementCount(shape));
    for (double &value : values)
      value = (2 * random.unit() - 1) * reach;
    if (isFloat(type))
      return Tensor::ofFloats(type, shape, values);
    return Tensor::ofInts(type, shape, {values.begin(), values.end()});
  }

  ValueId rescale(ValueId input, Element to, double scale, bool perChannel);
  ValueId convolve(ValueId input, int64_t channels, int64_t kernel,
                   int64_t stride, Layer layer);
  ValueId residual(ValueId first, ValueId second);
  void bury(const Case &buried);

  Element element;
  bool quantized;
  Element accumulator = quantized ? Element::I32 : Element::F32;
  Random random;
  Model model;
  Program &program = model.program;
};

ValueId Builder::rescale(ValueId input, Element to, double scale,
                         bool perChannel) {
  int64_t count = perChannel ? shapeOf(input).back() : 1;
  std::vector<int64_t> multipliers, shifts;
  for (int64_t i = 0; i < count; ++i) {
    int exponent = 0;
    double fraction =
        std::frexp(scale * (0.9 + 0.2 * random.unit()), &exponent);
    multipliers.push_back(static_cast<int64_t>(std::ldexp(fraction, 31)));
    shifts.push_back(31 - exponent);
  }
  return add(Op::Rescale,
             {input,
              constant(Tensor::ofInts(Element::I32, {count}, multipliers)),
              constant(Tensor::ofInts(Element::I8, {count}, shifts)),
              zero(program.types[input].element), zero(to)},
             {to, shapeOf(input)},
             Attributes()
                 .set(Attr::Scale32, true)
                 .set(Attr::RoundingMode, std::string("DOUBLE_ROUND"))
                 .set(Attr::PerChannel, perChannel)
                 .set(Attr::InputUnsigned, false)
                 .set(Attr::OutputUnsigned, false));
}

ValueId Builder::convolve(ValueId input, int64_t channels, int64_t kernel,
                          int64_t stride, Layer layer) {
  Shape in = shapeOf(input);
  Shape out = {in[0], in[1] / stride, in[2] / stride, channels};
  bool depthwise = layer == Layer::Depthwise;
  int64_t terms = kernel * kernel * (depthwise ? 1 : in[3]);
  model.multiplyAdds += elementCount(out) * terms;
  // Weights of this size keep the activations' variance level with depth.
  double reach = std::sqrt((layer == Layer::Linear ? 3.0 : 6.0) / terms);
  Shape weights = depthwise ? Shape{kernel, kernel, channels, 1}
                            : Shape{channels, kernel, kernel, in[3]};
  int64_t after = kernel / 2;
  int64_t before = stride == 1 ? after : 0;
  ValueId value =
      add(depthwise ? Op::DepthwiseConv2D : Op::Conv2D,
          {input, constant(draw(element, weights, quantized ? 127 : reach)),
           constant(draw(accumulator, {channels}, quantized ? 500 : 0.1)),
           zero(element), zero(element)},
          {accumulator, out},
          Attributes()
              .set(Attr::Pad, Shape{before, after, before, after})
              .set(Attr::Stride, Shape{stride, stride})
              .set(Attr::Dilation, Shape{1, 1})
              .set(Attr::AccType, accumulator));
  if (quantized)
    value = rescale(value, element, reach / 127, /*perChannel=*/true);
  if (layer == Layer::Linear)
    return value;
  return add(
      Op::Clamp, {value}, {element, out},
      Attributes()
          .set(Attr::MinVal, Tensor::ofWords(element, {}, {0}))
          .set(Attr::MaxVal, quantized ? Tensor::ofInts(element, {}, {127})
                                       : Tensor::ofFloats(element, {}, {6.0})));
}

ValueId Builder::residual(ValueId first, ValueId second) {
  if (!quantized)
    return add(Op::Add, {first, second}, program.types[first]);
  ValueId sum = add(Op::Add,
                    {rescale(first, accumulator, 1024, false),
                     rescale(second, accumulator, 1024, false)},
                    {accumulator, shapeOf(first)});
  return rescale(sum, element, 0.7 / 1024, false);
}

void shiftValues(Graph &graph, ValueId by) {
  auto shift = [&](ValueIds &ids) {
    for (ValueId &id : ids)
      id += by;
  };
  shift(graph.arguments);
  shift(graph.results);
  for (Node &node : graph.nodes) {
    shift(node.operands);
    shift(node.results);
    for (Graph &region : node.regions)
      shiftValues(region, by);
  }
}

void Builder::bury(const Case &buried) {
  Graph body = buried.program.body;
  shiftValues(body, program.types.size());
  llvm::append_range(program.types, buried.program.types);
  llvm::append_range(program.variables, buried.program.variables);
  llvm::append_range(program.body.arguments, body.arguments);
  llvm::append_range(program.body.nodes, body.nodes);
  llvm::append_range(program.body.results, body.results);
  llvm::append_range(model.inputs, buried.inputs);
}

Model Builder::build(int64_t images, const Case *buried) {
  model.inputs = {draw(element, {images, 224, 224, 3}, quantized ? 64 : 1)};
  ValueId value = program.addValue(model.inputs[0].type());
  program.body.arguments = {value};
  value = convolve(value, 32, 3, 2, Layer::Activated);
  for (const Stage &stage : kStages) {
    for (int64_t block = 0; block < stage.blocks; ++block) {
      ValueId input = value;
      int64_t wide = shapeOf(input)[3] * stage.expansion;
      if (stage.expansion != 1)
        value = convolve(value, wide, 1, 1, Layer::Activated);
      value = convolve(value, wide, 3, block == 0 ? stage.stride : 1,
                       Layer::Depthwise);
      value = convolve(value, stage.channels, 1, 1, Layer::Linear);
      if (block != 0)
        value = residual(input, value);
    }
    if (buried && &stage == &kStages[3])
      bury(*buried);
  }
  value = convolve(value, 1280, 1, 1, Layer::Activated);
  value = add(Op::AvgPool2D, {value, zero(element), zero(element)},
              {element, {images, 1, 1, 1280}},
              Attributes()
                  .set(Attr::Kernel, Shape{7, 7})
                  .set(Attr::Stride, Shape{1, 1})
                  .set(Attr::Pad, Shape{0, 0, 0, 0})
                  .set(Attr::AccType, accumulator));
  value = convolve(value, 1000, 1, 1, Layer::Linear);
  value = add(
      Op::Reshape,
      {value, constant(Tensor::ofInts(Element::Index, {2}, {images, 1000}))},
      {element, {images, 1000}});
  program.body.results.insert(program.body.results.begin(), value);
  renumber(program);
  return std::move(model);
}

} // namespace

Model buildMobileNet(Element element, int64_t images, uint64_t seed,
                     const Case *buried) {
  return Builder(element, seed).build(images, buried);
}

} // namespace tosafuzz
