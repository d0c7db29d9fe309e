// Slots, running blocks, and stopping.

#include "compiler/mlir/interpreter/Machine.h"

#include "compiler/mlir/IR.h"

#include "llvm/ADT/StringExtras.h"

namespace tosafuzz::interpreter {

/// A cell takes 16 bytes, so such a tensor takes 512 MiB.
static constexpr int64_t kMaxElements = int64_t(1) << 25;
/// Twice what the reference evaluator allows.
static constexpr int64_t kMaxIterations = 200'000;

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
  if (const Code *known = codeByRegion.lookup(&region))
    return known;
  if (!region.hasOneBlock() || !region.front().mightHaveTerminator()) {
    unsupported(region.getParentOp(), "a region is not a single block");
    return nullptr;
  }
  mlir::Block &block = region.front();
  Code &code = codes.emplace_back();
  for (mlir::Value argument : block.getArguments())
    code.arguments.push_back(slotOf(argument));
  for (mlir::Operation &op : block.without_terminator())
    if (!decode(*this, &op, code.instructions))
      return nullptr;
  for (mlir::Value value : block.back().getOperands())
    code.yielded.push_back(slotOf(value));
  return codeByRegion[&region] = &code;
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
  return true;
}

bool Machine::call(mlir::Region &region, Data &data) {
  const Code *code = compile(region);
  if (!code)
    return false;
  write(code->arguments, data);
  if (!run(*code))
    return false;
  data = read(code->yielded);
  return true;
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
                       origin.starts_with("memref.");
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
