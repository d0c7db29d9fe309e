// The type rows that the draft of TOSA 1.1 adds to those of 1.0. The dialect
// has many of them already, and those only gain what a target needs for them.

#include "tosa/ops/Families.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {

namespace {

using enum Element;
using Elements = std::initializer_list<Element>;

constexpr Features kInteger = featuresOf({Feature::ProInt});
constexpr Features kFloat = featuresOf({Feature::ProFp});
constexpr Features kShapes = featuresOf({Feature::Shape});

/// The draft's DEDUCE-EXT: the extensions that bring the types.
Features extensionsOf(Elements elements) {
  Features all = 0;
  for (Element element : elements)
    if (element == I64)
      all |= featuresOf({Feature::Int64});
    else if (Needs needs = Typed(element).needs; !needs.empty())
      all |= needs.front() & ~(kInteger | kFloat);
  return all;
}

/// The same with the profile that brings a type of no extension.
Features featuresFor(Element element) {
  Features extensions = extensionsOf({element});
  return extensions != 0 ? extensions : isFloat(element) ? kFloat : kInteger;
}

void allow(Definition &definition, Row row, Features needs) {
  std::vector<Row> &rows = definition.info.rows;
  auto same = llvm::find_if(rows, [&](const Row &other) {
    return other.operands == row.operands && other.result == row.result &&
           other.accumulator == row.accumulator;
  });
  row.isNew = true;
  Row &kept = same == rows.end() ? rows.emplace_back(std::move(row)) : *same;
  if (kept.needsInDraft.empty())
    kept.needsInDraft = kept.needs;
  kept.needsInDraft.push_back(needs);
}

/// The operator's row on i32, with i64 in its place.
Row widened(const Definition &definition) {
  Row row = *llvm::find_if(definition.info.rows, [](const Row &each) {
    return each.operands.empty()
               ? each.result == I32
               : each.operands[each.operands.size() == 3 &&
                               each.operands[0] == Bool] == I32;
  });
  llvm::replace(row.operands, I32, I64);
  return {row.operands, row.result == I32 ? I64 : row.result};
}

void addWideIntegers(Table &table) {
  using enum Op;
  Features wide = extensionsOf({I64});
  for (Op op : {Abs,
                Add,
                ArithmeticRightShift,
                BitwiseAnd,
                BitwiseNot,
                BitwiseOr,
                BitwiseXor,
                Clz,
                Concat,
                Const,
                Equal,
                Greater,
                GreaterEqual,
                Identity,
                IntDiv,
                LogicalLeftShift,
                LogicalRightShift,
                Maximum,
                Minimum,
                Mul,
                Negate,
                Pad,
                ReduceMax,
                ReduceMin,
                ReduceSum,
                Reshape,
                Reverse,
                Select,
                Slice,
                Sub,
                Tile,
                Transpose})
    allow(table[op], widened(table[op]), wide);
  for (Element type : {I8, I16, I32, I64, F8E4M3, F8E5M2, F16, BF16, F32})
    allow(table[ArgMax], {{type}, I64},
          wide | (isFloat(type) ? featuresFor(type) : 0));
  for (auto [a, b] : {std::pair(Bool, I64), {I32, I64}, {Bool, F32}})
    for (auto [from, to] : {std::pair(a, b), {b, a}})
      allow(table[Cast], {{from}, to}, featuresFor(b));
}

void addIndexing(Table &table) {
  for (Element type : {Bool, I8, I16, I32, I64, F8E4M3, F8E5M2, F16, BF16, F32})
    for (Element index : {I32, I64})
      for (Features profile : {kInteger, kFloat}) {
        if (isFloat(type) && profile == kInteger)
          continue;
        Features needs = profile | extensionsOf({type, index});
        // Where extensions are deduced from the types, i16 brings EXT-INT16.
        allow(table[Op::RowGather], {{type, index, I32}, type},
              needs | (type == I16 ? featuresOf({Feature::Int16}) : 0));
        if (type == I64 && index == I32)
          continue;
        allow(table[Op::Gather], {{type, index}, type}, needs);
        allow(table[Op::Scatter], {{type, index, type}, type}, needs);
      }
}

void addProducts(Table &table) {
  Definition &transposed = table[Op::MatMulT];
  allow(transposed, {{I8, I8, I8, I8}, I32}, kInteger);
  allow(transposed, {{I16, I16, I16, I16}, I48}, featuresFor(I48));
  allow(transposed, {{F16, F16, F16, F16}, F16}, kFloat);
  for (Element a : {F8E4M3, F8E5M2, F16, BF16, F32})
    for (Element b : {F8E4M3, F8E5M2, F16, BF16, F32}) {
      Features needs = kFloat | extensionsOf({a, b});
      Features withBf16 = needs | featuresFor(BF16);
      bool areNarrow = a != F32 && b != F32;
      allow(transposed, {{a, b, a, b}, F32}, needs);
      if (areNarrow && (a != F16 || b != F16))
        allow(transposed, {{a, b, a, b}, BF16}, withBf16);
      for (Op op : {Op::Conv2D, Op::Conv3D}) {
        allow(table[op], {{a, b, F32, a, b}, F32, F32}, needs);
        if (areNarrow) {
          allow(table[op], {{a, b, F16, a, b}, F16, F32}, needs);
          allow(table[op], {{a, b, F16, a, b}, F16, BF16}, withBf16);
        }
      }
      if (bitWidth(a) != 8 || bitWidth(b) != 8)
        continue;
      for (Element result : {F16, F32})
        allow(table[Op::MatMul], {{a, b, a, b}, result}, needs);
      if (a == b)
        for (Op op : {Op::DepthwiseConv2D, Op::TransposeConv2D})
          allow(table[op], {{a, a, F32, a, a}, F32, F32}, needs);
    }
}

void addWindows(Table &table) {
  for (auto [op, like] : {std::pair(Op::AvgPool2DAdaptive, Op::AvgPool2D),
                          {Op::MaxPool2DAdaptive, Op::MaxPool2D}})
    for (Row row : table[like].info.rows) {
      row.operands.append(3, Index);
      for (Features needs : std::exchange(row.needs, {}))
        allow(table[op], row, needs);
    }
  for (Element type : {F8E4M3, F8E5M2})
    allow(table[Op::Resize], {{type, Index, Index, Index}, type},
          featuresFor(type));
}

void addShapes(Table &table) {
  allow(table[Op::AssertEqualShape], {{Index, Index}, Index}, kShapes);
  for (Op op : allOps())
    if (Definition &definition = table[op];
        definition.info.family == Family::Shape && op != Op::Dim)
      definition.info.rows.front().needsInDraft = {kShapes};
  for (Element type : {Bool, I8, I16, I32, I64, F8E4M3, F8E5M2, F16, BF16, F32})
    allow(table[Op::Dim], {{type}, Index},
          kShapes | (type == Bool ? 0 : featuresFor(type)));
}

} // namespace

void addDraftRows(Table &table) {
  for (auto add :
       {addWideIntegers, addIndexing, addProducts, addWindows, addShapes})
    add(table);
}

} // namespace tosafuzz
