// Every structured Linalg operation, through its indexing maps and its body,
// on tensors or on buffers; and packing.

#include "compiler/mlir/IR.h"
#include "compiler/mlir/interpreter/Machine.h"
#include "compiler/mlir/interpreter/Memory.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

namespace tosafuzz::interpreter {
namespace {

using mlir::AffineExprKind;
using mlir::linalg::LinalgOp;

/// Adds `scale` times a linear expression's factors to `factors`, whose last
/// entry is the constant term. False if the expression is not linear.
bool addFactors(mlir::AffineExpr expr, int64_t scale, Shape &factors) {
  if (auto constant = llvm::dyn_cast<mlir::AffineConstantExpr>(expr)) {
    factors.back() += scale * constant.getValue();
    return true;
  }
  if (auto dimension = llvm::dyn_cast<mlir::AffineDimExpr>(expr)) {
    factors[dimension.getPosition()] += scale;
    return true;
  }
  auto binary = llvm::cast<mlir::AffineBinaryOpExpr>(expr);
  if (expr.getKind() == AffineExprKind::Add)
    return addFactors(binary.getLHS(), scale, factors) &&
           addFactors(binary.getRHS(), scale, factors);
  auto factor = llvm::dyn_cast<mlir::AffineConstantExpr>(binary.getRHS());
  return expr.getKind() == AffineExprKind::Mul && factor &&
         addFactors(binary.getLHS(), scale * factor.getValue(), factors);
}

/// How one operand is walked.
struct Access {
  mlir::AffineMap map;
  /// A scalar operand is a rank-0 array here.
  Array array;
  /// The body's argument, if the body reads it.
  std::optional<Slot> argument;
  /// The value that the body yields for it, if it is an output.
  std::optional<Slot> yielded;

  /// For a linear map that stays in bounds, how far each loop moves through the
  /// array. Any other map is evaluated and checked at every point.
  std::optional<Shape> strides;
  int64_t position = 0;

  void findStrides(const Shape &loops) {
    Shape total(loops.size() + 1);
    total.back() = offsetOf(array);
    for (auto [expr, size, stride] :
         llvm::zip(map.getResults(), array.shape, stridesOf(array))) {
      Shape factors(total.size());
      if (!addFactors(expr, 1, factors))
        return;
      __int128 least = factors.back(), most = least;
      for (auto [factor, count] : llvm::zip(factors, loops))
        (factor < 0 ? least : most) += __int128(factor) * (count - 1);
      if (least < 0 || most >= size)
        return;
      for (auto [sum, factor] : llvm::zip(total, factors))
        sum += factor * stride;
    }
    position = total.pop_back_val();
    strides = std::move(total);
  }
};

/// One execution of a structured operation.
class LoopNest {
public:
  LoopNest(Machine &machine, const Instruction &instruction, const Code &body)
      : machine(machine), instruction(instruction), op(instruction.op),
        body(body) {}

  bool run() {
    bindOperands();
    if (!findLoops())
      return false;
    if (!llvm::is_contained(loops, 0) && !visitAllPoints())
      return false;
    for (auto [slot, access] :
         llvm::zip(instruction.results,
                   llvm::drop_begin(accesses, op.getNumDpsInputs())))
      machine[slot].array = std::move(access.array);
    return true;
  }

private:
  void bindOperands() {
    for (auto [map, slot] :
         llvm::zip(op.getIndexingMapsArray(), instruction.operands)) {
      const Datum &operand = machine[slot];
      accesses.push_back({map, operand.array});
      if (!operand.array.cells)
        accesses.back().array.cells = std::make_shared<Cells>(1, operand.cell);
    }
    for (auto [operand, argument] : llvm::zip(op.getOpOperandsMatchingBBargs(),
                                              op.getBlock()->getArguments()))
      if (!argument.use_empty())
        accesses[operand->getOperandNumber()].argument =
            machine.slotOf(argument);
    for (auto [access, slot] : llvm::zip(
             llvm::drop_begin(accesses, op.getNumDpsInputs()), body.yielded)) {
      access.yielded = slot;
      if (!access.array.view)
        access.array.edit();
    }
    op.getBlock()->walk([&](mlir::Operation *inner) {
      if (nameOf(inner) == "linalg.index" &&
          inner->getParentOfType<LinalgOp>() == op)
        indices.emplace_back(
            machine.slotOf(inner->getResult(0)),
            inner->getAttrOfType<mlir::IntegerAttr>("dim").getInt());
    });
  }

  /// Each loop runs over the axes that it alone indexes, which must agree.
  bool findLoops() {
    loops.assign(op.getNumLoops(), kDynamic);
    for (const Access &access : accesses) {
      if (access.map.getNumSymbols() != 0)
        return machine.unsupported(op, "an indexing map with symbols");
      for (auto [expr, size] :
           llvm::zip(access.map.getResults(), access.array.shape)) {
        auto loop = llvm::dyn_cast<mlir::AffineDimExpr>(expr);
        if (!loop)
          continue;
        int64_t &count = loops[loop.getPosition()];
        if (count != kDynamic && count != size)
          return machine.undefined(op, "operand shapes disagree",
                                   "loop " + llvm::Twine(loop.getPosition()) +
                                       " runs over " + llvm::Twine(count) +
                                       " and " + llvm::Twine(size));
        count = size;
      }
    }
    return !llvm::is_contained(loops, kDynamic) ||
           machine.unsupported(op, "no operand fixes a loop's count");
  }

  bool locate(Access &access, const Shape &point) {
    access.position = offsetOf(access.array);
    for (auto [expr, size, stride] :
         llvm::zip(access.map.getResults(), access.array.shape,
                   stridesOf(access.array))) {
      int64_t index = evaluateAffine(expr, point.size(), point).value_or(-1);
      if (index < 0 || index >= size)
        return machine.undefined(op, "an access is out of bounds",
                                 "iteration " + listOf(point) + " on " +
                                     listOf(access.array.shape));
      access.position += index * stride;
    }
    return true;
  }

  bool visit(const Shape &point) {
    for (Access &access : accesses) {
      if (!access.strides && !locate(access, point))
        return false;
      if (access.argument && !load(machine, op, access.array, access.position,
                                   machine[*access.argument].cell))
        return false;
    }
    for (auto [slot, loop] : indices)
      machine[slot].cell = {point[loop]};
    if (!machine.run(body))
      return false;
    return llvm::all_of(accesses, [&](const Access &access) {
      return !access.yielded ||
             store(machine, op, access.array, access.position,
                   machine[*access.yielded].cell);
    });
  }

  bool step(Shape &point) {
    for (size_t loop = loops.size(); loop-- > 0;) {
      if (loops[loop] == 1)
        continue;
      int64_t move = point[loop] + 1 < loops[loop] ? 1 : -point[loop];
      point[loop] += move;
      for (Access &access : accesses)
        if (access.strides)
          access.position += move * (*access.strides)[loop];
      if (move == 1)
        return true;
    }
    return false;
  }

  bool visitAllPoints() {
    // An operand that is neither read nor written only lends its shape.
    for (Access &access : accesses)
      if (access.argument || access.yielded)
        access.findStrides(loops);
      else
        access.strides = Shape(loops.size());
    Shape point(loops.size());
    do {
      if (!visit(point))
        return false;
    } while (step(point));
    return true;
  }

  Machine &machine;
  const Instruction &instruction;
  LinalgOp op;
  const Code &body;
  llvm::SmallVector<Access, 4> accesses;
  /// The result of each linalg.index, and its loop.
  llvm::SmallVector<std::pair<Slot, size_t>> indices;
  Shape loops;
};

bool structured(Machine &machine, const Instruction &instruction) {
  const Code *body = machine.compile(instruction.op->getRegion(0));
  return body && LoopNest(machine, instruction, *body).run();
}

/// Calls `visit` with each position of a packed tensor, and the index that it
/// has in the plain one. That is out of bounds for padding.
template <typename Op, typename Visit>
bool forEachPacked(Op op, const Shape &packed, size_t rank, Visit visit) {
  llvm::ArrayRef<int64_t> order = op.getOuterDimsPerm();
  return forEachIndex(packed, [&](const Shape &at, int64_t position) {
    Shape index(rank);
    for (size_t axis = 0; axis < rank; ++axis)
      index[order.empty() ? axis : order[axis]] = at[axis];
    for (auto [tile, axis] : llvm::enumerate(op.getInnerDimsPos()))
      index[axis] = index[axis] * packed[rank + tile] + at[rank + tile];
    return visit(index, position);
  });
}

bool pack(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<mlir::linalg::PackOp>(instruction.op);
  const Array &source = machine[instruction.operands[0]].array;
  Array &result = machine[instruction.results[0]].array =
      machine[instruction.operands[1]].array;
  Cells &cells = result.edit();
  return forEachPacked(
      op, result.shape, source.shape.size(),
      [&](const Shape &index, int64_t position) {
        if (!op.getPaddingValue() || isInBounds(index, source.shape))
          return loadAt(machine, op, source, index, cells[position]);
        cells[position] = machine[instruction.operands[2]].cell;
        return true;
      });
}

bool unpack(Machine &machine, const Instruction &instruction) {
  auto op = llvm::cast<mlir::linalg::UnPackOp>(instruction.op);
  const Array &source = machine[instruction.operands[0]].array;
  Array &result = machine[instruction.results[0]].array =
      machine[instruction.operands[1]].array;
  result.edit();
  return forEachPacked(op, source.shape, result.shape.size(),
                       [&](const Shape &index, int64_t position) {
                         return !isInBounds(index, result.shape) ||
                                storeAt(machine, op, result, index,
                                        (*source.cells)[position]);
                       });
}

} // namespace

Handler linalgHandler(mlir::Operation *op) {
  llvm::StringRef name = nameOf(op);
  if (op->getNumResults() == 1 &&
      (name == "linalg.pack" || name == "linalg.unpack"))
    return name == "linalg.pack" ? pack : unpack;
  // The loop nest sets its result.
  if (name == "linalg.index")
    return [](Machine &, const Instruction &) { return true; };
  return llvm::isa<LinalgOp>(op) ? structured : nullptr;
}

} // namespace tosafuzz::interpreter
