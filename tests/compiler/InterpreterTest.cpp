// The interpreter computes what the dialects define, and reports undefined
// behaviour exactly when it matters.

#include "tests/compiler/Programs.h"

#include "llvm/Support/FormatVariadic.h"

namespace tosafuzz::testing {
namespace {

/// Runs a function whose body defines `%r`, of the given type.
Compilation runBody(llvm::StringRef type, llvm::StringRef body,
                    llvm::StringRef declarations = "") {
  std::string text = llvm::formatv(R"({2}
    func.func @main() -> {0} {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c3 = arith.constant 3 : index
      %t = arith.constant dense<[10, 20, 30]> : tensor<3xi32>
      %d = tensor.cast %t : tensor<3xi32> to tensor<?xi32>
      %e = tensor.empty() : tensor<3xi32>
      {1}
      return %r : {0}
    })",
                                   type, body, declarations);
  return linked().run({.text = text, .finish = Finish::Interpret});
}

/// The result as text, or the fixed wording of the reason that there is none.
std::string outcomeOf(llvm::StringRef type, llvm::StringRef body,
                      llvm::StringRef declarations = "") {
  Compilation result = runBody(type, body, declarations);
  if (result.status == Status::Done)
    return toString(result.results->front());
  return result.status == Status::Undefined
             ? llvm::StringRef(result.message).split(':').first.str()
             : "not run: " + result.message;
}

struct ScalarCase {
  /// Constants for `%a` and `%b`, the operation, and its result's type.
  const char *a, *b, *op, *type;
  const char *expected;
};

void expectScalars(llvm::ArrayRef<ScalarCase> cases) {
  for (const ScalarCase &each : cases) {
    std::string type = llvm::formatv("tensor<{0}>", each.type);
    std::string outcome =
        outcomeOf(type, llvm::formatv(R"(
        %a = arith.constant {0}
        %b = arith.constant {1}
        %x = {2}
        %r = tensor.from_elements %x : {3})",
                                      each.a, each.b, each.op, type)
                            .str());
    EXPECT_TRUE(mentions(outcome, each.expected))
        << each.op << " on " << each.a << " and " << each.b << ": " << outcome;
  }
}

TEST(Interpreter, ComputesIntegersOfAnyWidth) {
  expectScalars({
      {"127 : i8", "1 : i8", "arith.addi %a, %b : i8", "i8", "[-128]"},
      {"-7 : i8", "2 : i8", "arith.divsi %a, %b : i8", "i8", "[-3]"},
      {"-7 : i8", "2 : i8", "arith.floordivsi %a, %b : i8", "i8", "[-4]"},
      {"-7 : i8", "2 : i8", "arith.divui %a, %b : i8", "i8", "[124]"},
      {"-1 : i48", "47 : i48", "arith.shrui %a, %b : i48", "i48", "[1]"},
      {"-1 : i33", "0 : i8", "arith.extui %a : i33 to i64", "i64",
       "[8589934591]"},
      {"true", "0 : i8", "arith.extsi %a : i1 to i8", "i8", "[-1]"},
      {"0 : i16", "0 : i8", "math.ctlz %a : i16", "i16", "[16]"},
      {"-3 : i32", "1 : i8",
       "tosa.apply_scale %a, %a, %b {rounding_mode = SINGLE_ROUND} : "
       "(i32, i32, i8) -> i32",
       "i32", "[5]"},
  });
}

TEST(Interpreter, RoundsFloatsOncePerStep) {
  expectScalars({
      {"2048.0 : f16", "1.0 : f16", "arith.addf %a, %b : f16", "f16", "[2048"},
      {"448.0 : f8E4M3FN", "2.0 : f8E4M3FN", "arith.mulf %a, %b : f8E4M3FN",
       "f8E4M3FN", "[nan]"},
      {"0x7FC00000 : f32", "1.0 : f32", "arith.maxnumf %a, %b : f32", "f32",
       "[1"},
      {"0x7FC00000 : f32", "1.0 : f32", "arith.maximumf %b, %a : f32", "f32",
       "[nan]"},
      {"0.0 : f32", "-0.0 : f32", "arith.minimumf %a, %b : f32", "f32", "[-0"},
      // 2^60 + 2^36 + 1 is just past a tie that a double would land on.
      {"1152921573326323713 : i64", "0 : i8", "arith.sitofp %a : i64 to f32",
       "f32", "[1.1529216e+18]"},
  });
}

TEST(Interpreter, ReportsUndefinedArithmetic) {
  expectScalars({
      {"1 : i8", "8 : i8", "arith.shli %a, %b : i8", "i8",
       "poison from arith.shli reaches a result"},
      {"1 : i8", "-1 : i8", "arith.shrsi %a, %b : i8", "i8",
       "poison from arith.shrsi"},
      {"127 : i8", "1 : i8", "arith.addi %a, %b overflow<nsw> : i8", "i8",
       "poison from arith.addi"},
      {"127 : i8", "1 : i8", "arith.addi %a, %b overflow<nuw> : i8", "i8",
       "[-128]"},
      {"128.0 : f32", "0 : i8", "arith.fptosi %a : f32 to i8", "i8",
       "poison from arith.fptosi"},
      {"-128.9 : f32", "0 : i8", "arith.fptosi %a : f32 to i8", "i8", "[-128]"},
      {"0.0 : f32", "0 : i8", "arith.divf %a, %a fastmath<nnan> : f32", "f32",
       "poison from arith.divf"},
      {"1 : i8", "0 : i8", "arith.remsi %a, %b : i8", "i8",
       "division by zero in arith.remsi"},
      {"-128 : i8", "-1 : i8", "arith.divsi %a, %b : i8", "i8",
       "signed division overflow in arith.divsi"},
  });
}

TEST(Interpreter, PoisonMattersOnlyWhereItIsUsed) {
  std::string poison = "%p = ub.poison : tensor<3xi32>\n";
  auto select = [&](const std::string &mask) {
    return outcomeOf("tensor<3xi32>",
                     poison + "%m = arith.constant dense<" + mask +
                         "> : tensor<3xi1>\n%r = arith.select %m, %t, %p : "
                         "tensor<3xi1>, tensor<3xi32>");
  };
  EXPECT_EQ(select("true"), "3xi32 [10, 20, 30]");
  EXPECT_EQ(select("[true, false, true]"),
            "poison from ub.poison reaches a result");
  EXPECT_EQ(outcomeOf("tensor<3xi32>", R"(
      %p = ub.poison : i1
      scf.if %p { scf.yield }
      %r = tensor.cast %d : tensor<?xi32> to tensor<3xi32>)"),
            "poison from ub.poison reaches a branch");
}

TEST(Interpreter, TracksUninitialisedElementsOneByOne) {
  auto slice = [](int start, llvm::StringRef how) {
    return outcomeOf("tensor<1xi32>", llvm::formatv(R"(
        %one = arith.constant 7 : i32
        %some = tensor.insert %one into %e[%c1] : tensor<3xi32>
        %start = tosa.const_shape {{values = dense<{0}> : tensor<1xindex>} : () -> !tosa.shape<1>
        %size = tosa.const_shape {{values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
        %at = arith.constant {0} : index
        %r = {1} tensor<1xi32>)",
                                                    start, how)
                                          .str());
  };
  for (const char *how :
       {"tensor.extract_slice %some[%at] [1] [1] : tensor<3xi32> to",
        "tosa.slice %some, %start, %size : (tensor<3xi32>, !tosa.shape<1>, "
        "!tosa.shape<1>) ->"}) {
    EXPECT_EQ(slice(1, how), "1xi32 [7]");
    EXPECT_EQ(slice(2, how),
              "an uninitialised element of tensor.empty reaches a result");
  }
}

TEST(Interpreter, ReportsStrayAccessesAndShapes) {
  EXPECT_EQ(outcomeOf("tensor<i32>", R"(
      %x = tensor.extract %d[%c3] : tensor<?xi32>
      %r = tensor.from_elements %x : tensor<i32>)"),
            "an access is out of bounds in tensor.extract");
  EXPECT_EQ(outcomeOf("tensor<2xi32>", R"(
      %r = tensor.extract_slice %d[%c2] [2] [1] : tensor<?xi32> to tensor<2xi32>)"),
            "a slice is out of bounds in tensor.extract_slice");
  EXPECT_EQ(outcomeOf("tensor<2xi32>",
                      "%r = tensor.cast %d : tensor<?xi32> to tensor<2xi32>"),
            "a shape contradicts its static type in tensor.cast");
  EXPECT_EQ(outcomeOf("tensor<?x2xi32>", R"(
      %r = tensor.expand_shape %d [[0, 1]] output_shape [%c1, 2]
          : tensor<?xi32> into tensor<?x2xi32>)"),
            "operand shapes disagree in tensor.expand_shape");
  EXPECT_EQ(outcomeOf("tensor<?xi32>", R"(
      %n = index.sub %c0, %c1
      %r = tensor.empty(%n) : tensor<?xi32>)"),
            "a negative size in tensor.empty");
}

TEST(Interpreter, FollowsIndexingMaps) {
  auto gather = [](llvm::StringRef index, llvm::StringRef count) {
    return outcomeOf("tensor<?xi32>", llvm::formatv(R"(
        %out = tensor.empty({1}) : tensor<?xi32>
        %r = linalg.generic {{iterator_types = ["parallel"],
            indexing_maps = [affine_map<(i) -> ({0})>, affine_map<(i) -> (i)>]}
            ins(%d : tensor<?xi32>) outs(%out : tensor<?xi32>) {{
          ^bb0(%x: i32, %old: i32):
            linalg.yield %x : i32
        } -> tensor<?xi32>)",
                                                    index, count)
                                          .str());
  };
  EXPECT_EQ(gather("2 - i", "%c3"), "3xi32 [30, 20, 10]");
  EXPECT_EQ(gather("i floordiv 2", "%c3"), "3xi32 [10, 10, 20]");
  EXPECT_EQ(gather("i * 2", "%c2"), "2xi32 [10, 30]");
  EXPECT_EQ(gather("i * 2", "%c3"),
            "an access is out of bounds in linalg.generic");
  EXPECT_EQ(gather("i", "%c2"), "operand shapes disagree in linalg.generic");
}

TEST(Interpreter, RunsLoopsCallsAndGlobals) {
  const char *declarations = R"(
      ml_program.global private mutable @sum : tensor<3xi32>
      func.func private @add(%x: tensor<3xi32>) {
        %old = ml_program.global_load @sum : tensor<3xi32>
        %new = tosa.add %old, %x : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
        ml_program.global_store @sum = %new : tensor<3xi32>
        return
      })";
  std::string loop = R"(
      scf.for %i = %c0 to %c2 step %c1 { func.call @add(%t) : (tensor<3xi32>) -> () }
      %r = ml_program.global_load @sum : tensor<3xi32>)";
  EXPECT_EQ(
      outcomeOf("tensor<3xi32>",
                "ml_program.global_store @sum = %t : tensor<3xi32>" + loop,
                declarations),
      "3xi32 [30, 60, 90]");
  EXPECT_EQ(outcomeOf("tensor<3xi32>", loop, declarations),
            "an uninitialised element of ml_program.global reaches a result");
}

TEST(Interpreter, HoldsLeftoverTosaToItsRequirements) {
  EXPECT_TRUE(mentions(outcomeOf("tensor<3xi32>", R"(
      %zero = arith.constant dense<0> : tensor<3xi32>
      %r = tosa.intdiv %t, %zero : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>)"),
                       "is broken in tosa.intdiv"));
}

TEST(Interpreter, StopsAtWhatItCannotRun) {
  Compilation unknown = runBody("tensor<3xi32>", R"(
      %at = arith.constant dense<0> : tensor<3x1xindex>
      %r = tensor.gather %t[%at] gather_dims([0]) : (tensor<3xi32>, tensor<3x1xindex>) -> tensor<3xi32>)");
  EXPECT_EQ(unknown.status, Status::Unsupported);
  EXPECT_EQ(unknown.op, "tensor.gather");

  Compilation endless = runBody("tensor<3xi32>", R"(
      %true = arith.constant true
      %r = scf.while (%x = %t) : (tensor<3xi32>) -> tensor<3xi32> {
        scf.condition(%true) %x : tensor<3xi32>
      } do {
        ^bb0(%y: tensor<3xi32>):
          scf.yield %y : tensor<3xi32>
      })");
  EXPECT_EQ(endless.status, Status::Hung);
  EXPECT_EQ(endless.op, "scf.while");
}

} // namespace
} // namespace tosafuzz::testing
