// The types and constants of Import.h.

#include "compiler/mlir/Bytes.h"
#include "compiler/mlir/Dialect.h"
#include "compiler/mlir/IR.h"
#include "compiler/mlir/Import.h"
#include "compiler/mlir/Importer.h"

#include "mlir/IR/DialectResourceBlobManager.h"

namespace tosafuzz {

template <typename Printable>
static std::string spellingOf(Printable printable) {
  std::string text;
  llvm::raw_string_ostream(text) << printable;
  return text;
}

std::optional<Element> importElement(mlir::Type type) {
  if (mlir::Type storage = storageType(type))
    type = storage;
  if (type.isIndex())
    return Element::Index;
  auto real = llvm::dyn_cast<mlir::FloatType>(type);
  auto integer = llvm::dyn_cast<mlir::IntegerType>(type);
  for (Element element : allElements()) {
    if (isFloat(element)) {
      if (real && &real.getFloatSemantics() == &semanticsOf(element))
        return element;
    } else if (integer && !integer.isSigned() &&
               integer.isUnsigned() == isUnsigned(element) &&
               integer.getWidth() == bitWidth(element)) {
      return element;
    }
  }
  return std::nullopt;
}

llvm::Expected<Type> importType(mlir::Type type) {
  if (std::optional<int> rank = shapeRank(type))
    return Type{Element::Index, {*rank}};
  auto tensor = llvm::dyn_cast<mlir::TensorType>(type);
  std::optional<Element> element =
      tensor ? importElement(tensor.getElementType()) : std::nullopt;
  if (!element)
    return llvm::createStringError("the type " + spellingOf(type) +
                                   " is not supported");
  Type imported{*element, {}, tensor.hasRank()};
  if (storageType(tensor.getElementType()))
    imported.quantized = spellingOf(tensor.getElementType());
  if (!imported.ranked)
    return imported;
  if (mlir::Attribute encoding =
          llvm::cast<mlir::RankedTensorType>(tensor).getEncoding()) {
    if (llvm::isa<mlir::OpaqueAttr>(encoding))
      return llvm::createStringError("the encoding of " + spellingOf(type) +
                                     " is not supported");
    imported.encoding = spellingOf(encoding);
  }
  for (int64_t size : tensor.getShape()) {
    if (size < 0 && size != mlir::ShapedType::kDynamic)
      return llvm::createStringError("the type " + spellingOf(type) +
                                     " has a negative size");
    imported.shape.push_back(size < 0 ? kDynamic : size);
  }
  return imported;
}

static std::vector<int64_t> loadElements(Element element, size_t size,
                                         llvm::ArrayRef<char> bytes) {
  std::vector<int64_t> words(bytes.size() / size);
  for (size_t i = 0; i < words.size(); ++i)
    words[i] = loadElement(element, size, bytes.data() + i * size);
  return words;
}

bool isElided(mlir::Attribute attribute) {
  auto resource =
      llvm::dyn_cast_if_present<mlir::DenseResourceElementsAttr>(attribute);
  return resource && !resource.getRawHandle().getBlob();
}

static llvm::Expected<std::vector<int64_t>>
resourceWords(mlir::DenseResourceElementsAttr resource, Element element,
              size_t count) {
  std::string name =
      "dense_resource<" + resource.getRawHandle().getKey().str() + ">";
  if (isElided(resource))
    return llvm::createStringError(name + " has no data");
  llvm::ArrayRef<char> bytes = resource.getData();
  for (size_t size : {attributeBytes(element), bufferBytes(element)})
    if (bytes.size() == count * size)
      return loadElements(element, size, bytes);
  return llvm::make_error<MalformedError>(
      name + " has " + std::to_string(bytes.size()) + " bytes, but " +
      spellingOf(resource.getType()) + " needs " +
      std::to_string(count * attributeBytes(element)));
}

static llvm::Expected<std::vector<int64_t>>
wordsOf(mlir::ElementsAttr elements, Element element, int64_t count) {
  if (auto resource = llvm::dyn_cast<mlir::DenseResourceElementsAttr>(elements))
    return resourceWords(resource, element, count);
  auto dense = llvm::dyn_cast<mlir::DenseIntOrFPElementsAttr>(elements);
  if (dense && !fitsItsType(dense))
    return llvm::make_error<MalformedError>(
        "a constant's data does not fit its type");
  if (dense && element != Element::Bool)
    return loadElements(element, attributeBytes(element), dense.getRawData());

  std::vector<int64_t> words(elements.isSplat() ? 1 : count);
  if (dense) {
    std::copy_n(dense.value_begin<bool>(), words.size(), words.begin());
    return words;
  }
  // Sparse integers crash when asked for floats.
  if (auto reals = isFloat(element) ? elements.tryGetValues<llvm::APFloat>()
                                    : std::nullopt) {
    for (auto [word, real] : llvm::zip(words, *reals))
      word = fromBits(element, real.bitcastToAPInt().getZExtValue());
  } else if (auto integers = elements.tryGetValues<llvm::APInt>()) {
    for (auto [word, integer] : llvm::zip(words, *integers))
      word = fromBits(element, integer.getZExtValue());
  } else {
    return llvm::createStringError("this form of constant is not supported");
  }
  return words;
}

llvm::Error checkConstantSize(const Type &type) {
  if (elementCount(type.shape) <= kMaxConstantElements)
    return llvm::Error::success();
  return llvm::make_error<LimitError>(
      "a constant of " + toString(type) + " is past the limit of " +
      llvm::Twine(kMaxConstantElements) + " elements");
}

llvm::Expected<Tensor> importTensor(mlir::Attribute attribute) {
  auto elements = llvm::dyn_cast_if_present<mlir::ElementsAttr>(attribute);
  if (!elements)
    return llvm::make_error<MalformedError>(
        "expected the elements of a tensor");
  llvm::Expected<Type> type = importType(elements.getType());
  if (!type)
    return type.takeError();
  if (!type->isStatic())
    return llvm::make_error<MalformedError>("a constant needs a static shape");
  auto dense = llvm::dyn_cast<mlir::DenseElementsAttr>(attribute);
  if (!dense || !dense.isSplat())
    if (llvm::Error error = checkConstantSize(*type))
      return error;
  llvm::Expected<std::vector<int64_t>> words =
      wordsOf(elements, type->element, elementCount(type->shape));
  if (!words)
    return words.takeError();
  return Tensor::ofWords(type->element, type->shape, std::move(*words));
}

Tensor asStoredIn(const Type &type, const Tensor &tensor) {
  if (type.quantized.empty() || type.element == tensor.element() ||
      isFloat(tensor.element()) ||
      bitWidth(type.element) != bitWidth(tensor.element()))
    return tensor;
  return Tensor::ofInts(type.element, tensor.shape(), tensor.words().vec());
}

} // namespace tosafuzz
