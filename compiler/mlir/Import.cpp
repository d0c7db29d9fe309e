#include "compiler/mlir/Import.h"

#include "compiler/mlir/Bytes.h"
#include "compiler/mlir/Dialect.h"
#include "compiler/mlir/IR.h"
#include "compiler/mlir/Importer.h"

#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace tosafuzz {

static llvm::Error malformed(const llvm::Twine &message) {
  return llvm::make_error<MalformedError>(message);
}

llvm::Expected<ValueId> Importer::define(mlir::Value value) {
  llvm::Expected<Type> type = importType(value.getType());
  if (!type)
    return type.takeError();

  return ids[value] = program.addValue(std::move(*type));
}

llvm::Expected<ValueId> Importer::use(mlir::Value value) {
  auto found = ids.find(value);
  if (found != ids.end())
    return found->second;
  if (llvm::Expected<Type> type = importType(value.getType()); !type)
    return type.takeError();
  return llvm::createStringError(
      "an operand has no definition that we can use");
}

llvm::Expected<Tensor> Importer::constantOf(mlir::Operation *operation,
                                            mlir::Attribute attribute) {
  if (!replaceElided || !isElided(attribute))
    return importTensor(attribute);
  llvm::Expected<Type> type =
      importType(llvm::cast<mlir::TypedAttr>(attribute).getType());
  if (!type)
    return type.takeError();
  if (!type->isStatic())
    return malformed("a constant needs a static shape");
  if (llvm::Error error = checkConstantSize(*type))
    return error;
  return replaceElided(operation, *type);
}

static std::optional<Shape> integersOf(mlir::Attribute attribute) {
  if (auto list = llvm::dyn_cast<mlir::DenseI64ArrayAttr>(attribute))
    return Shape(list.asArrayRef());
  if (auto list = llvm::dyn_cast<mlir::DenseI32ArrayAttr>(attribute))
    return Shape(list.asArrayRef());
  auto groups = llvm::dyn_cast<mlir::ArrayAttr>(attribute);
  if (!groups || !llvm::all_of(groups, llvm::IsaPred<mlir::ArrayAttr>))
    return std::nullopt;
  Shape sizes;
  for (auto group : groups.getAsRange<mlir::ArrayAttr>())
    sizes.push_back(static_cast<int64_t>(group.size()));
  return sizes;
}

static std::optional<Tensor> scalarOf(mlir::Attribute attribute) {
  auto integer = llvm::dyn_cast<mlir::IntegerAttr>(attribute);
  auto real = llvm::dyn_cast<mlir::FloatAttr>(attribute);
  if (!integer && !real)
    return std::nullopt;
  std::optional<Element> element =
      importElement(integer ? integer.getType() : real.getType());
  if (!element)
    return std::nullopt;
  llvm::APInt bits =
      integer ? integer.getValue() : real.getValue().bitcastToAPInt();
  return Tensor::ofWords(*element, {},
                         {fromBits(*element, bits.getZExtValue())});
}

llvm::Expected<AttrValue> Importer::valueOf(mlir::Operation *operation,
                                            Attr key,
                                            mlir::Attribute attribute) {
  switch (infoOf(key).kind) {
  case AttrKind::Flag:
    if (auto flag = llvm::dyn_cast<mlir::BoolAttr>(attribute))
      return AttrValue(flag.getValue());
    break;
  case AttrKind::Int:
    if (auto integer = llvm::dyn_cast<mlir::IntegerAttr>(attribute))
      if (std::optional<int64_t> value = integer.getValue().trySExtValue())
        return AttrValue(*value);
    break;
  case AttrKind::Ints:
    if (std::optional<Shape> list = integersOf(attribute))
      return AttrValue(std::move(*list));
    break;
  case AttrKind::Text:
    if (auto text = llvm::dyn_cast<mlir::StringAttr>(attribute))
      return AttrValue(text.str());
    if (llvm::StringRef keyword = keywordOf(attribute); !keyword.empty())
      return AttrValue(keyword.str());
    break;
  case AttrKind::Element:
    if (auto type = llvm::dyn_cast<mlir::TypeAttr>(attribute))
      if (std::optional<Element> element = importElement(type.getValue()))
        return AttrValue(*element);
    break;
  case AttrKind::Tensor:
    if (key == Attr::Values)
      return constantOf(operation, attribute);
    if (std::optional<Tensor> scalar = scalarOf(attribute))
      return AttrValue(*scalar);
    break;
  }
  return llvm::createStringError("the value of " + nameOf(operation) + "'s " +
                                 nameOf(key) + " is not supported");
}

/// MLIR adds and drops these freely, so they cannot be told from absent ones.
static bool isDefault(Attr key, mlir::Attribute attribute) {
  if (auto flag = llvm::dyn_cast<mlir::BoolAttr>(attribute))
    return key == Attr::LocalBound && !flag.getValue();
  return key == Attr::NanMode && keywordOf(attribute) == "PROPAGATE";
}

llvm::Error Importer::addAttributes(mlir::Operation *operation, Node &node) {
  bool isArith = node.op == Op::Const && !isTosa(operation);
  for (mlir::StringAttr name : operation->getName().getAttributeNames()) {
    std::optional<Attr> key = isArith ? Attr::Values : parseAttr(name);
    mlir::Attribute attribute =
        key ? operation->getInherentAttr(name).value_or(nullptr) : nullptr;
    if (!attribute || isDefault(*key, attribute))
      continue;
    llvm::Expected<AttrValue> value = valueOf(operation, *key, attribute);
    if (!value)
      return value.takeError();
    node.attrs.set(*key, std::move(*value));
    if (llvm::isa<mlir::DenseResourceElementsAttr>(attribute))
      node.attrs.set(Attr::Form, std::string("RESOURCE"));
  }
  if (isArith)
    node.attrs.set(Attr::Form, std::string("ARITH"));

  const Tensor *values = node.attrs.tensor(Attr::Values);
  if (!values || node.results.size() != 1)
    return llvm::Error::success();
  const Type &type = program.types[node.results.front()];
  // The dialect also lets one unused element stand for the empty shape.
  if (node.op == Op::ConstShape && values->shape() == Shape{1} &&
      type.shape == Shape{0})
    node.attrs.set(Attr::Values, Tensor::ofInts(values->element(), {0}, {}));
  else if (!type.quantized.empty())
    node.attrs.set(Attr::Values, asStoredIn(type, *values));
  return llvm::Error::success();
}

llvm::Expected<mlir::Region *> Importer::bodyCalledBy(mlir::Operation *call) {
  auto name = call->getAttrOfType<mlir::FlatSymbolRefAttr>("callee");
  mlir::Operation *callee =
      name ? mlir::SymbolTable::lookupNearestSymbolFrom(call, name) : nullptr;
  if (!callee || nameOf(callee) != "func.func" || callee->getNumRegions() != 1)
    return malformed("func.call does not name a function");
  if (callee->getRegion(0).empty())
    return llvm::createStringError("@" + name.getValue() + " has no body");
  if (llvm::is_contained(open, &callee->getRegion(0)))
    return llvm::createStringError("@" + name.getValue() + " is recursive");
  return &callee->getRegion(0);
}

llvm::Error Importer::addRegions(mlir::Operation *operation, Node &node) {
  llvm::SmallVector<mlir::Region *, 2> regions(
      llvm::make_pointer_range(operation->getRegions()));
  if (node.op == Op::Call) {
    llvm::Expected<mlir::Region *> body = bodyCalledBy(operation);
    if (!body)
      return body.takeError();
    regions = {*body};
  }
  for (mlir::Region *region : regions) {
    llvm::Expected<Graph> graph = importRegion(*region);
    if (!graph)
      return graph.takeError();
    node.regions.push_back(std::move(*graph));
    culprit = operation;
  }
  return llvm::Error::success();
}

/// Appends the id of each value, as `find` gives it.
template <typename Find>
static llvm::Error appendIds(mlir::ValueRange values, ValueIds &list,
                             Find find) {
  for (mlir::Value value : values) {
    llvm::Expected<ValueId> id = find(value);
    if (!id)
      return id.takeError();
    list.push_back(*id);
  }
  return llvm::Error::success();
}

llvm::Error Importer::addOperation(mlir::Operation *operation, Graph &graph) {
  culprit = operation;
  if (++visited > kMaxOperations)
    return llvm::make_error<LimitError>(
        "the program, with its calls expanded, is past the limit of " +
        llvm::Twine(kMaxOperations) + " operations");
  llvm::StringRef name = nameOf(operation);
  std::optional<Op> op = name == "arith.constant" ? Op::Const : parseOp(name);
  if (!op || !operation->isRegistered())
    return llvm::createStringError(name + " is not supported");

  Node node{*op};
  node.line = lineOf(operation->getLoc());
  if (llvm::Error error = appendIds(operation->getOperands(), node.operands,
                                    std::bind_front(&Importer::use, this)))
    return error;
  if (llvm::Error error = addRegions(operation, node))
    return error;
  if (llvm::Error error = appendIds(operation->getResults(), node.results,
                                    std::bind_front(&Importer::define, this)))
    return error;
  if (llvm::Error error = addAttributes(operation, node))
    return error;
  graph.nodes.push_back(std::move(node));
  return llvm::Error::success();
}

llvm::Expected<mlir::Block *> Importer::enter(mlir::Region &region) {
  llvm::StringRef owner = nameOf(region.getParentOp());
  if (open.size() > kMaxNesting)
    return llvm::make_error<LimitError>(
        "regions and calls are nested past the limit of " +
        llvm::Twine(kMaxNesting));
  if (region.empty() || region.front().empty())
    return malformed("a region of " + owner + " is empty");
  if (!region.hasOneBlock())
    return llvm::createStringError(owner + " has several blocks");
  llvm::StringRef end = owner == "func.func" ? "func.return" : "tosa.yield";
  if (nameOf(&region.front().back()) != end)
    return malformed("a region of " + owner + " does not end in " + end);
  open.push_back(&region);
  return &region.front();
}

llvm::Error Importer::fillGraph(mlir::Block &block, Graph &graph) {
  if (llvm::Error error = appendIds(block.getArguments(), graph.arguments,
                                    std::bind_front(&Importer::define, this)))
    return error;
  // Growing would copy each node, since moving a SmallVector may throw.
  graph.nodes.reserve(graph.nodes.size() + block.getOperations().size());
  for (mlir::Operation &operation : llvm::drop_end(block)) {
    llvm::Error error = addOperation(&operation, graph);
    // Passes leave dead scalars behind.
    if (error && !replaceElided && !isTosa(&operation) &&
        mlir::isOpTriviallyDead(&operation))
      llvm::consumeError(std::move(error));
    else if (error)
      return error;
  }
  return appendIds(block.back().getOperands(), graph.results,
                   std::bind_front(&Importer::use, this));
}

llvm::Expected<Graph> Importer::importRegion(mlir::Region &region) {
  llvm::Expected<mlir::Block *> block = enter(region);
  if (!block)
    return block.takeError();
  Graph graph;
  llvm::Error error = fillGraph(**block, graph);
  open.pop_back();
  if (error)
    return error;
  return graph;
}

llvm::Error Importer::addVariable(mlir::Operation *operation) {
  culprit = operation;
  auto name = operation->getAttrOfType<mlir::StringAttr>("sym_name");
  auto sizes =
      operation->getAttrOfType<mlir::DenseIntElementsAttr>("var_shape");
  auto element = operation->getAttrOfType<mlir::TypeAttr>("type");
  if (!name || !sizes || !element || !sizes.getElementType().isIndex())
    return malformed("tosa.variable needs a name, a shape and a type");
  llvm::Expected<Type> type = importType(mlir::RankedTensorType::get(
      Shape(sizes.getValues<int64_t>()), element.getValue()));
  if (!type)
    return type.takeError();
  Variable variable{name.str(), *type};
  if (mlir::Attribute initial = operation->getAttr("initial_value")) {
    llvm::Expected<Tensor> tensor = constantOf(operation, initial);
    if (!tensor)
      return tensor.takeError();
    variable.initial = asStoredIn(*type, *tensor);
  }
  program.variables.push_back(std::move(variable));
  return llvm::Error::success();
}

llvm::Expected<Program> importOperation(mlir::Operation *operation) {
  Importer importer;
  Graph &body = importer.program.body;
  if (llvm::Error error =
          appendIds(operation->getOperands(), body.arguments,
                    std::bind_front(&Importer::define, &importer)))
    return error;
  if (llvm::Error error = importer.addOperation(operation, body))
    return error;
  // One value may be several operands, and each is an argument of its own.
  body.nodes.front().operands = body.arguments;
  body.results = body.nodes.front().results;
  return std::move(importer.program);
}

llvm::Expected<Program> importModule(mlir::Operation *module) {
  mlir::Operation *main = entryOf(module);
  if (!main || nameOf(main) != "func.func")
    return llvm::createStringError("there is no func.func @main");
  Importer importer;
  for (mlir::Operation &operation : module->getRegion(0).getOps())
    if (nameOf(&operation) == "tosa.variable")
      if (llvm::Error error = importer.addVariable(&operation))
        return error;
  llvm::Expected<Graph> body = importer.importRegion(main->getRegion(0));
  if (!body)
    return body.takeError();
  importer.program.body = std::move(*body);
  return std::move(importer.program);
}

} // namespace tosafuzz
