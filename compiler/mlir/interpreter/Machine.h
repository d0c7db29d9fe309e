// The interpreter's state, and the compact form that it runs.
//
// Every SSA value has one slot. A block is compiled, when it is first entered,
// into instructions that name slots, so that the body of a Linalg operation
// runs without touching the IR. Every function that returns a bool returns
// false once the run has stopped.

#pragma once

#include "compiler/mlir/interpreter/Interpreter.h"
#include "compiler/mlir/interpreter/Scalar.h"

#include "mlir/IR/AffineExpr.h"
#include "mlir/IR/Operation.h"

#include <deque>

namespace tosafuzz::interpreter {

/// A scalar, or one element of a tensor.
struct Cell {
  /// See ScalarType.
  int64_t word = 0;
  /// The operation that made it poison or left it uninitialised, if any.
  mlir::Operation *taint = nullptr;
};

using Cells = std::vector<Cell>;

struct View;

/// A row-major tensor or vector with its true shape, or a buffer. Copies share
/// their elements.
struct Array {
  Shape shape;
  std::shared_ptr<Cells> cells;
  /// Set for a buffer, all of whose copies write to the same cells.
  std::shared_ptr<const View> view;

  /// The elements, no longer shared.
  Cells &edit() {
    if (cells.use_count() > 1)
      cells = std::make_shared<Cells>(*cells);
    return *cells;
  }
};

/// What a slot holds: `array` if it has cells, otherwise `cell`.
struct Datum {
  Cell cell;
  Array array;
};
using Data = llvm::SmallVector<Datum, 4>;

using Slot = uint32_t;
using Slots = llvm::SmallVector<Slot, 4>;

class Machine;
struct Instruction;
using Handler = bool (*)(Machine &, const Instruction &);

struct Instruction {
  Handler run = nullptr;
  mlir::Operation *op = nullptr;
  /// A scalar operation's operands are padded to three with a slot that is 0.
  Slots operands;
  Slots results;
  /// For a scalar operation.
  Compute compute = nullptr;
  ScalarForm form;
  /// Whether a result is an Array, whose true shape must fit its type.
  bool makesArray = false;
};

struct Code {
  Slots arguments;
  std::vector<Instruction> instructions;
  /// The terminator's operands.
  Slots yielded;
  mlir::Operation *terminator = nullptr;
};

/// An operation that is not scalar arithmetic.
struct NamedHandler {
  llvm::StringLiteral name;
  Handler run;
};

class Machine {
public:
  Slot slotOf(mlir::Value value);
  /// References last until the next call of `slotOf` or `compile`, which
  /// running any block may make.
  Datum &operator[](Slot slot) { return slots[slot]; }
  Array &array(mlir::Value value) { return slots[slotOf(value)].array; }
  Data read(llvm::ArrayRef<Slot> from) const;
  void write(llvm::ArrayRef<Slot> to, llvm::ArrayRef<Datum> data);

  /// Null once the run has stopped.
  const Code *compile(mlir::Block &block);
  /// The same for a region that must have just one block.
  const Code *compile(mlir::Region &region);
  bool run(const Code &code);
  /// Passes `data` as the region's arguments, and leaves there what it yields.
  bool call(mlir::Region &region, Data &data);

  /// Each stops the run. `what` is a fixed wording, and `detail` varies.
  bool undefined(mlir::Operation *op, const llvm::Twine &what,
                 const llvm::Twine &detail = "");
  bool unsupported(mlir::Operation *op, const llvm::Twine &what,
                   const llvm::Twine &detail = "");
  /// Stops if a tainted cell reaches `use`, such as "a branch".
  bool requireClean(Cell cell, llvm::StringRef use,
                    const llvm::Twine &detail = "");
  /// Stops after very many iterations of loops without a fixed count.
  bool countIteration(mlir::Operation *loop);

  /// Sizes and offsets, each an attribute or a value that must be clean.
  std::optional<Shape> integers(llvm::ArrayRef<mlir::OpFoldResult> mixed);
  std::optional<Shape> integers(mlir::ValueRange values);
  /// Makes `array` a tensor of `fill`, unless the shape is negative or huge.
  bool allocate(mlir::Operation *op, const Shape &shape, Cell fill,
                Array &array);

  Interpretation outcome;
  /// Variables and ml_program globals, by their declarations.
  llvm::DenseMap<mlir::Operation *, Array> globals;
  llvm::SmallVector<mlir::Operation *> callStack;

  /// A parallel loop that is running. Times count iterations of such loops.
  struct ParallelLoop {
    mlir::Operation *op;
    uint32_t start;
    uint32_t iterationStart;
  };
  llvm::SmallVector<ParallelLoop> parallelLoops;
  uint32_t time = 0;
  /// That of the `vector.mask` around the operation that is running, if any.
  Array mask;

private:
  bool stop(Status status, mlir::Operation *op, const llvm::Twine &what,
            const llvm::Twine &detail);
  bool fitsResultTypes(const Instruction &instruction);

  std::vector<Datum> slots{1};
  llvm::DenseMap<mlir::Value, Slot> slotByValue;
  std::deque<Code> codes;
  llvm::DenseMap<mlir::Block *, const Code *> codeByBlock;
  int64_t iterations = 0;
};

/// Appends the instructions for one operation.
bool decode(Machine &machine, mlir::Operation *op,
            std::vector<Instruction> &instructions);

llvm::ArrayRef<NamedHandler> tensorHandlers();
llvm::ArrayRef<NamedHandler> controlHandlers();
llvm::ArrayRef<NamedHandler> bufferHandlers();
llvm::ArrayRef<NamedHandler> affineHandlers();
llvm::ArrayRef<NamedHandler> parallelHandlers();
llvm::ArrayRef<NamedHandler> vectorHandlers();
llvm::ArrayRef<NamedHandler> transferHandlers();
/// For an operation of Linalg; null if it is not supported.
Handler linalgHandler(mlir::Operation *op);
/// Hands a TOSA operator to the reference evaluator.
bool runTosaOperator(Machine &machine, const Instruction &instruction);

/// A scalar operation of two operands, for the reductions that name it.
struct Combiner {
  /// By the name of an operation of Arith.
  Combiner(llvm::StringRef name, ScalarType type);
  Cell operator()(Cell a, Cell b) const;

  Compute compute;
  ScalarForm form;
};

/// `values` holds the dimensions, then the symbols. Nothing for a division by a
/// number that is not positive.
std::optional<int64_t> evaluateAffine(mlir::AffineExpr expr,
                                      unsigned dimensions,
                                      llvm::ArrayRef<int64_t> values);

/// Of a scalar, or of the elements of a tensor or a `!tosa.shape`.
std::optional<ScalarType> scalarTypeOf(mlir::Type type);
/// Whether a tensor of that true shape can have the type.
bool admits(mlir::Type type, llvm::ArrayRef<int64_t> shape);
/// "[2, 3]".
std::string listOf(llvm::ArrayRef<int64_t> integers);

/// Steps to the next index in row-major order. False after the last.
inline bool advance(Shape &index, llvm::ArrayRef<int64_t> shape) {
  for (size_t axis = shape.size(); axis-- > 0; index[axis] = 0)
    if (++index[axis] < shape[axis])
      return true;
  return false;
}

/// Calls `visit` with each index in row-major order and its position, until it
/// answers false.
template <typename Visit>
bool forEachIndex(llvm::ArrayRef<int64_t> shape, Visit visit) {
  Shape index(shape.size());
  for (int64_t position = 0, count = elementCount(shape); position < count;
       ++position, advance(index, shape))
    if (!visit(std::as_const(index), position))
      return false;
  return true;
}

/// Between our tensors and arrays. Tainted elements become `standIn`.
bool loadTensor(Machine &machine, mlir::Operation *op, const Tensor &tensor,
                ScalarType type, Array &array);
Tensor toTensor(const Array &array, Element element, int standIn = 0);
/// Reads the elements of a constant.
bool loadConstant(Machine &machine, mlir::Operation *op,
                  mlir::Attribute elements, Array &array);

} // namespace tosafuzz::interpreter
