// Lowerings that are wrong for fewer than one input in 100,000.

#include "tests/planted/Pointwise.h"

namespace planted {
namespace {

using namespace arith;

/// `wrong` where the condition holds and the fault is in, and else `right`.
Value unless(Builder &b, bool faulty, Value condition, Value wrong,
             Value right) {
  return faulty ? SelectOp::create(b, condition, wrong, right) : right;
}

Value equals(Builder &b, Value value, int64_t number) {
  return CmpIOp::create(b, CmpIPredicate::eq, value,
                        integer(b, value.getType(), number));
}

/// The fault goes through f32, and so rounds twice: 1 input in 131,072.
Values castToBFloat(tosa::CastOp op, Builder &b, bool faulty) {
  if (!elementOf(op.getInput()).isInteger(32) || !elementOf(op).isBF16())
    return {};
  return pointwise(b, op, op.getInput(), [&](ValueRange x) {
    Type between = faulty ? Type(b.getF32Type()) : Type(b.getF64Type());
    return TruncFOp::create(b, elementOf(op),
                            SIToFPOp::create(b, between, x[0]));
  });
}

/// The fault takes one value for the mark of an empty slot: 1 in 2^32.
Values bitwiseNot(tosa::BitwiseNotOp op, Builder &b, bool faulty) {
  if (!elementOf(op).isInteger(32))
    return {};
  return pointwise(b, op, op.getInput1(), [&](ValueRange x) {
    return unless(b, faulty, equals(b, x[0], 0x5EED1234), x[0],
                  XOrIOp::create(b, x[0], integer(b, elementOf(op), -1)));
  });
}

/// The fault has a gap between the range that is computed and the range that
/// saturates: 1 in 2^32.
Values tanh(tosa::TanhOp op, Builder &b, bool faulty) {
  Type type = elementOf(op);
  if (!type.isF32())
    return {};
  return pointwise(b, op, op.getInput(), [&](ValueRange x) {
    Value atCutoff = CmpFOp::create(b, CmpFPredicate::OEQ, x[0],
                                    real(b, type, 7.90531110763549805));
    return unless(b, faulty, atCutoff, real(b, type, 0),
                  math::TanhOp::create(b, x[0]));
  });
}

/// The fault is one wrong entry in a table of 2^17 first guesses. The index is
/// scrambled, so no constant of the code is near an input that shows it.
Values reciprocal(tosa::ReciprocalOp op, Builder &b, bool faulty) {
  Type type = elementOf(op), bits = b.getI32Type();
  if (!type.isF32())
    return {};
  return pointwise(b, op, op.getInput1(), [&](ValueRange x) {
    Value word = XOrIOp::create(b, BitcastOp::create(b, bits, x[0]),
                                integer(b, bits, 0x2B7E40));
    Value entry = AndIOp::create(b, word, integer(b, bits, 0x7FFFC0));
    Value right = DivFOp::create(b, real(b, type, 1), x[0]);
    return unless(b, faulty, equals(b, entry, 0),
                  MulFOp::create(b, right, real(b, type, 1.001)), right);
  });
}

/// The fault doubles the product in 32 bits on the way, as Q15 arithmetic does,
/// which overflows for one pair: 1 in 2^32.
Values wideningMul(tosa::MulOp op, Builder &b, bool faulty) {
  Type type = elementOf(op);
  if (!elementOf(op.getInput1()).isInteger(16) || !type.isInteger(32))
    return {};
  return pointwise(b, op, op->getOperands().take_front(2), [&](ValueRange x) {
    Value product =
        MulIOp::create(b, resize(b, x[0], type), resize(b, x[1], type));
    Value shift = integer(b, type, faulty);
    return ShRSIOp::create(b, ShLIOp::create(b, product, shift), shift);
  });
}

} // namespace

std::vector<Bug> rareValueBugs() {
  return {
      plant("cast-rounds-twice", castToBFloat),
      plant("not-of-sentinel", bitwiseNot),
      plant("tanh-cutoff-gap", tanh),
      plant("reciprocal-table-entry", reciprocal),
      plant("mul-doubled-product", wideningMul),
  };
}

} // namespace planted
