#include "compiler/mlir/interpreter/Memory.h"

#include "mlir/IR/BuiltinTypes.h"

namespace tosafuzz::interpreter {

Shape stridesOf(const Array &array) {
  if (array.view)
    return array.view->strides;
  Shape strides(array.shape.size(), 1);
  for (size_t axis = strides.size(); axis-- > 1;)
    strides[axis - 1] = strides[axis] * array.shape[axis];
  return strides;
}

Array asBuffer(Array tensor, Storage::Owner owner) {
  tensor.edit();
  tensor.view = std::make_shared<View>(
      View{std::make_shared<Storage>(Storage{owner}), 0, stridesOf(tensor)});
  return tensor;
}

Array viewOf(const Array &buffer, Shape shape, int64_t offset, Shape strides) {
  return {std::move(shape), buffer.cells,
          std::make_shared<View>(View{buffer.view->storage, offset,
                                      std::move(strides), buffer.view->lanes})};
}

bool admitsLayout(mlir::Type type, const Array &array) {
  auto buffer = llvm::dyn_cast<mlir::MemRefType>(type);
  Shape strides;
  int64_t offset = 0;
  if (!buffer || !array.view || !array.view->lanes.empty() ||
      llvm::is_contained(array.shape, 0) ||
      mlir::failed(buffer.getStridesAndOffset(strides, offset)))
    return true;
  auto agree = [](int64_t stated, int64_t actual) {
    return mlir::ShapedType::isDynamic(stated) || stated == actual;
  };
  // No step is ever taken along an axis of one element.
  for (auto [stated, actual, size] :
       llvm::zip(strides, array.view->strides, array.shape))
    if (size > 1 && !agree(stated, actual))
      return false;
  return agree(offset, array.view->offset);
}

bool isInBounds(llvm::ArrayRef<int64_t> index, llvm::ArrayRef<int64_t> shape) {
  return llvm::equal(index, shape, [](int64_t at, int64_t size) {
    return at >= 0 && at < size;
  });
}

std::optional<int64_t> positionOf(Machine &machine, mlir::Operation *op,
                                  const Array &array,
                                  llvm::ArrayRef<int64_t> index) {
  if (!isInBounds(index, array.shape)) {
    machine.undefined(op, "an access is out of bounds",
                      listOf(index) + " of " + listOf(array.shape));
    return std::nullopt;
  }
  int64_t position = offsetOf(array);
  for (auto [axis, at] : llvm::enumerate(index))
    position = array.view ? position + at * array.view->strides[axis]
                          : position * array.shape[axis] + at;
  return position;
}

/// The running loop that was at an earlier iteration at that time, or null.
static mlir::Operation *otherIterationAt(const Machine &machine,
                                         uint32_t time) {
  for (const Machine::ParallelLoop &loop : machine.parallelLoops)
    if (loop.start <= time && time < loop.iterationStart)
      return loop.op;
  return nullptr;
}

static bool checkAccess(Machine &machine, mlir::Operation *op,
                        const Array &buffer, int64_t position, bool writes) {
  Storage &storage = *buffer.view->storage;
  if (storage.freed)
    return machine.undefined(op, "memory is used after it is freed");
  if (uint64_t(position) >= buffer.cells->size())
    return machine.undefined(op, "an access is outside its allocation");
  if (writes && storage.owner == Storage::Owner::Constant)
    return machine.undefined(op, "a constant is written");
  if (machine.parallelLoops.empty())
    return true;
  storage.writes.resize(buffer.cells->size());
  storage.reads.resize(buffer.cells->size());
  mlir::Operation *reader = otherIterationAt(machine, storage.reads[position]);
  mlir::Operation *loop = otherIterationAt(machine, storage.writes[position]);
  if (loop || (writes && reader))
    return machine.undefined(loop ? loop : reader, "two iterations conflict");
  // Another iteration's read is the one that a later write would conflict with.
  if (writes || !reader)
    (writes ? storage.writes : storage.reads)[position] = machine.time;
  return true;
}

bool load(Machine &machine, mlir::Operation *op, const Array &array,
          int64_t position, Cell &cell) {
  if (array.view &&
      !checkAccess(machine, op, array, position, /*writes=*/false))
    return false;
  cell = (*array.cells)[position];
  return true;
}

bool store(Machine &machine, mlir::Operation *op, const Array &array,
           int64_t position, Cell cell) {
  if (array.view && !checkAccess(machine, op, array, position, /*writes=*/true))
    return false;
  (*array.cells)[position] = cell;
  return true;
}

bool loadAt(Machine &machine, mlir::Operation *op, const Array &array,
            llvm::ArrayRef<int64_t> index, Cell &cell) {
  std::optional<int64_t> position = positionOf(machine, op, array, index);
  return position && load(machine, op, array, *position, cell);
}

bool storeAt(Machine &machine, mlir::Operation *op, const Array &array,
             llvm::ArrayRef<int64_t> index, Cell cell) {
  std::optional<int64_t> position = positionOf(machine, op, array, index);
  return position && store(machine, op, array, *position, cell);
}

bool snapshot(Machine &machine, mlir::Operation *op, const Array &buffer,
              Array &tensor) {
  Array copy;
  if (!machine.allocate(op, buffer.shape, {}, copy) ||
      !forEachIndex(buffer.shape, [&](const Shape &index, int64_t position) {
        return loadAt(machine, op, buffer, index, (*copy.cells)[position]);
      }))
    return false;
  tensor = std::move(copy);
  return true;
}

bool copyInto(Machine &machine, mlir::Operation *op, const Array &from,
              const Array &buffer) {
  if (from.shape != buffer.shape)
    return machine.undefined(op, "two shapes differ",
                             listOf(from.shape) + " and " +
                                 listOf(buffer.shape));
  return forEachIndex(from.shape, [&](const Shape &index, int64_t) {
    Cell cell;
    return loadAt(machine, op, from, index, cell) &&
           storeAt(machine, op, buffer, index, cell);
  });
}

bool release(Machine &machine, mlir::Operation *op, const Array &buffer) {
  Storage &storage = *buffer.view->storage;
  if (storage.owner != Storage::Owner::Heap)
    return machine.undefined(op,
                             "memory that is not the program's own is freed");
  return !std::exchange(storage.freed, true) ||
         machine.undefined(op, "memory is freed twice");
}

} // namespace tosafuzz::interpreter
