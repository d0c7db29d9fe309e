// The operations of the Vector dialect that read or write a tensor or a buffer.

#include "compiler/mlir/interpreter/Memory.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace tosafuzz::interpreter {
namespace {

namespace vector = mlir::vector;

/// One lane of a vector, and the element that it stands for. `index` is null if
/// the lane is masked off, or is out of bounds where that is allowed.
using VisitLane = llvm::function_ref<bool(int64_t lane, const Shape *index)>;

std::optional<bool> isOn(Machine &machine, const Array &mask, int64_t lane) {
  if (!mask.cells)
    return true;
  Cell cell = (*mask.cells)[lane];
  return machine.requireClean(cell, "a mask") ? std::optional(cell.word != 0)
                                              : std::nullopt;
}

bool forEachLane(Machine &machine, mlir::VectorTransferOpInterface op,
                 const Array &base, VisitLane visit) {
  Array mask = op.getMask() ? machine.array(op.getMask()) : machine.mask;
  if (llvm::isa<mlir::VectorType>(op.getShapedType().getElementType()) ||
      (op.getMask() && machine.mask.cells))
    return machine.unsupported(op, "a buffer of vectors, or two masks");
  std::optional<Shape> start = machine.integers(op.getIndices());
  if (!start)
    return false;
  // For each axis of the base, the axis of the vector that moves along it. The
  // mask has those axes, in the base's order.
  llvm::SmallVector<std::optional<unsigned>> movers(base.shape.size());
  for (auto [axis, expr] : llvm::enumerate(op.getPermutationMap().getResults()))
    if (auto dimension = llvm::dyn_cast<mlir::AffineDimExpr>(expr))
      movers[dimension.getPosition()] = axis;
  llvm::ArrayRef<int64_t> shape = op.getVectorType().getShape();
  return forEachIndex(shape, [&](const Shape &at, int64_t lane) {
    Shape index = *start;
    int64_t maskLane = 0;
    bool isPadding = false;
    for (auto [position, mover, size] : llvm::zip(index, movers, base.shape))
      if (mover) {
        position += at[*mover];
        maskLane = maskLane * shape[*mover] + at[*mover];
        isPadding |=
            (position < 0 || position >= size) && !op.isDimInBounds(*mover);
      }
    std::optional<bool> on = isOn(machine, mask, maskLane);
    return on && visit(lane, *on && !isPadding ? &index : nullptr);
  });
}

bool transferRead(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<vector::TransferReadOp>(instruction.op);
  const Array &base = machine[instruction.operands[0]].array;
  Array &result = machine[instruction.results[0]].array;
  return machine.allocate(op, Shape(op.getVectorType().getShape()),
                          machine[machine.slotOf(op.getPadding())].cell,
                          result) &&
         forEachLane(machine, op, base, [&](int64_t lane, const Shape *index) {
           return !index ||
                  loadAt(machine, op, base, *index, (*result.cells)[lane]);
         });
}

bool transferWrite(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<vector::TransferWriteOp>(instruction.op);
  const Array &value = machine[instruction.operands[0]].array;
  Array base = machine[instruction.operands[1]].array;
  if (!base.view) {
    base.edit();
    machine[instruction.results[0]].array = base;
  }
  return forEachLane(machine, op, base, [&](int64_t lane, const Shape *index) {
    return !index || storeAt(machine, op, base, *index, (*value.cells)[lane]);
  });
}

/// For the plain and the masked loads and stores, whose lanes lie along the
/// last axes of the buffer. They may run on into the next row.
template <typename Op>
bool forEachPosition(
    Machine &machine, Op op,
    llvm::function_ref<bool(const Array &, int64_t position, int64_t lane)>
        visit) {
  const Array &base = machine.array(op.getBase());
  llvm::ArrayRef<int64_t> shape = op.getVectorType().getShape();
  if (!base.view->lanes.empty() || shape.size() > base.shape.size() + 1)
    return machine.unsupported(op, "a buffer of vectors");
  Array mask;
  if constexpr (requires { op.getMask(); })
    mask = machine.array(op.getMask());
  std::optional<Shape> start = machine.integers(op.getIndices());
  if (!start)
    return false;
  return forEachIndex(shape, [&](const Shape &at, int64_t lane) {
    std::optional<bool> on = isOn(machine, mask, lane);
    Shape index = *start;
    for (auto [position, step] :
         llvm::zip(llvm::reverse(index), llvm::reverse(at)))
      position += step;
    int64_t position = base.view->offset;
    for (auto [each, stride] : llvm::zip(index, base.view->strides))
      position += each * stride;
    return on && (!*on || visit(base, position, lane));
  });
}

template <typename Op>
bool loadVector(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<Op>(instruction.op);
  Array &result = machine[instruction.results[0]].array;
  if constexpr (requires { op.getPassThru(); })
    result = machine.array(op.getPassThru());
  else if (!machine.allocate(op, Shape(op.getVectorType().getShape()), {},
                             result))
    return false;
  Cells &cells = result.edit();
  return forEachPosition(
      machine, op, [&](const Array &base, int64_t position, int64_t lane) {
        return load(machine, op, base, position, cells[lane]);
      });
}

template <typename Op>
bool storeVector(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<Op>(instruction.op);
  const Cells &cells = *machine.array(op.getValueToStore()).cells;
  return forEachPosition(
      machine, op, [&](const Array &base, int64_t position, int64_t lane) {
        return store(machine, op, base, position, cells[lane]);
      });
}

/// The offsets count elements of the base, in row-major order.
bool gather(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<vector::GatherOp>(instruction.op);
  const Array &base = machine[instruction.operands[0]].array;
  const Array &offsets = machine.array(op.getIndices());
  std::optional<Shape> start = machine.integers(op.getOffsets());
  if (!start)
    return false;
  Array &result = machine[instruction.results[0]].array =
      machine.array(op.getPassThru());
  for (auto [lane, cell] : llvm::enumerate(result.edit())) {
    std::optional<bool> own = isOn(machine, machine.array(op.getMask()), lane);
    std::optional<bool> outer = isOn(machine, machine.mask, lane);
    if (!own || !outer)
      return false;
    Cell offset = (*offsets.cells)[lane];
    if (!*own || !*outer)
      continue;
    if (!machine.requireClean(offset, "a size or an offset"))
      return false;
    Shape index = *start;
    for (size_t axis = index.size(); axis-- > 0;) {
      int64_t sum = index[axis] + offset.word;
      int64_t size = std::max<int64_t>(base.shape[axis], 1);
      index[axis] = axis == 0 ? sum : llvm::mod(sum, size);
      offset.word = llvm::divideFloorSigned(sum, size);
    }
    if (!loadAt(machine, op, base, index, cell))
      return false;
  }
  return true;
}

constexpr NamedHandler kHandlers[] = {
    {"vector.gather", gather},
    {"vector.load", loadVector<vector::LoadOp>},
    {"vector.maskedload", loadVector<vector::MaskedLoadOp>},
    {"vector.maskedstore", storeVector<vector::MaskedStoreOp>},
    {"vector.store", storeVector<vector::StoreOp>},
    {"vector.transfer_read", transferRead},
    {"vector.transfer_write", transferWrite},
};

} // namespace

llvm::ArrayRef<NamedHandler> transferHandlers() { return kHandlers; }

} // namespace tosafuzz::interpreter
