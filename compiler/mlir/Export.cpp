#include "compiler/mlir/Export.h"

#include "compiler/mlir/Bytes.h"
#include "compiler/mlir/Dialect.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace tosafuzz {
namespace {

class Exporter {
public:
  Exporter(mlir::MLIRContext &context, const Program &program,
           const ExportOptions &options)
      : context(&context), builder(&context), program(program),
        options(options), values(program.types.size()) {}

  mlir::OwningOpRef<mlir::ModuleOp> run();

private:
  mlir::Type elementType(Element element);
  mlir::Type elementType(const Type &type);
  mlir::Type type(const Type &type);
  llvm::SmallVector<mlir::Type> types(llvm::ArrayRef<ValueId> ids);

  mlir::Attribute dense(const Tensor &tensor);
  mlir::Attribute resource(const Tensor &tensor);
  mlir::Attribute scalar(const Tensor &tensor);
  mlir::Attribute integers(Attr key, llvm::ArrayRef<int64_t> list);
  mlir::Attribute attribute(const Node &node, const Attribute &entry);
  mlir::ArrayAttr valueAttributes(llvm::StringRef name,
                                  llvm::ArrayRef<Tensor> tensors, size_t count);

  mlir::OperationState stateFor(llvm::StringRef name);
  void addAttributes(const Node &node, mlir::OperationState &state);
  void addNode(const Node &node, mlir::Block &block);
  void fill(mlir::Region &region, const Graph &graph,
            llvm::StringRef terminator);
  mlir::Operation *addFunction(llvm::StringRef name, const Graph &graph);
  void addVariable(const Variable &variable);

  mlir::MLIRContext *context;
  mlir::Builder builder;
  const Program &program;
  const ExportOptions &options;
  std::vector<mlir::Value> values;
  mlir::Block *moduleBody = nullptr;
  unsigned calleeCount = 0;
};

} // namespace

mlir::Type Exporter::elementType(Element element) {
  switch (element) {
  case Element::F8E4M3:
    return mlir::Float8E4M3FNType::get(context);
  case Element::F8E5M2:
    return mlir::Float8E5M2Type::get(context);
  case Element::F16:
    return builder.getF16Type();
  case Element::BF16:
    return builder.getBF16Type();
  case Element::F32:
    return builder.getF32Type();
  case Element::F64:
    return builder.getF64Type();
  case Element::Index:
    return builder.getIndexType();
  default:
    return isUnsigned(element)
               ? builder.getIntegerType(bitWidth(element), /*isSigned=*/false)
               : builder.getIntegerType(bitWidth(element));
  }
}

mlir::Type Exporter::elementType(const Type &type) {
  if (!type.quantized.empty())
    if (mlir::Type quantized = mlir::parseType(type.quantized, context))
      return quantized;
  return elementType(type.element);
}

/// Our mark of an unknown size becomes MLIR's.
static Shape mlirSizes(llvm::ArrayRef<int64_t> shape) {
  Shape sizes(shape);
  llvm::replace(sizes, kDynamic, mlir::ShapedType::kDynamic);
  return sizes;
}

mlir::Type Exporter::type(const Type &type) {
  if (!type.ranked)
    return mlir::UnrankedTensorType::get(elementType(type));
  if (type.element == Element::Index && type.shape.size() == 1 &&
      type.shape[0] >= 0)
    return shapeType(context, type.shape[0]);
  return mlir::RankedTensorType::get(
      mlirSizes(type.shape), elementType(type),
      type.encoding.empty() ? nullptr
                            : mlir::parseAttribute(type.encoding, context));
}

llvm::SmallVector<mlir::Type> Exporter::types(llvm::ArrayRef<ValueId> ids) {
  llvm::SmallVector<mlir::Type> list;
  for (ValueId id : ids)
    list.push_back(type(program.types[id]));
  return list;
}

static llvm::SmallVector<char, 256> bytesOf(const Tensor &tensor,
                                            int64_t count) {
  size_t size = attributeBytes(tensor.element());
  llvm::SmallVector<char, 256> bytes(count * size);
  storeElements(tensor, count, tensor.element(), size, bytes.data());
  return bytes;
}

mlir::Attribute Exporter::dense(const Tensor &tensor) {
  auto type = mlir::RankedTensorType::get(tensor.shape(),
                                          elementType(tensor.element()));
  int64_t count = std::min<int64_t>(tensor.words().size(), tensor.size());
  // Booleans alone are packed.
  if (tensor.element() == Element::Bool)
    return mlir::DenseElementsAttr::get(
        type, llvm::SmallVector<bool>(tensor.words().take_front(count)));
  return mlir::DenseElementsAttr::getFromRawBuffer(type,
                                                   bytesOf(tensor, count));
}

mlir::Attribute Exporter::resource(const Tensor &tensor) {
  auto type = mlir::RankedTensorType::get(tensor.shape(),
                                          elementType(tensor.element()));
  llvm::SmallVector<char, 256> bytes = bytesOf(tensor, tensor.size());
  // Blobs belong to the context. Named by their contents, they print the same
  // whatever it has seen before.
  std::string name =
      "blob_" + llvm::utohexstr(llvm::xxh3_64bits(
                    llvm::StringRef(bytes.data(), bytes.size())));
  using Handle = mlir::DenseResourceElementsHandle;
  auto &manager = Handle::getManagerInterface(context);
  if (auto *entry = manager.getBlobManager().lookup(name))
    return mlir::DenseResourceElementsAttr::get(
        type, Handle(entry, context->getLoadedDialect<mlir::BuiltinDialect>()));
  return mlir::DenseResourceElementsAttr::get(
      type, name,
      mlir::HeapAsmResourceBlob::allocateAndCopyWithAlign(
          bytes, alignof(int64_t), /*dataIsMutable=*/false));
}

mlir::Attribute Exporter::scalar(const Tensor &tensor) {
  Element element = tensor.element();
  llvm::APInt bits(bitWidth(element), tensor.words().empty()
                                          ? 0
                                          : toBits(element, tensor.intAt(0)));
  if (isFloat(element))
    return builder.getFloatAttr(elementType(element),
                                llvm::APFloat(semanticsOf(element), bits));
  return builder.getIntegerAttr(elementType(element), bits);
}

mlir::Attribute Exporter::integers(Attr key, llvm::ArrayRef<int64_t> list) {
  if (key == Attr::Perms)
    return builder.getDenseI32ArrayAttr(llvm::SmallVector<int32_t>(list));
  if (key != Attr::Reassociation)
    return builder.getDenseI64ArrayAttr(list);
  // No rank is near this, and it keeps a wild group size from allocating.
  constexpr int64_t kLargestGroup = 1024;
  llvm::SmallVector<mlir::Attribute> groups;
  int64_t next = 0;
  for (int64_t size : list) {
    Shape group;
    for (int64_t i = 0; i < std::min(size, kLargestGroup); ++i)
      group.push_back(next++);
    groups.push_back(builder.getI64ArrayAttr(group));
  }
  return builder.getArrayAttr(groups);
}

mlir::Attribute Exporter::attribute(const Node &node, const Attribute &entry) {
  if (const auto *flag = std::get_if<bool>(&entry.value))
    return builder.getBoolAttr(*flag);
  if (const auto *integer = std::get_if<int64_t>(&entry.value))
    return builder.getI32IntegerAttr(static_cast<int32_t>(*integer));
  if (const auto *list = std::get_if<Shape>(&entry.value))
    return integers(entry.key, *list);
  if (const auto *element = std::get_if<Element>(&entry.value))
    return mlir::TypeAttr::get(elementType(*element));
  if (const auto *text = std::get_if<std::string>(&entry.value)) {
    if (infoOf(entry.key).keywords.empty())
      return builder.getStringAttr(*text);
    return enumerator(context, *text);
  }
  const auto &tensor = std::get<Tensor>(entry.value);
  if (entry.key != Attr::Values)
    return scalar(tensor);
  return node.attrs.text(Attr::Form) == "RESOURCE" ? resource(tensor)
                                                   : dense(tensor);
}

mlir::OperationState Exporter::stateFor(llvm::StringRef name) {
  if (auto known = mlir::RegisteredOperationName::lookup(name, context))
    return {builder.getUnknownLoc(), *known};
  context->getOrLoadDialect(name.split('.').first);
  return {builder.getUnknownLoc(), name};
}

void Exporter::addAttributes(const Node &node, mlir::OperationState &state) {
  bool isArith = state.name.getDialectNamespace() == "arith";
  for (const Attribute &entry : node.attrs.entries)
    if (entry.key != Attr::Form)
      if (mlir::Attribute value = attribute(node, entry))
        state.addAttribute(isArith ? "value" : nameOf(entry.key), value);

  if (node.op == Op::TensorExtractSlice) {
    auto count = static_cast<int32_t>(node.operands.size());
    state.addAttribute("operandSegmentSizes",
                       builder.getDenseI32ArrayAttr({count, 0, 0, 0}));
  }
}

void Exporter::addNode(const Node &node, mlir::Block &block) {
  llvm::SmallString<48> name(nameOf(node.op).contains('.') ? "" : "tosa.");
  name += nameOf(node.op);
  if (node.op == Op::Const && node.attrs.text(Attr::Form) == "ARITH")
    name = "arith.constant";

  mlir::OperationState state = stateFor(name);
  if (options.locateNodes)
    state.location = mlir::OpaqueLoc::get(&node, context);
  for (ValueId operand : node.operands)
    state.operands.push_back(values[operand]);
  state.addTypes(types(node.results));

  if (node.op == Op::Call) {
    std::string callee = "callee" + std::to_string(calleeCount++);
    state.addAttribute("callee", mlir::FlatSymbolRefAttr::get(context, callee));
    if (!node.regions.empty())
      addFunction(callee, node.regions.front())
          ->setAttr("sym_visibility", builder.getStringAttr("private"));
  } else {
    addAttributes(node, state);
    for (const Graph &region : node.regions)
      fill(*state.addRegion(), region, "tosa.yield");
  }

  mlir::Operation *operation = mlir::Operation::create(state);
  block.push_back(operation);
  for (auto [id, result] : llvm::zip(node.results, operation->getResults()))
    values[id] = result;
}

void Exporter::fill(mlir::Region &region, const Graph &graph,
                    llvm::StringRef terminator) {
  mlir::Block &block = region.emplaceBlock();
  for (ValueId id : graph.arguments)
    values[id] =
        block.addArgument(type(program.types[id]), builder.getUnknownLoc());
  for (const Node &node : graph.nodes)
    addNode(node, block);
  mlir::OperationState state = stateFor(terminator);
  for (ValueId id : graph.results)
    state.operands.push_back(values[id]);
  block.push_back(mlir::Operation::create(state));
}

mlir::Operation *Exporter::addFunction(llvm::StringRef name,
                                       const Graph &graph) {
  mlir::OperationState state = stateFor("func.func");
  state.addAttribute("sym_name", builder.getStringAttr(name));
  state.addAttribute("function_type",
                     mlir::TypeAttr::get(builder.getFunctionType(
                         types(graph.arguments), types(graph.results))));
  fill(*state.addRegion(), graph, "func.return");
  mlir::Operation *function = mlir::Operation::create(state);
  moduleBody->push_back(function);
  return function;
}

void Exporter::addVariable(const Variable &variable) {
  mlir::OperationState state = stateFor("tosa.variable");
  state.addAttribute("sym_name", builder.getStringAttr(variable.name));
  state.addAttribute(
      "var_shape", builder.getIndexTensorAttr(mlirSizes(variable.type.shape)));
  state.addAttribute("type", mlir::TypeAttr::get(elementType(variable.type)));
  if (variable.initial)
    state.addAttribute("initial_value", dense(*variable.initial));
  moduleBody->push_back(mlir::Operation::create(state));
}

mlir::ArrayAttr Exporter::valueAttributes(llvm::StringRef name,
                                          llvm::ArrayRef<Tensor> tensors,
                                          size_t count) {
  llvm::SmallVector<mlir::Attribute> list(count, builder.getDictionaryAttr({}));
  for (auto [entry, tensor] : llvm::zip(list, tensors))
    entry =
        builder.getDictionaryAttr(builder.getNamedAttr(name, dense(tensor)));
  return builder.getArrayAttr(list);
}

mlir::OwningOpRef<mlir::ModuleOp> Exporter::run() {
  context->getOrLoadDialect("tosa");
  mlir::OwningOpRef module = mlir::ModuleOp::create(builder.getUnknownLoc());
  moduleBody = module->getBody();
  for (const Variable &variable : program.variables)
    addVariable(variable);
  const Graph &body = program.body;
  mlir::Operation *main = addFunction("main", body);
  if (!options.inputs.empty())
    main->setAttr("arg_attrs", valueAttributes(kInputAttribute, options.inputs,
                                               body.arguments.size()));
  if (!options.expected.empty())
    main->setAttr("res_attrs",
                  valueAttributes(kExpectedAttribute, options.expected,
                                  body.results.size()));
  return module;
}

mlir::OwningOpRef<mlir::ModuleOp> exportProgram(mlir::MLIRContext &context,
                                                const Program &program,
                                                const ExportOptions &options) {
  return Exporter(context, program, options).run();
}

const Node *nodeOf(mlir::Operation *operation) {
  return mlir::OpaqueLoc::getUnderlyingLocationOrNull<const Node *>(
      operation->getLoc());
}

} // namespace tosafuzz
