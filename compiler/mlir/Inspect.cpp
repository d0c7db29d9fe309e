#include "compiler/mlir/Inspect.h"

#include "compiler/mlir/Dialect.h"
#include "compiler/mlir/Export.h"
#include "compiler/mlir/IR.h"
#include "compiler/mlir/Import.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {

/// The operation on a line of printed IR, in either form.
static std::string opOnLine(llvm::StringRef text, unsigned line) {
  if (line == 0)
    return "";
  while (--line != 0)
    text = text.split('\n').second;
  text = text.split('\n').first.ltrim();
  if (text.starts_with("%"))
    text = text.split("= ").second;
  llvm::StringRef name = text.ltrim('"').take_while(
      [](char c) { return llvm::isAlnum(c) || c == '.' || c == '_'; });
  return name.contains('.') ? name.str() : "";
}

/// Null if the job stops.
static mlir::OwningOpRef<mlir::ModuleOp>
readBack(JobState &state, llvm::StringRef form, llvm::StringRef bytes) {
  FirstError error(state.context);
  mlir::OwningOpRef module = parseModule(state.context, bytes);
  if (module && mlir::succeeded(mlir::verify(*module)))
    return module;
  std::string op = error.op();
  state.stop(Status::InvalidIR,
             "the " + form + " does not parse again: " + error.message,
             op.empty() ? opOnLine(bytes, error.line) : op);
  return nullptr;
}

bool checkConstants(JobState &state) {
  state.module->walk([&](mlir::Operation *operation) {
    if (!operation->hasTrait<mlir::OpTrait::ConstantLike>())
      return;
    auto dense = operation->getAttrOfType<mlir::DenseIntOrFPElementsAttr>(
        isTosa(operation) ? "values" : "value");
    if (dense && !dense.getType().hasStaticShape())
      state.stop(
          Status::InvalidIR,
          "a constant's shape is not static, so its text does not parse again",
          nameOf(operation));
    else if (dense && !fitsItsType(dense))
      state.stop(Status::InvalidIR, "a constant's data does not fit its type",
                 nameOf(operation));
  });
  return state.result.status == Status::Done;
}

bool checkReparses(JobState &state) {
  return static_cast<bool>(
      readBack(state, "custom text", customText(*state.module)));
}

/// Each node without the nodes of its regions, with the types that it defines.
static std::vector<std::pair<Node, std::vector<Type>>>
flatten(const Program &program) {
  std::vector<std::pair<Node, std::vector<Type>>> nodes;
  walk(program.body, [&](const Node &node) {
    auto &[copy, types] = nodes.emplace_back(node, std::vector<Type>());
    ValueIds defined = node.results;
    for (Graph &region : copy.regions) {
      region.nodes.clear();
      defined.append(region.arguments);
    }
    for (ValueId id : defined)
      types.push_back(program.types[id]);
  });
  return nodes;
}

/// If two modules are different programs, the first operator that differs.
/// Their text may differ harmlessly: a resource is renamed whenever it is read,
/// and the custom form leaves defaults out.
static std::optional<std::string> differenceOf(mlir::Operation *original,
                                               mlir::Operation *copy) {
  std::optional<Program> first =
      llvm::expectedToOptional(importModule(original));
  std::optional<Program> second = llvm::expectedToOptional(importModule(copy));
  if (first == second)
    return std::nullopt;
  if (first && second)
    for (auto [a, b] : llvm::zip(flatten(*first), flatten(*second)))
      if (llvm::StringRef name = nameOf(a.first.op); a != b)
        return (name.contains('.') ? "" : "tosa.") + name.str();
  return "";
}

bool checkRoundTrips(JobState &state) {
  std::string generic = genericText(*state.module);
  std::string bytecode;
  llvm::raw_string_ostream stream(bytecode);
  if (mlir::failed(mlir::writeBytecodeToFile(*state.module, stream)))
    return state.stop(Status::InvalidIR, "the bytecode cannot be written");
  std::string custom = customText(*state.module);

  std::pair<llvm::StringRef, llvm::StringRef> forms[] = {
      {"custom text", custom},
      {"generic text", generic},
      {"bytecode", bytecode}};
  for (auto [form, bytes] : forms) {
    mlir::OwningOpRef copy = readBack(state, form, bytes);
    if (!copy)
      return false;
    if (genericText(*copy) == generic)
      continue;
    if (std::optional<std::string> op = differenceOf(*state.module, *copy))
      return state.stop(Status::InvalidIR,
                        "the " + form + " reads back as another program", *op);
  }
  return true;
}

/// Whether it is a constant or a shape that only others of its kind use.
static bool isDeadData(mlir::Operation *operation) {
  bool isData = operation->hasTrait<mlir::OpTrait::ConstantLike>() ||
                (operation->getNumResults() == 1 &&
                 shapeRank(operation->getResult(0).getType()));
  return isData && llvm::all_of(operation->getUsers(), isDeadData);
}

bool checkNoTosa(JobState &state) {
  // A constant or a variable is often left only because its user is.
  auto isPassive = [](mlir::Operation *operation) {
    return operation->hasTrait<mlir::OpTrait::ConstantLike>() ||
           nameOf(operation) == "tosa.variable";
  };
  mlir::Operation *left = nullptr;
  state.module->walk<mlir::WalkOrder::PreOrder>(
      [&](mlir::Operation *operation) {
        if (isTosa(operation) && !isDeadData(operation) &&
            (!left || (isPassive(left) && !isPassive(operation))))
          left = operation;
      });
  return !left ||
         state.stop(Status::PassFailed, "'" + nameOf(left) + "' is not lowered",
                    nameOf(left));
}

static InferredType inferredType(const Program &program, ValueId value,
                                 const mlir::ShapedTypeComponents *answer) {
  InferredType inferred{value, answer == nullptr};
  if (!answer)
    return inferred;
  Type &type = inferred.type;
  mlir::Type element = answer->getElementType();
  type.element = (element ? importElement(element) : std::nullopt)
                     .value_or(program.types[value].element);
  type.ranked = answer->hasRank();
  if (!type.ranked)
    return inferred;
  for (int64_t size : answer->getDims()) {
    bool isUnknown = size == mlir::ShapedType::kDynamic;
    // A size of -1 is no size, and must not pass for an unknown one.
    inferred.failed |= size == kDynamic;
    type.shape.push_back(isUnknown ? kDynamic : size);
  }
  return inferred;
}

void inferTypes(JobState &state) {
  FirstError ignored(state.context);
  state.module->walk([&](mlir::InferShapedTypeOpInterface op) {
    const Node *node = nodeOf(op);
    if (!node || parseOp(nameOf(op)) != node->op)
      return;
    state.breadcrumbs.enterPattern("", nameOf(op));
    llvm::SmallVector<mlir::ShapedTypeComponents> answers;
    if (mlir::failed(op.inferReturnTypeComponents(
            &state.context, op.getLoc(), op->getOperands(),
            op->getDiscardableAttrDictionary(), op->getPropertiesStorage(),
            op->getRegions(), answers)))
      answers.clear();
    for (auto [i, value] : llvm::enumerate(node->results))
      state.result.inferred.push_back(
          inferredType(state.job.program, value,
                       i < answers.size() ? &answers[i] : nullptr));
  });
  state.breadcrumbs.enterPattern("", "");
}

std::vector<std::string>
findStrayAttributes(mlir::Operation *module,
                    llvm::DenseSet<mlir::StringAttr> &seen) {
  std::vector<std::string> found;
  module->walk([&](mlir::Operation *operation) {
    if (operation->getRawDictionaryAttrs().empty() || !isTosa(operation))
      return;
    for (mlir::NamedAttribute attribute : operation->getDiscardableAttrs())
      if (seen.insert(attribute.getName()).second)
        found.push_back(
            (nameOf(operation) + ": " + attribute.getName().getValue()).str());
  });
  return found;
}

/// Whether what the operation does turns on how large an operand is.
static bool decidesBySize(mlir::Operation *user) {
  llvm::StringRef name = nameOf(user);
  return name.consume_front("arith.") &&
         (name.starts_with("cmp") || name.starts_with("sh") ||
          name.starts_with("min") || name.starts_with("max"));
}

void listDecidingConstants(JobState &state) {
  constexpr size_t kMaxConstants = 32;
  std::vector<Tensor> &constants = state.result.constants;
  state.module->walk([&](mlir::arith::ConstantOp op) {
    if (constants.size() == kMaxConstants || !op.getType().isIntOrFloat() ||
        op.getType().getIntOrFloatBitWidth() > 64 ||
        llvm::none_of(op->getUsers(), decidesBySize))
      return;
    auto real = llvm::dyn_cast<mlir::FloatAttr>(op.getValue());
    Tensor constant =
        real ? Tensor::ofFloats(Element::F64, {}, {real.getValueAsDouble()})
             : Tensor::ofInts(Element::I64, {},
                              {llvm::cast<mlir::IntegerAttr>(op.getValue())
                                   .getValue()
                                   .getSExtValue()});
    if (!llvm::is_contained(constants, constant))
      constants.push_back(std::move(constant));
  });
}

} // namespace tosafuzz
