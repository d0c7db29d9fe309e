// The MemRef and Bufferization dialects.

#include "compiler/mlir/interpreter/Memory.h"
#include "compiler/mlir/interpreter/Slice.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace tosafuzz::interpreter {
namespace {

namespace memref = mlir::memref;
namespace bufferization = mlir::bufferization;
using Owner = Storage::Owner;

Array &resultOf(Machine &machine, const Instruction &instruction) {
  return machine[instruction.results[0]].array;
}

const Array &operandOf(Machine &machine, const Instruction &instruction,
                       size_t index = 0) {
  return machine[instruction.operands[index]].array;
}

/// Moves the last axes of a row-major buffer into vectors of that shape.
Array withLanes(const Array &buffer, mlir::Type element) {
  auto vector = llvm::dyn_cast<mlir::VectorType>(element);
  View view = *buffer.view;
  Shape shape = buffer.shape;
  view.lanes = vector ? Shape(vector.getShape()) : Shape();
  shape.pop_back_n(view.lanes.size());
  view.strides.resize(shape.size());
  return {shape, buffer.cells, std::make_shared<View>(std::move(view))};
}

template <typename Op, Owner Whose>
bool allocate(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<Op>(instruction.op);
  if (!op.getType().getLayout().isIdentity())
    return machine.unsupported(op, "an allocation with a layout");
  std::optional<Shape> shape = machine.integers(op.getMixedSizes());
  if (!shape)
    return false;
  mlir::Type element = op.getType().getElementType();
  if (auto vector = llvm::dyn_cast<mlir::VectorType>(element))
    llvm::append_range(*shape, vector.getShape());
  Array fresh;
  if (!machine.allocate(op, *shape, {0, op}, fresh))
    return false;
  resultOf(machine, instruction) =
      withLanes(asBuffer(std::move(fresh), Whose), element);
  return true;
}

bool typeCast(Machine &machine, const Instruction &instruction) {
  const Array &source = operandOf(machine, instruction);
  Array flat{source.shape};
  llvm::append_range(flat.shape, source.view->lanes);
  resultOf(machine, instruction) = withLanes(
      viewOf(source, flat.shape, source.view->offset, stridesOf(flat)),
      llvm::cast<mlir::vector::TypeCastOp>(instruction.op)
          .getType()
          .getElementType());
  return true;
}

bool getGlobal(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<memref::GetGlobalOp>(instruction.op);
  auto global = mlir::SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(
      op, op.getNameAttr());
  if (!global || global.isExternal())
    return machine.unsupported(op, "a global has no definition");
  Array &array = machine.globals[global];
  if (!array.cells) {
    if (!(global.isUninitialized()
              ? machine.allocate(op, Shape(global.getType().getShape()),
                                 {0, global}, array)
              : loadConstant(machine, op, *global.getInitialValue(), array)))
      return false;
    array = asBuffer(std::move(array),
                     global.getConstant() ? Owner::Constant : Owner::Global);
  }
  resultOf(machine, instruction) = array;
  return true;
}

bool loadElement(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<memref::LoadOp>(instruction.op);
  const Array &buffer = operandOf(machine, instruction);
  std::optional<Shape> index = machine.integers(op.getIndices());
  std::optional<int64_t> position =
      index ? positionOf(machine, op, buffer, *index) : std::nullopt;
  if (!position)
    return false;
  Datum &result = machine[instruction.results[0]];
  if (!instruction.makesArray)
    return load(machine, op, buffer, *position, result.cell);
  return machine.allocate(op, buffer.view->lanes, {}, result.array) &&
         llvm::all_of(*result.array.cells, [&](Cell &cell) {
           return load(machine, op, buffer, (*position)++, cell);
         });
}

bool storeElement(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<memref::StoreOp>(instruction.op);
  const Array &buffer = operandOf(machine, instruction, 1);
  std::optional<Shape> index = machine.integers(op.getIndices());
  std::optional<int64_t> position =
      index ? positionOf(machine, op, buffer, *index) : std::nullopt;
  const Datum &value = machine[instruction.operands[0]];
  return position &&
         llvm::all_of(value.array.cells ? llvm::ArrayRef(*value.array.cells)
                                        : llvm::ArrayRef(value.cell),
                      [&](Cell cell) {
                        return store(machine, op, buffer, (*position)++, cell);
                      });
}

bool copy(Machine &machine, const Instruction &instruction) {
  return copyInto(machine, instruction.op, operandOf(machine, instruction),
                  operandOf(machine, instruction, 1));
}

bool forward(Machine &machine, const Instruction &instruction) {
  machine[instruction.results[0]] = machine[instruction.operands[0]];
  return true;
}

bool deallocate(Machine &machine, const Instruction &instruction) {
  return release(machine, instruction.op, operandOf(machine, instruction));
}

bool subview(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<memref::SubViewOp>(instruction.op);
  const Array &source = operandOf(machine, instruction);
  std::optional<Slice> slice = sliceOf(machine, op, source.shape);
  if (!slice)
    return false;
  llvm::SmallBitVector dropped = op.getDroppedDims();
  int64_t offset = source.view->offset;
  Shape strides;
  for (auto [axis, stride] : llvm::enumerate(source.view->strides)) {
    offset += slice->offsets[axis] * stride;
    if (!dropped[axis])
      strides.push_back(stride * slice->strides[axis]);
  }
  resultOf(machine, instruction) =
      viewOf(source, slice->sizesWithout(dropped), offset, strides);
  return true;
}

bool reinterpret(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<memref::ReinterpretCastOp>(instruction.op);
  std::optional<Shape> offset = machine.integers(op.getMixedOffsets());
  std::optional<Shape> sizes = machine.integers(op.getMixedSizes());
  std::optional<Shape> strides = machine.integers(op.getMixedStrides());
  if (!offset || !sizes || !strides)
    return false;
  resultOf(machine, instruction) = viewOf(operandOf(machine, instruction),
                                          *sizes, offset->front(), *strides);
  return true;
}

bool metadata(Machine &machine, const Instruction &instruction) {
  const Array &source = operandOf(machine, instruction);
  Data data{{{}, viewOf(source, {}, 0, {})}, {{source.view->offset}}};
  for (int64_t number :
       llvm::concat<const int64_t>(source.shape, source.view->strides))
    data.push_back({{number}});
  machine.write(instruction.results, data);
  return true;
}

bool address(Machine &machine, const Instruction &instruction) {
  machine[instruction.results[0]].cell = {reinterpret_cast<int64_t>(
      operandOf(machine, instruction).view->storage.get())};
  return true;
}

bool expandShape(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<memref::ExpandShapeOp>(instruction.op);
  const Array &source = operandOf(machine, instruction);
  std::optional<Shape> shape = machine.integers(op.getMixedOutputShape());
  if (!shape)
    return false;
  Shape strides(shape->size(), 1);
  for (auto [group, size, stride] : llvm::zip(
           op.getReassociationIndices(), source.shape, source.view->strides)) {
    int64_t count = 1;
    for (int64_t axis : llvm::reverse(group))
      strides[axis] = stride * std::exchange(count, count * (*shape)[axis]);
    if (count != size)
      return machine.undefined(op, "operand shapes disagree",
                               listOf(source.shape) + " and " + listOf(*shape));
  }
  resultOf(machine, instruction) =
      viewOf(source, *shape, source.view->offset, strides);
  return true;
}

bool collapseShape(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<memref::CollapseShapeOp>(instruction.op);
  const Array &source = operandOf(machine, instruction);
  Shape shape, strides;
  for (const mlir::ReassociationIndices &group : op.getReassociationIndices()) {
    int64_t count = 1, stride = source.view->strides[group.back()];
    for (int64_t axis : llvm::reverse(group)) {
      if (source.shape[axis] == 1)
        continue;
      if (count == 1)
        stride = source.view->strides[axis];
      else if (count != 0 && source.view->strides[axis] != stride * count)
        return machine.undefined(op,
                                 "axes that are not contiguous are collapsed");
      count *= source.shape[axis];
    }
    shape.push_back(count);
    strides.push_back(stride);
  }
  resultOf(machine, instruction) =
      viewOf(source, shape, source.view->offset, strides);
  return true;
}

bool toTensor(Machine &machine, const Instruction &instruction) {
  return snapshot(machine, instruction.op, operandOf(machine, instruction),
                  resultOf(machine, instruction));
}

template <Owner Whose>
bool toFreshBuffer(Machine &machine, const Instruction &instruction) {
  Array copy;
  if (!snapshot(machine, instruction.op, operandOf(machine, instruction), copy))
    return false;
  resultOf(machine, instruction) = asBuffer(std::move(copy), Whose);
  return true;
}

bool allocateTensor(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<bufferization::AllocTensorOp>(instruction.op);
  if (op.getCopy()) {
    resultOf(machine, instruction) = machine.array(op.getCopy());
    return true;
  }
  std::optional<Shape> shape = machine.integers(mlir::getMixedValues(
      op.getType().getShape(), op.getDynamicSizes(), op.getContext()));
  return shape &&
         machine.allocate(op, *shape, {0, op}, resultOf(machine, instruction));
}

bool materialize(Machine &machine, const Instruction &instruction) {
  return instruction.results.empty() ? copy(machine, instruction)
                                     : forward(machine, instruction);
}

/// Frees each allocation whose condition holds, unless it is retained. The
/// results say which of the retained ones are now owned.
bool deallocateUnlessRetained(Machine &machine,
                              const Instruction &instruction) {
  auto op = llvm::cast<bufferization::DeallocOp>(instruction.op);
  std::optional<Shape> conditions = machine.integers(op.getConditions());
  if (!conditions)
    return false;
  auto storageOf = [&](mlir::Value value) {
    return machine.array(value).view->storage.get();
  };
  llvm::SmallPtrSet<Storage *, 8> owned;
  for (auto [buffer, condition] : llvm::zip(op.getMemrefs(), *conditions))
    if (condition != 0 && owned.insert(storageOf(buffer)).second &&
        !llvm::is_contained(llvm::map_range(op.getRetained(), storageOf),
                            storageOf(buffer)) &&
        !release(machine, op, machine.array(buffer)))
      return false;
  for (auto [slot, retained] : llvm::zip(instruction.results, op.getRetained()))
    machine[slot].cell = {owned.contains(storageOf(retained)) ? -1 : 0};
  return true;
}

constexpr NamedHandler kHandlers[] = {
    {"bufferization.alloc_tensor", allocateTensor},
    {"bufferization.clone", toFreshBuffer<Owner::Heap>},
    {"bufferization.dealloc", deallocateUnlessRetained},
    {"bufferization.materialize_in_destination", materialize},
    {"bufferization.to_buffer", toFreshBuffer<Owner::Caller>},
    {"bufferization.to_tensor", toTensor},
    {"memref.alloc", allocate<memref::AllocOp, Owner::Heap>},
    {"memref.alloca", allocate<memref::AllocaOp, Owner::Stack>},
    {"memref.assume_alignment", forward},
    {"memref.cast", forward},
    {"memref.collapse_shape", collapseShape},
    {"memref.copy", copy},
    {"memref.dealloc", deallocate},
    {"memref.expand_shape", expandShape},
    {"memref.extract_aligned_pointer_as_index", address},
    {"memref.extract_strided_metadata", metadata},
    {"memref.get_global", getGlobal},
    {"memref.load", loadElement},
    {"memref.memory_space_cast", forward},
    {"memref.reinterpret_cast", reinterpret},
    {"memref.store", storeElement},
    {"memref.subview", subview},
    {"vector.type_cast", typeCast},
};

} // namespace

llvm::ArrayRef<NamedHandler> bufferHandlers() { return kHandlers; }

} // namespace tosafuzz::interpreter
