// Scalar operations on integers of up to 64 bits, and on indices.

#include "compiler/mlir/interpreter/Scalar.h"

namespace tosafuzz::interpreter {
namespace {

using In = const ScalarOperands &;
using Wide = __int128;
using UnsignedWide = unsigned __int128;

Computed word(Wide value) { return {static_cast<int64_t>(value)}; }

/// Takes the exact result on signed and on unsigned operands.
Computed wrapping(In in, Wide asSigned, UnsignedWide asUnsigned) {
  const ScalarForm &form = in.form;
  auto low = static_cast<int64_t>(asSigned);
  return poisonIf((form.noSignedWrap && form.out.narrow(low) != asSigned) ||
                      (form.noUnsignedWrap && asUnsigned >> form.out.width),
                  low);
}

Computed add(In in) {
  return wrapping(in, Wide(in.a) + in.b, UnsignedWide(in.ua()) + in.ub());
}
Computed subtract(In in) {
  return wrapping(in, Wide(in.a) - in.b, UnsignedWide(in.ua()) - in.ub());
}
Computed multiply(In in) {
  return wrapping(in, Wide(in.a) * in.b, UnsignedWide(in.ua()) * in.ub());
}

enum class Rounding : uint8_t { ToZero, Down, Up };

template <bool Signed, Rounding Direction>
Computed divide(In in) {
  Wide dividend = Signed ? Wide(in.a) : Wide(in.ua());
  Wide divisor = Signed ? Wide(in.b) : Wide(in.ub());
  if (divisor == 0)
    return {0, Fault::DivisionByZero};
  if (divisor == -1 && dividend == llvm::minIntN(in.form.in.width))
    return {0, Fault::DivisionOverflow};
  Wide quotient = dividend / divisor;
  bool inexact = quotient * divisor != dividend;
  bool negative = (dividend < 0) != (divisor < 0);
  quotient += Direction == Rounding::Up && inexact && !negative;
  quotient -= Direction == Rounding::Down && inexact && negative;
  return poisonIf(in.form.exact && inexact, static_cast<int64_t>(quotient));
}

template <bool Signed>
Computed remainder(In in) {
  if (in.b == 0)
    return {0, Fault::DivisionByZero};
  return word(Signed ? Wide(in.a) % in.b : Wide(in.ua() % in.ub()));
}

Computed shiftLeft(In in) {
  if (in.ub() >= in.form.in.width)
    return {0, Fault::Poison};
  return wrapping(in, Wide(in.a) << in.ub(), UnsignedWide(in.ua()) << in.ub());
}

template <bool Signed>
Computed shiftRight(In in) {
  if (in.ub() >= in.form.in.width)
    return {0, Fault::Poison};
  return poisonIf(in.form.exact && (in.ua() >> in.ub() << in.ub()) != in.ua(),
                  Signed ? in.a >> in.ub()
                         : static_cast<int64_t>(in.ua() >> in.ub()));
}

Computed compare(In in) {
  bool answers[] = {
      in.a == in.b,      in.a != in.b,      in.a<in.b, in.a <= in.b, in.a> in.b,
      in.a >= in.b,      in.ua() < in.ub(), in.ua() <= in.ub(),
      in.ua() > in.ub(), in.ua() >= in.ub()};
  return {answers[in.form.predicate]};
}

Computed power(In in) {
  if (in.b < 0 && in.a == 0)
    return {0, Fault::DivisionByZero};
  if (in.b < 0 && in.a != 1 && in.a != -1)
    return {0};
  uint64_t result = 1;
  for (uint64_t base = in.a, rest = in.b; rest != 0; rest >>= 1, base *= base)
    if (rest & 1)
      result *= base;
  return word(result);
}

/// The dialect's operator also stands for the rounding of MUL and of a 16-bit
/// RESCALE, whose operands need not meet the REQUIREs of the specification's
/// apply_scale_32. So only a shift that none of them allows is at fault.
Computed applyScale(In in) {
  int64_t shift = in.c;
  if (shift < 0 || shift > 63)
    return {0, Fault::Poison};
  Wide round = Wide(1) << shift >> 1;
  if (in.form.doubleRound && shift > 31)
    round += in.a >= 0 ? 1 << 30 : -(1 << 30);
  return word((Wide(in.a) * in.b + round) >> shift);
}

Computed bitAnd(In in) { return {in.a & in.b}; }
Computed bitOr(In in) { return {in.a | in.b}; }
Computed bitXor(In in) { return {in.a ^ in.b}; }
Computed maxSigned(In in) { return {std::max(in.a, in.b)}; }
Computed minSigned(In in) { return {std::min(in.a, in.b)}; }
Computed maxUnsigned(In in) { return word(std::max(in.ua(), in.ub())); }
Computed minUnsigned(In in) { return word(std::min(in.ua(), in.ub())); }
Computed signExtend(In in) { return {in.a}; }
Computed zeroExtend(In in) { return word(in.ua()); }

constexpr ScalarOp kOps[] = {
    {"arith.addi", add},
    {"arith.subi", subtract},
    {"arith.muli", multiply},
    {"arith.divsi", divide<true, Rounding::ToZero>},
    {"arith.divui", divide<false, Rounding::ToZero>},
    {"arith.ceildivsi", divide<true, Rounding::Up>},
    {"arith.ceildivui", divide<false, Rounding::Up>},
    {"arith.floordivsi", divide<true, Rounding::Down>},
    {"arith.remsi", remainder<true>},
    {"arith.remui", remainder<false>},
    {"arith.andi", bitAnd},
    {"arith.ori", bitOr},
    {"arith.xori", bitXor},
    {"arith.shli", shiftLeft},
    {"arith.shrsi", shiftRight<true>},
    {"arith.shrui", shiftRight<false>},
    {"arith.maxsi", maxSigned},
    {"arith.minsi", minSigned},
    {"arith.maxui", maxUnsigned},
    {"arith.minui", minUnsigned},
    {"arith.cmpi", compare},
    {"arith.extsi", signExtend},
    {"arith.extui", zeroExtend},
    {"arith.index_cast", signExtend},
    {"arith.index_castui", zeroExtend},
    {"arith.trunci", [](In in) { return wrapping(in, in.a, in.ua()); }},
    {"arith.addui_extended", add,
     [](In in) { return word((Wide(in.ua()) + in.ub()) >> in.form.in.width); }},
    {"arith.mulsi_extended", multiply,
     [](In in) { return word(Wide(in.a) * in.b >> in.form.in.width); }},
    {"arith.mului_extended", multiply,
     [](In in) {
       return word(UnsignedWide(in.ua()) * in.ub() >> in.form.in.width);
     }},

    {"index.add", add},
    {"index.sub", subtract},
    {"index.mul", multiply},
    {"index.divs", divide<true, Rounding::ToZero>},
    {"index.divu", divide<false, Rounding::ToZero>},
    {"index.ceildivs", divide<true, Rounding::Up>},
    {"index.ceildivu", divide<false, Rounding::Up>},
    {"index.floordivs", divide<true, Rounding::Down>},
    {"index.rems", remainder<true>},
    {"index.remu", remainder<false>},
    {"index.and", bitAnd},
    {"index.or", bitOr},
    {"index.xor", bitXor},
    {"index.shl", shiftLeft},
    {"index.shrs", shiftRight<true>},
    {"index.shru", shiftRight<false>},
    {"index.maxs", maxSigned},
    {"index.mins", minSigned},
    {"index.maxu", maxUnsigned},
    {"index.minu", minUnsigned},
    {"index.cmp", compare},
    {"index.casts", signExtend},
    {"index.castu", zeroExtend},

    {"math.absi", [](In in) { return word(in.a < 0 ? -Wide(in.a) : in.a); }},
    {"math.ctlz",
     [](In in) { return word(in.form.in.width - std::bit_width(in.ua())); }},
    {"math.cttz",
     [](In in) { return word(std::countr_zero(in.ua() | ~in.mask())); }},
    {"math.ctpop", [](In in) { return word(std::popcount(in.ua())); }},
    {"math.ipowi", power},

    {"tosa.apply_scale", applyScale},
};

} // namespace

llvm::ArrayRef<ScalarOp> integerOps() { return kOps; }

} // namespace tosafuzz::interpreter
