// Slots, running blocks, and stopping.

#include "compiler/mlir/interpreter/Machine.h"

#include "compiler/mlir/IR.h"
#include "compiler/mlir/interpreter/Memory.h"

#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "llvm/ADT/StringExtras.h"

namespace tosafuzz::interpreter {

/// A cell takes 16 bytes, so such a tensor takes 512 MiB.
static constexpr int64_t kMaxElements = int64_t(1) << 25;
/// Ten times what the reference evaluator allows, since passes turn loops with
/// a fixed count into ones without.
static constexpr int64_t kMaxIterations = 1'000'000;

Slot Machine::slotOf(mlir::Value value) {
  auto [entry, isNew] = slotByValue.try_emplace(value, slots.size());
  if (isNew)
    slots.emplace_back();
  return entry->second;
}

Data Machine::read(llvm::ArrayRef<Slot> from) const {
  Data data;
  for (Slot slot : from)
    data.push_back(slots[slot]);
  return data;
}

void Machine::write(llvm::ArrayRef<Slot> to, llvm::ArrayRef<Datum> data) {
  for (auto [slot, datum] : llvm::zip(to, data))
    slots[slot] = datum;
}

const Code *Machine::compile(mlir::Region &region) {
  if (region.hasOneBlock())
    return compile(region.front());
  unsupported(region.getParentOp(), "a region is not a single block");
  return nullptr;
}

const Code *Machine::compile(mlir::Block &block) {
  if (const Code *known = codeByBlock.lookup(&block))
    return known;
  if (!block.mightHaveTerminator()) {
    unsupported(block.getParentOp(), "a block has no terminator");
    return nullptr;
  }
  Code &code = codes.emplace_back();
  for (mlir::Value argument : block.getArguments())
    code.arguments.push_back(slotOf(argument));
  for (mlir::Operation &op : block.without_terminator())
    if (!decode(*this, &op, code.instructions))
      return nullptr;
  for (mlir::Value value : block.back().getOperands())
    code.yielded.push_back(slotOf(value));
  code.terminator = &block.back();
  return codeByBlock[&block] = &code;
}

bool Machine::run(const Code &code) {
  for (const Instruction &instruction : code.instructions)
    if (!instruction.run(*this, instruction) ||
        (instruction.makesArray && !fitsResultTypes(instruction)))
      return false;
  return true;
}

bool Machine::fitsResultTypes(const Instruction &instruction) {
  for (auto [type, slot] :
       llvm::zip(instruction.op->getResultTypes(), instruction.results))
    if (const Shape &shape = slots[slot].array.shape; !admits(type, shape))
      return undefined(instruction.op, "a shape contradicts its static type",
                       "it is " + listOf(shape));
    else if (!admitsLayout(type, slots[slot].array))
      return undefined(instruction.op, "a layout contradicts its static type");
  return true;
}

/// The successor that a terminator takes, or nothing if the run has stopped.
static std::optional<unsigned> successorOf(Machine &machine, const Code &code) {
  llvm::StringRef name = nameOf(code.terminator);
  if (name == "cf.br")
    return 0;
  if (name != "cf.cond_br") {
    machine.unsupported(code.terminator, "an unknown kind of branch");
    return std::nullopt;
  }
  Cell condition = machine[code.yielded[0]].cell;
  if (!machine.requireClean(condition, "a branch"))
    return std::nullopt;
  return condition.word != 0 ? 0 : 1;
}

bool Machine::call(mlir::Region &region, Data &data) {
  if (region.empty())
    return unsupported(region.getParentOp(), "a region has no body");
  for (mlir::Block *block = &region.front();;) {
    const Code *code = compile(*block);
    if (!code)
      return false;
    write(code->arguments, data);
    if (!run(*code))
      return false;
    if (code->terminator->getNumSuccessors() == 0) {
      data = read(code->yielded);
      return true;
    }
    std::optional<unsigned> taken = successorOf(*this, *code);
    if (!taken || !countIteration(code->terminator))
      return false;
    data.clear();
    for (mlir::Value value :
         llvm::cast<mlir::BranchOpInterface>(code->terminator)
             .getSuccessorOperands(*taken)
             .getForwardedOperands())
      data.push_back(slots[slotOf(value)]);
    block = code->terminator->getSuccessor(*taken);
  }
}

bool Machine::stop(Status status, mlir::Operation *op, const llvm::Twine &what,
                   const llvm::Twine &detail) {
  outcome = {status, what.str(), nameOf(op).str()};
  if (std::string text = detail.str(); !text.empty())
    outcome.message += ": " + text;
  return false;
}

bool Machine::undefined(mlir::Operation *op, const llvm::Twine &what,
                        const llvm::Twine &detail) {
  return stop(Status::Undefined, op, what + " in " + nameOf(op), detail);
}

bool Machine::unsupported(mlir::Operation *op, const llvm::Twine &what,
                          const llvm::Twine &detail) {
  return stop(Status::Unsupported, op, what + " in " + nameOf(op), detail);
}

bool Machine::requireClean(Cell cell, llvm::StringRef use,
                           const llvm::Twine &detail) {
  if (!cell.taint)
    return true;
  llvm::StringRef origin = nameOf(cell.taint);
  bool uninitialised = origin == "tensor.empty" || origin == "tosa.variable" ||
                       origin == "ml_program.global" ||
                       origin.starts_with("memref.") || origin == "func.func" ||
                       origin == "bufferization.alloc_tensor";
  return stop(
      Status::Undefined, cell.taint,
      (uninitialised ? "an uninitialised element of " : "poison from ") +
          origin + " reaches " + use,
      detail);
}

bool Machine::countIteration(mlir::Operation *loop) {
  return ++iterations <= kMaxIterations ||
         stop(Status::Hung, loop, "a loop does not end",
              "stopped after " + llvm::Twine(kMaxIterations) + " iterations");
}

std::optional<Shape>
Machine::integers(llvm::ArrayRef<mlir::OpFoldResult> mixed) {
  Shape values;
  for (mlir::OpFoldResult entry : mixed) {
    if (auto attribute = llvm::dyn_cast<mlir::Attribute>(entry)) {
      values.push_back(llvm::cast<mlir::IntegerAttr>(attribute).getInt());
      continue;
    }
    Cell cell = slots[slotOf(llvm::cast<mlir::Value>(entry))].cell;
    if (!requireClean(cell, "a size or an offset"))
      return std::nullopt;
    values.push_back(cell.word);
  }
  return values;
}

std::optional<Shape> Machine::integers(mlir::ValueRange values) {
  return integers(
      llvm::SmallVector<mlir::OpFoldResult>(values.begin(), values.end()));
}

bool Machine::allocate(mlir::Operation *op, const Shape &shape, Cell fill,
                       Array &array) {
  if (llvm::any_of(shape, [](int64_t size) { return size < 0; }))
    return undefined(op, "a negative size", listOf(shape));
  int64_t count = elementCount(shape);
  if (count > kMaxElements)
    return unsupported(op, "too large a tensor", listOf(shape));
  array = {shape, std::make_shared<Cells>(count, fill)};
  return true;
}

std::string listOf(llvm::ArrayRef<int64_t> integers) {
  return "[" + llvm::join(llvm::map_range(integers, llvm::itostr), ", ") + "]";
}

} // namespace tosafuzz::interpreter
