// Turns an operation into instructions, and runs those of scalar arithmetic,
// whether on scalars or on whole tensors.

#include "compiler/mlir/IR.h"
#include "compiler/mlir/interpreter/Machine.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexAttrs.h"

namespace tosafuzz::interpreter {
namespace {

namespace arith = mlir::arith;

/// Computes one element. False on undefined behaviour.
using ElementFunction = bool (*)(Machine &, const Instruction &, Cell, Cell,
                                 Cell, Cell &);

bool breaksFastMath(const ScalarForm &form, ScalarType type, int64_t word) {
  auto value = std::bit_cast<double>(word);
  return type.real && ((form.noNaNs && std::isnan(value)) ||
                       (form.noInfinities && std::isinf(value)));
}

bool computeElement(Machine &machine, const Instruction &instruction, Cell a,
                    Cell b, Cell c, Cell &result) {
  if (a.taint || b.taint || c.taint) [[unlikely]] {
    result = a.taint ? a : (b.taint ? b : c);
    return true;
  }
  const ScalarForm &form = instruction.form;
  auto [word, fault] = instruction.compute({form, a.word, b.word, c.word});
  result = {form.out.narrow(word)};
  if (fault == Fault::None && !form.noNaNs && !form.noInfinities) [[likely]]
    return true;

  if (fault == Fault::DivisionByZero)
    return machine.undefined(instruction.op, "division by zero");
  if (fault == Fault::DivisionOverflow)
    return machine.undefined(instruction.op, "signed division overflow");
  if (fault == Fault::Poison || breaksFastMath(form, form.out, result.word) ||
      breaksFastMath(form, form.in, a.word) ||
      (instruction.op->getNumOperands() > 1 &&
       instruction.op->hasTrait<mlir::OpTrait::SameOperandsAndResultType>() &&
       breaksFastMath(form, form.in, b.word)))
    result.taint = instruction.op;
  return true;
}

bool selectElement(Machine &, const Instruction &, Cell condition, Cell onTrue,
                   Cell onFalse, Cell &result) {
  result = condition.taint ? condition : (condition.word ? onTrue : onFalse);
  return true;
}

template <ElementFunction Function>
bool onScalars(Machine &machine, const Instruction &instruction) {
  const Slots &operands = instruction.operands;
  return Function(machine, instruction, machine[operands[0]].cell,
                  machine[operands[1]].cell, machine[operands[2]].cell,
                  machine[instruction.results[0]].cell);
}

template <ElementFunction Function>
bool onArrays(Machine &machine, const Instruction &instruction) {
  Data operands = machine.read(instruction.operands);
  Array result;
  for (const Datum &operand : operands) {
    if (!operand.array.cells)
      continue;
    if (result.cells && result.shape != operand.array.shape)
      return machine.undefined(instruction.op, "operand shapes disagree",
                               listOf(result.shape) + " and " +
                                   listOf(operand.array.shape));
    result = operand.array;
  }
  for (auto [index, cell] : llvm::enumerate(result.edit())) {
    auto at = [&](const Datum &operand) {
      return operand.array.cells ? (*operand.array.cells)[index] : operand.cell;
    };
    if (!Function(machine, instruction, at(operands[0]), at(operands[1]),
                  at(operands[2]), cell))
      return false;
  }
  machine[instruction.results[0]].array = std::move(result);
  return true;
}

template <ElementFunction Function>
void makeElementwise(Instruction &instruction) {
  instruction.run =
      instruction.makesArray ? onArrays<Function> : onScalars<Function>;
  instruction.operands.resize(3);
}

bool copy(Machine &machine, const Instruction &instruction) {
  machine[instruction.results[0]] = machine[instruction.operands[0]];
  return true;
}

std::string spellingOf(mlir::Attribute attribute) {
  std::string text;
  llvm::raw_string_ostream(text) << attribute;
  return text;
}

/// Everything but the result's type.
std::optional<ScalarForm> formOf(mlir::Operation *op) {
  ScalarForm form{*scalarTypeOf(op->getOperand(0).getType())};
  if (auto compare = llvm::dyn_cast<arith::CmpIOp>(op))
    form.predicate = static_cast<uint8_t>(compare.getPredicate());
  else if (auto compare = llvm::dyn_cast<arith::CmpFOp>(op))
    form.predicate = static_cast<uint8_t>(compare.getPredicate());
  else if (auto predicate =
               op->getAttrOfType<mlir::index::IndexCmpPredicateAttr>("pred"))
    form.predicate = static_cast<uint8_t>(predicate.getValue());

  if (auto flags =
          llvm::dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op)) {
    form.noSignedWrap = flags.hasNoSignedWrap();
    form.noUnsignedWrap = flags.hasNoUnsignedWrap();
  }
  if (auto flags = op->getAttrOfType<arith::FastMathFlagsAttr>("fastmath")) {
    form.noNaNs =
        bitEnumContainsAny(flags.getValue(), arith::FastMathFlags::nnan);
    form.noInfinities =
        bitEnumContainsAny(flags.getValue(), arith::FastMathFlags::ninf);
  }
  form.exact = op->getAttr("isExact") != nullptr;
  if (mlir::Attribute mode = op->getAttr("rounding_mode"))
    form.doubleRound = llvm::StringRef(spellingOf(mode)).contains("DOUBLE");
  if (auto truncate = llvm::dyn_cast<arith::TruncFOp>(op))
    if (truncate.getRoundingmode().value_or(
            arith::RoundingMode::to_nearest_even) !=
        arith::RoundingMode::to_nearest_even)
      return std::nullopt;
  return form;
}

/// One instruction for each result.
bool decodeScalar(Machine &machine, const ScalarOp &scalar, Instruction whole,
                  std::vector<Instruction> &instructions) {
  std::optional<ScalarForm> form = formOf(whole.op);
  if (!form)
    return machine.unsupported(whole.op, "a directed rounding mode");
  makeElementwise<computeElement>(whole);
  for (mlir::OpResult result : whole.op->getResults()) {
    Instruction &part = instructions.emplace_back(whole);
    part.results = {whole.results[result.getResultNumber()]};
    part.compute =
        result.getResultNumber() == 0 ? scalar.compute : scalar.computeSecond;
    part.form = *form;
    part.form.out = *scalarTypeOf(result.getType());
  }
  return true;
}

/// A constant needs no instruction: its slot is filled here, once.
bool decodeConstant(Machine &machine, const Instruction &instruction) {
  mlir::Operation *op = instruction.op;
  Datum &datum = machine[instruction.results[0]];
  mlir::Type type = op->getResult(0).getType();
  if (nameOf(op) == "ub.poison") {
    datum.cell.taint = op;
    auto tensor = llvm::dyn_cast<mlir::ShapedType>(type);
    if (tensor && !tensor.hasStaticShape())
      return machine.unsupported(op, "a dynamic shape");
    return !tensor || machine.allocate(op, Shape(tensor.getShape()), datum.cell,
                                       datum.array);
  }
  mlir::Attribute value =
      op->getAttr(nameOf(op).starts_with("tosa.") ? "values" : "value");
  if (auto integer = llvm::dyn_cast<mlir::IntegerAttr>(value))
    datum.cell.word = integer.getValue().getSExtValue();
  else if (auto real = llvm::dyn_cast<mlir::FloatAttr>(value))
    datum.cell.word = std::bit_cast<int64_t>(real.getValueAsDouble());
  else
    return loadConstant(machine, op, value, datum.array);
  return true;
}

/// Whether a cast changes nothing but signedness, quantization or static sizes.
bool keepsBits(mlir::Operation *cast) {
  if (cast->getNumOperands() != 1 || cast->getNumResults() != 1)
    return false;
  mlir::Type from = cast->getOperand(0).getType();
  mlir::Type to = cast->getResult(0).getType();
  return scalarTypeOf(from) == scalarTypeOf(to) &&
         llvm::isa<mlir::TensorType>(from) == llvm::isa<mlir::TensorType>(to) &&
         from.isIntOrIndexOrFloat() == to.isIntOrIndexOrFloat();
}

template <typename Row>
llvm::StringMap<Row> byName(std::initializer_list<llvm::ArrayRef<Row>> tables) {
  llvm::StringMap<Row> rows;
  for (llvm::ArrayRef<Row> table : tables)
    for (const Row &row : table)
      rows.try_emplace(row.name, row);
  return rows;
}

const ScalarOp *findScalarOp(llvm::StringRef name) {
  static const auto kScalars = byName({integerOps(), floatOps()});
  auto found = kScalars.find(name);
  return found == kScalars.end() ? nullptr : &found->second;
}

bool selectBuffer(Machine &machine, const Instruction &instruction) {
  Cell condition = machine[instruction.operands[0]].cell;
  machine[instruction.results[0]] =
      machine[instruction.operands[condition.word != 0 ? 1 : 2]];
  return machine.requireClean(condition, "a branch");
}

bool usesBuffers(mlir::Operation *op) {
  auto isBuffer = llvm::IsaPred<mlir::BaseMemRefType>;
  return llvm::any_of(op->getOperandTypes(), isBuffer) ||
         llvm::any_of(op->getResultTypes(), isBuffer);
}

Handler handlerFor(mlir::Operation *op) {
  static const auto kHandlers = byName(
      {tensorHandlers(), controlHandlers(), bufferHandlers(), affineHandlers(),
       parallelHandlers(), vectorHandlers(), transferHandlers()});
  llvm::StringRef name = nameOf(op);
  if (auto found = kHandlers.find(name); found != kHandlers.end())
    return found->second.run;
  if (name == "tensor.cast" || name == "quant.scast" ||
      name == "builtin.unrealized_conversion_cast")
    return keepsBits(op) && !usesBuffers(op) ? copy : nullptr;
  if (name == "arith.select")
    return selectBuffer;
  return name.starts_with("tosa.") ? runTosaOperator : linalgHandler(op);
}

} // namespace

Combiner::Combiner(llvm::StringRef name, ScalarType type) : form{type, type} {
  const ScalarOp *scalar = findScalarOp(name);
  compute = scalar ? scalar->compute : nullptr;
}

Cell Combiner::operator()(Cell a, Cell b) const {
  if (a.taint || b.taint)
    return a.taint ? a : b;
  return {form.out.narrow(compute({form, a.word, b.word, 0}).word)};
}

bool decode(Machine &machine, mlir::Operation *op,
            std::vector<Instruction> &instructions) {
  Instruction instruction{nullptr, op};
  for (mlir::Value operand : op->getOperands())
    instruction.operands.push_back(machine.slotOf(operand));
  for (mlir::Value result : op->getResults()) {
    // Every operand stems from a result or an input, so this checks them too.
    if (!scalarTypeOf(result.getType()))
      return machine.unsupported(
          op, "an unknown type",
          spellingOf(mlir::TypeAttr::get(result.getType())));
    instruction.results.push_back(machine.slotOf(result));
    instruction.makesArray |= llvm::isa<mlir::ShapedType>(result.getType());
  }

  llvm::StringRef name = nameOf(op);
  if (const ScalarOp *scalar = findScalarOp(name))
    return decodeScalar(machine, *scalar, std::move(instruction), instructions);
  if (!usesBuffers(op) &&
      llvm::is_contained({"arith.constant", "index.constant",
                          "index.bool.constant", "tosa.const",
                          "tosa.const_shape", "ub.poison"},
                         name))
    return decodeConstant(machine, instruction);

  if (name != "arith.select" || usesBuffers(op))
    instruction.run = handlerFor(op);
  else
    makeElementwise<selectElement>(instruction);
  if (!instruction.run) {
    machine.outcome = {Status::Unsupported,
                       "the interpreter does not know " + name.str(),
                       name.str()};
    return false;
  }
  instructions.push_back(std::move(instruction));
  return true;
}

} // namespace tosafuzz::interpreter
