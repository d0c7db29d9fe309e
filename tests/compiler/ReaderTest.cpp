// Users' files: every spelling, what cannot be evaluated, and what is refused.

#include "Programs.h"

#include "compiler/mlir/reader/Reader.h"
#include "tests/helpers/Command.h"
#include "tests/helpers/Paths.h"
#include "tosa/spec/Legality.h"

#include "llvm/ADT/StringExtras.h"

namespace tosafuzz::testing {
namespace {

const std::string kAbs =
    R"(func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
  %r = tosa.abs %x : (tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}
)";

Source readOne(const std::string &text, const ReadOptions &options = {}) {
  std::vector<Source> sources = readSources(text, "f.mlir", options);
  EXPECT_EQ(sources.size(), 1U);
  return sources.front();
}

/// Where and why there is no program.
std::string errorOf(const std::string &text, const ReadOptions &options = {}) {
  Source source = readOne(text, options);
  return source.location + ": " + source.error;
}

std::string replaced(llvm::StringRef text, llvm::StringRef from,
                     llvm::StringRef to) {
  return llvm::join(llvm::split(text, from), to);
}

/// kAbs with other operations in the place of its one.
std::string around(llvm::StringRef lines) {
  return replaced(kAbs, "%r = tosa.abs %x : (tensor<2xi32>) -> tensor<2xi32>",
                  lines);
}

using Names = std::vector<std::string>;

TEST(Reader, ReadsEverySpellingAsOneProgram) {
  std::string utf16 = "\xFF\xFE";
  for (char c : kAbs)
    utf16 += {c, '\0'};
  std::string opt = mlirBin() + "/mlir-opt";
  for (const std::string &bytes :
       {kAbs, "\xEF\xBB\xBF" + kAbs, replaced(kAbs, "\n", "\r\n"), utf16,
        "module @m attributes {tf.x = #tf.y<1>} { module {" + kAbs + "}}",
        runCommand({opt, "--mlir-print-op-generic", "--mlir-print-debuginfo"},
                   kAbs)
            .out,
        runCommand({opt, "--emit-bytecode"}, kAbs).out}) {
    Source source = readOne(bytes);
    EXPECT_EQ(source.error + source.verifierError, "");
    EXPECT_TRUE(source.program == parseProgram(kAbs)) << bytes;
  }
}

TEST(Reader, ReadsEnumerationsSpelledAsStrings) {
  for (const char *line :
       {R"(%r = tosa.maximum %x, %x {nan_mode = "IGNORE"})",
        R"(%r = "tosa.maximum"(%x, %x) <{nan_mode="IGNORE"}>)"}) {
    Source source = readOne(around(
        line +
        std::string(" : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>")));
    ASSERT_EQ(source.error, "");
    EXPECT_EQ(source.program.body.nodes[0].attrs.text(Attr::NanMode), "IGNORE");
  }
}

TEST(Reader, GivesTheLinesOfTheWholeFile) {
  std::vector<Source> sources = readSources(
      kAbs + "// -----\n" + around("%r = tosa.abs %y") + "// -----\n// none\n" +
          "// -----\n" +
          replaced(kAbs, ">\n  return", "> loc(\"a.py\":99:1)\n  return"),
      "f.mlir");
  ASSERT_EQ(sources.size(), 3U);
  EXPECT_EQ(sources[0].location, "f.mlir:1");
  EXPECT_EQ(sources[1].location, "f.mlir:7");
  EXPECT_NE(sources[1].error, "");
  EXPECT_FALSE(sources[1].unsupported);
  EXPECT_EQ(sources[2].location, "f.mlir:13");
  EXPECT_EQ(sources[2].program.body.nodes.at(0).line, 14U);
}

TEST(Reader, ChoosesFunctions) {
  std::string hidden = replaced(kAbs, "@main", "private @hidden");
  std::string text = kAbs + hidden + replaced(kAbs, "@main", "@other");
  EXPECT_EQ(readSources(text, "f.mlir").size(), 2U);
  EXPECT_EQ(readOne(text, {.entry = "hidden"}).function, "hidden");
  EXPECT_EQ(
      errorOf(text, {.entry = "no"}),
      "f.mlir: there is no function @no; there are @main, @hidden, @other");
  EXPECT_PRED2(mentions, errorOf(hidden), "--entry: @hidden");
}

TEST(Reader, KeepsIllegalProgramsApart) {
  std::vector<Source> sources = readSources(
      around("%r = tosa.reverse %x {axis = 3 : i32} : (tensor<2xi32>) -> "
             "tensor<2xi32>") +
          replaced(kAbs, "@main", "@good"),
      "f.mlir");
  ASSERT_EQ(sources.size(), 2U);
  EXPECT_PRED2(mentions, sources[0].verifierError, "f.mlir:2: 'tosa.reverse'");
  EXPECT_FALSE(checkProgram(sources[0].program).isLegal());
  EXPECT_EQ(sources[1].verifierError, "");
}

TEST(Reader, ReadsGivenValuesAndTheTarget) {
  std::string text = R"(
    module attributes {tosa.target_env = #tosa.target_env<specification_version = "1.0", level = none, profiles = [pro_int], extensions = [int4]>} {
    func.func @main(%x: tensor<?xi8> {tosafuzz.input = dense<"0x01FE"> : tensor<2xi8>}, %y: tensor<i8> {tosafuzz.inptu})
        -> (tensor<?xi8> {tosafuzz.expected = dense<3> : tensor<2xi8>}) {
      return %x : tensor<?xi8>
    }})";
  Source source = readOne(text);
  ASSERT_EQ(source.error, "");
  EXPECT_EQ(toString(*source.inputs.at(0)), "2xi8 [1, -2]");
  EXPECT_FALSE(source.inputs.at(1));
  EXPECT_EQ(toString(*source.expected.at(0)), "2xi8 [3, 3]");
  EXPECT_PRED2(mentions, source.warnings.at(0),
               "did you mean 'tosafuzz.input'");
  EXPECT_TRUE(
      source.target ==
      (Target{featuresOf({Feature::ProInt, Feature::Int4}), Level::None}));
  EXPECT_PRED2(mentions,
               errorOf(replaced(text, "tensor<2xi8>},", "tensor<i16>},")),
               "tensor<i16>, which is not tensor<?xi8>");
}

TEST(Reader, CutsOutWhatItCannotEvaluate) {
  Source source = readOne(R"(
    func.func private @outside(tensor<2xi32>) -> tensor<2xi32>
    func.func private @mixed(%x: tensor<2xi32>) -> tensor<2xi32> {
      %a = tosa.abs %x : (tensor<2xi32>) -> tensor<2xi32>
      %b = "tfl.thing"(%a) : (tensor<2xi32>) -> tensor<2xi32>
      return %b : tensor<2xi32>
    })" + around(R"(
      %a = call @mixed(%x) : (tensor<2xi32>) -> tensor<2xi32>
      %b = call @outside(%a) : (tensor<2xi32>) -> tensor<2xi32>
      %c = tosa.custom %b {operator_name = "a", domain_name = "b", implementation_attrs = ""} : (tensor<2xi32>) -> tensor<2xi32>
      %r = tosa.clz %c : (tensor<2xi32>) -> tensor<2xi32>)"));
  ASSERT_EQ(source.error, "");
  EXPECT_EQ(source.skipped, (Names{"tfl.thing", "func.call", "tosa.custom"}));
  const Graph &body = source.program.body;
  ASSERT_EQ(body.nodes.size(), 2U);
  EXPECT_EQ(source.declaredArguments, 1U);
  EXPECT_EQ(source.declaredResults, 1U);
  EXPECT_EQ(body.nodes[0].operands[0], body.arguments.front());
  EXPECT_EQ(body.nodes[1].operands[0], body.arguments.back());
  EXPECT_EQ(body.results,
            (ValueIds{body.nodes[1].results[0], body.nodes[0].results[0]}));
}

TEST(Reader, CutsOutOperationsInForeignSyntax) {
  Source source = readOne(R"(
    func.func @main(%v: !torch.vtensor<[2],f32>) -> !torch.vtensor<[2],f32> {
      %n = torch.constant.int 1
      %a = torch_c.to_builtin_tensor %v : !torch.vtensor<[2],f32> -> tensor<2xf32> loc("a")
      %b = util.unfoldable_constant dense<[1.0, // one
                                           2.0]> : tensor<2xf32>
      %c = tosa.sub %a, %b : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
      check.expect_eq_const(%c, dense<0.0> : tensor<2xf32>) : tensor<2xf32>
      %r = torch_c.from_builtin_tensor %c
          : tensor<2xf32> -> !torch.vtensor<[2],f32>
      return %r : !torch.vtensor<[2],f32>
    })");
  ASSERT_EQ(source.error, "");
  EXPECT_EQ(source.skipped.size(), 5U);
  const Graph &body = source.program.body;
  ASSERT_EQ(body.nodes.size(), 1U);
  EXPECT_EQ(body.nodes[0].line, 7U);
  EXPECT_EQ(body.arguments, body.nodes[0].operands);
  EXPECT_EQ(body.results, body.nodes[0].results);
}

TEST(Reader, NamesTheCauseWhenNothingIsLeft) {
  Source source = readOne(
      around(R"(%r = "tfl.thing"(%x) : (tensor<2xi32>) -> tensor<2xi32>)"));
  EXPECT_TRUE(source.unsupported);
  EXPECT_EQ(source.location, "f.mlir:2");
  EXPECT_PRED2(mentions, source.error, "tfl.thing");
  EXPECT_PRED2(
      mentions,
      errorOf(around("%r = call @main(%x) : (tensor<2xi32>) -> tensor<2xi32>")),
      "@main is recursive");
}

TEST(Reader, DrawsElidedWeightsFromTheSeed) {
  std::string text = around(
      R"(%r = "tosa.const"() <{values = dense_resource<__elided__> : tensor<2xi32>}> : () -> tensor<2xi32>)");
  Source source = readOne(text, {.seed = 1});
  EXPECT_EQ(source.elidedConstants, 1U);
  EXPECT_PRED2(mentions, source.warnings.at(0), "f.mlir:2: ");
  EXPECT_TRUE(source.program == readOne(text, {.seed = 1}).program);
  EXPECT_FALSE(source.program == readOne(text, {.seed = 2}).program);
}

TEST(Reader, WarnsOfAttributesThatMlirIgnores) {
  Source source = readOne(around(R"(
    %a = tosa.abs %x {mine} : (tensor<2xi32>) -> tensor<2xi32>
    %r = "tosa.clamp"(%a) <{min_val = 0 : i32, min_int = [1, {b = "}>,"}], max_val = 1 : i32}> : (tensor<2xi32>) -> tensor<2xi32>)"));
  EXPECT_EQ(
      source.warnings,
      (Names{"f.mlir:3: tosa.abs does not define the attribute 'mine', so "
             "MLIR ignores it",
             "f.mlir:4: tosa.clamp does not define the attribute 'min_int', "
             "so MLIR ignores it; it was renamed to 'min_val'"}));
}

TEST(Reader, NamesOldSyntax) {
  for (const char *line :
       {R"(%r = "tosa.const"() <{value = dense<1> : tensor<2xi32>}> : ())",
        "%r = tosa.reshape %x {new_shape = array<i64: 2>} : (tensor<2xi32>)",
        "%r = tosa.mul %x, %x : (tensor<2xi32>, tensor<2xi32>)",
        "%r = tosa.int_div %x, %x : (tensor<2xi32>, tensor<2xi32>)"})
    EXPECT_PRED2(mentions,
                 errorOf(around(line + std::string(" -> tensor<2xi32>"))),
                 "f.mlir:2: this is the syntax of TOSA before 1.0");
}

TEST(Reader, NamesOtherFiles) {
  using namespace std::string_literals;
  EXPECT_PRED2(mentions, errorOf("\x10\0\0\0TOSA\0\0"s), "cut off or damaged");
  EXPECT_PRED2(mentions, errorOf("\x93NUMPY\1\0"s), "neither MLIR text");
  EXPECT_PRED2(mentions, errorOf("ML\xEFR\1"), "cannot read the bytecode");
  EXPECT_PRED2(mentions, errorOf("// nothing\n"), "holds no program");
  EXPECT_PRED2(mentions, errorOf("util.func @f() { tosa.yield }"),
               "--mlir-print-op-generic");
}

TEST(Reader, RefusesMalformedPrograms) {
  EXPECT_PRED2(mentions, errorOf(replaced(kAbs, "-> tensor<2xi32> {", "{")),
               "f.mlir:3: what is returned");
  EXPECT_PRED2(mentions, errorOf(replaced(kAbs, "abs %x", "abs %r")),
               "f.mlir:2: tosa.abs uses a value before its definition");
  EXPECT_PRED2(
      mentions,
      errorOf(
          around(
              R"(%r = "tosa.const"() <{values = dense_resource<b> : tensor<2xi32>}> : () -> tensor<2xi32>)") +
          R"({-# dialect_resources: {builtin: {b: "0x0400000001"}} #-})"),
      "has 1 bytes, but tensor<2xi32> needs 8");
}

TEST(Reader, RefusesWhatIsPastItsLimits) {
  EXPECT_PRED2(mentions, errorOf("#a = " + std::string(100000, '[')),
               "nested past the limit");
  Source huge = readOne(around(R"(
    %c = "tosa.const"() <{values = dense_resource<__elided__> : tensor<99999x99999xf32>}> : () -> tensor<99999x99999xf32>
    %r = tosa.abs %x : (tensor<2xi32>) -> tensor<2xi32>)"));
  EXPECT_TRUE(huge.unsupported);
  EXPECT_PRED2(mentions, huge.error, "past the limit");

  std::string calls = "func.func private @f0() { return }\n";
  for (int i = 1; i < 40; ++i)
    calls +=
        replaced(replaced("func.func private @fA() { call @fB() : () -> () "
                          "call @fB() : () -> () return }\n",
                          "A", std::to_string(i)),
                 "B", std::to_string(i - 1));
  EXPECT_PRED2(mentions, errorOf(calls, {.entry = "f39"}), "past the limit");
}

} // namespace
} // namespace tosafuzz::testing
