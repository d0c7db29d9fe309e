// The operators and the rules that the draft of TOSA 1.1 adds. The expected
// values are worked out from its pseudocode.

#include "Sketch.h"

namespace tosafuzz::testing {
namespace {

const Target kDraft{featuresIn(kSpec1_1Draft), Level::EightK, kSpec1_1Draft};

Sketch inDraft(Sketch sketch) {
  sketch.target = kDraft;
  return sketch;
}

std::string runDraft(Op op, llvm::StringRef element,
                     const std::vector<Tensor> &operands,
                     const std::vector<Attribute> &attributes = {}) {
  return inDraft(sketch(op, element, operands, attributes)).run();
}

TEST(Draft, MatMulTTakesRowsOfBothAndBroadcastsTheSecond) {
  Tensor a = tensor("2x1x2xi8", {2, 3, 4, 5}), one = tensor("1xi8", {1});
  EXPECT_EQ(runDraft(Op::MatMulT, "i32",
                     {a, tensor("1x2x2xi8", {2, 11, 3, 21}), one, one}),
            "2x1x2 [21, 42, 43, 86]");
  EXPECT_EQ(runDraft(Op::MatMulT, "i32", {a, tensor("3x2x2xi8"), one, one}),
            "operand.shape");
}

TEST(Draft, RowGatherTakesRunsOfRows) {
  auto gather = [](double first, double count) {
    return runDraft(Op::RowGather, "i8",
                    {tensor("1x3x1xi8", {4, 5, 6}),
                     tensor("1x2xi32", {first, 0}), tensor("1xi32", {count})});
  };
  EXPECT_EQ(gather(1, 2), "1x4x1 [5, 6, 4, 5]");
  EXPECT_EQ(gather(2, 2), "index.range");
  EXPECT_EQ(gather(0, 0), "row-count.positive");
}

TEST(Draft, RowGatherOfI16NeedsItsExtension) {
  Sketch gather = inDraft({});
  gather.add(Op::RowGather, "1x1x1xi16",
             {gather.argument("1x1x1xi16"), gather.argument("1x1xi32"),
              gather.constant(tensor("1xi32", {1}))});
  EXPECT_EQ(gather.check(), "conforming");
  gather.target.features = featuresOf({Feature::ProInt});
  EXPECT_EQ(gather.check(), "target.row");
}

TEST(Draft, AdaptivePoolsTakeTheirWindowsAsOperands) {
  Tensor row = tensor("1x1x3x1xi8", {2, 6, -4}), zero = tensor("1xi8");
  Tensor kernel = shapeOf({1, 2}), stride = shapeOf({1, 2});
  Tensor pad = shapeOf({0, 0, 0, 1});
  EXPECT_EQ(runDraft(Op::MaxPool2DAdaptive, "i8", {row, kernel, stride, pad}),
            "1x1x2x1 [6, -4]");
  EXPECT_EQ(runDraft(Op::AvgPool2DAdaptive, "i8",
                     {row, zero, zero, kernel, stride, pad},
                     {{Attr::AccType, Element::I32}}),
            "1x1x2x1 [4, -4]");
  EXPECT_EQ(runDraft(Op::MaxPool2DAdaptive, "i8",
                     {row, kernel, stride, shapeOf({0, 0, 0, 0})}),
            "window.exact-division");
}

TEST(Draft, AnAssertionMayAllowBroadcasting) {
  auto check = [](bool broadcasts) {
    Sketch program = inDraft({});
    ValueIds shapes{program.constant(shapeOf({2, 1})),
                    program.constant(shapeOf({2, 3}))};
    program.program.body.nodes.push_back(
        {Op::AssertEqualShape,
         shapes,
         {},
         attrs({{Attr::AllowBroadcast, broadcasts}})});
    return program.check();
  };
  EXPECT_EQ(check(true), "conforming");
  EXPECT_EQ(check(false), "shape.equal");
}

TEST(Draft, ARowMeansWhatItsVersionSays) {
  Sketch wide;
  wide.add(Op::Abs, "2xi64", {wide.argument("2xi64")});
  EXPECT_EQ(wide.check(), "beyond");
  wide.target = kDraft;
  EXPECT_EQ(wide.check(), "conforming");
  wide.target.features = kDefaultFeatures;
  EXPECT_EQ(wide.check(), "target.row");

  Sketch product;
  ValueId x = product.argument("1x1x1xf32");
  ValueId zero = product.constant(tensor("1xf32"));
  product.add(Op::MatMulT, "1x1x1xf32", {x, x, zero, zero});
  EXPECT_EQ(product.check(), "type.row");
  EXPECT_EQ(inDraft(product).check(), "conforming");
}

} // namespace
} // namespace tosafuzz::testing
