// Finish::Execute: every element type, every kind of result, every level of IR.

#include "Programs.h"

#include "passes/Lowering.h"

namespace tosafuzz::testing {
namespace {

std::string resultsOf(Job job) {
  job.finish = Finish::Execute;
  Compilation result = linked().run(job);
  if (result.status != Status::Done)
    return nameOf(result.step) + ": " + result.message;
  std::string text;
  for (const Tensor &tensor : *result.results)
    text += (text.empty() ? "" : "; ") + toString(tensor);
  return text;
}

std::string resultsOf(const std::string &text, std::vector<Tensor> inputs) {
  return resultsOf(
      {.program = parseProgram(text), .inputs = std::move(inputs)});
}

std::string unary(const std::string &op, const std::string &from,
                  const std::string &to) {
  return "func.func @main(%x: tensor<" + from + ">) -> tensor<" + to + "> {\n" +
         "%r = " + op + " : (tensor<" + from + ">) -> tensor<" + to + ">\n" +
         "return %r : tensor<" + to + ">}";
}

const Tensor kInts = Tensor::ofInts(Element::I32, {2, 2}, {1, -2, 3, -4});

TEST(Jit, MovesEveryElementType) {
  for (Element element : allElements().drop_back()) {
    Tensor input =
        isFloat(element)
            ? Tensor::ofFloats(element, {3}, {1.5, -2, 0})
            : Tensor::ofInts(element, {3}, {minOf(element), 0, maxOf(element)});
    Tensor reversed = Tensor::ofWords(
        element, {3}, {input.intAt(2), input.intAt(1), input.intAt(0)});
    std::string type = "3x" + nameOf(element).str();
    EXPECT_EQ(resultsOf(unary("tosa.reverse %x {axis = 0 : i32}", type, type),
                        {input}),
              toString(reversed));
  }
}

TEST(Jit, ConvertsNarrowFloats) {
  for (Element element :
       {Element::F8E4M3, Element::F8E5M2, Element::F16, Element::BF16}) {
    std::string type = "2x" + nameOf(element).str();
    EXPECT_EQ(resultsOf(unary("tosa.cast %x", "2xf32", type),
                        {Tensor::ofFloats(Element::F32, {2}, {1.50001, -6})}),
              type + " [1.5, -6]");
    EXPECT_EQ(resultsOf(unary("tosa.cast %x", type, "2xf32"),
                        {Tensor::ofFloats(element, {2}, {1.5, -6})}),
              "2xf32 [1.5, -6]");
  }
}

TEST(Jit, TakesQuantizedArguments) {
  std::string type = "2x!quant.uniform<i8:f32, 0.5:3>";
  EXPECT_EQ(resultsOf(unary("tosa.reverse %x {axis = 0 : i32}", type, type),
                      {Tensor::ofInts(Element::I8, {2}, {-128, 5})}),
            "2xi8 [5, -128]");
}

TEST(Jit, ReadsDynamicShapes) {
  EXPECT_EQ(resultsOf(unary("tosa.abs %x", "?x?xi32", "?x?xi32"), {kInts}),
            "2x2xi32 [1, 2, 3, 4]");
}

TEST(Jit, ReadsResultsThatAlias) {
  EXPECT_EQ(resultsOf(R"(
    func.func @main(%x: tensor<*xi32>) -> (tensor<*xi32>, tensor<2xi48>, tensor<*xi32>) {
      %c = "tosa.const"() <{values = dense<[-140737488355328, 7]> : tensor<2xi48>}> : () -> tensor<2xi48>
      return %x, %c, %x : tensor<*xi32>, tensor<2xi48>, tensor<*xi32>
    })",
                      {kInts}),
            "2x2xi32 [1, -2, 3, -4]; 2xi48 [-140737488355328, 7]; "
            "2x2xi32 [1, -2, 3, -4]");
}

TEST(Jit, StartsEachRunWithFreshVariables) {
  const char *text = R"(
    tosa.variable @v = dense<10> : tensor<2x2xi32>
    func.func @main(%x: tensor<2x2xi32>) -> tensor<2x2xi32> {
      %a = tosa.variable_read @v : tensor<2x2xi32>
      %b = tosa.add %a, %x : (tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
      tosa.variable_write @v, %b : tensor<2x2xi32>
      %c = tosa.variable_read @v : tensor<2x2xi32>
      return %c : tensor<2x2xi32>
    })";
  for (int run = 0; run < 2; ++run)
    EXPECT_EQ(resultsOf(text, {kInts}), "2x2xi32 [11, 8, 13, 6]");
}

TEST(Jit, StartsFromEveryLevel) {
  Job job{.program = parseProgram(unary("tosa.abs %x", "2x2xi32", "2x2xi32")),
          .inputs = {kInts}};
  for (const Pass &pass : passesToLLVM(/*fp8=*/false)) {
    job.passes.push_back(pass);
    job.optLevel = job.passes.size() % 4;
    EXPECT_EQ(resultsOf(job), "2x2xi32 [1, 2, 3, 4]") << pass;
  }
}

TEST(Jit, LowersOtherKindsOfLoop) {
  Job job{.program = parseProgram(unary("tosa.abs %x", "2x2xi32", "2x2xi32")),
          .inputs = {kInts}};
  for (const char *loops :
       {"convert-linalg-to-affine-loops", "convert-linalg-to-parallel-loops"}) {
    job.passes = {"func.func(tosa-to-linalg)",
                  "one-shot-bufferize{bufferize-function-boundaries}",
                  "buffer-deallocation-pipeline", loops};
    EXPECT_EQ(resultsOf(job), "2x2xi32 [1, 2, 3, 4]") << loops;
  }
}

TEST(Jit, FillsFreshMemory) {
  EXPECT_EQ(resultsOf({.text = R"(
    func.func @main() -> memref<2xui8> {
      %m = memref.alloc() : memref<2xui8>
      return %m : memref<2xui8>
    })"}),
            "2xui8 [165, 165]");
}

TEST(Jit, NoticesAWritePastABuffer) {
  EXPECT_EQ(resultsOf({.text = R"(
    func.func @main() -> memref<2xi32> {
      %m = memref.alloc() : memref<2xi32>
      %i = arith.constant 2 : index
      %v = arith.constant 1 : i32
      memref.store %v, %m[%i] : memref<2xi32>
      return %m : memref<2xi32>
    })"}),
            "run: a write is outside its buffer");
}

TEST(Jit, NamesWhatItCannotLowerOrLink) {
  Compilation custom = linked().run(
      {.text = unary("tosa.custom %x {operator_name = \"a\", domain_name = "
                     "\"b\", implementation_attrs = \"\"}",
                     "2x2xi32", "2x2xi32"),
       .inputs = {kInts},
       .finish = Finish::Execute});
  EXPECT_EQ(custom.status, Status::Unsupported);
  EXPECT_EQ(custom.op, "tosa.custom");
  EXPECT_PRED2(mentions, resultsOf({.text = R"(
    func.func private @elsewhere()
    func.func @main() { call @elsewhere() : () -> () return })"}),
               "elsewhere");
}

} // namespace
} // namespace tosafuzz::testing
