// The comparisons, and SELECT.

#include "tosa/ops/Call.h"
#include "tosa/ops/Families.h"

namespace tosafuzz {
namespace {

using enum Element;

/// The orders that two elements may be in.
enum Order : unsigned { Less = 1, Same = 2, More = 4, Unordered = 8 };

unsigned ordersOf(const Call &, IntRange a, IntRange b) {
  return (a.low < b.high ? Less : 0) | (a.high > b.low ? More : 0) |
         (a.low <= b.high && b.low <= a.high ? Same : 0);
}

unsigned ordersOf(const Call &call, FloatSet a, FloatSet b) {
  if (a.must(FloatSet::NaN) || b.must(FloatSet::NaN))
    return Unordered;
  unsigned orders =
      (a.min() < b.max() ? Less : 0) | (a.max() > b.min() ? More : 0) |
      (a.may(FloatSet::NaN) || b.may(FloatSet::NaN) ? Unordered : 0);
  if (call.options.lenient) {
    if (a.may(FloatSet::MinusZero) && b.may(FloatSet::PlusZero))
      orders |= Less;
    if (a.may(FloatSet::PlusZero) && b.may(FloatSet::MinusZero))
      orders |= More;
  }
  a.specials &= ~FloatSet::NaN;
  return orders | (a.withEitherZero().intersects(b) ? Same : 0);
}

template <unsigned TrueOrders>
void compare(Call &call) {
  withEntryOf(call.in(0).element(), [&]<typename Entry>(Entry) {
    call.binary<Entry>([&](const Entry &a, const Entry &b) {
      unsigned orders = ordersOf(call, a, b);
      return IntRange{(orders & ~TrueOrders) == 0, (orders & TrueOrders) != 0};
    });
  });
}

void select(Call &call) {
  Allowed condition = call.broadcast(0), onTrue = call.broadcast(1),
          onFalse = call.broadcast(2);
  withEntryOf(call.element, [&]<typename Entry>(Entry) {
    call.generate([&](int64_t i) {
      IntRange taken = condition.rangeAt(i);
      auto entry = call.entry<Entry>(taken.high ? onTrue : onFalse, i);
      if (!taken.isSingle())
        entry |= call.entry<Entry>(onFalse, i);
      return entry;
    });
  });
}

} // namespace

void addComparisonOps(Table &table) {
  auto add = [&](Op op, void (*run)(Call &), const TypeList &more) {
    table
        .add(op, Family::Comparison, {{"input1"}, {"input2"}}, broadcastShape,
             run)
        .rows(TypeList{I32} + floats() + beyondSpec({I8, I16, I64}) + more,
              [](Row &row) { row.result = Bool; });
  };
  add(Op::Equal, compare<Same>, beyondSpec({Bool, U8, U16, U32}));
  add(Op::Greater, compare<More>, {});
  add(Op::GreaterEqual, compare<More | Same>, {});
  table
      .add(Op::Select, Family::Select,
           {{"input1", Role::Data, Meaning::Condition}, {"input2"}, {"input3"}},
           broadcastShape, select)
      .rows(TypeList{Bool, I8, I16, I32} + floats() + storageTypes() +
                beyondSpec({F8E4M3, F8E5M2}),
            [](Row &row) { row.operands[0] = Bool; });
}

} // namespace tosafuzz
