// The parallel loops of SCF and Affine. Their iterations run in order, while
// Memory.cpp watches for two that touch the same element.

#include "compiler/mlir/interpreter/Affine.h"
#include "compiler/mlir/interpreter/Slice.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/ScopeExit.h"

namespace tosafuzz::interpreter {
namespace {

namespace scf = mlir::scf;
using Bounds = std::optional<Shape>;

/// Runs `body` with the induction variables of each iteration.
bool forEachIteration(Machine &machine, mlir::Operation *op, const Bounds &lows,
                      const Bounds &highs, const Bounds &steps,
                      llvm::function_ref<bool(Data &)> body) {
  if (!lows || !highs || !steps)
    return false;
  Shape counts;
  for (auto [low, high, step] : llvm::zip(*lows, *highs, *steps)) {
    if (step <= 0)
      return machine.undefined(op, "a step is not positive");
    counts.push_back(
        std::max<int64_t>(llvm::divideCeilSigned(high - low, step), 0));
  }
  machine.parallelLoops.push_back({op, machine.time + 1, 0});
  llvm::scope_exit leave([&] { machine.parallelLoops.pop_back(); });
  return forEachIndex(counts, [&](const Shape &iteration, int64_t) {
    machine.parallelLoops.back().iterationStart = ++machine.time;
    Data data;
    for (auto [count, low, step] : llvm::zip(iteration, *lows, *steps))
      data.push_back({{low + count * step}});
    return body(data);
  });
}

bool parallel(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<scf::ParallelOp>(instruction.op);
  Data sums = machine.read(
      llvm::ArrayRef(instruction.operands).take_back(op.getNumResults()));
  auto body = [&](Data &data) {
    if (!machine.call(op.getRegion(), data))
      return false;
    for (auto [sum, term, region] :
         llvm::zip(sums, data, op.getBody()->getTerminator()->getRegions())) {
      Data pair{sum, term};
      if (!machine.call(region, pair))
        return false;
      sum = pair.front();
    }
    return true;
  };
  if (!forEachIteration(machine, op, machine.integers(op.getLowerBound()),
                        machine.integers(op.getUpperBound()),
                        machine.integers(op.getStep()), body))
    return false;
  machine.write(instruction.results, sums);
  return true;
}

/// `written` marks the elements of `whole` that earlier insertions gave.
bool insertInParallel(Machine &machine, mlir::tensor::ParallelInsertSliceOp op,
                      Array &whole, llvm::BitVector &written) {
  std::optional<Slice> slice = sliceOf(machine, op, whole.shape);
  if (!slice)
    return false;
  const Array &part = machine.array(op.getSource());
  if (elementCount(part.shape) != elementCount(slice->sizes))
    return machine.undefined(op, "operand shapes disagree",
                             listOf(part.shape) + " and " +
                                 listOf(slice->sizes));
  bool overlaps = false;
  written.resize(whole.cells->size());
  slice->forEach(whole.shape, [&](int64_t, int64_t position) {
    overlaps |= written[position];
    written.set(position);
  });
  slice->paste(part, whole);
  return !overlaps || machine.undefined(op, "two iterations conflict");
}

bool forAll(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<scf::ForallOp>(instruction.op);
  const Data initial = machine.read(
      llvm::ArrayRef(instruction.operands).take_back(op.getNumResults()));
  Data results = initial;
  std::vector<llvm::BitVector> written(results.size());
  auto body = [&](Data &data) {
    data.append(initial);
    return machine.call(op.getRegion(), data) &&
           llvm::all_of(
               op.getTerminator().getYieldingOps(), [&](mlir::Operation &each) {
                 auto insert =
                     llvm::dyn_cast<mlir::tensor::ParallelInsertSliceOp>(each);
                 auto shared =
                     insert
                         ? llvm::dyn_cast<mlir::BlockArgument>(insert.getDest())
                         : nullptr;
                 if (!shared || shared.getOwner() != op.getBody())
                   return machine.unsupported(
                       &each, "an unknown way to share a result");
                 size_t index = shared.getArgNumber() - op.getRank();
                 return insertInParallel(machine, insert, results[index].array,
                                         written[index]);
               });
  };
  if (!forEachIteration(machine, op, machine.integers(op.getMixedLowerBound()),
                        machine.integers(op.getMixedUpperBound()),
                        machine.integers(op.getMixedStep()), body))
    return false;
  machine.write(instruction.results, results);
  return true;
}

bool affineParallel(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<mlir::affine::AffineParallelOp>(instruction.op);
  Shape lows, highs;
  for (unsigned axis = 0; axis < op.getNumDims(); ++axis) {
    Bounds low = applyMap(machine, op, op.getLowerBoundMap(axis),
                          op.getLowerBoundsOperands());
    Bounds high = applyMap(machine, op, op.getUpperBoundMap(axis),
                           op.getUpperBoundsOperands());
    if (!low || !high)
      return false;
    lows.push_back(*llvm::max_element(*low));
    highs.push_back(*llvm::min_element(*high));
  }
  if (instruction.makesArray)
    return machine.unsupported(op, "a reduction of vectors");
  std::vector<Combiner> combiners;
  for (auto [kind, type] :
       llvm::zip(op.getReductions().getAsRange<mlir::IntegerAttr>(),
                 op.getResultTypes())) {
    std::string name =
        stringifyAtomicRMWKind(mlir::arith::AtomicRMWKind(kind.getInt())).str();
    bool isExtreme = llvm::is_contained({"maxs", "mins", "maxu", "minu"}, name);
    if (!combiners
             .emplace_back("arith." + name + (isExtreme ? "i" : ""),
                           *scalarTypeOf(type))
             .compute)
      return machine.unsupported(op, "an unknown kind of reduction");
  }
  std::optional<Data> sums;
  auto body = [&](Data &data) {
    if (!machine.call(op.getRegion(), data))
      return false;
    if (!sums)
      sums = data;
    else
      for (auto [sum, term, combine] : llvm::zip(*sums, data, combiners))
        sum.cell = combine(sum.cell, term.cell);
    return true;
  };
  if (!forEachIteration(machine, op, lows, highs, Shape(op.getSteps()), body))
    return false;
  if (sums)
    machine.write(instruction.results, *sums);
  return sums || combiners.empty() ||
         machine.unsupported(op, "a reduction of nothing");
}

constexpr NamedHandler kHandlers[] = {
    {"affine.parallel", affineParallel},
    {"scf.forall", forAll},
    {"scf.parallel", parallel},
};

} // namespace

llvm::ArrayRef<NamedHandler> parallelHandlers() { return kHandlers; }

} // namespace tosafuzz::interpreter
