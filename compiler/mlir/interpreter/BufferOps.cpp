// Whole buffers: enough of MemRef to see what bufferization has shared or left
// unwritten. Unlike tensors, all copies of a buffer's Array write to the same
// cells. Views and Linalg on buffers are left to the JIT.

#include "compiler/mlir/interpreter/Machine.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace tosafuzz::interpreter {
namespace {

bool allocate(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<mlir::memref::AllocOp>(instruction.op);
  std::optional<Shape> shape = machine.integers(op.getMixedSizes());
  return shape && machine.allocate(op, *shape, {0, op},
                                   machine[instruction.results[0]].array);
}

bool getGlobal(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<mlir::memref::GetGlobalOp>(instruction.op);
  auto global =
      mlir::SymbolTable::lookupNearestSymbolFrom<mlir::memref::GlobalOp>(
          op, op.getNameAttr());
  if (!global || global.isExternal())
    return machine.unsupported(op, "a global has no definition");
  Array &array = machine.globals[global];
  llvm::ArrayRef<int64_t> shape = global.getType().getShape();
  if (!array.cells &&
      !(global.isUninitialized()
            ? machine.allocate(op, {shape.begin(), shape.end()}, {0, global},
                               array)
            : loadConstant(machine, op, *global.getInitialValue(), array)))
    return false;
  machine[instruction.results[0]].array = array;
  return true;
}

bool copy(Machine &machine, const Instruction &instruction) {
  const Array &from = machine[instruction.operands[0]].array;
  const Array &to = machine[instruction.operands[1]].array;
  if (from.shape != to.shape)
    return machine.undefined(instruction.op, "two shapes differ");
  *to.cells = *from.cells;
  return true;
}

bool cast(Machine &machine, const Instruction &instruction) {
  machine[instruction.results[0]] = machine[instruction.operands[0]];
  return true;
}

constexpr NamedHandler kHandlers[] = {{"memref.alloc", allocate},
                                      {"memref.get_global", getGlobal},
                                      {"memref.copy", copy},
                                      {"memref.cast", cast}};

} // namespace

Handler bufferHandler(mlir::Operation *op) {
  for (const NamedHandler &handler : kHandlers)
    if (handler.name == op->getName().getStringRef())
      return handler.run;
  return nullptr;
}

} // namespace tosafuzz::interpreter
