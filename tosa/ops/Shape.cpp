// The operators on shapes, which the dialect and the draft of 1.1 have. Other
// operators' result shapes depend on their values, so they are computed with
// the static rules.

#include "tosa/ops/Call.h"
#include "tosa/ops/Families.h"

namespace tosafuzz {
namespace {

using enum Element;

/// The draft limits each shape that an operator takes, and a joined one.
void checkLengths(Site &site, size_t result) {
  if (!site.isInDraft())
    return;
  site.levelCheck(result, &Limits::shapeLength, "level.shape-length");
  for (const Known &input : site.in)
    if (input.element == Index)
      site.levelCheck(input.dim(0), &Limits::shapeLength, "level.shape-length");
}

/// Sets the result's length, and its value when every entry is known.
void setEntries(Site &site, llvm::ArrayRef<Size> entries) {
  site.setResult({Size(entries.size())});
  checkLengths(site, entries.size());
  std::vector<int64_t> words;
  for (Size entry : entries) {
    site.errorIf(entry < INT64_MIN || entry > INT64_MAX, "integer.overflow");
    if (!entry.known || site.unpredictable)
      return;
    words.push_back(static_cast<int64_t>(entry.value));
  }
  site.value = Tensor::ofWords(Index, {std::ssize(entries)}, std::move(words));
}

/// The entry of an elementwise operator, or nothing outside its domain.
std::optional<Wide> entryOf(Op op, Wide a, Wide b) {
  auto ifValid = [](bool valid, auto compute) {
    return valid ? std::optional<Wide>(compute()) : std::nullopt;
  };
  auto bits = [](Wide x) { return std::bit_width(static_cast<uint64_t>(x)); };
  bool divides = a >= 0 && b > 0;
  switch (op) {
  case Op::AddShape:
    return a + b;
  case Op::SubShape:
    return a - b;
  case Op::MulShape:
    return a * b;
  case Op::MaxShape:
    return std::max(a, b);
  case Op::MinShape:
    return std::min(a, b);
  case Op::DivCeilShape:
    return ifValid(divides, [&] { return (a + b - 1) / b; });
  case Op::DivFloorShape:
    return ifValid(divides, [&] { return a / b; });
  case Op::ModShape:
    return ifValid(divides, [&] { return a % b; });
  case Op::Exp2Shape:
    return ifValid(a >= 0 && a < 63, [&] { return Wide{1} << a; });
  case Op::Log2CeilShape:
    return ifValid(a > 0, [&] { return bits(a - 1); });
  default:
    return ifValid(a > 0, [&] { return bits(a) - 1; });
  }
}

void elementwise(Site &site) {
  const Known &first = site.in.front(), &last = site.in.back();
  site.needLength(site.in.size() - 1, first.dim(0));
  Sizes entries;
  for (int64_t i = 0; i < first.dim(0); ++i) {
    Size a = first.entry(i), b = last.entry(i);
    std::optional<Wide> entry = entryOf(site.node.op, a.value, b.value);
    site.errorIf(a.known && b.known && !entry, "shape.domain");
    site.errorIf(site.isInDraft() && site.node.op == Op::Exp2Shape &&
                     a >= limitsOf(site.target->level).log2Size,
                 "shape.domain");
    entries.emplace_back(entry.value_or(0), a.known && b.known);
  }
  setEntries(site, entries);
}

void dim(Site &site) {
  site.needAxes(0);
  setEntries(site, site.in[0].dim(site.axis(site.in[0])));
}

void concatShape(Site &site) {
  site.errorIf(site.in.empty(), "operand.count");
  site.levelCheck(site.in.size(), &Limits::listSize, "level.list-size");
  for (const Known &input : site.in)
    site.errorIf(site.isInDraft() && input.dim(0) == 0, "operand.length");
  Sizes entries;
  for (const Known &input : site.in)
    for (int64_t i = 0; i < input.dim(0); ++i)
      entries.push_back(input.entry(i));
  setEntries(site, entries);
}

void sliceShape(Site &site) {
  site.needLength(1, 1);
  site.needLength(2, 1);
  Size start = site.in[1].entry(0), size = site.in[2].entry(0);
  site.errorIf(start < 0, "slice.start");
  site.errorIf(size <= 0, "slice.size");
  site.errorIf(start + size > site.in[0].dim(0), "slice.in-bounds");
  if (site.violation || !start.known || !size.known)
    return site.setResult({size});
  Sizes entries;
  for (int64_t i = 0; i < size; ++i)
    entries.push_back(site.in[0].entry(start.value + i));
  setEntries(site, entries);
}

void assertEqual(Site &site) {
  const Known &first = site.in[0], &second = site.in[1];
  site.needLength(1, first.dim(0));
  checkLengths(site, 0);
  bool broadcasts = site.attrs.flag(Attr::AllowBroadcast);
  for (int64_t i = 0; i < first.dim(0); ++i) {
    Size a = first.entry(i), b = second.entry(i);
    site.errorIf(a != b && !(broadcasts && (a == 1 || b == 1)), "shape.equal");
  }
  site.result.emplace();
}

void yieldValue(Call &call) {
  if (call.site.value)
    call.yield(Allowed(*call.site.value));
}

} // namespace

void addShapeOps(Table &table) {
  auto add = [&](Op op, std::vector<OperandInfo> operands,
                 void (*check)(Site &)) -> Definition & {
    return table.add(op, Family::Shape, std::move(operands), check, yieldValue);
  };
  for (Op op : {Op::AddShape, Op::SubShape, Op::MulShape, Op::DivCeilShape,
                Op::DivFloorShape, Op::ModShape, Op::MaxShape, Op::MinShape})
    add(op, {{"input1", Role::Shape}, {"input2", Role::Shape}}, elementwise)
        .rows({Index});
  for (Op op : {Op::Exp2Shape, Op::Log2CeilShape, Op::Log2FloorShape})
    add(op, {{"input", Role::Shape}}, elementwise).rows({Index});
  add(Op::ConcatShape, {{"input", Role::Shape}}, concatShape)
      .variadic()
      .rows({Index});
  add(Op::SliceShape,
      {{"input", Role::Shape},
       {"start", Role::Parameter},
       {"size", Role::Parameter}},
      sliceShape)
      .row({{Index, I32, I32}, Index});
  add(Op::AssertEqualShape, {{"input1", Role::Shape}, {"input2", Role::Shape}},
      assertEqual)
      .attrs({Attr::AllowBroadcast})
      .results(0);
  add(Op::Dim, {{"input1"}}, dim)
      .attrs({Attr::Axis})
      .rows(TypeList{Bool, I8, I16, I32} + fp8s() + floats() + storageTypes(),
            [](Row &row) {
              row.result = Index;
              row.needs.clear();
            });
}

} // namespace tosafuzz
