// A fast byte form for passing plain structs between processes of the same
// program. It has no version and is never stored.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <cstring>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>

namespace tosafuzz {
namespace wire {

template <typename T, template <typename...> typename Template>
inline constexpr bool kIs = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool kIs<Template<Arguments...>, Template> = true;

template <typename T>
concept Plain = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <typename T>
concept Sequence = requires(std::remove_const_t<T> list) { list.resize(0); };
/// A class with private fields writes `wireParts()`, which is read back as a
/// `WireParts` and handed to `fromWireParts`.
template <typename T>
concept Opaque = requires { typename T::WireParts; };

// Binding a pack visits every field of a struct, so that none can be forgotten.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++26-extensions"
template <typename Struct, typename Visit>
void forEachField(Struct &value, Visit visit) {
  auto &[... fields] = value;
  (visit(fields), ...);
}
#pragma clang diagnostic pop

template <typename T>
void write(std::string &out, const T &value) {
  if constexpr (Plain<T>) {
    out.append(reinterpret_cast<const char *>(&value), sizeof(value));
  } else if constexpr (Opaque<T>) {
    write(out, value.wireParts());
  } else if constexpr (kIs<T, std::optional>) {
    write(out, value.has_value());
    if (value)
      write(out, *value);
  } else if constexpr (kIs<T, std::variant>) {
    write(out, value.index());
    std::visit([&](const auto &chosen) { write(out, chosen); }, value);
  } else if constexpr (Sequence<T> || kIs<T, llvm::ArrayRef>) {
    write(out, size_t(value.size()));
    if constexpr (Plain<typename T::value_type>)
      out.append(reinterpret_cast<const char *>(value.data()),
                 value.size() * sizeof(typename T::value_type));
    else
      for (const auto &item : value)
        write(out, item);
  } else {
    forEachField(value, [&](const auto &field) { write(out, field); });
  }
}

inline void readBytes(llvm::StringRef &in, void *to, size_t size) {
  if (size != 0)
    std::memcpy(to, in.data(), size);
  in = in.drop_front(size);
}

template <typename T>
void read(llvm::StringRef &in, T &value);

template <typename T>
T take(llvm::StringRef &in) {
  T value{};
  read(in, value);
  return value;
}

template <typename... Choices>
void readChoice(llvm::StringRef &in, std::variant<Choices...> &value) {
  auto chosen = take<size_t>(in);
  size_t index = 0;
  ((index++ == chosen ? read(in, value.template emplace<Choices>()) : void()),
   ...);
}

template <typename T>
void read(llvm::StringRef &in, T &value) {
  if constexpr (Plain<T>) {
    readBytes(in, &value, sizeof(value));
  } else if constexpr (Opaque<T>) {
    value = T::fromWireParts(take<typename T::WireParts>(in));
  } else if constexpr (kIs<T, std::optional>) {
    if (take<bool>(in))
      read(in, value.emplace());
  } else if constexpr (kIs<T, std::variant>) {
    readChoice(in, value);
  } else if constexpr (Sequence<T>) {
    value.resize(take<size_t>(in));
    if constexpr (Plain<typename T::value_type>)
      readBytes(in, value.data(),
                value.size() * sizeof(typename T::value_type));
    else
      for (auto &item : value)
        read(in, item);
  } else {
    forEachField(value, [&](auto &field) { read(in, field); });
  }
}

} // namespace wire

template <typename T>
std::string toWire(const T &value) {
  std::string bytes;
  wire::write(bytes, value);
  return bytes;
}

/// `bytes` must be all of what toWire gave for the same type.
template <typename T>
T fromWire(llvm::StringRef bytes) {
  return wire::take<T>(bytes);
}

} // namespace tosafuzz
