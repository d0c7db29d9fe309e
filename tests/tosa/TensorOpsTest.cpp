// The operators that combine or move many elements.

#include "Sketch.h"

namespace tosafuzz::testing {
namespace {

constexpr double kInf = kInfinity;

std::string nominal(const Sketch &sketch) {
  return sketch.run({.nominal = true});
}

TEST(Reduction, SeedsAreInfinite) {
  Tensor rows = tensor("2x2xf32", {-kInf, -kInf, kNaN, 1});
  EXPECT_EQ(run(Op::ReduceMax, "f32", {rows}, {axis(1)}), "2x1 [-inf, nan]");
  EXPECT_EQ(run(Op::ReduceMax, "f32", {rows}, {axis(0), ignoreNan()}),
            "1x2 [-inf, 1]");
  EXPECT_EQ(run(Op::ReduceMax, "f32", {rows}, {axis(2)}), "axis.range");
  EXPECT_EQ(run(Op::ReduceAny, "i1", {tensor("i1")}, {axis(0)}),
            "operand.rank");
}

TEST(Reduction, ArgMax) {
  Tensor rows = tensor("4x2xf32", {kNaN, -kInf, 1, kNaN, -0.0, 0, 0, 1e-40});
  EXPECT_EQ(run(Op::ArgMax, "i32", {rows}, {axis(1)}), "4 [0, 1, 0, 0 .. 1]");
  EXPECT_EQ(run(Op::ArgMax, "i32", {rows}, {axis(1), ignoreNan()}),
            "4 [1, 0, 0, 0 .. 1]");
}

TEST(Reduction, Sums) {
  auto sum = [](const char *element, const std::vector<double> &values) {
    return sketch(Op::ReduceSum, element,
                  {tensor(std::string("3x") + element, values)}, {axis(0)});
  };
  EXPECT_EQ(sum("i32", {INT32_MAX, 1, -1}).run(), "accumulator.overflow");
  EXPECT_EQ(sum("i32", {INT32_MAX, -1, 1}).run(), "1 [2147483647]");
  EXPECT_EQ(sum("f32", {kInf, 1, -kInf}).run(), "1 [nan]");
  EXPECT_EQ(sum("f32", {kInf, 1, 1}).run(), "1 [anything]");
  // The magnitudes add up to 2^25, so a unit is 2 and the bound is 16.
  EXPECT_EQ(sum("f32", {0x1p24, 1, -0x1p24}).judge({17}), "pass");
  EXPECT_EQ(sum("f32", {0x1p24, 1, -0x1p24}).judge({18}), "disputed");
  EXPECT_EQ(sum("f32", {0x1p24, 1, -0x1p24}).judge({50}), "wrong");
}

TEST(Reduction, ProductsMayLeaveTheRangeOnTheWay) {
  auto product = [](const std::vector<double> &values) {
    return sketch(Op::ReduceProduct, "f32", {tensor("4xf32", values)},
                  {axis(0)});
  };
  EXPECT_EQ(product({1e-30, 1e-30, 1e30, 1e30}).run(), "1 [anything]");
  EXPECT_EQ(product({1e-30, 1e-30, 1e30, 1}).judge({0}), "pass");
  EXPECT_EQ(product({1e30, 1e30, 2, 2}).run(), "1 [inf]");
  EXPECT_EQ(product({2, 3, 5, 7}).judge({210.001}), "wrong");
}

TEST(Layout, MovesElements) {
  Tensor m = tensor("2x3xi8", {1, 2, 3, 4, 5, 6});
  EXPECT_EQ(run(Op::Concat, "i8", {m, tensor("2x1xi8", {7, 8})}, {axis(1)}),
            "2x4 [1, 2, 3, 7, 4, 5, 6, 8]");
  EXPECT_EQ(run(Op::Pad, "i8", {m, shapeOf({0, 0, 1, 1}), tensor("1xi8", {9})}),
            "2x5 [9, 1, 2, 3, 9, 9, 4, 5, 6, 9]");
  EXPECT_EQ(run(Op::Reshape, "i8", {m, shapeOf({-1, 2})}),
            "3x2 [1, 2, 3, 4, 5, 6]");
  EXPECT_EQ(run(Op::Reshape, "i8", {tensor("1xi8"), shapeOf({})}), "[0]");
  EXPECT_EQ(run(Op::Reverse, "i8", {m}, {axis(1)}), "2x3 [3, 2, 1, 6, 5, 4]");
  EXPECT_EQ(run(Op::Slice, "i8", {m, shapeOf({1, 1}), shapeOf({1, -1})}),
            "1x2 [5, 6]");
  EXPECT_EQ(run(Op::Tile, "i8", {m, shapeOf({1, 2})}),
            "2x6 [1, 2, 3, 1, 2, 3, 4, 5, 6, 4, 5, 6]");
  EXPECT_EQ(run(Op::Transpose, "i8", {m}, {{Attr::Perms, Shape{1, 0}}}),
            "3x2 [1, 4, 2, 5, 3, 6]");
}

TEST(Layout, Rules) {
  Tensor m = tensor("2x3xi8"), one = tensor("1xi8");
  EXPECT_EQ(run(Op::Concat, "i8", {}, {axis(0)}), "operand.count");
  EXPECT_EQ(run(Op::Concat, "i8", {m, one}, {axis(0)}), "concat.same-rank");
  EXPECT_EQ(run(Op::Concat, "i8", {m, tensor("2x2xi8")}, {axis(0)}),
            "concat.same-sizes");
  EXPECT_EQ(run(Op::Pad, "i8", {one, shapeOf({-1, 2}), one}),
            "pad.non-negative");
  EXPECT_EQ(run(Op::Pad, "i8", {m, shapeOf({1, 2}), one}), "operand.length");
  EXPECT_EQ(run(Op::Reshape, "i8", {m, shapeOf({4, -1})}), "reshape.same-size");
  EXPECT_EQ(run(Op::Reshape, "i8", {m, shapeOf({-1, -1})}), "size.positive");
  EXPECT_EQ(run(Op::Slice, "i8", {one, shapeOf({-1}), shapeOf({1})}),
            "slice.start");
  EXPECT_EQ(run(Op::Slice, "i8", {one, shapeOf({0}), shapeOf({0})}),
            "slice.size");
  EXPECT_EQ(run(Op::Slice, "i8", {one, shapeOf({1}), shapeOf({INT64_MAX})}),
            "slice.in-bounds");
  EXPECT_EQ(run(Op::Transpose, "i8", {m}, {{Attr::Perms, Shape{1, 1}}}),
            "transpose.permutation");
  EXPECT_EQ(run(Op::Transpose, "i8", {m}, {{Attr::Perms, Shape{0}}}),
            "attribute.length");
}

TEST(Indexing, GatherAndScatter) {
  Tensor values = tensor("1x3x1xi8", {4, 5, 6}),
         two = tensor("1x2x1xi8", {8, 9});
  auto at = [](double a, double b) { return tensor("1x2xi32", {a, b}); };
  EXPECT_EQ(run(Op::Gather, "i8", {values, at(2, 2)}), "1x2x1 [6, 6]");
  EXPECT_EQ(run(Op::Gather, "i8", {values, at(0, 3)}), "index.range");
  EXPECT_EQ(run(Op::Gather, "i8", {values, tensor("2x2xi32")}),
            "operand.shape");
  EXPECT_EQ(run(Op::Scatter, "i8", {values, at(2, 0), two}), "1x3x1 [9, 5, 8]");
  EXPECT_EQ(run(Op::Scatter, "i8", {values, at(1, 1), two}), "scatter.unique");
}

Sketch conv(Op op, const Tensor &input, const Tensor &weight,
            const std::vector<Attribute> &changes = {},
            const char *biasLength = "1x") {
  bool floats = isFloat(input.element());
  std::vector<Attribute> all = {
      {op == Op::TransposeConv2D ? Attr::OutPad : Attr::Pad, Shape{0, 0, 0, 0}},
      {Attr::Stride, Shape{1, 1}},
      {Attr::Dilation, Shape{1, 1}},
      {Attr::AccType, floats ? Element::F32 : Element::I32}};
  all.insert(all.end(), changes.begin(), changes.end());
  std::string result = floats ? "f32" : "i32";
  Tensor zero = floats ? tensor("1xf32") : tensor("1xi8", {1});
  return sketch(op, result,
                {input, weight, tensor(biasLength + result), zero, zero}, all);
}

TEST(Convolution, Geometry) {
  Tensor row = tensor("1x1x2x1xi8", {2, 3}),
         taps = tensor("1x1x2x1xi8", {11, 2});
  EXPECT_EQ(conv(Op::Conv2D, row, taps, {{Attr::Pad, Shape{0, 0, 1, 1}}}).run(),
            "1x1x3x1 [1, 12, 20]");
  EXPECT_EQ(
      conv(Op::TransposeConv2D, row, taps,
           {{Attr::Stride, Shape{1, 3}}, {Attr::OutPad, Shape{0, 0, -1, 1}}})
          .run(),
      "1x1x5x1 [1, 0, 20, 2, 0]");
  EXPECT_EQ(conv(Op::DepthwiseConv2D, tensor("1x1x1x2xi8", {2, 11}),
                 tensor("1x1x2x2xi8", {2, 3, 4, 5}))
                .run(),
            "1x1x1x4 [1, 2, 30, 40]");
}

TEST(Convolution, Rules) {
  Tensor image = tensor("1x4x4x1xi8"), taps = tensor("1x1x1x1xi8");
  auto with = [&](Attr attr, const Shape &value, Op op = Op::Conv2D) {
    return conv(op, image, taps, {{attr, value}}).check();
  };
  EXPECT_EQ(with(Attr::Stride, {2, 1}), "window.exact-division");
  EXPECT_EQ(with(Attr::Stride, {0, 1}), "window.stride");
  EXPECT_EQ(with(Attr::Dilation, {1, 0}), "window.dilation");
  EXPECT_EQ(with(Attr::Dilation, {1, 8192}), "beyond");
  EXPECT_EQ(with(Attr::Dilation, {1, 8193}), "level.kernel");
  EXPECT_EQ(with(Attr::Pad, {8193, 0, 0, 0}), "level.pad");
  EXPECT_EQ(with(Attr::Stride, {8193, 1}, Op::TransposeConv2D), "level.stride");
  EXPECT_EQ(with(Attr::OutPad, {-1, 0, 0, 0}, Op::TransposeConv2D),
            "window.out-pad");
  EXPECT_EQ(conv(Op::Conv2D, image, taps, {}, "2x").check(), "bias.length");
  EXPECT_EQ(conv(Op::Conv2D, image, tensor("1x5x1x1xi8")).check(),
            "size.positive");
}

TEST(Convolution, LocalBoundKeepsAnInfinityLocal) {
  Tensor row = tensor("1x1x3x1xf32", {kInf, kNaN, 2});
  Tensor three = tensor("1x1x1x1xf32", {3});
  EXPECT_EQ(conv(Op::Conv2D, row, three).run(),
            "1x1x3x1 [anything, nan, anything]");
  EXPECT_EQ(conv(Op::Conv2D, row, three, {{Attr::LocalBound, true}}).run(),
            "1x1x3x1 [anything, nan, 5.9999986 .. 6.0000014]");
}

TEST(Convolution, MatMulTakesZeroPointsForI8Only) {
  auto matMul = [](const std::string &in, const char *out) {
    Tensor one = tensor("1x" + in, {1});
    return run(Op::MatMul, out,
               {tensor("1x1x2x" + in, {2, 3}),
                tensor("1x2x2x" + in, {2, 3, 11, 21}), one, one});
  };
  EXPECT_EQ(matMul("i8", "i32"), "1x1x2 [21, 42]");
  EXPECT_EQ(matMul("i16", "i48"), "zero-point.zero");
}

TEST(Pooling, PaddingTakesNoPart) {
  auto window = [](int64_t width) {
    return std::vector<Attribute>{{Attr::Kernel, Shape{1, width}},
                                  {Attr::Stride, Shape{1, 1}},
                                  {Attr::Pad, Shape{0, 0, 1, 0}},
                                  {Attr::AccType, Element::I32}};
  };
  Tensor row = tensor("1x1x2x1xi8", {-4, -1}), zero = tensor("1xi8");
  EXPECT_EQ(run(Op::AvgPool2D, "i8", {row, zero, zero}, window(2)),
            "1x1x2x1 [-4, -3]");
  EXPECT_EQ(
      run(Op::MaxPool2D, "f32", {tensor("1x1x1x1xf32", {-kInf})}, window(2)),
      "1x1x1x1 [-inf]");
  EXPECT_EQ(run(Op::MaxPool2D, "i8", {row}, window(1)),
            "window.pad-below-kernel");
  EXPECT_EQ(run(Op::MaxPool2D, "i8", {row}, window(0)), "window.kernel");
}

TEST(Fft, SignsAndExactZeros) {
  Tensor pulse = tensor("1x1x4xf32", {0, 1, 0, 0}), none = tensor("1x1x4xf32");
  auto imaginary = [&](Sketch s) {
    s.program.body.results.erase(s.program.body.results.begin());
    return s;
  };
  auto fft = [&](bool inverse) {
    return imaginary(
        sketch(Op::FFT2D, "f32", {pulse, none}, {{Attr::Inverse, inverse}}));
  };
  EXPECT_EQ(fft(false).judge({1e-7, -1, 0, 1}), "pass");
  EXPECT_EQ(fft(true).judge({0, -1, 0, 1}), "wrong");
  Sketch real = imaginary(sketch(Op::RFFT2D, "f32", {pulse}));
  EXPECT_EQ(real.judge({0, -1, 0}), "pass");
  EXPECT_EQ(real.judge({0, -1, 1e-7}), "wrong");
  EXPECT_EQ(run(Op::RFFT2D, "f32", {tensor("1x1x3xf32")}), "fft.power-of-two");
}

Sketch resize(const char *result, const Tensor &input, const char *mode,
              int64_t n, int64_t d, int64_t offset = 0, int64_t border = 0) {
  return sketch(Op::Resize, result,
                {input, shapeOf({1, 1, n, d}), shapeOf({0, offset}),
                 shapeOf({0, border})},
                {{Attr::Mode, mode}});
}

TEST(Image, Resize) {
  Tensor row = tensor("1x1x2x1xi8", {10, 20});
  EXPECT_EQ(resize("i32", row, "BILINEAR", 2, 1, -1, 1).run(),
            "1x1x5x1 [20, 20, 30, 40, 40]");
  EXPECT_EQ(resize("i8", row, "NEAREST_NEIGHBOR", 2, 1).run(),
            "1x1x3x1 [10, 20, 20]");
  Sketch floats =
      resize("f32", tensor("1x1x2x1xf32", {0, 1000}), "BILINEAR", 2, 1);
  EXPECT_EQ(nominal(floats), "1x1x3x1 [0, 500, 1000]");
  EXPECT_EQ(floats.judge({-6, 506, 1000}), "pass");
  EXPECT_EQ(floats.judge({0, 507, 1000}), "wrong");
}

TEST(Image, Rules) {
  Tensor row = tensor("1x1x2x1xi8");
  auto check = [&](int64_t n, int64_t d, int64_t offset, int64_t border) {
    return resize("i32", row, "BILINEAR", n, d, offset, border).check();
  };
  EXPECT_EQ(check(0, 1, 0, 0), "resize.scale-positive");
  EXPECT_EQ(check(2049, 2049, 0, 0), "resize.numerator");
  EXPECT_EQ(check(1, 16, 0, 0), "resize.denominator");
  EXPECT_EQ(check(1, 1, -2, 0), "resize.offset");
  EXPECT_EQ(check(1, 1, 0, 1), "resize.border");
  EXPECT_EQ(check(257, 1, 0, 0), "level.scale");
  EXPECT_EQ(resize("i8", row, "BILINEAR", 1, 1).check(), "type.resize-mode");
  EXPECT_EQ(resize("i32", tensor("1x1x16384x1xi8"), "BILINEAR", 1, 1).check(),
            "resize.max-size");
}

TEST(ShapeOps, FeedOtherOperators) {
  Sketch s;
  ValueId x = s.input(tensor("3x2xi8", {1, 2, 3, 4, 5, 6}));
  ValueId rows = s.add(Op::Dim, "1xindex", {x}, {axis(0)});
  ValueId half =
      s.add(Op::DivCeilShape, "1xindex", {rows, s.constant(shapeOf({2}))});
  ValueId both = s.add(Op::ConcatShape, "2xindex", {half, rows});
  s.add(Op::Reshape, "2x3xi8", {x, both});
  EXPECT_EQ(s.check(), "beyond");
  EXPECT_EQ(s.run(), "2x3 [1, 2, 3, 4, 5, 6]");
  Sketch wrong = s;
  wrong.add(Op::Reshape, "3x2xi8", {x, both});
  EXPECT_EQ(wrong.check(), "result.shape");
  ValueId rest =
      s.add(Op::ModShape, "1xindex", {rows, s.constant(shapeOf({0}))});
  EXPECT_EQ(s.run(), "graph.tensors");
  s.add(Op::Reshape, "6xi8", {x, rest});
  EXPECT_EQ(s.run(), "shape.domain");
}

TEST(Foreign, TensorOperations) {
  Sketch s;
  ValueId x = s.input(tensor("6xi8", {1, 2, 3, 4, 5, 6}));
  x = s.add(Op::TensorExpandShape, "?x3xi8", {x},
            {{Attr::Reassociation, Shape{2}},
             {Attr::StaticOutputShape, Shape{kDynamic, 3}}});
  s.add(Op::TensorCollapseShape, "?xi8", {x},
        {{Attr::Reassociation, Shape{2}}});
  EXPECT_EQ(s.run(), "6 [1, 2, 3, 4, 5, 6]");
  s.add(Op::TensorExtractSlice, "2xi8", {x},
        {{Attr::StaticOffsets, Shape{1, 0}},
         {Attr::StaticSizes, Shape{1, 2}},
         {Attr::StaticStrides, Shape{1, 2}}});
  EXPECT_EQ(s.run(), "2 [4, 6]");
  s.add(Op::TensorCast, "5x3xi8", {x});
  EXPECT_EQ(s.check(), "beyond");
  EXPECT_EQ(s.run(), "result.shape");
}

} // namespace
} // namespace tosafuzz::testing
