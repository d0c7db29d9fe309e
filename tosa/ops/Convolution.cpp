// The four convolutions, MATMUL and MATMUL_T.

#include "tosa/ops/Dot.h"
#include "tosa/ops/Families.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {
namespace {

using enum Element;

/// The output size along one axis of any convolution but the transposed one.
Size convolvedSize(Site &site, Size input, Size kernel, Size before, Size after,
                   Size stride, Size dilation) {
  site.errorIf(before < 0 || after < 0, "pad.non-negative");
  site.errorIf(stride < 1, "window.stride");
  site.errorIf(dilation < 1, "window.dilation");
  return site.divideExactly(
             input - 1 + before + after - (kernel - 1) * dilation, stride) +
         1;
}

Size transposedSize(Site &site, Size input, Size kernel, Size before,
                    Size after, Size stride) {
  site.errorIf(before + kernel <= 0 || after + kernel <= 0, "window.out-pad");
  site.errorIf(stride < 1, "window.stride");
  return (input - 1) * stride + before + after + kernel;
}

void checkConvolution(Site &site) {
  bool depthwise = site.node.op == Op::DepthwiseConv2D;
  bool transposed = site.node.op == Op::TransposeConv2D;
  size_t axes = site.node.op == Op::Conv3D ? 3 : 2;
  const Known &input = site.in[0], &weight = site.in[1], &bias = site.in[2];
  site.needRank(0, axes + 2);
  site.needRank(1, axes + 2);
  site.needRank(2, 1);
  site.needZeroPoint(3);
  site.needZeroPoint(4);
  Sizes pad = site.list(transposed ? Attr::OutPad : Attr::Pad, 2 * axes);
  Sizes stride = site.list(Attr::Stride, axes);
  Sizes dilation = transposed ? Sizes(2, 1) : site.list(Attr::Dilation, axes);
  auto kernel = [&](size_t i) { return weight.dim(depthwise ? i : i + 1); };

  Size channels =
      site.same(input.dim(axes + 1), weight.dim(depthwise ? 2 : axes + 1));
  Size outputChannels = depthwise ? channels * weight.dim(3) : weight.dim(0);
  site.errorIf(bias.dim(0) != outputChannels && bias.dim(0) != 1,
               "bias.length");
  Sizes shape = {input.dim(0)};
  for (size_t i = 0; i < axes; ++i)
    shape.push_back(transposed
                        ? transposedSize(site, input.dim(i + 1), kernel(i),
                                         pad[2 * i], pad[2 * i + 1], stride[i])
                        : convolvedSize(site, input.dim(i + 1), kernel(i),
                                        pad[2 * i], pad[2 * i + 1], stride[i],
                                        dilation[i]));
  shape.push_back(outputChannels);
  site.setResult(shape);

  for (size_t i = 0; i < axes; ++i) {
    site.levelCheck((kernel(i).known ? kernel(i) : 1) * dilation[i],
                    &Limits::kernel, "level.kernel");
    site.levelCheck(stride[i], &Limits::stride, "level.stride");
  }
  for (Size amount : pad)
    site.levelCheck(amount, &Limits::kernel, "level.pad");
}

/// Steps through the positions of a shape in order. False after the last.
bool advance(Shape &position, llvm::ArrayRef<int64_t> shape) {
  for (size_t i = shape.size(); i-- > 0; position[i] = 0)
    if (++position[i] < shape[i])
      return true;
  return false;
}

/// The tensor as a matrix with so many rows, transposed.
Allowed transposed2D(const Allowed &tensor, int64_t rows) {
  return transposed(tensor.reshaped({rows, tensor.size() / rows}), {1, 0});
}

void convolve(Call &call) {
  bool depthwise = call.site.node.op == Op::DepthwiseConv2D;
  bool transposed = call.site.node.op == Op::TransposeConv2D;
  llvm::ArrayRef<int64_t> input = call.in(0).shape(), output = call.shape;
  size_t axes = input.size() - 2;
  llvm::ArrayRef<int64_t> kernel =
      llvm::ArrayRef(call.in(1).shape()).slice(depthwise ? 0 : 1, axes);
  llvm::ArrayRef<int64_t> pad =
      call.attrs.ints(transposed ? Attr::OutPad : Attr::Pad);
  llvm::ArrayRef<int64_t> stride = call.attrs.ints(Attr::Stride),
                          dilation = call.attrs.ints(Attr::Dilation);
  int64_t channels = input.back(), outputChannels = output.back();
  int64_t length = elementCount(kernel) * (depthwise ? 1 : channels);
  if (!call.checkStepLimit(Wide{length} * elementCount(output)))
    return;

  // The input pixel under a tap of the kernel, if there is one.
  auto source = [&](const Shape &position, const Shape &tap) {
    int64_t pixel = position[0];
    for (size_t i = 0; i < axes; ++i) {
      Wide at = position[i + 1];
      if (transposed) {
        at -= Wide{pad[2 * i]} + tap[i];
        at = at % stride[i] == 0 ? at / stride[i] : -1;
      } else {
        at = at * stride[i] - pad[2 * i] + Wide{tap[i]} * dilation[i];
      }
      if (at < 0 || at >= input[i + 1])
        return Terms::kPadding;
      pixel = pixel * input[i + 1] + static_cast<int64_t>(at);
    }
    return pixel * (depthwise ? outputChannels : channels);
  };

  // Each output channel is a lane, with a column of the weights. In a depthwise
  // convolution it has a column of the input too.
  Allowed image = call.in(0), weights = call.in(1);
  if (!depthwise) {
    weights = transposed2D(weights, outputChannels);
  } else if (outputChannels != channels) {
    Shape copies{image.size(), outputChannels / channels};
    image = image.gather(copies, stridedIndices(copies, {1, 0}));
  }
  DotProducts dots{&image,
                   &weights,
                   &call.in(2),
                   call.parameter(3),
                   call.parameter(4),
                   *call.site.row->accumulator,
                   length,
                   call.attrs.flag(Attr::LocalBound)};
  call.yield(dots.evaluate(call, [&](DotSink sink) {
    Shape position(axes + 1), tap(axes);
    llvm::SmallVector<Terms, 32> terms;
    do {
      terms.clear();
      do {
        int64_t from = source(position, tap);
        terms.push_back({from, std::ssize(terms) * (depthwise ? 1 : channels),
                         depthwise ? 1 : channels, from == Terms::kPadding});
      } while (advance(tap, kernel));
      sink(
          {.terms = terms, .lanes = outputChannels, .inputPerLane = depthwise});
    } while (advance(position, output.drop_back()));
  }));
}

void checkMatMul(Site &site) {
  const Known &a = site.in[0], &b = site.in[1];
  site.needRank(0, 3);
  site.needRank(1, 3);
  site.needZeroPoint(2);
  site.needZeroPoint(3);
  if (site.node.op == Op::MatMul) {
    site.same(a.dim(2), b.dim(1));
    return site.setResult({site.same(a.dim(0), b.dim(0)), a.dim(1), b.dim(2)});
  }
  site.same(a.dim(2), b.dim(2));
  // One matrix of B may serve every batch.
  site.setResult({b.dim(0) > 1 ? site.same(a.dim(0), b.dim(0)) : a.dim(0),
                  a.dim(1), b.dim(1)});
}

void matMul(Call &call) {
  int64_t height = call.shape[1], width = call.shape[2];
  int64_t length = call.in(0).shape()[2];
  if (!call.checkStepLimit(Wide{length} * elementCount(call.shape)))
    return;
  Allowed b = call.site.node.op == Op::MatMul
                  ? call.in(1)
                  : transposed(call.in(1), {0, 2, 1});
  DotProducts dots{&call.in(0),       &b,           nullptr, call.parameter(2),
                   call.parameter(3), call.element, length};
  Terms terms{0, 0, length};
  call.yield(dots.evaluate(call, [&](DotSink sink) {
    for (int64_t n = 0; n < call.shape[0]; ++n)
      for (int64_t h = 0; h < height; ++h)
        sink({.terms = terms,
              .inputOffset = (n * height + h) * length,
              .weightOffset = n % b.shape()[0] * length * width,
              .lanes = width});
  }));
}

} // namespace

void addConvolutionOps(Table &table) {
  struct Types {
    Element input, weight, result, accumulator;
    Feature feature;
  };
  static constexpr Types kRows[] = {
      {I8, I8, I32, I32, Feature::ProInt},
      {I8, I4, I32, I32, Feature::Int4},
      {I16, I8, I48, I48, Feature::Int16},
      {F8E4M3, F8E4M3, F16, F16, Feature::Fp8E4M3},
      {F8E5M2, F8E5M2, F16, F16, Feature::Fp8E5M2},
      {F16, F16, F16, F16, Feature::ProFp},
      {F16, F16, F16, F32, Feature::ProFp},
      {BF16, BF16, BF16, F32, Feature::Bf16},
      {F32, F32, F32, F32, Feature::ProFp}};
  for (Op op :
       {Op::Conv2D, Op::Conv3D, Op::DepthwiseConv2D, Op::TransposeConv2D}) {
    Definition &definition = table.add(op, Family::Convolution,
                                       {{"input"},
                                        {"weight"},
                                        {"bias"},
                                        zeroPoint("input_zp"),
                                        zeroPoint("weight_zp")},
                                       checkConvolution, convolve);
    if (op == Op::TransposeConv2D)
      definition.attrs(
          {Attr::OutPad, Attr::Stride, Attr::AccType, Attr::LocalBound});
    else
      definition.attrs({Attr::Pad, Attr::Stride, Attr::Dilation, Attr::AccType,
                        Attr::LocalBound});
    for (auto [input, weight, result, accumulator, feature] : kRows)
      definition.row({{input, weight, result, input, weight},
                      result,
                      accumulator,
                      with({feature})});
  }

  auto giving = [](Element result) {
    return [=](Row &row) { row.result = result; };
  };
  table
      .add(Op::MatMul, Family::MatMul,
           {{"a"}, {"b"}, zeroPoint("a_zp"), zeroPoint("b_zp")}, checkMatMul,
           matMul)
      .rows({I8}, giving(I32))
      .rows({{I16, with({Feature::Int16})}}, giving(I48))
      .rows(fp8s() + TypeList{F16}, giving(F16))
      .rows({F16, BF16, F32}, giving(F32))
      .rows(beyondSpec({I32, BF16, F64}))
      .rows(beyondSpec({I8}), giving(I16));
  table.add(Op::MatMulT, Family::MatMul,
            {{"a"}, {"b"}, zeroPoint("a_zp"), zeroPoint("b_zp")}, checkMatMul,
            matMul);
}

} // namespace tosafuzz
