// The interpreter's boundary: tensors in and out, for the entry function, for
// constants and for the TOSA operators that the reference evaluator computes.

#include "compiler/mlir/interpreter/Interpreter.h"

#include "compiler/mlir/IR.h"
#include "compiler/mlir/Import.h"
#include "compiler/mlir/interpreter/Machine.h"
#include "compiler/mlir/interpreter/Memory.h"
#include "tosa/eval/Evaluator.h"

namespace tosafuzz {
namespace interpreter {

/// Also of a `!tosa.shape`.
static std::optional<Element> elementOf(mlir::Type type) {
  if (auto buffer = llvm::dyn_cast<mlir::MemRefType>(type))
    type =
        mlir::RankedTensorType::get(buffer.getShape(), buffer.getElementType());
  std::optional<Type> imported = llvm::expectedToOptional(importType(type));
  return imported ? std::optional(imported->element) : std::nullopt;
}

std::optional<ScalarType> scalarTypeOf(mlir::Type type) {
  mlir::Type scalar = type;
  while (auto shaped = llvm::dyn_cast<mlir::ShapedType>(scalar))
    scalar = shaped.getElementType();
  if (auto vector = llvm::dyn_cast<mlir::VectorType>(type);
      vector && vector.isScalable())
    return std::nullopt;
  if (auto integer = llvm::dyn_cast<mlir::IntegerType>(scalar)) {
    unsigned width = integer.getWidth();
    return width >= 1 && width <= 64 ? std::optional(ScalarType{width})
                                     : std::nullopt;
  }
  std::optional<Element> element = importElement(scalar);
  if (!element)
    element = elementOf(type);
  if (!element)
    return std::nullopt;
  return ScalarType{bitWidth(*element),
                    isFloat(*element) ? element : std::nullopt};
}

bool admits(mlir::Type type, llvm::ArrayRef<int64_t> shape) {
  auto ranked = llvm::dyn_cast<mlir::ShapedType>(type);
  return !ranked || !ranked.hasRank() ||
         llvm::equal(ranked.getShape(), shape,
                     [](int64_t declared, int64_t actual) {
                       return mlir::ShapedType::isDynamic(declared) ||
                              declared == actual;
                     });
}

bool loadTensor(Machine &machine, mlir::Operation *op, const Tensor &tensor,
                ScalarType type, Array &array) {
  if (isFloat(tensor.element()) != type.real.has_value())
    return machine.unsupported(op, "values of another type than declared");
  if (!machine.allocate(op, tensor.shape(), {}, array))
    return false;
  for (auto [index, cell] : llvm::enumerate(*array.cells))
    cell.word = type.narrow(tensor.intAt(index));
  return true;
}

Tensor toTensor(const Array &array, Element element, int standIn) {
  int64_t replacement =
      isFloat(element) ? std::bit_cast<int64_t>(double(standIn)) : standIn;
  std::vector<int64_t> words;
  words.reserve(array.cells->size());
  for (Cell cell : *array.cells)
    words.push_back(cell.taint ? replacement : cell.word);
  return isFloat(element)
             ? Tensor::ofWords(element, array.shape, std::move(words))
             : Tensor::ofInts(element, array.shape, std::move(words));
}

bool loadConstant(Machine &machine, mlir::Operation *op,
                  mlir::Attribute elements, Array &array) {
  auto typed = llvm::dyn_cast<mlir::ElementsAttr>(elements);
  std::optional<ScalarType> type =
      typed ? scalarTypeOf(typed.getType()) : std::nullopt;
  if (!type)
    return machine.unsupported(op, "an unknown kind of constant");
  if (auto dense = llvm::dyn_cast<mlir::DenseElementsAttr>(elements);
      dense && llvm::isa<mlir::VectorType>(dense.getType()))
    return loadConstant(
        machine, op,
        dense.reshape(mlir::RankedTensorType::get(dense.getType().getShape(),
                                                  dense.getElementType())),
        array);
  // A Tensor holds only TOSA's own integer widths.
  if (auto integers = llvm::dyn_cast<mlir::DenseIntElementsAttr>(elements);
      integers && !importElement(typed.getElementType())) {
    if (!machine.allocate(op, Shape(integers.getType().getShape()), {}, array))
      return false;
    for (auto [cell, integer] : llvm::zip(*array.cells, integers))
      cell.word = integer.getSExtValue();
    return true;
  }
  llvm::Expected<Tensor> tensor = importTensor(elements);
  if (!tensor)
    return machine.unsupported(op, "an unreadable constant",
                               llvm::toString(tensor.takeError()));
  return loadTensor(machine, op, *tensor, *type, array);
}

static bool stopFor(Machine &machine, mlir::Operation *op, const Stop &stop) {
  const Rule *rule = stop.violation.rule;
  if (!rule || rule->kind == RuleKind::Type || rule->kind == RuleKind::Level)
    return machine.unsupported(op, "no reference result", stop.message);
  return machine.undefined(op, "the rule " + rule->name + " is broken",
                           stop.message);
}

static Cell firstTainted(llvm::ArrayRef<Datum> data) {
  for (const Datum &datum : data)
    for (Cell cell : *datum.array.cells)
      if (cell.taint)
        return cell;
  return {};
}

/// The evaluator knows nothing of taint. Where an operand has some, it runs
/// with two different stand-ins, and the elements that differ are tainted.
bool runTosaOperator(Machine &machine, const Instruction &instruction) {
  mlir::Operation *op = instruction.op;
  llvm::Expected<Program> program = importOperation(op);
  if (!program)
    return machine.unsupported(op, "no reference result",
                               llvm::toString(program.takeError()));
  Data operands = machine.read(instruction.operands);
  mlir::Operation *taint = firstTainted(operands).taint;

  for (int standIn = 0; standIn <= (taint ? 1 : 0); ++standIn) {
    std::vector<Tensor> inputs;
    for (auto [id, operand] : llvm::zip(program->body.arguments, operands))
      inputs.push_back(
          toTensor(operand.array, program->types[id].element, standIn));
    Evaluation evaluation = evaluate(*program, inputs, {.nominal = true});
    if (evaluation.stop)
      return taint ? machine.unsupported(op, "an undefined operand")
                   : stopFor(machine, op, *evaluation.stop);

    for (auto [type, slot, allowed] : llvm::zip(
             op->getResultTypes(), instruction.results, evaluation.results)) {
      Array fresh;
      if (!loadTensor(machine, op, allowed.representative(),
                      *scalarTypeOf(type), fresh))
        return false;
      if (standIn != 0)
        for (auto [cell, old] :
             llvm::zip(*fresh.cells, *machine[slot].array.cells))
          cell.taint = cell.word == old.word ? nullptr : taint;
      machine[slot].array = std::move(fresh);
    }
  }
  return true;
}

static bool passInput(Machine &machine, mlir::Operation *entry, mlir::Type type,
                      const Tensor &input, Array &array) {
  if (!elementOf(type) || !admits(type, input.shape()))
    return machine.unsupported(entry, "the inputs do not fit the arguments");
  if (!loadTensor(machine, entry, input, *scalarTypeOf(type), array))
    return false;
  if (llvm::isa<mlir::MemRefType>(type))
    array = asBuffer(std::move(array), Storage::Owner::Caller);
  return admitsLayout(type, array) ||
         machine.unsupported(entry, "an argument has a layout");
}

/// A buffer that the function is to leave a result in.
static bool passOutput(Machine &machine, mlir::Operation *entry,
                       mlir::Type type, Array &array) {
  auto buffer = llvm::dyn_cast<mlir::MemRefType>(type);
  if (!buffer || !buffer.hasStaticShape())
    return machine.unsupported(entry, "the inputs do not fit the arguments");
  if (!machine.allocate(entry, Shape(buffer.getShape()), {0, entry}, array))
    return false;
  array = asBuffer(std::move(array), Storage::Owner::Caller);
  return admitsLayout(type, array) ||
         machine.unsupported(entry, "an argument has a layout");
}

static bool receiveResult(Machine &machine, mlir::Operation *entry,
                          mlir::Type type, Array result) {
  std::optional<Element> element = elementOf(type);
  if (!element)
    return machine.unsupported(entry, "a result is not a TOSA tensor");
  if (result.view && result.view->storage->owner == Storage::Owner::Stack)
    return machine.undefined(entry, "memory of the stack is returned");
  if (result.view && !snapshot(machine, entry, result, result))
    return false;
  std::vector<Tensor> &results = machine.outcome.results;
  for (auto [index, cell] : llvm::enumerate(*result.cells))
    if (cell.taint)
      return machine.requireClean(cell, "a result",
                                  "element " + llvm::Twine(index) +
                                      " of result " +
                                      llvm::Twine(results.size()));
  results.push_back(toTensor(result, *element));
  return true;
}

static bool runEntry(Machine &machine, mlir::Operation *entry,
                     llvm::ArrayRef<Tensor> inputs) {
  if (nameOf(entry) != "func.func" || entry->getRegion(0).empty())
    return machine.unsupported(entry, "an unknown kind of entry function");
  auto signature = llvm::cast<mlir::FunctionType>(
      entry->getAttrOfType<mlir::TypeAttr>("function_type").getValue());
  // A function that returns nothing may take buffers for its results.
  bool hasOutputs = signature.getNumResults() == 0 &&
                    signature.getNumInputs() > inputs.size();
  if (signature.getNumInputs() != inputs.size() && !hasOutputs)
    return machine.unsupported(entry, "the inputs do not fit the arguments");
  Data data(signature.getNumInputs());
  for (auto [index, type, datum] : llvm::enumerate(signature.getInputs(), data))
    if (!(index < inputs.size()
              ? passInput(machine, entry, type, inputs[index], datum.array)
              : passOutput(machine, entry, type, datum.array)))
      return false;
  Data outputs(llvm::ArrayRef(data).drop_front(inputs.size()));

  machine.callStack.push_back(entry);
  if (!machine.call(entry->getRegion(0), data))
    return false;
  for (auto [type, result] :
       llvm::zip(hasOutputs ? signature.getInputs().drop_front(inputs.size())
                            : signature.getResults(),
                 hasOutputs ? outputs : data))
    if (!receiveResult(machine, entry, type, result.array))
      return false;
  return true;
}

} // namespace interpreter

Interpretation interpret(mlir::Operation *module,
                         llvm::ArrayRef<Tensor> inputs) {
  mlir::Operation *entry = entryOf(module);
  if (!entry)
    return {Status::Unsupported, "the module has no function @main"};
  interpreter::Machine machine;
  runEntry(machine, entry, inputs);
  return std::move(machine.outcome);
}

} // namespace tosafuzz
