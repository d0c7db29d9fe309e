// Branches, loops, calls and global state, in SCF, Func, MLProgram and TOSA.

#include "compiler/mlir/IR.h"
#include "compiler/mlir/interpreter/Machine.h"

#include "mlir/IR/SymbolTable.h"

namespace tosafuzz::interpreter {
namespace {

/// Takes an i1, or a tensor of one i1.
std::optional<bool> truthOf(Machine &machine, mlir::Operation *op,
                            const Datum &condition) {
  const Array &array = condition.array;
  if (array.cells && array.cells->size() != 1) {
    machine.undefined(op, "a condition is not a single element",
                      listOf(array.shape));
    return std::nullopt;
  }
  Cell cell = array.cells ? array.cells->front() : condition.cell;
  if (!machine.requireClean(cell, "a branch"))
    return std::nullopt;
  return cell.word != 0;
}

/// Runs a region on `data`, for the results of the instruction.
bool finishWith(Machine &machine, const Instruction &instruction,
                mlir::Region &region, Data data) {
  if (!machine.call(region, data))
    return false;
  machine.write(instruction.results, data);
  return true;
}

bool branch(Machine &machine, const Instruction &instruction) {
  llvm::ArrayRef<Slot> operands = instruction.operands;
  std::optional<bool> taken =
      truthOf(machine, instruction.op, machine[operands[0]]);
  if (!taken)
    return false;
  mlir::Region &region = instruction.op->getRegion(*taken ? 0 : 1);
  return region.empty() || finishWith(machine, instruction, region,
                                      machine.read(operands.drop_front()));
}

bool executeRegion(Machine &machine, const Instruction &instruction) {
  return finishWith(machine, instruction, instruction.op->getRegion(0), {});
}

bool indexSwitch(Machine &machine, const Instruction &instruction) {
  mlir::Operation *op = instruction.op;
  Cell chosen = machine[instruction.operands[0]].cell;
  llvm::ArrayRef<int64_t> cases =
      op->getAttrOfType<mlir::DenseI64ArrayAttr>("cases");
  const int64_t *found = llvm::find(cases, chosen.word);
  // The first region is the default.
  return machine.requireClean(chosen, "a branch") &&
         finishWith(machine, instruction,
                    op->getRegion(
                        found == cases.end() ? 0 : found - cases.begin() + 1),
                    {});
}

bool whileLoop(Machine &machine, const Instruction &instruction) {
  mlir::Operation *op = instruction.op;
  // SCF's test also yields the values to go on with; TOSA's leaves them alone.
  bool forwards = nameOf(op) == "scf.while";
  Data carried = machine.read(instruction.operands);
  while (machine.countIteration(op)) {
    Data tested = carried;
    if (!machine.call(op->getRegion(0), tested))
      return false;
    std::optional<bool> goOn = truthOf(machine, op, tested.front());
    if (!goOn)
      return false;
    if (forwards)
      carried.assign(tested.begin() + 1, tested.end());
    if (!*goOn) {
      machine.write(instruction.results, carried);
      return true;
    }
    if (!machine.call(op->getRegion(1), carried))
      return false;
  }
  return false;
}

bool forLoop(Machine &machine, const Instruction &instruction) {
  mlir::Operation *op = instruction.op;
  llvm::ArrayRef<Slot> operands = instruction.operands;
  ScalarType type = *scalarTypeOf(op->getOperand(0).getType());
  bool isUnsigned = op->getAttr("unsignedCmp") != nullptr;
  llvm::SmallVector<__int128, 3> bounds;
  for (Slot slot : operands.take_front(3)) {
    Cell cell = machine[slot].cell;
    if (!machine.requireClean(cell, "a branch"))
      return false;
    bounds.push_back(cell.word);
    if (isUnsigned)
      bounds.back() &= llvm::maskTrailingOnes<uint64_t>(type.width);
  }
  if (bounds[2] <= 0)
    return machine.undefined(op, "a step is not positive");

  Data carried = machine.read(operands.drop_front(3));
  for (__int128 at = bounds[0]; at < bounds[1]; at += bounds[2]) {
    carried.insert(carried.begin(),
                   Datum{{type.narrow(static_cast<int64_t>(at))}});
    if (!machine.call(op->getRegion(0), carried))
      return false;
  }
  machine.write(instruction.results, carried);
  return true;
}

bool assertion(Machine &machine, const Instruction &instruction) {
  mlir::Operation *op = instruction.op;
  std::optional<bool> holds =
      truthOf(machine, op, machine[instruction.operands[0]]);
  return holds &&
         (*holds || machine.undefined(
                        op, "an assertion fails",
                        op->getAttrOfType<mlir::StringAttr>("msg").getValue()));
}

/// The declaration that an operation's attribute names, or null.
mlir::Operation *resolve(mlir::Operation *op, llvm::StringRef attribute) {
  using mlir::SymbolTable;
  if (auto name = op->getAttrOfType<mlir::StringAttr>(attribute))
    return SymbolTable::lookupNearestSymbolFrom(op, name);
  auto reference = op->getAttrOfType<mlir::SymbolRefAttr>(attribute);
  return reference ? SymbolTable::lookupNearestSymbolFrom(op, reference)
                   : nullptr;
}

bool call(Machine &machine, const Instruction &instruction) {
  mlir::Operation *callee = resolve(instruction.op, "callee");
  // A value has one slot, whatever the depth of calls.
  if (!callee || llvm::is_contained(machine.callStack, callee))
    return machine.unsupported(instruction.op, "a recursive or unknown callee");
  machine.callStack.push_back(callee);
  bool finished = finishWith(machine, instruction, callee->getRegion(0),
                             machine.read(instruction.operands));
  machine.callStack.pop_back();
  return finished;
}

mlir::Operation *declarationOf(Machine &machine, mlir::Operation *access) {
  bool isTosa = nameOf(access).starts_with("tosa.");
  mlir::Operation *declaration = resolve(access, isTosa ? "name" : "global");
  if (!declaration)
    machine.unsupported(access, "an undeclared variable");
  return declaration;
}

bool initialise(Machine &machine, mlir::Operation *declaration,
                mlir::Type typeRead, Array &array) {
  for (llvm::StringRef name : {"initial_value", "value"})
    if (mlir::Attribute initial = declaration->getAttr(name))
      return loadConstant(machine, declaration, initial, array);
  auto tensor = llvm::dyn_cast<mlir::TensorType>(typeRead);
  if (!tensor.hasStaticShape())
    return machine.unsupported(declaration, "a dynamic shape without a value");
  return machine.allocate(declaration, Shape(tensor.getShape()),
                          {0, declaration}, array);
}

bool loadGlobal(Machine &machine, const Instruction &instruction) {
  mlir::Operation *op = instruction.op;
  if (!instruction.makesArray)
    return machine.unsupported(op, "a variable is not a tensor");
  mlir::Operation *declaration = declarationOf(machine, op);
  if (!declaration)
    return false;
  Array &array = machine.globals[declaration];
  if (!array.cells &&
      !initialise(machine, declaration, op->getResult(0).getType(), array))
    return false;
  machine[instruction.results[0]].array = array;
  return true;
}

bool storeGlobal(Machine &machine, const Instruction &instruction) {
  mlir::Operation *declaration = declarationOf(machine, instruction.op);
  if (declaration)
    machine.globals[declaration] = machine[instruction.operands[0]].array;
  return declaration != nullptr;
}

constexpr NamedHandler kHandlers[] = {
    {"cf.assert", assertion},
    {"func.call", call},
    {"memref.alloca_scope", executeRegion},
    {"ml_program.global_load", loadGlobal},
    {"ml_program.global_load_const", loadGlobal},
    {"ml_program.global_store", storeGlobal},
    {"scf.execute_region", executeRegion},
    {"scf.for", forLoop},
    {"scf.if", branch},
    {"scf.index_switch", indexSwitch},
    {"scf.while", whileLoop},
    {"tosa.cond_if", branch},
    {"tosa.variable_read", loadGlobal},
    {"tosa.variable_write", storeGlobal},
    {"tosa.while_loop", whileLoop},
};

} // namespace

llvm::ArrayRef<NamedHandler> controlHandlers() { return kHandlers; }

} // namespace tosafuzz::interpreter
