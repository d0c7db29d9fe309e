// The operations of the Vector dialect that touch no memory.

#include "compiler/mlir/interpreter/Memory.h"
#include "compiler/mlir/interpreter/Slice.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

namespace tosafuzz::interpreter {
namespace {

namespace vector = mlir::vector;

/// An operand, with a scalar as an array of rank 0.
Array operandOf(Machine &machine, const Instruction &instruction,
                size_t index = 0) {
  const Datum &datum = machine[instruction.operands[index]];
  return datum.array.cells ? datum.array
                           : Array{{}, std::make_shared<Cells>(1, datum.cell)};
}

Shape resultShape(const Instruction &instruction) {
  auto type =
      llvm::dyn_cast<mlir::VectorType>(instruction.op->getResult(0).getType());
  return type ? Shape(type.getShape()) : Shape();
}

bool give(Machine &machine, const Instruction &instruction, Array result) {
  Datum &datum = machine[instruction.results[0]];
  if (instruction.makesArray)
    datum.array = std::move(result);
  else
    datum.cell = result.cells->front();
  return true;
}

/// Gives the result whose elements `cellAt` makes of their indices.
template <typename CellAt>
bool tabulate(Machine &machine, const Instruction &instruction, CellAt cellAt) {
  Array result;
  return machine.allocate(instruction.op, resultShape(instruction), {},
                          result) &&
         forEachIndex(result.shape,
                      [&](const Shape &index, int64_t lane) {
                        (*result.cells)[lane] = cellAt(index, lane);
                        return true;
                      }) &&
         give(machine, instruction, std::move(result));
}

Cell &at(const Array &array, llvm::ArrayRef<int64_t> index) {
  int64_t position = 0;
  for (auto [each, size] : llvm::zip(index, array.shape))
    position = position * size + each;
  return (*array.cells)[position];
}

Shape integersOf(mlir::ArrayAttr list) {
  return llvm::map_to_vector<6>(
      list.getAsRange<mlir::IntegerAttr>(),
      [](mlir::IntegerAttr entry) { return entry.getInt(); });
}

bool broadcast(Machine &machine, const Instruction &instruction) {
  Array source = operandOf(machine, instruction);
  return tabulate(machine, instruction, [&](const Shape &index, int64_t) {
    Shape from(llvm::ArrayRef(index).take_back(source.shape.size()));
    for (auto [each, size] : llvm::zip(from, source.shape))
      each %= size;
    return at(source, from);
  });
}

bool transpose(Machine &machine, const Instruction &instruction) {
  Array source = operandOf(machine, instruction);
  llvm::ArrayRef<int64_t> order =
      llvm::cast<vector::TransposeOp>(instruction.op).getPermutation();
  return tabulate(machine, instruction, [&](const Shape &index, int64_t) {
    Shape from(index.size());
    for (auto [each, axis] : llvm::zip(index, order))
      from[axis] = each;
    return at(source, from);
  });
}

bool shapeCast(Machine &machine, const Instruction &instruction) {
  return give(
      machine, instruction,
      {resultShape(instruction), operandOf(machine, instruction).cells});
}

/// The first lane of the part at a position, or -1 if that is out of bounds,
/// which gives poison.
std::optional<int64_t> firstLane(Machine &machine, const Array &whole,
                                 llvm::ArrayRef<mlir::OpFoldResult> position) {
  std::optional<Shape> index = machine.integers(position);
  if (!index)
    return std::nullopt;
  index->resize(whole.shape.size());
  return isInBounds(*index, whole.shape)
             ? &at(whole, *index) - whole.cells->data()
             : -1;
}

bool extract(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<vector::ExtractOp>(instruction.op);
  Array source = operandOf(machine, instruction);
  std::optional<int64_t> first =
      firstLane(machine, source, op.getMixedPosition());
  return first &&
         tabulate(machine, instruction, [&](const Shape &, int64_t lane) {
           return *first < 0 ? Cell{0, op} : (*source.cells)[*first + lane];
         });
}

bool insert(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<vector::InsertOp>(instruction.op);
  Array whole = operandOf(machine, instruction, 1);
  std::optional<int64_t> first =
      firstLane(machine, whole, op.getMixedPosition());
  if (!first)
    return false;
  if (*first < 0)
    llvm::fill(whole.edit(), Cell{0, op});
  else
    llvm::copy(*operandOf(machine, instruction).cells,
               whole.edit().begin() + *first);
  return give(machine, instruction, std::move(whole));
}

bool extractSlice(Machine &machine, const Instruction &instruction) {
  Array source = operandOf(machine, instruction);
  Shape offsets = integersOf(
      llvm::cast<vector::ExtractStridedSliceOp>(instruction.op).getOffsets());
  return tabulate(machine, instruction, [&](Shape index, int64_t) {
    for (auto [each, offset] : llvm::zip(index, offsets))
      each += offset;
    return at(source, index);
  });
}

bool insertSlice(Machine &machine, const Instruction &instruction) {
  Array part = operandOf(machine, instruction),
        whole = operandOf(machine, instruction, 1);
  Slice slice{
      integersOf(llvm::cast<vector::InsertStridedSliceOp>(instruction.op)
                     .getOffsets()),
      part.shape, Shape(whole.shape.size(), 1)};
  slice.sizes.insert(slice.sizes.begin(),
                     whole.shape.size() - part.shape.size(), 1);
  slice.paste(part, whole);
  return give(machine, instruction, std::move(whole));
}

bool shuffle(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<vector::ShuffleOp>(instruction.op);
  Cells both = *operandOf(machine, instruction).cells;
  llvm::append_range(both, *operandOf(machine, instruction, 1).cells);
  int64_t row =
      elementCount(resultShape(instruction)) / std::ssize(op.getMask());
  return tabulate(machine, instruction, [&](const Shape &index, int64_t lane) {
    int64_t from = op.getMask()[index[0]];
    return from < 0 ? Cell{0, op} : both[from * row + lane % row];
  });
}

bool fromElements(Machine &machine, const Instruction &instruction) {
  return tabulate(machine, instruction, [&](const Shape &, int64_t lane) {
    return machine[instruction.operands[lane]].cell;
  });
}

bool toElements(Machine &machine, const Instruction &instruction) {
  Array source = operandOf(machine, instruction);
  for (auto [slot, cell] : llvm::zip(instruction.results, *source.cells))
    machine[slot].cell = cell;
  return true;
}

bool step(Machine &machine, const Instruction &instruction) {
  return tabulate(machine, instruction,
                  [](const Shape &, int64_t lane) { return Cell{lane}; });
}

bool makeMask(Machine &machine, const Instruction &instruction) {
  auto constant = llvm::dyn_cast<vector::ConstantMaskOp>(instruction.op);
  std::optional<Shape> sizes =
      constant ? Shape(constant.getMaskDimSizes())
               : machine.integers(instruction.op->getOperands());
  return sizes && tabulate(machine, instruction, [&](Shape index, int64_t) {
           index.resize(sizes->size());
           return Cell{isInBounds(index, *sizes) ? -1 : 0};
         });
}

bool masked(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<vector::MaskOp>(instruction.op);
  Array mask = operandOf(machine, instruction);
  Data data;
  if (llvm::SaveAndRestore inside(machine.mask, mask);
      !machine.call(op.getMaskRegion(), data))
    return false;
  if (op.hasPassthru())
    for (auto [cell, on, other] :
         llvm::zip(data[0].array.edit(), *mask.cells,
                   *machine.array(op.getPassthru()).cells))
      cell = on.word != 0 ? cell : other;
  machine.write(instruction.results, data);
  return true;
}

Combiner combinerFor(vector::CombiningKind kind, ScalarType type) {
  using enum vector::CombiningKind;
  std::string name = "arith." + stringifyCombiningKind(kind).str();
  if (llvm::is_contained({ADD, MUL, AND, OR, XOR}, kind))
    name += type.real ? "f" : "i";
  return {name, type};
}

/// Adds a term to a sum, unless the mask around the operation leaves it out.
void accumulate(const Machine &machine, const Combiner &combine, int64_t lane,
                Cell term, Cell &sum) {
  Cell on = machine.mask.cells ? (*machine.mask.cells)[lane] : Cell{1};
  if (on.taint || on.word != 0)
    sum = on.taint ? on : combine(sum, term);
}

ScalarType resultType(const Instruction &instruction) {
  return *scalarTypeOf(instruction.op->getResult(0).getType());
}

bool multiReduction(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<vector::MultiDimReductionOp>(instruction.op);
  Array source = operandOf(machine, instruction),
        sums = operandOf(machine, instruction, 1);
  sums.edit();
  Combiner combine = combinerFor(op.getKind(), resultType(instruction));
  forEachIndex(source.shape, [&](const Shape &index, int64_t lane) {
    Shape kept;
    for (auto [axis, each] : llvm::enumerate(index))
      if (!op.isReducedDim(axis))
        kept.push_back(each);
    accumulate(machine, combine, lane, (*source.cells)[lane], at(sums, kept));
    return true;
  });
  return give(machine, instruction, std::move(sums));
}

bool reduction(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<vector::ReductionOp>(instruction.op);
  if (!op.getAcc() && machine.mask.cells)
    return machine.unsupported(op, "a mask without an accumulator");
  Array source = operandOf(machine, instruction);
  Combiner combine = combinerFor(op.getKind(), resultType(instruction));
  Cell sum = op.getAcc() ? machine[instruction.operands[1]].cell
                         : source.cells->front();
  for (size_t lane = op.getAcc() ? 0 : 1; lane < source.cells->size(); ++lane)
    accumulate(machine, combine, lane, (*source.cells)[lane], sum);
  machine[instruction.results[0]].cell = sum;
  return true;
}

bool contract(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<vector::ContractionOp>(instruction.op);
  std::array arrays{operandOf(machine, instruction),
                    operandOf(machine, instruction, 1),
                    operandOf(machine, instruction, 2)};
  arrays[2].edit();
  Combiner multiply =
      combinerFor(vector::CombiningKind::MUL, resultType(instruction));
  Combiner combine = combinerFor(op.getKind(), resultType(instruction));
  llvm::SmallVector<int64_t> loops;
  op.getIterationBounds(loops);
  auto maps = op.getIndexingMapsArray();
  forEachIndex(loops, [&](const Shape &point, int64_t lane) {
    auto cell = [&](size_t operand) -> Cell & {
      Shape index;
      for (mlir::AffineExpr expr : maps[operand].getResults())
        index.push_back(*evaluateAffine(expr, point.size(), point));
      return at(arrays[operand], index);
    };
    accumulate(machine, combine, lane, multiply(cell(0), cell(1)), cell(2));
    return true;
  });
  return give(machine, instruction, std::move(arrays[2]));
}

bool outerProduct(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<vector::OuterProductOp>(instruction.op);
  Array left = operandOf(machine, instruction),
        right = operandOf(machine, instruction, 1);
  Combiner multiply =
      combinerFor(vector::CombiningKind::MUL, resultType(instruction));
  Combiner combine = combinerFor(op.getKind(), resultType(instruction));
  return tabulate(machine, instruction, [&](const Shape &index, int64_t lane) {
    Cell product = multiply(at(left, index),
                            at(right, llvm::ArrayRef(index).drop_front()));
    if (!op.getAcc())
      return product;
    Cell sum = (*machine.array(op.getAcc()).cells)[lane];
    accumulate(machine, combine, lane, product, sum);
    return sum;
  });
}

constexpr NamedHandler kHandlers[] = {
    {"vector.broadcast", broadcast},
    {"vector.constant_mask", makeMask},
    {"vector.contract", contract},
    {"vector.create_mask", makeMask},
    {"vector.extract", extract},
    {"vector.extract_strided_slice", extractSlice},
    {"vector.from_elements", fromElements},
    {"vector.insert", insert},
    {"vector.insert_strided_slice", insertSlice},
    {"vector.mask", masked},
    {"vector.multi_reduction", multiReduction},
    {"vector.outerproduct", outerProduct},
    {"vector.reduction", reduction},
    {"vector.shape_cast", shapeCast},
    {"vector.shuffle", shuffle},
    {"vector.step", step},
    {"vector.to_elements", toElements},
    {"vector.transpose", transpose},
};

} // namespace

llvm::ArrayRef<NamedHandler> vectorHandlers() { return kHandlers; }

} // namespace tosafuzz::interpreter
