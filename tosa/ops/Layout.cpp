// The data layout operators. Each says which element goes where, and one gather
// moves them.

#include "tosa/ops/Call.h"
#include "tosa/ops/Families.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {
namespace {

using enum Element;

/// Fills the box of the result at `offset` with consecutive indices.
void place(std::vector<int64_t> &indices, llvm::ArrayRef<int64_t> box,
           llvm::ArrayRef<int64_t> strides, int64_t offset, int64_t &next) {
  for (int64_t position : stridedIndices(box, strides, offset))
    indices[position] = next++;
}

void checkConcat(Site &site) {
  site.errorIf(site.in.empty(), "operand.count");
  std::optional<Sizes> shape;
  int64_t axis = site.axis({.ranked = false});
  Size total = 0;
  for (auto [index, input] : llvm::enumerate(site.in)) {
    total = total + input.dim(axis);
    if (!input.ranked)
      continue;
    if (!shape)
      shape = input.dims();
    site.errorIf(input.shape.size() != shape->size(), "concat.same-rank");
    site.needAxes(index);
    site.axis(input);
    for (int64_t i = 0; i < std::ssize(*shape); ++i)
      if (i != axis)
        (*shape)[i] = site.same((*shape)[i], input.dim(i), "concat.same-sizes");
  }
  if (shape && !site.violation) {
    (*shape)[axis] = total;
    site.setResult(*shape);
  }
  site.levelCheck(site.in.size(), &Limits::listSize, "level.list-size");
}

void concat(Call &call) {
  int64_t axis = call.attrs.integer(Attr::Axis), offset = 0, next = 0;
  Shape strides = stridesOf(call.shape);
  std::vector<int64_t> indices(elementCount(call.shape));
  for (const Allowed *input : call.operands) {
    place(indices, input->shape(), strides, offset, next);
    offset += input->shape()[axis] * strides[axis];
  }
  call.yield(Allowed::join(call.operands).gather(call.shape, indices));
}

void checkPad(Site &site) {
  const Known &input = site.in[0], &padding = site.in[1];
  site.needAxes(0);
  Size rank = input.ranked ? input.rank() : (padding.dim(0) + 1) / 2;
  site.errorIf(rank == 0, "operand.rank");
  site.needLength(1, rank * 2);
  site.needLength(2, 1);
  Sizes shape;
  for (int64_t i = 0; i < rank; ++i) {
    Size before = padding.entry(2 * i), after = padding.entry(2 * i + 1);
    site.errorIf(before < 0 || after < 0, "pad.non-negative");
    shape.push_back(before + input.dim(i) + after);
  }
  site.setResult(shape);
}

void pad(Call &call) {
  Shape strides = stridesOf(call.shape);
  int64_t offset = 0, next = 0;
  for (auto [i, stride] : llvm::enumerate(strides))
    offset += call.parameter(1, 2 * i) * stride;
  std::vector<int64_t> indices(elementCount(call.shape), call.in(0).size());
  place(indices, call.in(0).shape(), strides, offset, next);
  call.yield(
      Allowed::join({&call.in(0), &call.in(2)}).gather(call.shape, indices));
}

void checkReshape(Site &site) {
  Size count = site.in[0].count(), given = 1;
  Sizes shape;
  std::optional<size_t> inferred;
  for (int64_t i = 0; i < site.in[1].dim(0); ++i) {
    shape.push_back(site.in[1].entry(i));
    if (shape[i] == -1 && !inferred) {
      inferred = i;
      site.beyondSpec = {Departure::Kind::InferredSize, "a size of -1"};
      continue;
    }
    site.errorIf(shape[i] < 1, "size.positive");
    given = given * shape[i];
  }
  site.errorIf(inferred ? count % given != 0 : count != given,
               "reshape.same-size");
  if (!inferred && !count.known) {
    Size visible = 1;
    for (Size size : site.in[0].dims())
      visible = size.known ? visible * size : visible;
    site.errorIf(given % visible != 0, "reshape.same-size");
  }
  if (inferred)
    shape[*inferred] = count / given;
  site.setResult(shape);
}

void checkReverse(Site &site) {
  site.needAxes(0);
  site.axis(site.in[0]);
  sameShape(site);
}

void reverse(Call &call) {
  int64_t axis = call.attrs.integer(Attr::Axis);
  Shape strides = stridesOf(call.shape);
  int64_t last = (call.shape[axis] - 1) * strides[axis];
  strides[axis] = -strides[axis];
  call.yield(
      call.in(0).gather(call.shape, stridedIndices(call.shape, strides, last)));
}

/// The rank of the input, which its shape operands have as their length.
int64_t rankFromLengths(Site &site) {
  Size rank = site.in[0].ranked ? site.in[0].rank() : site.in[1].dim(0);
  site.errorIf(rank == 0, "operand.rank");
  for (size_t operand = 1; operand < site.in.size(); ++operand)
    site.needLength(operand, rank);
  return rank.value;
}

void checkSlice(Site &site) {
  Sizes shape;
  for (int64_t i = 0, rank = rankFromLengths(site); i < rank; ++i) {
    Size start = site.in[1].entry(i), size = site.in[2].entry(i);
    Size extent = site.in[0].dim(i);
    site.errorIf(start < 0, "slice.start");
    if (size == -1) {
      site.beyondSpec = {Departure::Kind::InferredSize, "a size of -1"};
      site.errorIf(start >= extent, "slice.in-bounds");
      size = extent - start;
    }
    site.errorIf(size <= 0, "slice.size");
    site.errorIf(start + size > extent, "slice.in-bounds");
    shape.push_back(size);
  }
  site.setResult(shape);
}

void slice(Call &call) {
  Shape strides = stridesOf(call.in(0).shape());
  int64_t offset = 0;
  for (auto [i, stride] : llvm::enumerate(strides))
    offset += call.parameter(1, i) * stride;
  call.yield(call.in(0).gather(call.shape,
                               stridedIndices(call.shape, strides, offset)));
}

void checkTile(Site &site) {
  Sizes shape;
  for (int64_t i = 0, rank = rankFromLengths(site); i < rank; ++i) {
    site.errorIf(site.in[1].entry(i) < 1, "size.positive");
    shape.push_back(site.in[0].dim(i) * site.in[1].entry(i));
  }
  site.setResult(shape);
}

void tile(Call &call) {
  // Each axis splits into its repetitions, which do not move, and itself.
  Shape split, strides;
  for (auto [i, size, stride] :
       llvm::enumerate(call.in(0).shape(), stridesOf(call.in(0).shape()))) {
    split.append({call.parameter(1, i), size});
    strides.append({0, stride});
  }
  call.yield(call.in(0).gather(call.shape, stridedIndices(split, strides)));
}

void checkTranspose(Site &site) {
  const Known &input = site.in[0];
  llvm::ArrayRef<int64_t> perms = site.attrs.ints(Attr::Perms);
  site.needAxes(0);
  site.errorIf(perms.empty() || input.rank() != perms.size(),
               "attribute.length", "perms");
  Shape sorted(perms);
  std::ranges::sort(sorted);
  Sizes shape;
  for (int64_t i = 0; i < std::ssize(perms); ++i) {
    site.errorIf(sorted[i] != i, "transpose.permutation");
    shape.push_back(input.dim(perms[i]));
  }
  site.setResult(shape);
}

void transpose(Call &call) {
  call.yield(transposed(call.in(0), call.attrs.ints(Attr::Perms)));
}

} // namespace

void addLayoutOps(Table &table) {
  TypeList others = TypeList{I32} + fp8s() + floats() + storageTypes();
  auto add = [&](Op op, std::vector<OperandInfo> more, void (*check)(Site &),
                 void (*run)(Call &), const Typed &i16 = I16) -> Definition & {
    more.insert(more.begin(), {"input1"});
    return table.add(op, Family::Layout, std::move(more), check, run)
        .rows(TypeList{Bool, I8, i16} + others);
  };
  add(Op::Concat, {}, checkConcat, concat, {I16, with({Feature::Int16})})
      .attrs({Attr::Axis})
      .variadic();
  add(Op::Pad, {{"padding", Role::Shape}, {"pad_const", Role::Parameter}},
      checkPad, pad);
  add(Op::Reshape, {{"shape", Role::Shape}}, checkReshape, runReshape);
  add(Op::Reverse, {}, checkReverse, reverse).attrs({Attr::Axis});
  add(Op::Slice, {{"start", Role::Shape}, {"size", Role::Shape}}, checkSlice,
      slice);
  add(Op::Tile, {{"multiples", Role::Shape}}, checkTile, tile);
  add(Op::Transpose, {}, checkTranspose, transpose).attrs({Attr::Perms});
}

} // namespace tosafuzz
