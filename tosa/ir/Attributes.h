// The attributes of an operator, under the dialect's names.

#pragma once

#include "tosa/ir/Tensor.h"

#include <variant>

namespace tosafuzz {

enum class Attr : uint8_t {
  AccType,
  AllowBroadcast,
  Axis,
  Dilation,
  /// How a `const` is written: DENSE, RESOURCE (a `dense_resource`) or ARITH
  /// (an `arith.constant`). The dialect has no such attribute.
  Form,
  InputUnsigned,
  Inverse,
  Kernel,
  LocalBound,
  MaxVal,
  MinVal,
  Mode,
  Name,
  NanMode,
  OutPad,
  OutputUnsigned,
  Pad,
  PerChannel,
  Perms,
  Round,
  RoundingMode,
  Scale32,
  Stride,
  Values,
  // Of the Tensor dialect's operations. A reassociation is held as the size of
  // each group: [[0, 1], [2]] is [2, 1].
  Reassociation,
  StaticOffsets,
  StaticOutputShape,
  StaticSizes,
  StaticStrides,
};

/// The alternative of AttrValue that an attribute takes. `min_val` and
/// `max_val` are rank-0 tensors; Text is a name or the keyword of an
/// enumeration.
enum class AttrKind : uint8_t { Flag, Int, Ints, Text, Element, Tensor };

using AttrValue =
    std::variant<bool, int64_t, Shape, std::string, Element, Tensor>;

bool holdsKind(const AttrValue &value, AttrKind kind);

struct AttrInfo {
  Attr key;
  llvm::StringLiteral name;
  AttrKind kind;
  /// The keywords of an enumeration, the default first.
  llvm::ArrayRef<llvm::StringLiteral> keywords;
};

llvm::ArrayRef<Attr> allAttrs();
const AttrInfo &infoOf(Attr attr);
inline llvm::StringRef nameOf(Attr attr) { return infoOf(attr).name; }
std::optional<Attr> parseAttr(llvm::StringRef name);

struct Attribute {
  Attr key = Attr::Axis;
  AttrValue value;
  bool operator==(const Attribute &) const = default;
};

/// The typed getters return a default when the attribute is absent: false, 0,
/// an empty list, an enumeration's first keyword.
struct Attributes {
  /// Sorted by key.
  std::vector<Attribute> entries;

  const AttrValue *find(Attr key) const;
  bool has(Attr key) const { return find(key) != nullptr; }
  Attributes &set(Attr key, AttrValue value);
  void erase(Attr key);

  bool flag(Attr key) const;
  int64_t integer(Attr key) const;
  llvm::ArrayRef<int64_t> ints(Attr key) const;
  llvm::StringRef text(Attr key) const;
  std::optional<Element> element(Attr key) const;
  const Tensor *tensor(Attr key) const;

  bool operator==(const Attributes &) const = default;
};

} // namespace tosafuzz
