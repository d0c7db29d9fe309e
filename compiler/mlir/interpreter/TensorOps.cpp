// The Tensor dialect. Cells are moved whole, so taint follows each element.

#include "compiler/mlir/interpreter/Machine.h"
#include "compiler/mlir/interpreter/Slice.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace tosafuzz::interpreter {
namespace {

namespace tensor = mlir::tensor;

Array &resultOf(Machine &machine, const Instruction &instruction) {
  return machine[instruction.results[0]].array;
}

/// Allocates the result, whose dynamic sizes are `sizes`.
bool allocateResult(Machine &machine, const Instruction &instruction,
                    mlir::ValueRange sizes, Cell fill) {
  mlir::Operation *op = instruction.op;
  auto type = llvm::cast<mlir::RankedTensorType>(op->getResult(0).getType());
  std::optional<Shape> shape = machine.integers(
      mlir::getMixedValues(type.getShape(), sizes, op->getContext()));
  return shape &&
         machine.allocate(op, *shape, fill, resultOf(machine, instruction));
}

bool empty(Machine &machine, const Instruction &instruction) {
  return allocateResult(machine, instruction, instruction.op->getOperands(),
                        {0, instruction.op});
}

bool splat(Machine &machine, const Instruction &instruction) {
  return allocateResult(machine, instruction,
                        instruction.op->getOperands().drop_front(),
                        machine[instruction.operands[0]].cell);
}

bool fromElements(Machine &machine, const Instruction &instruction) {
  if (!allocateResult(machine, instruction, {}, {}))
    return false;
  for (auto [cell, slot] :
       llvm::zip(*resultOf(machine, instruction).cells, instruction.operands))
    cell = machine[slot].cell;
  return true;
}

/// Fills the cells of the result that `wanted` picks, by running the
/// operation's region on their indices.
bool fillFromRegion(Machine &machine, const Instruction &instruction,
                    llvm::function_ref<bool(const Shape &)> wanted) {
  const Code *body = machine.compile(instruction.op->getRegion(0));
  if (!body)
    return false;
  Array result = resultOf(machine, instruction);
  Shape index(result.shape.size());
  for (Cell &cell : *result.cells) {
    if (wanted(index)) {
      for (auto [slot, position] : llvm::zip(body->arguments, index))
        machine[slot].cell = {position};
      if (!machine.run(*body))
        return false;
      cell = machine[body->yielded[0]].cell;
    }
    advance(index, result.shape);
  }
  return true;
}

bool generate(Machine &machine, const Instruction &instruction) {
  return empty(machine, instruction) &&
         fillFromRegion(machine, instruction,
                        [](const Shape &) { return true; });
}

bool dim(Machine &machine, const Instruction &instruction) {
  const Shape &shape = machine[instruction.operands[0]].array.shape;
  Cell axis = machine[instruction.operands[1]].cell;
  if (!axis.taint && uint64_t(axis.word) >= shape.size())
    return machine.undefined(instruction.op, "an axis is out of bounds",
                             llvm::Twine(axis.word) + " of " + listOf(shape));
  machine[instruction.results[0]].cell =
      axis.taint ? axis : Cell{shape[axis.word]};
  return true;
}

bool rank(Machine &machine, const Instruction &instruction) {
  machine[instruction.results[0]].cell = {
      std::ssize(machine[instruction.operands[0]].array.shape)};
  return true;
}

/// The row-major position of an element, tainted if one of its indices is.
std::optional<Cell> locate(Machine &machine, mlir::Operation *op,
                           const Shape &shape, llvm::ArrayRef<Slot> indices) {
  uint64_t position = 0;
  bool inside = true;
  for (auto [size, slot] : llvm::zip(shape, indices)) {
    Cell index = machine[slot].cell;
    if (index.taint)
      return index;
    inside &= index.word >= 0 && index.word < size;
    position = position * size + index.word;
  }
  if (inside)
    return Cell{static_cast<int64_t>(position)};
  Shape index;
  for (Slot slot : indices)
    index.push_back(machine[slot].cell.word);
  machine.undefined(op, "an access is out of bounds",
                    listOf(index) + " of " + listOf(shape));
  return std::nullopt;
}

bool extract(Machine &machine, const Instruction &instruction) {
  llvm::ArrayRef<Slot> operands = instruction.operands;
  const Array &source = machine[operands[0]].array;
  std::optional<Cell> at =
      locate(machine, instruction.op, source.shape, operands.drop_front());
  if (at)
    machine[instruction.results[0]].cell =
        at->taint ? *at : (*source.cells)[at->word];
  return at.has_value();
}

bool insert(Machine &machine, const Instruction &instruction) {
  llvm::ArrayRef<Slot> operands = instruction.operands;
  Array &result = resultOf(machine, instruction) = machine[operands[1]].array;
  std::optional<Cell> at =
      locate(machine, instruction.op, result.shape, operands.drop_front(2));
  if (!at || !machine.requireClean(*at, "a size or an offset"))
    return false;
  result.edit()[at->word] = machine[operands[0]].cell;
  return true;
}

bool disagree(Machine &machine, mlir::Operation *op, const Shape &first,
              const Shape &second) {
  return machine.undefined(op, "operand shapes disagree",
                           listOf(first) + " and " + listOf(second));
}

bool extractSlice(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<tensor::ExtractSliceOp>(instruction.op);
  Array source = machine.array(op.getSource());
  std::optional<Slice> slice = sliceOf(machine, op, source.shape);
  Array &result = resultOf(machine, instruction);
  if (!slice || !machine.allocate(op, slice->sizesWithout(op.getDroppedDims()),
                                  {}, result))
    return false;
  slice->forEach(source.shape, [&](int64_t to, int64_t from) {
    (*result.cells)[to] = (*source.cells)[from];
  });
  return true;
}

bool insertSlice(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<tensor::InsertSliceOp>(instruction.op);
  Array source = machine.array(op.getSource());
  Array whole = machine.array(op.getDest());
  std::optional<Slice> slice = sliceOf(machine, op, whole.shape);
  if (!slice)
    return false;
  if (slice->sizesWithout(op.getDroppedDims()) != source.shape)
    return disagree(machine, op, source.shape, slice->sizes);
  slice->paste(source, whole);
  resultOf(machine, instruction) = std::move(whole);
  return true;
}

bool pad(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<tensor::PadOp>(instruction.op);
  Array source = machine.array(op.getSource());
  std::optional<Shape> low = machine.integers(op.getMixedLowPad());
  std::optional<Shape> high = machine.integers(op.getMixedHighPad());
  if (!low || !high)
    return false;
  Shape shape = source.shape;
  for (auto [size, before, after] : llvm::zip(shape, *low, *high)) {
    if (before < 0 || after < 0)
      return machine.undefined(op, "negative padding",
                               listOf(*low) + " and " + listOf(*high));
    if (llvm::AddOverflow(size, before, size) ||
        llvm::AddOverflow(size, after, size))
      return machine.unsupported(op, "too large a tensor");
  }
  Array &result = resultOf(machine, instruction);
  if (!machine.allocate(op, shape, {}, result))
    return false;
  Slice{*low, source.shape, Shape(shape.size(), 1)}.paste(source, result);
  return fillFromRegion(machine, instruction, [&](const Shape &index) {
    for (auto [at, before, size] : llvm::zip(index, *low, source.shape))
      if (at < before || at >= before + size)
        return true;
    return false;
  });
}

bool concat(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<tensor::ConcatOp>(instruction.op);
  size_t axis = op.getDim();
  Data parts = machine.read(instruction.operands);
  Shape shape = parts[0].array.shape;
  for (const Datum &part : llvm::drop_begin(parts)) {
    Shape other = part.array.shape;
    other[axis] = shape[axis];
    if (other != shape)
      return disagree(machine, op, parts[0].array.shape, part.array.shape);
    shape[axis] += part.array.shape[axis];
  }
  Array &result = resultOf(machine, instruction);
  if (!machine.allocate(op, shape, {}, result))
    return false;
  Slice slice{Shape(shape.size(), 0), {}, Shape(shape.size(), 1)};
  for (const Datum &part : parts) {
    slice.sizes = part.array.shape;
    slice.paste(part.array, result);
    slice.offsets[axis] += slice.sizes[axis];
  }
  return true;
}

bool reshapeTo(Machine &machine, const Instruction &instruction,
               const Shape &shape) {
  const Array &source = machine[instruction.operands[0]].array;
  if (llvm::any_of(shape, [](int64_t size) { return size < 0; }) ||
      elementCount(shape) != elementCount(source.shape))
    return disagree(machine, instruction.op, source.shape, shape);
  resultOf(machine, instruction) = {shape, source.cells};
  return true;
}

Shape collapsed(llvm::ArrayRef<int64_t> shape,
                llvm::ArrayRef<mlir::ReassociationIndices> groups) {
  Shape result;
  for (const mlir::ReassociationIndices &group : groups)
    result.push_back(elementCount(shape.slice(group.front(), group.size())));
  return result;
}

bool collapseShape(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<tensor::CollapseShapeOp>(instruction.op);
  return reshapeTo(machine, instruction,
                   collapsed(machine.array(op.getSrc()).shape,
                             op.getReassociationIndices()));
}

bool expandShape(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<tensor::ExpandShapeOp>(instruction.op);
  std::optional<Shape> shape = machine.integers(op.getMixedOutputShape());
  if (!shape || !reshapeTo(machine, instruction, *shape))
    return false;
  const Shape &source = machine.array(op.getSrc()).shape;
  // The reassociation must take the result's type to the operand's, and only an
  // axis of size 1 can vanish.
  if (source.empty() && !op.getResultType().hasStaticShape())
    return machine.undefined(op, "an axis of unknown size is in no group");
  return collapsed(*shape, op.getReassociationIndices()) == source ||
         disagree(machine, op, source, *shape);
}

bool reshape(Machine &machine, const Instruction &instruction) {
  Shape shape;
  for (Cell size : *machine[instruction.operands[1]].array.cells) {
    if (!machine.requireClean(size, "a size or an offset"))
      return false;
    shape.push_back(size.word);
  }
  return reshapeTo(machine, instruction, shape);
}

constexpr NamedHandler kHandlers[] = {
    {"memref.dim", dim},
    {"memref.rank", rank},
    {"tensor.collapse_shape", collapseShape},
    {"tensor.concat", concat},
    {"tensor.dim", dim},
    {"tensor.empty", empty},
    {"tensor.expand_shape", expandShape},
    {"tensor.extract", extract},
    {"tensor.extract_slice", extractSlice},
    {"tensor.from_elements", fromElements},
    {"tensor.generate", generate},
    {"tensor.insert", insert},
    {"tensor.insert_slice", insertSlice},
    {"tensor.pad", pad},
    {"tensor.rank", rank},
    {"tensor.reshape", reshape},
    {"tensor.splat", splat},
};

} // namespace

llvm::ArrayRef<NamedHandler> tensorHandlers() { return kHandlers; }

} // namespace tosafuzz::interpreter
