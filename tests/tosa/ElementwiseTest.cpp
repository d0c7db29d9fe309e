// The unary, binary, comparison and conversion operators.

#include "Sketch.h"

namespace tosafuzz::testing {
namespace {

constexpr double kMin = INT32_MIN, kMax = INT32_MAX, kInf = kInfinity;

Tensor i32(double value) { return tensor("i32", {value}); }
Tensor f32(double value) { return tensor("f32", {value}); }
Tensor shift(double amount) { return tensor("1xi8", {amount}); }

TEST(Unary, IntegerEdges) {
  EXPECT_EQ(run(Op::Abs, "i32", {i32(-kMax)}), "[2147483647]");
  EXPECT_EQ(run(Op::Abs, "i32", {i32(kMin)}), "integer.overflow");
  EXPECT_EQ(run(Op::Clz, "i32", {tensor("3xi32", {0, 1, -1})}),
            "3 [32, 31, 0]");
  EXPECT_EQ(run(Op::BitwiseNot, "ui8", {tensor("ui8", {1})}), "[254]");
  EXPECT_EQ(
      run(Op::Negate, "i8", {tensor("2xi8", {-128, 5}), shift(1), shift(2)}),
      "2 [127, -2]");
  Tensor zero = tensor("1xi32");
  EXPECT_EQ(run(Op::Negate, "i32", {i32(kMin), zero, zero}),
            "integer.overflow");
  EXPECT_EQ(run(Op::Negate, "i32", {i32(1), zero, tensor("1xi32", {1})}),
            "zero-point.zero");
}

TEST(Unary, TablesOfSpecialValues) {
  Tensor specials = tensor("5xf32", {-kInf, kInf, -0.0, 0, kNaN});
  std::pair<Op, const char *> tables[] = {
      {Op::Abs, "5 [inf, inf, 0, 0, nan]"},
      {Op::Ceil, "5 [-inf, inf, -0, 0, nan]"},
      {Op::Cos, "5 [nan, nan, 1, 1, nan]"},
      {Op::Exp, "5 [0, inf, 1, 1, nan]"},
      {Op::Log, "5 [nan, inf, -inf, -inf, nan]"},
      {Op::Reciprocal, "5 [-0, 0, -inf, inf, nan]"},
      {Op::Rsqrt, "5 [nan, 0, -inf, inf, nan]"},
      {Op::Sigmoid, "5 [0, 1, 0.5, 0.5, nan]"},
      {Op::Sin, "5 [nan, nan, -0, 0, nan]"},
      {Op::Tanh, "5 [-1, 1, -0, 0, nan]"}};
  for (auto [op, table] : tables)
    EXPECT_EQ(run(op, "f32", {specials}), table) << nameOf(op).str();
  EXPECT_EQ(run(Op::Log, "f32", {f32(-1)}), "[nan]");
}

TEST(Unary, BoundsAreTheSpecifications) {
  // One ulp of 1/3 in f16 is 2^-12, and two values are that near to it.
  EXPECT_EQ(run(Op::Reciprocal, "f16", {tensor("f16", {3})}),
            "[0.33325195 .. 0.3334961]");
  EXPECT_EQ(run(Op::Floor, "f32", {tensor("2xf32", {3.5, 4.5})}),
            "2 [3, 3.9999998 .. 4]");
  EXPECT_EQ(run(Op::Exp, "f32", {f32(100)}), "[inf]");
  Sketch exp = sketch(Op::Exp, "f32", {f32(1)});
  EXPECT_EQ(exp.judge({std::exp(1) * (1 + 4 * 0x1p-23)}), "pass");
  EXPECT_EQ(exp.judge({std::exp(1) * (1 + 6 * 0x1p-23)}), "wrong");
}

TEST(Unary, SubnormalsMayBeFlushed) {
  EXPECT_EQ(run(Op::Ceil, "f32", {f32(1e-40)}), "[0.99999994 .. 1 or 0]");
  EXPECT_EQ(run(Op::Identity, "f8E5M2", {tensor("f8E5M2", {0x1p-16})}),
            "[1.5258789e-05]");
}

TEST(Unary, Clamp) {
  auto clamp = [](double min, double max, const char *mode) {
    return run(Op::Clamp, "f32", {tensor("3xf32", {kNaN, -kInf, 9})},
               {{Attr::MinVal, f32(min)},
                {Attr::MaxVal, f32(max)},
                {Attr::NanMode, mode}});
  };
  EXPECT_EQ(clamp(1, 2, "PROPAGATE"), "3 [nan, 1, 2]");
  EXPECT_EQ(clamp(0, 2, "IGNORE"), "3 [0 or -0, 0 or -0, 2]");
  EXPECT_EQ(clamp(3, 2, "IGNORE"), "clamp.order");
  EXPECT_EQ(clamp(kNaN, 2, "IGNORE"), "clamp.not-nan");
  EXPECT_EQ(clamp(1, 2, "SOMETIMES"), "attribute.type");
  EXPECT_EQ(run(Op::Clamp, "f32", {f32(1)}), "attribute.missing");
}

TEST(Binary, Broadcasts) {
  Tensor column = tensor("2x1xi32", {10, 20});
  EXPECT_EQ(run(Op::Add, "i32", {column, tensor("1x2xi32", {1, 2})}),
            "2x2 [11, 12, 21, 22]");
  EXPECT_EQ(run(Op::Add, "i32", {column, tensor("1xi32")}),
            "broadcast.same-rank");
  EXPECT_EQ(run(Op::Add, "i32", {column, tensor("3x1xi32")}),
            "broadcast.sizes");
}

TEST(Binary, IntegerEdges) {
  EXPECT_EQ(run(Op::Add, "i32", {i32(kMax), i32(1)}), "integer.overflow");
  EXPECT_EQ(run(Op::Add, "i8", {shift(127), shift(1)}), "integer.overflow");
  EXPECT_EQ(run(Op::IntDiv, "i32", {i32(-7), i32(2)}), "[-3]");
  EXPECT_EQ(run(Op::IntDiv, "i32", {i32(0), i32(0)}), "divisor.non-zero");
  EXPECT_EQ(run(Op::IntDiv, "i32", {i32(kMin), i32(-1)}), "integer.overflow");
  EXPECT_EQ(run(Op::Mul, "i32", {shift(100), shift(-7), shift(0)}), "1 [-700]");
  EXPECT_EQ(run(Op::Mul, "i32", {i32(kMax), i32(2), shift(0)}), "[-2]");
  EXPECT_EQ(run(Op::Mul, "i32", {i32(-3), i32(1), shift(1)}), "[-1]");
  EXPECT_EQ(run(Op::Mul, "i32", {i32(kMin), i32(kMin), shift(63)}),
            "integer.overflow");
  EXPECT_EQ(run(Op::Mul, "f32", {f32(1), f32(1), shift(1)}), "mul.shift");
}

TEST(Binary, Shifts) {
  EXPECT_EQ(run(Op::LogicalRightShift, "i8", {shift(-1), shift(1)}), "1 [127]");
  EXPECT_EQ(run(Op::LogicalLeftShift, "i8", {shift(3), shift(7)}), "1 [-128]");
  EXPECT_EQ(run(Op::LogicalLeftShift, "i8", {shift(3), shift(8)}),
            "shift.amount");
  EXPECT_EQ(run(Op::ArithmeticRightShift, "i8", {shift(-3), shift(1)},
                {{Attr::Round, true}}),
            "1 [-1]");
}

TEST(Binary, FloatArithmetic) {
  EXPECT_EQ(run(Op::Add, "f32", {f32(1), f32(2)}), "[3]");
  EXPECT_EQ(run(Op::Add, "f32", {f32(0x1p24), f32(3)}),
            "[16777218 .. 16777220]");
  EXPECT_EQ(run(Op::Sub, "f32", {f32(2), f32(2)}), "[0 or -0]");
  EXPECT_EQ(run(Op::Sub, "f32", {f32(kInf), f32(kInf)}), "[nan]");
  EXPECT_EQ(run(Op::Mul, "f32",
                {tensor("4xf32", {kNaN, kInf, 5, 1e30}),
                 tensor("4xf32", {0, 0, 0, -1e30}), shift(0)}),
            "4 [nan, nan, 0 or -0, -inf]");
  EXPECT_EQ(run(Op::Mul, "f32", {f32(1e-40), f32(kInf), shift(0)}),
            "[inf or nan]");
}

TEST(Binary, MaximumAndNan) {
  Tensor a = tensor("3xf32", {kNaN, kNaN, -kInf});
  Tensor b = tensor("3xf32", {1, kNaN, -kInf});
  EXPECT_EQ(run(Op::Maximum, "f32", {a, b}), "3 [nan, nan, -inf]");
  EXPECT_EQ(run(Op::Minimum, "f32", {a, b}, {ignoreNan()}), "3 [1, nan, -inf]");
}

TEST(Binary, PowDomain) {
  EXPECT_EQ(run(Op::Pow, "f32", {f32(7), f32(0)}), "[1]");
  EXPECT_EQ(run(Op::Pow, "f32", {f32(-2), f32(3)}), "pow.base");
  EXPECT_EQ(run(Op::Pow, "f32", {f32(2), f32(kInf)}), "pow.finite");
  EXPECT_EQ(run(Op::Pow, "f32", {f32(0), f32(0)}), "pow.zero-base");
  EXPECT_EQ(run(Op::Pow, "f32", {f32(1e-40), f32(-1)}), "maybe pow.zero-base");
  Sketch s;
  s.add(Op::Pow, "f32", {s.input(f32(1e-40)), s.input(f32(-1))});
  EXPECT_EQ(s.run(), "[anything]");
}

TEST(Binary, Table) {
  std::vector<double> entries(513, 100);
  entries[257] = 200;
  entries[512] = -32768;
  Tensor table = tensor("513xi16", entries);
  EXPECT_EQ(run(Op::Table, "i32", {tensor("i16", {3}), table}), "[13100]");
  EXPECT_EQ(run(Op::Table, "i32", {tensor("i16", {32767}), table}),
            "table.slope");
  EXPECT_EQ(run(Op::Table, "i8", {shift(0), tensor("255xi8")}),
            "operand.length");
}

TEST(Comparison, NanZerosAndSubnormals) {
  Tensor a = tensor("4xf32", {kNaN, -0.0, kInf, 1e-40});
  Tensor b = tensor("4xf32", {kNaN, 0, kInf, 0});
  EXPECT_EQ(run(Op::Equal, "i1", {a, b}), "4 [0, 1, 1, 0 .. 1]");
  EXPECT_EQ(run(Op::Greater, "i1", {a, b}), "4 [0, 0, 0, 0 .. 1]");
  EXPECT_EQ(run(Op::GreaterEqual, "i1", {a, b}), "4 [0, 1, 1, 1]");
}

TEST(Comparison, AnOpenConditionSelectsEitherAndReachesRequires) {
  Sketch s = sketch(Op::Greater, "i1", {f32(1e-40), f32(0)});
  ValueId open = s.program.body.results[0], seven = s.constant(i32(7));
  ValueId chosen = s.add(Op::Select, "i32", {open, seven, s.constant(i32(0))});
  EXPECT_EQ(s.run(), "[0 .. 7]");
  s.add(Op::IntDiv, "i32", {seven, chosen});
  EXPECT_EQ(s.run(), "maybe divisor.non-zero");
  EXPECT_EQ(s.run({.nominal = true}), "[1]");
}

TEST(Conversion, Cast) {
  EXPECT_EQ(run(Op::Cast, "i8", {i32(300)}), "[44]");
  EXPECT_EQ(run(Op::Cast, "i1", {i32(256)}), "[1]");
  EXPECT_EQ(run(Op::Cast, "i8", {tensor("4xf32", {2.5, 3.5, 1e30, -kInf})}),
            "4 [2, 4, 127, -128]");
  EXPECT_EQ(run(Op::Cast, "i8", {f32(kNaN)}), "cast.not-nan");
  EXPECT_EQ(run(Op::Cast, "f16", {i32(70000)}), "[inf]");
  // Rounding to f32 first would make it a tie, and then go up.
  EXPECT_EQ(run(Op::Cast, "bf16", {i32(135790590)}), "[135266304]");
  EXPECT_EQ(run(Op::Cast, "f8E4M3FN", {tensor("4xf32", {1.6, 448, 1e3, kInf})}),
            "4 [1.5 .. 1.625, 416 .. 448, nan, nan]");
}

std::string rescale(const char *to, const Tensor &input, double multiplier,
                    double amount, const std::vector<Attribute> &changes = {},
                    double inputZero = 0) {
  std::vector<Attribute> all = {{Attr::Scale32, true},
                                {Attr::RoundingMode, "SINGLE_ROUND"},
                                {Attr::PerChannel, false},
                                {Attr::InputUnsigned, false},
                                {Attr::OutputUnsigned, false}};
  all.insert(all.end(), changes.begin(), changes.end());
  bool scale32 = attrs(all).flag(Attr::Scale32);
  return run(Op::Rescale, to,
             {input, tensor(scale32 ? "1xi32" : "1xi16", {multiplier}),
              shift(amount),
              tensor("1x" + nameOf(input.element()).str(), {inputZero}),
              tensor(std::string("1x") + to)},
             all);
}

TEST(Conversion, RescaleRounding) {
  Tensor halves = tensor("2xi32", {-3, 3});
  EXPECT_EQ(rescale("i8", halves, 1 << 30, 31), "2 [-1, 2]");
  EXPECT_EQ(rescale("i8", halves, 1 << 30, 31,
                    {{Attr::RoundingMode, "INEXACT_ROUND"}}),
            "2 [-2 .. -1, 1 .. 2]");
  EXPECT_EQ(rescale("i8", i32(1), 1 << 30, 32), "[0]");
  EXPECT_EQ(rescale("i8", i32(1), 1 << 30, 32,
                    {{Attr::RoundingMode, "DOUBLE_ROUND"}}),
            "[1]");
  EXPECT_EQ(rescale("i8", tensor("2xi16", {-5, 300}), 1 << 30, 30,
                    {{Attr::OutputUnsigned, true}}),
            "2 [0, -1]");
  EXPECT_EQ(rescale("i8", shift(-118), 1 << 30, 30,
                    {{Attr::InputUnsigned, true}}, -128),
            "1 [10]");
}

TEST(Conversion, RescaleRules) {
  Attribute in{Attr::InputUnsigned, true}, out{Attr::OutputUnsigned, true};
  EXPECT_EQ(rescale("i8", i32(1024), 1, 2), "scale.value");
  EXPECT_EQ(rescale("i8", i32(1), -1, 30), "scale.multiplier");
  EXPECT_EQ(rescale("i8", i32(1), 1, 63), "scale.shift");
  EXPECT_EQ(rescale("i8", tensor("i48"), 1, 30), "rescale.scale32-i48");
  EXPECT_EQ(rescale("i8", i32(1), 1, 30, {in}), "rescale.unsigned-width");
  EXPECT_EQ(rescale("i8", shift(1), 1, 30, {in, out}), "rescale.both-unsigned");
  EXPECT_EQ(rescale("i8", tensor("i16"), 1, 30, {in}, 5),
            "zero-point.unsigned-16");
  EXPECT_EQ(rescale("i8", i32(1), 1, 30, {{Attr::PerChannel, true}}),
            "rescale.per-channel-rank");
  EXPECT_EQ(
      rescale("i8", i32(1), 1, 30,
              {{Attr::Scale32, false}, {Attr::RoundingMode, "DOUBLE_ROUND"}}),
      "rescale.double-round");
  EXPECT_EQ(rescale("i8", tensor("ui8"), 1, 30), "unsupported");
}

} // namespace
} // namespace tosafuzz::testing
