// Element types, shapes, and the declared type of a value.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>
#include <string>

namespace llvm {
struct fltSemantics;
} // namespace llvm

namespace tosafuzz {

enum class Element : uint8_t {
  Bool,
  I4,
  I8,
  I16,
  I32,
  I48,
  I64,
  U8,
  U16,
  U32,
  F8E4M3,
  F8E5M2,
  F16,
  BF16,
  F32,
  F64,
  /// The entries of a shape: `!tosa.shape<N>` is N of these.
  Index,
};

llvm::ArrayRef<Element> allElements();
/// MLIR's spelling: "i1", "ui8", "f8E4M3FN", "index".
llvm::StringRef nameOf(Element element);
std::optional<Element> parseElement(llvm::StringRef name);
unsigned bitWidth(Element element);

inline bool isFloat(Element element) {
  using enum Element;
  return element == F8E4M3 || element == F8E5M2 || element == F16 ||
         element == BF16 || element == F32 || element == F64;
}
inline bool isUnsigned(Element element) {
  using enum Element;
  return element == U8 || element == U16 || element == U32;
}

/// The range of an integer type. Bool is 0..1, and i4 is -7..7.
int64_t minOf(Element element);
int64_t maxOf(Element element);
/// The low bits of `value`, sign-extended, or zero-extended for an unsigned
/// type and for Bool.
int64_t wrapTo(Element element, int64_t value);

const llvm::fltSemantics &semanticsOf(Element element);
/// The nearest value of a float type, ties to even. Overflow gives infinity,
/// or NaN in the type that has no infinity.
double roundTo(Element element, double value);

using Shape = llvm::SmallVector<int64_t, 6>;

/// A size that a type hides, written `?`.
inline constexpr int64_t kDynamic = -1;

/// The product of the sizes, which must be static; INT64_MAX if it overflows.
int64_t elementCount(llvm::ArrayRef<int64_t> shape);

/// What a program declares about a value. It may hide sizes or the rank; the
/// true shape follows from the inputs.
struct Type {
  Element element = Element::F32;
  Shape shape;
  bool ranked = true;
  /// For a quantized element type its spelling, `!quant.uniform<...>`. TOSA
  /// operators see only the storage type, which is `element`.
  std::string quantized;
  /// The spelling of a ranked tensor's encoding attribute, if it has one:
  /// `"tag"` for `tensor<4xf32, "tag">`. It changes no value.
  std::string encoding;

  bool isStatic() const;
  /// Whether a tensor of the given true shape can have this type.
  bool admits(llvm::ArrayRef<int64_t> trueShape) const;
  bool operator==(const Type &) const = default;
};

/// MLIR's spelling: "tensor<2x?xf32>", "!tosa.shape<2>".
std::string toString(const Type &type);

} // namespace tosafuzz
