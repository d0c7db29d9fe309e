// GATHER, ROW_GATHER and SCATTER.

#include "tosa/ops/Call.h"
#include "tosa/ops/Families.h"

namespace tosafuzz {
namespace {

using enum Element;

/// Each index is the first of `count` rows.
void checkIndices(Site &site, Size count = 1) {
  site.needRank(0, 3);
  site.needRank(1, 2);
  if (const Tensor *indices = site.in[1].value)
    for (int64_t index : indices->words())
      site.errorIf(index < 0 || count + index > site.in[0].dim(1),
                   "index.range", "index " + llvm::Twine(index));
}

/// An element that is moved, and so is not flushed.
template <typename Entry>
Entry moved(const Allowed &input, int64_t index) {
  if constexpr (std::is_same_v<Entry, FloatSet>)
    return input.setAt(index);
  else
    return input.rangeAt(index);
}

IntRange indexAt(Call &call, int64_t position, int64_t count = 1) {
  return call.require(call.in(1).rangeAt(position), 0,
                      call.in(0).shape()[1] - count, "index.range");
}

void checkGather(Site &site) {
  const Known &values = site.in[0], &indices = site.in[1];
  Size count = 1;
  if (site.node.op == Op::RowGather) {
    site.needLength(2, 1);
    count = site.in[2].entry(0);
    site.errorIf(count < 1, "row-count.positive");
    site.errorIf(count > values.dim(1), "index.range");
  }
  checkIndices(site, count);
  site.setResult({site.same(values.dim(0), indices.dim(0)),
                  indices.dim(1) * count, values.dim(2)});
}

void gather(Call &call) {
  int64_t rows = call.in(0).shape()[1], width = call.shape[1],
          channels = call.shape[2];
  int64_t count = width / call.in(1).shape()[1];
  if (!call.in(1).exact() &&
      !call.checkStepLimit(Wide{rows} * elementCount(call.shape)))
    return;
  withEntryOf(call.element, [&]<typename Entry>(Entry) {
    call.generate([&](int64_t i) {
      int64_t row = i / channels;
      int64_t first =
          (row / width * rows + row % count) * channels + i % channels;
      IntRange index = indexAt(call, row / count, count);
      auto entry = moved<Entry>(call.in(0), first + index.low * channels);
      for (int64_t k = index.low + 1; k <= index.high; ++k)
        entry |= moved<Entry>(call.in(0), first + k * channels);
      return entry;
    });
  });
}

bool repeatsInBatch(const Tensor &indices) {
  if (indices.shape().size() != 2 || indices.shape()[1] < 2)
    return false;
  if (indices.isSplat())
    return true;
  std::vector<int64_t> words = indices.words().vec();
  int64_t width = indices.shape()[1];
  for (auto batch = words.begin(); words.end() - batch >= width;
       batch += width) {
    std::sort(batch, batch + width);
    if (std::adjacent_find(batch, batch + width) != batch + width)
      return true;
  }
  return false;
}

void checkScatter(Site &site) {
  const Known &values = site.in[0], &indices = site.in[1], &input = site.in[2];
  checkIndices(site);
  site.needRank(2, 3);
  Size width = site.same(indices.dim(1), input.dim(1));
  site.errorIf(width > values.dim(1) ||
                   (indices.value && repeatsInBatch(*indices.value)),
               "scatter.unique");
  site.setResult(
      {site.same(site.same(values.dim(0), indices.dim(0)), input.dim(0)),
       values.dim(1), site.same(values.dim(2), input.dim(2))});
}

void scatter(Call &call) {
  int64_t rows = call.shape[1], channels = call.shape[2];
  int64_t width = call.in(1).shape()[1];
  // For each row of the result, the row of the input that may be written to it.
  std::vector<int64_t> writer(call.shape[0] * rows, -1);
  for (int64_t i = 0, end = call.in(1).size(); i < end && !call.stop; ++i) {
    IntRange index = indexAt(call, i);
    for (int64_t k = index.low; k <= index.high; ++k) {
      int64_t other = std::exchange(writer[i / width * rows + k], i);
      if (other >= 0)
        call.unpredictable("scatter.unique",
                           index.isSingle() && indexAt(call, other).isSingle(),
                           "index " + llvm::Twine(k));
    }
  }
  withEntryOf(call.element, [&]<typename Entry>(Entry) {
    call.generate([&](int64_t i) {
      int64_t row = writer[i / channels];
      auto old = moved<Entry>(call.in(0), i);
      if (row < 0)
        return old;
      auto written = moved<Entry>(call.in(2), row * channels + i % channels);
      return indexAt(call, row).isSingle() ? written : old |= written;
    });
  });
}

} // namespace

void addIndexingOps(Table &table) {
  TypeList types = TypeList{I8, I16, I32} + fp8s() + floats() +
                   beyondSpec({Bool, I64, U8, U16, U32});
  auto addRows = [&](Definition &definition) {
    definition.rows(types, [](Row &row) { row.operands[1] = I32; })
        .rows(types, [](Row &row) {
          row.operands[1] = I64;
          row.needs.clear();
        });
  };
  addRows(table.add(Op::Gather, Family::Indexing,
                    {{"values"}, {"indices", Role::Data, Meaning::Indices}},
                    checkGather, gather));
  table.add(Op::RowGather, Family::Indexing,
            {{"values"},
             {"indices", Role::Data, Meaning::Indices},
             {"row_count", Role::Parameter, Meaning::Count}},
            checkGather, gather);
  addRows(table.add(
      Op::Scatter, Family::Indexing,
      {{"values_in"}, {"indices", Role::Data, Meaning::Indices}, {"input"}},
      checkScatter, scatter));
}

} // namespace tosafuzz
