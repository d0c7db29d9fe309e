#include "tosa/ir/Attributes.h"

#include "support/Enums.h"
#include "tosa/ir/KeyedTable.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {
namespace {

constexpr llvm::StringLiteral kForms[] = {"DENSE", "RESOURCE", "ARITH"};
constexpr llvm::StringLiteral kResizeModes[] = {"NEAREST_NEIGHBOR", "BILINEAR"};
constexpr llvm::StringLiteral kNanModes[] = {"PROPAGATE", "IGNORE"};
constexpr llvm::StringLiteral kRoundingModes[] = {
    "SINGLE_ROUND", "DOUBLE_ROUND", "INEXACT_ROUND"};

constexpr AttrInfo kAttrs[] = {
    {Attr::AccType, "acc_type", AttrKind::Element},
    {Attr::AllowBroadcast, "allow_broadcast", AttrKind::Flag},
    {Attr::Axis, "axis", AttrKind::Int},
    {Attr::Dilation, "dilation", AttrKind::Ints},
    {Attr::Form, "form", AttrKind::Text, kForms},
    {Attr::InputUnsigned, "input_unsigned", AttrKind::Flag},
    {Attr::Inverse, "inverse", AttrKind::Flag},
    {Attr::Kernel, "kernel", AttrKind::Ints},
    {Attr::LocalBound, "local_bound", AttrKind::Flag},
    {Attr::MaxVal, "max_val", AttrKind::Tensor},
    {Attr::MinVal, "min_val", AttrKind::Tensor},
    {Attr::Mode, "mode", AttrKind::Text, kResizeModes},
    {Attr::Name, "name", AttrKind::Text},
    {Attr::NanMode, "nan_mode", AttrKind::Text, kNanModes},
    {Attr::OutPad, "out_pad", AttrKind::Ints},
    {Attr::OutputUnsigned, "output_unsigned", AttrKind::Flag},
    {Attr::Pad, "pad", AttrKind::Ints},
    {Attr::PerChannel, "per_channel", AttrKind::Flag},
    {Attr::Perms, "perms", AttrKind::Ints},
    {Attr::Round, "round", AttrKind::Flag},
    {Attr::RoundingMode, "rounding_mode", AttrKind::Text, kRoundingModes},
    {Attr::Scale32, "scale32", AttrKind::Flag},
    {Attr::Stride, "stride", AttrKind::Ints},
    {Attr::Values, "values", AttrKind::Tensor},
    {Attr::Reassociation, "reassociation", AttrKind::Ints},
    {Attr::StaticOffsets, "static_offsets", AttrKind::Ints},
    {Attr::StaticOutputShape, "static_output_shape", AttrKind::Ints},
    {Attr::StaticSizes, "static_sizes", AttrKind::Ints},
    {Attr::StaticStrides, "static_strides", AttrKind::Ints},
};
static_assert(isIndexedByKey(kAttrs));

} // namespace

llvm::ArrayRef<Attr> allAttrs() {
  static constexpr auto kAll = enumerators<Attr, std::size(kAttrs)>();
  return kAll;
}

const AttrInfo &infoOf(Attr attr) { return kAttrs[static_cast<size_t>(attr)]; }

std::optional<Attr> parseAttr(llvm::StringRef name) {
  return findByName(allAttrs(), name);
}

bool holdsKind(const AttrValue &value, AttrKind kind) {
  switch (kind) {
  case AttrKind::Flag:
    return std::holds_alternative<bool>(value);
  case AttrKind::Int:
    return std::holds_alternative<int64_t>(value);
  case AttrKind::Ints:
    return std::holds_alternative<Shape>(value);
  case AttrKind::Text:
    return std::holds_alternative<std::string>(value);
  case AttrKind::Element:
    return std::holds_alternative<Element>(value);
  case AttrKind::Tensor:
    return std::holds_alternative<Tensor>(value);
  }
  llvm_unreachable("every kind is handled above");
}

const AttrValue *Attributes::find(Attr key) const {
  for (const Attribute &entry : entries)
    if (entry.key == key)
      return &entry.value;
  return nullptr;
}

Attributes &Attributes::set(Attr key, AttrValue value) {
  auto place = llvm::partition_point(
      entries, [&](const Attribute &entry) { return entry.key < key; });
  if (place != entries.end() && place->key == key)
    place->value = std::move(value);
  else
    entries.insert(place, {key, std::move(value)});
  return *this;
}

void Attributes::erase(Attr key) {
  llvm::erase_if(entries,
                 [&](const Attribute &entry) { return entry.key == key; });
}

bool Attributes::flag(Attr key) const {
  const auto *value = std::get_if<bool>(find(key));
  return value && *value;
}

int64_t Attributes::integer(Attr key) const {
  const auto *value = std::get_if<int64_t>(find(key));
  return value ? *value : 0;
}

llvm::ArrayRef<int64_t> Attributes::ints(Attr key) const {
  if (const auto *value = std::get_if<Shape>(find(key)))
    return *value;
  return {};
}

llvm::StringRef Attributes::text(Attr key) const {
  if (const auto *value = std::get_if<std::string>(find(key)))
    return *value;
  llvm::ArrayRef<llvm::StringLiteral> keywords = infoOf(key).keywords;
  return keywords.empty() ? "" : llvm::StringRef(keywords.front());
}

std::optional<Element> Attributes::element(Attr key) const {
  if (const auto *value = std::get_if<Element>(find(key)))
    return *value;
  return std::nullopt;
}

const Tensor *Attributes::tensor(Attr key) const {
  return std::get_if<Tensor>(find(key));
}

} // namespace tosafuzz
