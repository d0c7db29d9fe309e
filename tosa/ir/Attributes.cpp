#include "tosa/ir/Attributes.h"

#include "support/Enums.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {
namespace {

constexpr llvm::StringLiteral kForms[] = {"DENSE", "RESOURCE", "ARITH"};
constexpr llvm::StringLiteral kResizeModes[] = {"NEAREST_NEIGHBOR", "BILINEAR"};
constexpr llvm::StringLiteral kNanModes[] = {"PROPAGATE", "IGNORE"};
constexpr llvm::StringLiteral kRoundingModes[] = {
    "SINGLE_ROUND", "DOUBLE_ROUND", "INEXACT_ROUND"};

/// In the order of Attr.
constexpr AttrInfo kAttrs[] = {
    {"acc_type", AttrKind::Element},
    {"axis", AttrKind::Int},
    {"dilation", AttrKind::Ints},
    {"form", AttrKind::Text, kForms},
    {"input_unsigned", AttrKind::Flag},
    {"inverse", AttrKind::Flag},
    {"kernel", AttrKind::Ints},
    {"local_bound", AttrKind::Flag},
    {"max_val", AttrKind::Tensor},
    {"min_val", AttrKind::Tensor},
    {"mode", AttrKind::Text, kResizeModes},
    {"name", AttrKind::Text},
    {"nan_mode", AttrKind::Text, kNanModes},
    {"out_pad", AttrKind::Ints},
    {"output_unsigned", AttrKind::Flag},
    {"pad", AttrKind::Ints},
    {"per_channel", AttrKind::Flag},
    {"perms", AttrKind::Ints},
    {"round", AttrKind::Flag},
    {"rounding_mode", AttrKind::Text, kRoundingModes},
    {"scale32", AttrKind::Flag},
    {"stride", AttrKind::Ints},
    {"values", AttrKind::Tensor},
    {"reassociation", AttrKind::Ints},
    {"static_offsets", AttrKind::Ints},
    {"static_output_shape", AttrKind::Ints},
    {"static_sizes", AttrKind::Ints},
    {"static_strides", AttrKind::Ints},
};

} // namespace

llvm::ArrayRef<Attr> allAttrs() {
  static constexpr auto kAll = enumerators<Attr, std::size(kAttrs)>();
  return kAll;
}

const AttrInfo &infoOf(Attr attr) { return kAttrs[static_cast<size_t>(attr)]; }

std::optional<Attr> parseAttr(llvm::StringRef name) {
  return findByName(allAttrs(), name);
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
