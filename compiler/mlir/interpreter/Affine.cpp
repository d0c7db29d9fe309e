// The Affine dialect, but for its parallel loop.

#include "compiler/mlir/interpreter/Affine.h"

#include "compiler/mlir/IR.h"
#include "compiler/mlir/interpreter/Memory.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/IntegerSet.h"

namespace tosafuzz::interpreter {

std::optional<int64_t> evaluateAffine(mlir::AffineExpr expr,
                                      unsigned dimensions,
                                      llvm::ArrayRef<int64_t> values) {
  if (auto constant = llvm::dyn_cast<mlir::AffineConstantExpr>(expr))
    return constant.getValue();
  if (auto dimension = llvm::dyn_cast<mlir::AffineDimExpr>(expr))
    return values[dimension.getPosition()];
  if (auto symbol = llvm::dyn_cast<mlir::AffineSymbolExpr>(expr))
    return values[dimensions + symbol.getPosition()];
  auto binary = llvm::cast<mlir::AffineBinaryOpExpr>(expr);
  std::optional<int64_t> left =
      evaluateAffine(binary.getLHS(), dimensions, values);
  std::optional<int64_t> right =
      evaluateAffine(binary.getRHS(), dimensions, values);
  if (!left || !right)
    return std::nullopt;
  if (expr.getKind() == mlir::AffineExprKind::Add)
    return uint64_t(*left) + *right;
  if (expr.getKind() == mlir::AffineExprKind::Mul)
    return uint64_t(*left) * *right;
  if (*right <= 0)
    return std::nullopt;
  if (expr.getKind() == mlir::AffineExprKind::Mod)
    return llvm::mod(*left, *right);
  return expr.getKind() == mlir::AffineExprKind::FloorDiv
             ? llvm::divideFloorSigned(*left, *right)
             : llvm::divideCeilSigned(*left, *right);
}

std::optional<Shape> applyMap(Machine &machine, mlir::Operation *op,
                              mlir::AffineMap map, mlir::ValueRange operands) {
  std::optional<Shape> values = machine.integers(operands);
  if (!values)
    return std::nullopt;
  Shape results;
  for (mlir::AffineExpr expr : map.getResults()) {
    std::optional<int64_t> value =
        evaluateAffine(expr, map.getNumDims(), *values);
    if (!value) {
      machine.undefined(op, "a divisor is not positive");
      return std::nullopt;
    }
    results.push_back(*value);
  }
  return results;
}

namespace {

namespace affine = mlir::affine;

/// affine.apply, affine.min and affine.max.
bool affineExtreme(Machine &machine, const Instruction &instruction) {
  mlir::Operation *op = instruction.op;
  Cell &result = machine[instruction.results[0]].cell;
  Shape values;
  for (Slot slot : instruction.operands) {
    result = machine[slot].cell;
    if (result.taint)
      return true;
    values.push_back(result.word);
  }
  mlir::AffineMap map =
      op->getAttrOfType<mlir::AffineMapAttr>("map").getValue();
  Shape candidates;
  for (mlir::AffineExpr expr : map.getResults()) {
    std::optional<int64_t> value =
        evaluateAffine(expr, map.getNumDims(), values);
    if (!value)
      return machine.undefined(op, "a divisor is not positive");
    candidates.push_back(*value);
  }
  result = {nameOf(op) == "affine.min" ? *llvm::min_element(candidates)
                                       : *llvm::max_element(candidates)};
  return true;
}

bool loadElement(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<affine::AffineLoadOp>(instruction.op);
  if (instruction.makesArray)
    return machine.unsupported(op, "a buffer of vectors");
  std::optional<Shape> index =
      applyMap(machine, op, op.getMap(), op.getMapOperands());
  return index && loadAt(machine, op, machine[instruction.operands[0]].array,
                         *index, machine[instruction.results[0]].cell);
}

bool storeElement(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<affine::AffineStoreOp>(instruction.op);
  const Datum &value = machine[instruction.operands[0]];
  if (value.array.cells)
    return machine.unsupported(op, "a buffer of vectors");
  std::optional<Shape> index =
      applyMap(machine, op, op.getMap(), op.getMapOperands());
  return index && storeAt(machine, op, machine[instruction.operands[1]].array,
                          *index, value.cell);
}

bool forLoop(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<affine::AffineForOp>(instruction.op);
  std::optional<Shape> lows =
      applyMap(machine, op, op.getLowerBoundMap(), op.getLowerBoundOperands());
  std::optional<Shape> highs =
      applyMap(machine, op, op.getUpperBoundMap(), op.getUpperBoundOperands());
  if (!lows || !highs)
    return false;
  int64_t step = op.getStepAsInt();
  if (step <= 0)
    return machine.undefined(op, "a step is not positive");
  Data carried = machine.read(
      llvm::ArrayRef(instruction.operands).take_back(op.getNumResults()));
  for (int64_t at = *llvm::max_element(*lows), end = *llvm::min_element(*highs);
       at < end; at += step) {
    carried.insert(carried.begin(), Datum{{at}});
    if (!machine.call(op.getRegion(), carried))
      return false;
  }
  machine.write(instruction.results, carried);
  return true;
}

bool branch(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<affine::AffineIfOp>(instruction.op);
  mlir::IntegerSet set = op.getIntegerSet();
  std::optional<Shape> values =
      applyMap(machine, op,
               mlir::AffineMap::get(set.getNumDims(), set.getNumSymbols(),
                                    set.getConstraints(), op.getContext()),
               op.getOperands());
  if (!values)
    return false;
  bool holds = llvm::equal(*values, set.getEqFlags(),
                           [](int64_t value, bool isEquation) {
                             return isEquation ? value == 0 : value >= 0;
                           });
  mlir::Region &region = op->getRegion(holds ? 0 : 1);
  Data data;
  if (!region.empty() && !machine.call(region, data))
    return false;
  machine.write(instruction.results, data);
  return true;
}

bool delinearize(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<affine::AffineDelinearizeIndexOp>(instruction.op);
  std::optional<Shape> basis = machine.integers(op.getEffectiveBasis());
  if (!basis)
    return false;
  Cell rest = machine[instruction.operands[0]].cell;
  for (size_t axis = basis->size(); axis > 0; --axis) {
    int64_t size = (*basis)[axis - 1];
    if (size <= 0)
      return machine.undefined(op, "a divisor is not positive");
    machine[instruction.results[axis]].cell = {llvm::mod(rest.word, size),
                                               rest.taint};
    rest.word = llvm::divideFloorSigned(rest.word, size);
  }
  machine[instruction.results[0]].cell = rest;
  return true;
}

bool linearize(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<affine::AffineLinearizeIndexOp>(instruction.op);
  std::optional<Shape> basis = machine.integers(op.getEffectiveBasis());
  std::optional<Shape> index = machine.integers(op.getMultiIndex());
  if (!basis || !index)
    return false;
  int64_t linear = index->front();
  for (auto [size, at] : llvm::zip(*basis, llvm::drop_begin(*index)))
    linear = linear * size + at;
  machine[instruction.results[0]].cell = {linear};
  return true;
}

constexpr NamedHandler kHandlers[] = {
    {"affine.apply", affineExtreme},
    {"affine.delinearize_index", delinearize},
    {"affine.for", forLoop},
    {"affine.if", branch},
    {"affine.linearize_index", linearize},
    {"affine.load", loadElement},
    {"affine.max", affineExtreme},
    {"affine.min", affineExtreme},
    {"affine.store", storeElement},
};

} // namespace

llvm::ArrayRef<NamedHandler> affineHandlers() { return kHandlers; }

} // namespace tosafuzz::interpreter
