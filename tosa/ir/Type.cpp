#include "tosa/ir/Type.h"

#include "support/Enums.h"
#include "tosa/ir/Format.h"
#include "tosa/ir/KeyedTable.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

namespace tosafuzz {
namespace {

struct ElementInfo {
  Element key;
  llvm::StringLiteral name;
  unsigned bits;
};

constexpr ElementInfo kElements[] = {
    {Element::Bool, "i1", 1},         {Element::I4, "i4", 4},
    {Element::I8, "i8", 8},           {Element::I16, "i16", 16},
    {Element::I32, "i32", 32},        {Element::I48, "i48", 48},
    {Element::I64, "i64", 64},        {Element::U8, "ui8", 8},
    {Element::U16, "ui16", 16},       {Element::U32, "ui32", 32},
    {Element::F8E4M3, "f8E4M3FN", 8}, {Element::F8E5M2, "f8E5M2", 8},
    {Element::F16, "f16", 16},        {Element::BF16, "bf16", 16},
    {Element::F32, "f32", 32},        {Element::F64, "f64", 64},
    {Element::Index, "index", 64},
};
static_assert(isIndexedByKey(kElements));

bool isNonNegative(Element element) {
  return element == Element::Bool || isUnsigned(element);
}

} // namespace

llvm::ArrayRef<Element> allElements() {
  static constexpr auto kAll = enumerators<Element, std::size(kElements)>();
  return kAll;
}

llvm::StringRef nameOf(Element element) {
  return kElements[static_cast<size_t>(element)].name;
}

std::optional<Element> parseElement(llvm::StringRef name) {
  return findByName(allElements(), name);
}

unsigned bitWidth(Element element) {
  return kElements[static_cast<size_t>(element)].bits;
}

int64_t minOf(Element element) {
  if (isNonNegative(element))
    return 0;
  return element == Element::I4 ? -7 : llvm::minIntN(bitWidth(element));
}

int64_t maxOf(Element element) {
  return llvm::maxIntN(bitWidth(element) + (isNonNegative(element) ? 1 : 0));
}

int64_t wrapTo(Element element, int64_t value) {
  return isNonNegative(element) ? value & maxOf(element)
                                : llvm::SignExtend64(value, bitWidth(element));
}

const llvm::fltSemantics &semanticsOf(Element element) {
  switch (element) {
  case Element::F8E4M3:
    return llvm::APFloat::Float8E4M3FN();
  case Element::F8E5M2:
    return llvm::APFloat::Float8E5M2();
  case Element::F16:
    return llvm::APFloat::IEEEhalf();
  case Element::BF16:
    return llvm::APFloat::BFloat();
  case Element::F32:
    return llvm::APFloat::IEEEsingle();
  default:
    return llvm::APFloat::IEEEdouble();
  }
}

double roundTo(Element element, double value) {
  return formatOf(element).round(value);
}

int64_t elementCount(llvm::ArrayRef<int64_t> shape) {
  int64_t count = 1;
  for (int64_t size : shape)
    if (llvm::MulOverflow(count, size, count))
      return INT64_MAX;
  return count;
}

bool Type::isStatic() const {
  return ranked && !llvm::is_contained(shape, kDynamic);
}

bool Type::admits(llvm::ArrayRef<int64_t> trueShape) const {
  return !ranked || llvm::equal(shape, trueShape, [](int64_t a, int64_t b) {
    return a == kDynamic || a == b;
  });
}

std::string toString(const Type &type) {
  if (type.element == Element::Index && type.shape.size() == 1)
    return "!tosa.shape<" + std::to_string(type.shape[0]) + ">";
  std::string text = type.ranked ? "tensor<" : "tensor<*x";
  for (int64_t size : type.shape)
    text += (size == kDynamic ? "?" : std::to_string(size)) + "x";
  text += type.quantized.empty() ? nameOf(type.element).str() : type.quantized;
  if (!type.encoding.empty())
    text += ", " + type.encoding;
  return text + ">";
}

} // namespace tosafuzz
