// Control flow, variables, limits, rounding, and the judge.

#include "Sketch.h"
#include "support/Random.h"

#include "llvm/ADT/APFloat.h"

namespace tosafuzz::testing {
namespace {

/// Adds `step` to 1 until it reaches 10. The regions capture both numbers.
Sketch counting(double step) {
  Sketch s;
  ValueId ten = s.constant(tensor("i32", {10})),
          by = s.constant(tensor("i32", {step}));
  s.add(Op::WhileLoop, "i32", {s.input(tensor("i32", {1}))});
  ValueId a = s.value("i32"), more = s.value("i1"), b = s.value("i32"),
          next = s.value("i32");
  s.program.body.nodes.back().regions = {
      {{a}, {{Op::Greater, {ten, a}, {more}}}, {more}},
      {{b}, {{Op::Add, {b, by}, {next}}}, {next}}};
  return s;
}

Sketch choosing(const Tensor &left) {
  Sketch s = sketch(Op::Greater, "i1", {left, tensor("f32")});
  ValueId condition = s.program.body.results[0];
  ValueId x = s.input(tensor("i32", {INT32_MIN}));
  s.add(Op::CondIf, "i32", {condition, x});
  ValueId a = s.value("i32"), b = s.value("i32"), magnitude = s.value("i32");
  s.program.body.nodes.back().regions = {
      {{a}, {}, {a}}, {{b}, {{Op::Abs, {b}, {magnitude}}}, {magnitude}}};
  return s;
}

TEST(Control, Loops) {
  EXPECT_EQ(counting(4).run(), "[13]");
  EXPECT_EQ(counting(4).check(), "beyond");
  EXPECT_EQ(counting(0).run({.maxLoopIterations = 50}), "unsupported");
}

TEST(Control, OnlyTheTakenBranchRuns) {
  EXPECT_EQ(choosing(tensor("f32", {1})).run(), "[-2147483648]");
  EXPECT_EQ(choosing(tensor("f32", {-1})).run(), "integer.overflow");
  EXPECT_EQ(choosing(tensor("f32", {1e-40})).run(), "unsupported");
}

TEST(Control, Rules) {
  auto after = [](auto edit) {
    Sketch s = counting(1);
    edit(s, s.program.body.nodes.back().regions);
    return s.check();
  };
  EXPECT_EQ(after([](Sketch &, auto &regions) { regions.pop_back(); }),
            "region.count");
  EXPECT_EQ(after([](Sketch &s, auto &regions) {
              regions[0].arguments.push_back(s.value("i32"));
            }),
            "region.arguments");
  EXPECT_EQ(after([](Sketch &, auto &regions) { regions[1].results.clear(); }),
            "region.results");
  EXPECT_EQ(after([](Sketch &, auto &regions) {
              regions[0].results = regions[0].arguments;
            }),
            "condition.type");
  EXPECT_EQ(after([](Sketch &, auto &regions) { regions[0].results.clear(); }),
            "condition.size");
}

TEST(Control, Nesting) {
  auto nested = [](int depth) {
    Sketch s;
    ValueId yes = s.input(tensor("i1", {1}));
    Graph inner{{}, {}, {yes}};
    for (int i = 0; i < depth; ++i) {
      ValueId result = s.value("i1");
      inner = {{},
               {{Op::CondIf, {yes}, {result}, {}, {inner, {{}, {}, {yes}}}}},
               {result}};
    }
    inner.arguments = {yes};
    s.program.body = inner;
    return s;
  };
  EXPECT_EQ(nested(6).run(), "[1]");
  EXPECT_EQ(nested(7).run(), "level.nesting");
  Sketch deep = nested(kMaxRegionDepth + 1);
  EXPECT_EQ(evaluate(deep.program, deep.inputs).stop->cause,
            Stop::Cause::Unsupported);
}

TEST(Variables, HoldWhatWasWritten) {
  Sketch s;
  Attribute name{Attr::Name, "v"};
  s.add(Op::VariableRead, "2xi8", {}, {name});
  EXPECT_EQ(s.run(), "variable.declared");
  s.program.variables.push_back({"v", type("2xi8")});
  EXPECT_EQ(s.run(), "variable.written");
  s.program.variables[0].initial = tensor("2xi8", {1, 2});
  EXPECT_EQ(s.run(), "2 [1, 2]");
  s.add(Op::VariableWrite, "", {s.input(tensor("2xi8", {3, 4}))}, {name});
  s.add(Op::VariableRead, "2xi8", {}, {name});
  EXPECT_EQ(s.run(), "2 [3, 4]");
  s.add(Op::VariableWrite, "", {s.input(tensor("3xi8"))}, {name});
  EXPECT_EQ(s.run(), "variable.type");
}

TEST(Evaluator, RefusesBeforeAllocating) {
  EXPECT_EQ(run(Op::Tile, "i8", {tensor("2xi8", {1, 2}), shapeOf({1LL << 40})}),
            "unsupported");
  Tensor square = tensor("1x8000x8000xi8"), zero = tensor("1xi8");
  EXPECT_EQ(run(Op::MatMul, "i32", {square, square, zero, zero}),
            "unsupported");
}

TEST(Evaluator, ChecksInputsAndRunTimeOperands) {
  Sketch s;
  ValueId zero = s.input(tensor("1xi16", {1}));
  s.add(Op::Negate, "1xi16", {zero, zero, zero});
  EXPECT_EQ(s.check(), "conforming");
  EXPECT_EQ(s.run(), "zero-point.zero");
  s.inputs[0] = tensor("2xi16");
  EXPECT_EQ(s.run(), "input.type");
}

TEST(Evaluator, KeepsValuesAndTellsProgress) {
  Sketch s = counting(4);
  std::vector<double> shares;
  Evaluation evaluation = evaluate(
      s.program, s.inputs,
      {.keepValues = true, .progress = [&](double x) { shares.push_back(x); }});
  EXPECT_TRUE(std::ranges::all_of(
      evaluation.values, [](const auto &value) { return value.has_value(); }));
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_EQ(shares.back(), 1);
}

TEST(Format, RoundsAsAPFloatDoes) {
  Random random(1);
  for (Element element : {Element::F8E4M3, Element::F8E5M2, Element::F16,
                          Element::BF16, Element::F32})
    for (int i = 0; i < 20000; ++i) {
      // Two bits more than the format has, so that ties are common.
      int bits = formatOf(element).fractionBits + 2;
      int reach = bitWidth(element) == 8 || element == Element::F16 ? 28 : 155;
      double value = std::ldexp(random.between(-(2 << bits), 2 << bits),
                                random.between(-reach, reach) - bits);
      llvm::APFloat expected(value);
      bool inexact = false;
      expected.convert(semanticsOf(element), llvm::APFloat::rmNearestTiesToEven,
                       &inexact);
      ASSERT_EQ(formatFloat(element, roundTo(element, value)),
                formatFloat(element, expected.convertToDouble()))
          << value;
    }
}

Sketch chain(const Tensor &input,
             const std::vector<std::pair<Op, const char *>> &steps) {
  Sketch s;
  ValueId x = s.input(input);
  s.program.body.results = {x};
  for (auto [op, result] : steps)
    x = s.add(op, result, {x});
  return s;
}

TEST(Judge, IntermediatesMayBeWider) {
  Sketch s;
  ValueId zero = s.constant(tensor("1xi8"));
  ValueId x = s.input(tensor("f16", {60000}));
  x = s.add(Op::Mul, "f16", {x, s.constant(tensor("f16", {2})), zero});
  s.add(Op::Mul, "f16", {x, s.constant(tensor("f16", {0.25})), zero});
  EXPECT_EQ(s.judge({kInfinity}), "pass");
  EXPECT_EQ(s.judge({30000}), "pass");
  EXPECT_EQ(s.judge({20000}), "wrong");
}

TEST(Judge, ZeroSignsAreDisputed) {
  Sketch s = chain(tensor("f32", {-0.0}), {{Op::Abs, "f32"}});
  EXPECT_EQ(s.judge({0}), "pass");
  EXPECT_EQ(s.judge({-0.0}), "disputed");
  EXPECT_EQ(s.judge({1}), "wrong");
}

TEST(Judge, Rewrites) {
  auto isLegal = [](const Tensor &input,
                    const std::vector<std::pair<Op, const char *>> &steps) {
    Sketch before = chain(input, steps), after = chain(input, {});
    return judgeResults(before.program, before.inputs,
                        evaluate(before.program, before.inputs),
                        evaluate(after.program, after.inputs).results)
        .wrong.empty();
  };
  for (double x : {1.1, 1e30, 1e-30})
    EXPECT_TRUE(
        isLegal(tensor("f32", {x}), {{Op::Cast, "f16"}, {Op::Cast, "f32"}}));
  for (double x : {1e3, kInfinity})
    EXPECT_TRUE(isLegal(tensor("f32", {x}),
                        {{Op::Cast, "f8E4M3FN"}, {Op::Cast, "f32"}}));
  for (double x : {-1000.0, -100.0, 100.0, 1000.0})
    EXPECT_TRUE(
        isLegal(tensor("f32", {x}), {{Op::Exp, "f32"}, {Op::Log, "f32"}}));
  EXPECT_TRUE(isLegal(tensor("i32", {16777217}),
                      {{Op::Cast, "f32"}, {Op::Cast, "i32"}}));
  EXPECT_FALSE(
      isLegal(tensor("f32", {1.1}), {{Op::Cast, "i32"}, {Op::Cast, "f32"}}));
  EXPECT_FALSE(
      isLegal(tensor("i32", {300}), {{Op::Cast, "i8"}, {Op::Cast, "i32"}}));
  EXPECT_FALSE(
      isLegal(tensor("f32", {-1}), {{Op::Log, "f32"}, {Op::Exp, "f32"}}));
}

TEST(Judge, SaysWhatIsWrong) {
  Sketch s = chain(tensor("3xi32", {1, -2, -3}), {{Op::Abs, "3xi32"}});
  Evaluation reference = evaluate(s.program, s.inputs);
  auto message = [&](llvm::ArrayRef<Tensor> actual) {
    return toString(
        judgeResults(s.program, s.inputs, reference, actual).wrong.at(0));
  };
  EXPECT_EQ(
      message(s.inputs),
      "result 0: element [1] is -2, but must be 2 (2 elements are wrong)");
  EXPECT_EQ(message(tensor("2xi32")),
            "result 0 is tensor<2xi32>, but must be tensor<3xi32>");
  EXPECT_EQ(message({}), "result 0 is missing");
}

TEST(Judge, CountsTightElements) {
  Sketch s = chain(tensor("3xf32", {1, 1e6, kNaN}), {{Op::Cos, "3xf32"}});
  EXPECT_EQ(evaluate(s.program, s.inputs).results[0].tightCount(), 1);
  s = chain(tensor("3xf32", {1, 50, kNaN}), {{Op::Exp, "3xf32"}});
  EXPECT_EQ(evaluate(s.program, s.inputs).results[0].tightCount(), 3);
}

} // namespace
} // namespace tosafuzz::testing
