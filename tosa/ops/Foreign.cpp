// The operations of other dialects that models and TOSA's passes use.

#include "tosa/ops/Call.h"
#include "tosa/ops/Families.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {
namespace {

/// The product of each group of consecutive sizes. With no group, as for a
/// rank-0 tensor, every size must be 1.
Sizes collapsed(Site &site, llvm::ArrayRef<Size> sizes) {
  Sizes products;
  for (int64_t group : site.attrs.ints(Attr::Reassociation)) {
    if (group < 1 || group > std::ssize(sizes)) {
      site.errorIf(true, "attribute.length", "reassociation");
      return products;
    }
    products.emplace_back(1);
    for (Size size : sizes.take_front(group))
      products.back() = products.back() * size;
    sizes = sizes.drop_front(group);
  }
  for (Size size : sizes)
    site.errorIf(!products.empty() || size != 1, "attribute.length",
                 "reassociation");
  return products;
}

void checkCollapse(Site &site) {
  if (site.in[0].ranked)
    site.setResult(collapsed(site, site.in[0].dims()));
}

void checkExpand(Site &site) {
  Sizes shape, visible;
  for (int64_t size : site.attrs.ints(Attr::StaticOutputShape)) {
    shape.emplace_back(size, size >= 0);
    visible.emplace_back(size >= 0 ? size : 1);
  }
  Sizes products = collapsed(site, visible);
  site.errorIf(site.in[0].rank() != products.size(), "operand.rank");
  if (site.violation)
    return;
  // One hidden size in a group follows from the others.
  llvm::MutableArrayRef<Size> rest = shape;
  for (auto [i, group] :
       llvm::enumerate(site.attrs.ints(Attr::Reassociation))) {
    auto isHidden = [](Size size) { return !size.known; };
    int64_t hidden = llvm::count_if(rest.take_front(group), isHidden);
    Size source = site.in[0].dim(i);
    site.errorIf(hidden ? source % products[i] != 0 : source != products[i],
                 "reshape.same-size");
    if (hidden == 1)
      *llvm::find_if(rest, isHidden) = source / products[i];
    rest = rest.drop_front(group);
  }
  site.setResult(shape);
}

void checkExtractSlice(Site &site) {
  const Known &source = site.in[0];
  size_t rank = source.ranked ? source.shape.size()
                              : site.attrs.ints(Attr::StaticSizes).size();
  Sizes offsets = site.list(Attr::StaticOffsets, rank),
        sizes = site.list(Attr::StaticSizes, rank),
        strides = site.list(Attr::StaticStrides, rank);
  // Sizes of 1 are dropped where the declared result has no place for them.
  Known declared = knownOf(site.program.types[site.node.results[0]]);
  Sizes shape;
  for (size_t i = 0; i < rank; ++i) {
    Size last = offsets[i] + (sizes[i] - 1) * strides[i];
    site.errorIf(offsets[i] < 0, "slice.start");
    site.errorIf(sizes[i] <= 0, "slice.size");
    site.errorIf(offsets[i] >= source.dim(i) || last < 0 ||
                     last >= source.dim(i),
                 "slice.in-bounds");
    bool surplus = declared.rank() < shape.size() + rank - i;
    if (!(surplus && sizes[i] == 1 && !(declared.dim(shape.size()) == 1)))
      shape.push_back(sizes[i]);
  }
  site.setResult(shape);
}

void extractSlice(Call &call) {
  llvm::ArrayRef<int64_t> sizes = call.attrs.ints(Attr::StaticSizes);
  Shape strides = stridesOf(call.in(0).shape());
  int64_t offset = 0;
  for (auto [i, stride] : llvm::enumerate(strides)) {
    offset += call.attrs.ints(Attr::StaticOffsets)[i] * stride;
    stride *= sizes[i] == 1 ? 0 : call.attrs.ints(Attr::StaticStrides)[i];
  }
  call.yield(
      call.in(0).gather(call.shape, stridedIndices(sizes, strides, offset)));
}

} // namespace

void addForeignOps(Table &table) {
  TypeList all;
  for (Element element : allElements())
    if (element != Element::Index)
      all.emplace_back(element, Needs());
  auto add = [&](Op op, void (*check)(Site &), void (*run)(Call &),
                 std::vector<Attr> attrs) {
    table.add(op, Family::Foreign, {{"source"}}, check, run)
        .attrs(std::move(attrs))
        .rows(all);
  };
  add(Op::TensorCast, sameShape, runReshape, {});
  add(Op::TensorCollapseShape, checkCollapse, runReshape,
      {Attr::Reassociation});
  add(Op::TensorExpandShape, checkExpand, runReshape,
      {Attr::Reassociation, Attr::StaticOutputShape});
  add(Op::TensorExtractSlice, checkExtractSlice, extractSlice,
      {Attr::StaticOffsets, Attr::StaticSizes, Attr::StaticStrides});
  table.add(
           Op::Call, Family::Foreign, {{"operands"}}, [](Site &) {}, nullptr)
      .variadic()
      .results(std::nullopt)
      .row({})
      .info.regions = 1;
}

} // namespace tosafuzz
