#include "compiler/mlir/reader/Function.h"

#include "compiler/mlir/Dialect.h"
#include "compiler/mlir/Export.h"
#include "compiler/mlir/IR.h"
#include "compiler/mlir/Import.h"
#include "compiler/mlir/Importer.h"
#include "compiler/mlir/reader/OldSyntax.h"
#include "support/Random.h"

#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"

#include "tosa/spec/Legality.h"
#include <cmath>

namespace tosafuzz {
namespace {

class FunctionReader {
public:
  FunctionReader(mlir::Operation *function, llvm::StringRef file, uint64_t seed,
                 UnusualRows unusualRows)
      : function(function), file(file), seed(seed), unusualRows(unusualRows) {
    importer.replaceElided =
        std::bind_front(&FunctionReader::replaceElided, this);
  }

  Source read();

private:
  llvm::Error readProgram();
  llvm::Error readVariables();
  llvm::Error readArguments(mlir::Block &block);
  llvm::Error readOperations(mlir::Block &block);
  llvm::Error readResults(mlir::Block &block);
  llvm::Error addOperation(mlir::Operation *operation);
  llvm::Error cutOut(mlir::Operation *operation, llvm::Error cause);
  llvm::Error inlineCall(mlir::Operation *call, mlir::Region &body);
  void addFurtherResults();

  llvm::Expected<std::optional<Tensor>> givenValue(llvm::StringRef list,
                                                   unsigned index,
                                                   llvm::StringRef name,
                                                   const Type &type);
  Tensor replaceElided(mlir::Operation *operation, const Type &type);
  void warnOfAttributes(mlir::Operation *operation);
  void warn(mlir::Operation *operation, const llvm::Twine &message);

  mlir::Operation *function;
  llvm::StringRef file;
  uint64_t seed;
  UnusualRows unusualRows;
  Source source;
  Importer importer;
  Graph &body = importer.program.body;

  /// The values that go into what was cut out.
  llvm::SetVector<ValueId> handedOver;
  /// The first operation that was cut out, by preference one of TOSA, and why.
  std::string firstCause;
  mlir::Operation *firstCut = nullptr;
  /// Drawn once, even for a function that is called twice.
  llvm::DenseMap<mlir::Operation *, Tensor> drawn;
};

} // namespace

std::string locationIn(llvm::StringRef file, unsigned line) {
  return line == 0 ? file.str() : (file + ":" + llvm::Twine(line)).str();
}

std::vector<mlir::Operation *> withCallees(mlir::Operation *function) {
  llvm::SetVector<mlir::Operation *, std::vector<mlir::Operation *>> functions;
  functions.insert(function);
  for (size_t i = 0; i < functions.size(); ++i)
    functions[i]->walk([&](mlir::Operation *call) {
      if (auto name = call->getAttrOfType<mlir::FlatSymbolRefAttr>("callee"))
        if (mlir::Operation *callee =
                mlir::SymbolTable::lookupNearestSymbolFrom(call, name))
          functions.insert(callee);
    });
  return functions.takeVector();
}

void FunctionReader::warn(mlir::Operation *operation,
                          const llvm::Twine &message) {
  source.warnings.push_back(
      (locationIn(file, lineOf(operation->getLoc())) + ": " + message).str());
}

void FunctionReader::warnOfAttributes(mlir::Operation *operation) {
  if (!isTosa(operation) || !operation->isRegistered())
    return;
  for (mlir::NamedAttribute attribute : operation->getDiscardableAttrs()) {
    llvm::StringRef name = attribute.getName();
    llvm::StringRef fate =
        fateOfAttribute(operation->getName().stripDialect(), name);
    warn(operation, nameOf(operation) + " does not define the attribute '" +
                        name + "', so MLIR ignores it" +
                        (fate.empty() ? "" : "; ") + fate);
  }
}

/// The integers that keep the users of a constant well defined.
static std::pair<int64_t, int64_t> rangeFor(mlir::Operation *constant,
                                            Element element) {
  for (mlir::OpOperand &use : constant->getUses()) {
    llvm::StringRef user = nameOf(use.getOwner());
    bool isSecond = use.getOperandNumber() == 1;
    if (user == "tosa.rescale" && isSecond)
      return {maxOf(element) / 2, maxOf(element)};
    if (user == "tosa.rescale" && use.getOperandNumber() == 2) {
      auto scale32 = use.getOwner()->getAttrOfType<mlir::BoolAttr>("scale32");
      return scale32 && scale32.getValue() ? std::pair(38, 40)
                                           : std::pair(22, 24);
    }
    if (user == "tosa.gather" && isSecond)
      return {0, 0};
    if (user == "tosa.intdiv" && isSecond)
      return {1, 127};
  }
  return {std::max<int64_t>(minOf(element), -127),
          std::min<int64_t>(maxOf(element), 127)};
}

Tensor FunctionReader::replaceElided(mlir::Operation *operation,
                                     const Type &type) {
  if (auto known = drawn.find(operation); known != drawn.end())
    return known->second;
  Random random(mixBits(seed, drawn.size()));
  std::vector<int64_t> words(elementCount(type.shape));
  auto [low, high] = rangeFor(operation, type.element);
  // As weights are initialised, so that values keep their scale with depth.
  double scale =
      type.shape.size() < 2 || words.empty()
          ? 1
          : std::sqrt(3.0 * double(type.shape[0]) / double(words.size()));
  for (int64_t &word : words)
    word = isFloat(type.element)
               ? std::bit_cast<int64_t>(
                     roundTo(type.element, (2 * random.unit() - 1) * scale))
               : random.between(low, high);
  warn(operation, "the values of this " + toString(type) +
                      " are elided, so they are drawn at random");
  ++source.elidedConstants;
  return drawn[operation] =
             Tensor::ofWords(type.element, type.shape, std::move(words));
}

llvm::Expected<std::optional<Tensor>>
FunctionReader::givenValue(llvm::StringRef list, unsigned index,
                           llvm::StringRef name, const Type &type) {
  auto all = function->getAttrOfType<mlir::ArrayAttr>(list);
  auto attributes = all && index < all.size()
                        ? llvm::dyn_cast<mlir::DictionaryAttr>(all[index])
                        : nullptr;
  if (!attributes)
    return std::nullopt;
  for (mlir::NamedAttribute other : attributes)
    if (other.getName().getValue().starts_with("tosafuzz.") &&
        other.getName() != name)
      warn(function, "'" + other.getName().getValue() +
                         "' means nothing here; did you mean '" + name + "'?");
  if (!attributes.contains(name))
    return std::nullopt;

  std::string what = (name + " " + llvm::Twine(index)).str();
  llvm::Expected<Tensor> tensor = importTensor(attributes.get(name));
  if (!tensor)
    return llvm::make_error<MalformedError>(what + ": " +
                                            llvm::toString(tensor.takeError()));
  Tensor stored = asStoredIn(type, *tensor);
  if (stored.element() != type.element || !type.admits(stored.shape()))
    return llvm::make_error<MalformedError>(what + " is " +
                                            toString(stored.type()) +
                                            ", which is not " + toString(type));
  return stored;
}

llvm::Error FunctionReader::readVariables() {
  llvm::StringSet<> used;
  for (mlir::Operation *part : withCallees(function))
    part->walk([&](mlir::Operation *operation) {
      if (nameOf(operation).starts_with("tosa.variable_"))
        if (auto name = operation->getAttrOfType<mlir::StringAttr>("name"))
          used.insert(name);
    });
  for (mlir::Operation &operation : *function->getBlock()) {
    auto name = operation.getAttrOfType<mlir::StringAttr>("sym_name");
    if (nameOf(&operation) != "tosa.variable")
      continue;
    llvm::Error error = importer.addVariable(&operation);
    if (error && (!name || used.contains(name)))
      return error;
    // It is no use to the evaluator, but the compiler would have seen it.
    if (llvm::errorToBool(std::move(error)))
      source.skipped.push_back(nameOf(&operation).str());
  }
  return llvm::Error::success();
}

llvm::Error FunctionReader::readArguments(mlir::Block &block) {
  importer.culprit = function;
  for (mlir::BlockArgument argument : block.getArguments()) {
    llvm::Expected<ValueId> id = importer.define(argument);
    if (!id) {
      warn(function, "argument " + llvm::Twine(argument.getArgNumber()) +
                         " is left out: " + llvm::toString(id.takeError()));
      continue;
    }
    auto input = givenValue("arg_attrs", argument.getArgNumber(),
                            kInputAttribute, importer.program.types[*id]);
    if (!input)
      return input.takeError();
    body.arguments.push_back(*id);
    source.inputs.push_back(std::move(*input));
  }
  source.declaredArguments = body.arguments.size();
  return llvm::Error::success();
}

/// Makes `to` stand for what `from` does, if that is anything.
static void alias(Importer &importer, mlir::ValueRange from,
                  mlir::ValueRange to) {
  for (auto [known, other] : llvm::zip(from, to)) {
    importer.ids.erase(other);
    if (importer.ids.contains(known))
      importer.ids.insert({other, importer.ids.lookup(known)});
  }
}

llvm::Error FunctionReader::inlineCall(mlir::Operation *call,
                                       mlir::Region &region) {
  llvm::Expected<mlir::Block *> block = importer.enter(region);
  if (!block)
    return block.takeError();
  alias(importer, call->getOperands(), (*block)->getArguments());
  if (llvm::Error error = readOperations(**block))
    return error;
  alias(importer, (*block)->back().getOperands(), call->getResults());
  importer.open.pop_back();
  return llvm::Error::success();
}

llvm::Error FunctionReader::cutOut(mlir::Operation *operation,
                                   llvm::Error cause) {
  if (cause.isA<MalformedError>() || cause.isA<LimitError>())
    return cause;
  std::string message = llvm::toString(std::move(cause));
  // A region cannot have fresh inputs, but the caller of a function can.
  if (nameOf(operation) == "func.call")
    if (auto callee =
            llvm::expectedToOptional(importer.bodyCalledBy(operation));
        callee && (*callee)->hasOneBlock())
      return inlineCall(operation, **callee);

  if (!firstCut || (!isTosa(firstCut) && isTosa(operation))) {
    firstCut = importer.culprit;
    firstCause = llvm::StringRef(message).contains(nameOf(firstCut))
                     ? message
                     : (nameOf(firstCut) + ": " + message).str();
  }
  source.skipped.push_back(nameOf(operation).str());
  operation->walk([&](mlir::Operation *inner) {
    for (mlir::Value operand : inner->getOperands())
      if (importer.ids.contains(operand) &&
          !operation->isAncestor(operand.getParentBlock()->getParentOp()))
        handedOver.insert(importer.ids.lookup(operand));
  });
  for (mlir::Value result : operation->getResults()) {
    importer.ids.erase(result);
    // A shape drawn at random would fit nothing, so its users are cut out too.
    if (result.use_empty() || shapeRank(result.getType()))
      continue;
    if (auto id = llvm::expectedToOptional(importer.define(result)))
      body.arguments.push_back(*id);
  }
  return llvm::Error::success();
}

llvm::Error FunctionReader::addOperation(mlir::Operation *operation) {
  size_t before = body.nodes.size();
  if (llvm::Error error = importer.addOperation(operation, body))
    return error;
  if (unusualRows == UnusualRows::Keep || body.nodes.size() != before + 1 ||
      !body.nodes.back().regions.empty() ||
      rowOf(importer.program, body.nodes.back()))
    return llvm::Error::success();
  body.nodes.pop_back();
  importer.culprit = operation;
  return llvm::createStringError("nothing says what it means on these types");
}

llvm::Error FunctionReader::readOperations(mlir::Block &block) {
  for (mlir::Operation &operation : llvm::drop_end(block)) {
    for (mlir::Value operand : operation.getOperands())
      if (mlir::Operation *definition = operand.getDefiningOp();
          definition && (definition->getBlock() != &block ||
                         !definition->isBeforeInBlock(&operation))) {
        importer.culprit = &operation;
        return llvm::make_error<MalformedError>(
            nameOf(&operation) + " uses a value before its definition");
      }
    if (llvm::Error cause = addOperation(&operation))
      if (llvm::Error error = cutOut(&operation, std::move(cause)))
        return error;
  }
  return llvm::Error::success();
}

llvm::Error FunctionReader::readResults(mlir::Block &block) {
  mlir::Operation &end = block.back();
  importer.culprit = &end;
  auto declared = function->getAttrOfType<mlir::TypeAttr>("function_type");
  if (!declared ||
      declared.getValue() != mlir::FunctionType::get(function->getContext(),
                                                     block.getArgumentTypes(),
                                                     end.getOperandTypes()))
    return llvm::make_error<MalformedError>(
        "what is returned does not have the types that the function declares");

  importer.culprit = function;
  for (auto [index, value] : llvm::enumerate(end.getOperands())) {
    llvm::Expected<ValueId> id = importer.use(value);
    if (!id) {
      warn(function, "result " + llvm::Twine(index) +
                         " is left out: " + llvm::toString(id.takeError()));
      continue;
    }
    auto expected = givenValue("res_attrs", index, kExpectedAttribute,
                               importer.program.types[*id]);
    if (!expected)
      return expected.takeError();
    body.results.push_back(*id);
    source.expected.push_back(std::move(*expected));
  }
  source.declaredResults = body.results.size();
  return llvm::Error::success();
}

void FunctionReader::addFurtherResults() {
  // Tests of passes often return nothing, and the operands of an operation in
  // foreign syntax are not known.
  bool keepUnused = source.declaredResults == 0 || firstCut;
  llvm::DenseSet<ValueId> used;
  walk(body, [&](const Node &node) { used.insert_range(node.operands); });
  for (const Node &node : body.nodes)
    for (ValueId id : node.results)
      if (!isConstant(node.op) &&
          importer.program.types[id].element != Element::Index &&
          (handedOver.contains(id) || (keepUnused && !used.contains(id))) &&
          !llvm::is_contained(
              llvm::ArrayRef(body.results).take_front(source.declaredResults),
              id))
        body.results.push_back(id);
}

llvm::Error FunctionReader::readProgram() {
  if (llvm::Error error = readVariables())
    return error;
  importer.culprit = function;
  llvm::Expected<mlir::Block *> block = importer.enter(function->getRegion(0));
  if (!block)
    return block.takeError();
  if (llvm::Error error = readArguments(**block))
    return error;
  if (llvm::Error error = readOperations(**block))
    return error;
  if (llvm::Error error = readResults(**block))
    return error;
  addFurtherResults();

  if (firstCut && operatorCount(importer.program) == 0) {
    importer.culprit = firstCut;
    return llvm::createStringError("nothing here can be evaluated: " +
                                   firstCause);
  }
  if (llvm::Error error = checkStructure(importer.program))
    return llvm::make_error<MalformedError>(llvm::toString(std::move(error)));
  renumber(importer.program);
  return llvm::Error::success();
}

static std::optional<Target> targetOf(mlir::Operation *function) {
  std::optional<TargetNames> names = targetAround(function);
  if (!names)
    return std::nullopt;
  Target target{0, parseLevel(names->level).value_or(Level::None),
                names->isDraft ? kSpec1_1Draft : kSpec1_0};
  for (llvm::StringRef name : names->features)
    if (std::optional<Feature> feature = parseFeature(name))
      target.features |= featuresOf({*feature});
  return target;
}

Source FunctionReader::read() {
  source.location = locationIn(file, lineOf(function->getLoc()));
  if (auto name = function->getAttrOfType<mlir::StringAttr>("sym_name"))
    source.function = name.str();
  source.target = targetOf(function);
  for (mlir::Operation *part : withCallees(function))
    part->walk<mlir::WalkOrder::PreOrder>(
        [&](mlir::Operation *operation) { warnOfAttributes(operation); });

  if (llvm::Error error = readProgram()) {
    bool isMalformed = error.isA<MalformedError>();
    return {.location = locationIn(file, lineOf(importer.culprit->getLoc())),
            .function = source.function,
            .error = llvm::toString(std::move(error)),
            .unsupported = !isMalformed};
  }
  source.inputs.resize(body.arguments.size());
  source.expected.resize(body.results.size());
  source.program = std::move(importer.program);
  return std::move(source);
}

Source readFunction(mlir::Operation *function, llvm::StringRef file,
                    uint64_t seed, UnusualRows unusualRows) {
  return FunctionReader(function, file, seed, unusualRows).read();
}

} // namespace tosafuzz
