// Export and import undo each other, and the text is what MLIR means by it.

#include "Programs.h"

#include "compiler/mlir/Text.h"

#include <cmath>

namespace tosafuzz::testing {
namespace {

/// Every kind of type, attribute, constant and region.
const char *const kEverything = R"(
  !q = !quant.uniform<u8:f32, 0.5:3>
  tosa.variable @v = dense<[1, 2]> : tensor<2xi8>
  func.func private @twice(%x: tensor<?xf16>) -> tensor<?xf16> {
    %r = tosa.add %x, %x : (tensor<?xf16>, tensor<?xf16>) -> tensor<?xf16>
    return %r : tensor<?xf16>
  }
  func.func @main(%x: tensor<?xf16>, %p: tensor<i1>, %i: tensor<1x2x2x1xf32>) -> (tensor<?xf16>, tensor<*xf16>) {
    %q = "tosa.const"() <{values = dense<[0, 255]> : tensor<2xui8>}> : () -> tensor<2x!q>
    %a = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xbf16>
    %t = tosa.transpose %a {perms = array<i32: 1, 0>} : (tensor<2x2xbf16>) -> tensor<2x2xbf16>
    %f = tensor.collapse_shape %t [[0, 1]] : tensor<2x2xbf16> into tensor<4xbf16>
    %e = tensor.expand_shape %f [[0, 1]] output_shape [1, 4] : tensor<4xbf16> into tensor<1x4xbf16>
    %s = tensor.extract_slice %f[1] [2] [2] : tensor<4xbf16> to tensor<2xbf16>
    %none = tosa.const_shape {values = dense<> : tensor<0xindex>} : () -> !tosa.shape<0>
    %z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
    %pool = tosa.avg_pool2d %i, %z, %z {acc_type = f32, kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1xf32>
    %v = tosa.variable_read @v : tensor<2xi8>
    %shifted = tosa.arithmetic_right_shift %v, %v {round = true} : (tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
    tosa.variable_write @v, %shifted : tensor<2xi8>
    %c = tosa.clamp %x {min_val = -1.5 : f16, max_val = 0x7C00 : f16, nan_mode = IGNORE} : (tensor<?xf16>) -> tensor<?xf16>
    %r = "tosa.cond_if"(%p, %c) ({
    ^bb0(%y: tensor<?xf16>):
      %w = func.call @twice(%y) : (tensor<?xf16>) -> tensor<?xf16>
      tosa.yield %w : tensor<?xf16>
    }, {
    ^bb0(%y: tensor<?xf16>):
      tosa.yield %x : tensor<?xf16>
    }) : (tensor<i1>, tensor<?xf16>) -> tensor<?xf16>
    %m = tosa.reduce_max %r {axis = 0 : i32} : (tensor<?xf16>) -> tensor<1xf16>
    %u = tensor.cast %m : tensor<1xf16> to tensor<*xf16>
    return %r, %u : tensor<?xf16>, tensor<*xf16>
  })";

void expectSurvives(const Program &program) {
  Compilation result =
      linked().run({.program = program, .finish = Finish::Import});
  ASSERT_EQ(result.status, Status::Done) << result.message;
  EXPECT_TRUE(result.program == program) << printProgram(program);
  EXPECT_TRUE(parseProgram(printProgram(program)) == program);
  EXPECT_TRUE(parseProgram(printProgram(program, {.generic = false})) ==
              program);
  EXPECT_EQ(
      linked().run({.program = program, .finish = Finish::RoundTrip}).message,
      "");
}

TEST(Export, KeepsEveryKindOfOperation) {
  Program program = parseProgram(kEverything);
  EXPECT_EQ(operatorCount(program), 14U);
  expectSurvives(program);
}

Program constant(const Tensor &values, const std::string &form) {
  Program program;
  Node &node = program.body.nodes.emplace_back(makeConstant(program, values));
  if (form != "DENSE")
    node.attrs.set(Attr::Form, form);
  program.body.results = node.results;
  return program;
}

TEST(Export, KeepsConstantsOfEveryTypeAndForm) {
  for (Element element : allElements().drop_back())
    for (const char *form : {"DENSE", "RESOURCE", "ARITH"}) {
      if (isUnsigned(element) && form == std::string("ARITH"))
        continue;
      SCOPED_TRACE(nameOf(element).str() + " " + form);
      expectSurvives(constant(
          isFloat(element)
              ? Tensor::ofFloats(element, {3}, {-0.0, std::nan(""), 1.25})
              : Tensor::ofInts(element, {3},
                               {minOf(element), maxOf(element), 0}),
          form));
    }
}

TEST(Export, PrintsValuesAsMlirReadsThem) {
  Tensor values = Tensor::ofInts(Element::I4, {2}, {-7, 3});
  std::string text = printProgram(constant(values, "DENSE"),
                                  {.generic = false, .expected = {values}});
  EXPECT_PRED2(mentions, text, "values = dense<[-7, 3]> : tensor<2xi4>");
  EXPECT_PRED2(mentions, text, "{tosafuzz.expected = dense<[-7, 3]>");
}

TEST(Export, LeavesMissingAttributesMissing) {
  Program program = parseProgram(kEverything);
  walk(program.body, [](Node &node) { node.attrs.erase(Attr::Round); });
  EXPECT_PRED2(mentions, linked().run({.program = program}).message,
               "requires attribute 'round'");
}

TEST(Export, TakesIllegalPrograms) {
  const Program legal = parseProgram(kEverything);
  for (size_t i = 0; i < legal.body.nodes.size(); ++i) {
    Program program = legal;
    Node &node = program.body.nodes[i];
    node.operands.assign(node.operands.empty() ? 1 : 0, 0);
    node.attrs = {};
    node.regions.emplace_back();
    EXPECT_PRED2(mentions, printProgram(program), nameOf(node.op).take_back(5));
    EXPECT_EQ(linked().run({.program = program}).status, Status::Refused);
  }
}

TEST(Import, ReadsSparseConstants) {
  Program program = parseProgram(R"(
    func.func @main() {
      %a = "tosa.const"() <{values = sparse<[[1]], [-4]> : tensor<3xi8>}> : () -> tensor<3xi8>
      %b = arith.constant sparse<[[0]], [2.5]> : tensor<2xf16>
      return
    })");
  const std::vector<Node> &nodes = program.body.nodes;
  EXPECT_EQ(toString(*nodes.at(0).attrs.tensor(Attr::Values)),
            "3xi8 [0, -4, 0]");
  EXPECT_EQ(toString(*nodes.at(1).attrs.tensor(Attr::Values)),
            "2xf16 [2.5, 0]");
}

TEST(Import, SaysWhatItCannotRead) {
  Compilation result = linked().run({.text = R"(
    func.func @main() -> tensor<2xi8> {
      %dead = arith.constant 0 : index
      %r = tensor.empty() : tensor<2xi8>
      return %r : tensor<2xi8>
    })",
                                     .finish = Finish::Import});
  EXPECT_EQ(result.status, Status::Unsupported);
  EXPECT_EQ(result.message, "tensor.empty is not supported");
}

} // namespace
} // namespace tosafuzz::testing
