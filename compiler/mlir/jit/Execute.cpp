#include "compiler/mlir/jit/Execute.h"

#include "compiler/mlir/Dialect.h"
#include "compiler/mlir/IR.h"
#include "compiler/mlir/Import.h"
#include "compiler/mlir/PassRunner.h"
#include "compiler/mlir/jit/Jit.h"
#include "passes/Lowering.h"

#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {
namespace {

/// What is in a module, as far as it decides the steps.
struct Census {
  explicit Census(mlir::Operation *module);
  bool matches(llvm::StringRef triggers) const;

  llvm::SmallSetVector<mlir::OperationName, 32> operations;
  bool tensors = false;
  bool tensorArithmetic = false;
  bool fp8 = false;
  bool quantized = false;
  bool unsignedValues = false;
};

} // namespace

Census::Census(mlir::Operation *module) {
  llvm::SmallDenseSet<mlir::Type, 32> types;
  module->walk([&](mlir::Operation *operation) {
    operations.insert(operation->getName());
    if (operation->getName().getDialectNamespace() == "llvm")
      return;
    types.insert_range(operation->getResultTypes());
    for (mlir::Region &region : operation->getRegions())
      if (!region.empty())
        types.insert_range(region.getArgumentTypes());
    llvm::StringRef dialect = operation->getName().getDialectNamespace();
    if (dialect == "arith" || dialect == "math")
      tensorArithmetic |= llvm::any_of(operation->getOperandTypes(),
                                       llvm::IsaPred<mlir::TensorType>);
    if (dialect == "arith")
      fp8 |= llvm::any_of(
          llvm::concat<mlir::Value>(mlir::ValueRange(operation->getOperands()),
                                    mlir::ValueRange(operation->getResults())),
          [](mlir::Value value) { return value.getType().isFloat(8); });
  });
  for (mlir::Type type : types) {
    mlir::Type element = mlir::getElementTypeOrSelf(type);
    tensors |= llvm::isa<mlir::TensorType>(type);
    quantized |= static_cast<bool>(storageType(element));
    unsignedValues |= element.isUnsignedInteger();
  }
}

bool Census::matches(llvm::StringRef triggers) const {
  if (triggers == PassInfo::kTensors)
    return tensors;
  if (triggers == PassInfo::kTensorArithmetic)
    return tensorArithmetic;
  if (triggers == PassInfo::kFp8)
    return fp8;
  return llvm::any_of(llvm::split(triggers, ' '), [&](llvm::StringRef prefix) {
    return llvm::any_of(operations, [&](mlir::OperationName name) {
      return name.getStringRef().starts_with(prefix);
    });
  });
}

/// Gives values other element types of the same width, where `replacement`
/// answers one.
static void retype(mlir::Operation *module,
                   mlir::Type (*replacement)(mlir::Type)) {
  mlir::AttrTypeReplacer replacer;
  replacer.addReplacement([&](mlir::Type type) -> std::optional<mlir::Type> {
    if (mlir::Type other = replacement(type))
      return other;
    return std::nullopt;
  });
  replacer.addReplacement([&](mlir::DenseIntOrFPElementsAttr dense) {
    auto type = llvm::cast<mlir::ShapedType>(replacer.replace(dense.getType()));
    return type == dense.getType() ? dense
                                   : mlir::DenseElementsAttr::getFromRawBuffer(
                                         type, dense.getRawData());
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
  module->walk([](mlir::Operation *cast) {
    if (nameOf(cast) == "builtin.unrealized_conversion_cast" &&
        cast->getOperandTypes() == cast->getResultTypes()) {
      cast->replaceAllUsesWith(cast->getOperands());
      cast->erase();
    }
  });
}

static mlir::Type signless(mlir::Type type) {
  return type.isUnsignedInteger()
             ? mlir::IntegerType::get(type.getContext(),
                                      type.getIntOrFloatBitWidth())
             : nullptr;
}

/// The element type and the rank are all that a call needs.
static bool noteTypes(mlir::TypeRange types, std::vector<Type> &noted) {
  for (mlir::Type type : types) {
    auto shaped = llvm::dyn_cast<mlir::ShapedType>(type);
    std::optional<Element> element =
        shaped ? importElement(shaped.getElementType()) : std::nullopt;
    if (!element || llvm::isa<mlir::VectorType>(type))
      return false;
    noted.push_back({*element,
                     Shape(shaped.hasRank() ? shaped.getRank() : 0, kDynamic),
                     shaped.hasRank()});
  }
  return true;
}

void noteSignature(JobState &state) {
  if (state.argumentTypes.empty() && state.resultTypes.empty()) {
    const Program &program = state.job.program;
    for (ValueId id : program.body.arguments)
      state.argumentTypes.push_back(program.types[id]);
    for (ValueId id : program.body.results)
      state.resultTypes.push_back(program.types[id]);
  }
  mlir::Operation *main = entryOf(*state.module);
  if (!main || nameOf(main) != "func.func")
    return;
  auto type = llvm::cast<mlir::FunctionType>(
      main->getAttrOfType<mlir::TypeAttr>("function_type").getValue());
  std::vector<Type> arguments;
  std::vector<Type> results;
  if (noteTypes(type.getInputs(), arguments) &&
      noteTypes(type.getResults(), results)) {
    state.argumentTypes = std::move(arguments);
    state.resultTypes = std::move(results);
  }
}

static bool lowerToLLVM(JobState &state, PassRunner &passes) {
  mlir::Operation *module = *state.module;
  Census census(module);
  // TOSA operators see only storage types, and nothing below them has signs.
  if (census.quantized) {
    retype(module, storageType);
    census = Census(module);
  }
  for (const PassInfo &step : loweringSteps()) {
    if (!census.matches(step.lowers))
      continue;
    bool lowersTosa = step.lowers.starts_with("tosa.");
    if (!lowersTosa && census.matches("tosa."))
      break;
    if (!lowersTosa && census.unsignedValues)
      retype(module, signless);
    // Later passes crash on invalid IR, and TOSA's are those that leave it.
    if (!passes.run(step.text, state, Status::Unsupported) ||
        (lowersTosa && !verify(state, Status::InvalidIR)))
      return false;
    census = Census(module);
  }
  auto isLeft = [&](mlir::OperationName name) {
    llvm::StringRef text = name.getStringRef();
    return census.matches("tosa.")
               ? text.starts_with("tosa.") && !text.starts_with("tosa.const")
               : !text.starts_with("llvm.") && text != "builtin.module";
  };
  const auto *left = llvm::find_if(census.operations, isLeft);
  if (left != census.operations.end())
    return state.stop(Status::Unsupported,
                      "no stock pass lowers '" + left->getStringRef() + "'",
                      left->getStringRef());
  return verify(state, Status::InvalidIR);
}

bool execute(JobState &state, PassRunner &passes, Jit &jit) {
  state.enterStage(Stage::Jit);
  noteSignature(state);
  return lowerToLLVM(state, passes) && jit.run(state);
}

} // namespace tosafuzz
