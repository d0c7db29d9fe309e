// Listing and parsing enumerations that count from zero and have a `nameOf`.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <array>
#include <optional>

namespace tosafuzz {

template <typename Enum, size_t Count>
constexpr std::array<Enum, Count> enumerators() {
  std::array<Enum, Count> all{};
  for (size_t i = 0; i < Count; ++i)
    all[i] = static_cast<Enum>(i);
  return all;
}

template <typename Enum>
std::optional<Enum> findByName(llvm::ArrayRef<Enum> all, llvm::StringRef name) {
  for (Enum value : all)
    if (nameOf(value) == name)
      return value;
  return std::nullopt;
}

} // namespace tosafuzz
