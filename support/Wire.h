// A fast byte form for passing plain structs between processes of the same
// program. It has no version and is never stored.
//
// The sender may be a child in which the compiler made a wild write, so the
// reader checks every length, index, flag and enumerator. Its memory use is in
// proportion to the bytes that it was given.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <array>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

namespace tosafuzz {
namespace wire {

template <typename T, template <typename...> typename Template>
inline constexpr bool kIs = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool kIs<Template<Arguments...>, Template> = true;

/// A type for which any bytes are a valid value.
template <typename T>
concept Number = std::is_arithmetic_v<T> && !std::is_same_v<T, bool>;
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

/// Clang spells an enumerator "[Value = Status::Done]", and any other value
/// "[Value = (Status)99]".
template <auto Value>
consteval bool isEnumerator() {
  std::string_view spelling = __PRETTY_FUNCTION__;
  return spelling[spelling.find_last_not_of("-0123456789]")] != ')';
}

/// For each byte, whether it is an enumerator of a one-byte enumeration.
template <typename Enum>
inline constexpr auto kIsEnumerator =
    []<size_t... Bytes>(std::index_sequence<Bytes...>) {
      return std::array{isEnumerator<static_cast<Enum>(Bytes)>()...};
    }(std::make_index_sequence<256>());

template <typename T>
void write(std::string &out, const T &value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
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
    if constexpr (Number<typename T::value_type>)
      out.append(reinterpret_cast<const char *>(value.data()),
                 value.size() * sizeof(typename T::value_type));
    else
      for (const auto &item : value)
        write(out, item);
  } else {
    forEachField(value, [&](const auto &field) { write(out, field); });
  }
}

/// After the first failed check it has no bytes left, so it reads only zeros.
class Reader {
public:
  explicit Reader(llvm::StringRef bytes) : rest(bytes) {}

  /// Whether every check held and every byte was used.
  bool succeeded() const { return !damaged && rest.empty(); }

  template <typename T>
  void read(T &value) {
    if constexpr (Number<T>) {
      readBytes(&value, sizeof(value));
    } else if constexpr (std::is_same_v<T, bool>) {
      auto byte = take<uint8_t>();
      value = check(byte <= 1) && byte == 1;
    } else if constexpr (std::is_enum_v<T>) {
      static_assert(sizeof(T) == 1, "declare the enumeration `: uint8_t`");
      auto byte = take<uint8_t>();
      if (check(kIsEnumerator<T>[byte]))
        value = static_cast<T>(byte);
    } else if constexpr (Opaque<T>) {
      readOpaque(value);
    } else if constexpr (kIs<T, std::optional>) {
      value.reset();
      if (take<bool>())
        read(value.emplace());
    } else if constexpr (kIs<T, std::variant>) {
      readChoice(value);
    } else if constexpr (Sequence<T>) {
      readSequence(value);
    } else {
      forEachField(value, [&](auto &field) { read(field); });
    }
  }

private:
  /// Sequences within sequences, as a region's nodes are. Each level takes
  /// stack.
  static constexpr int kMaxDepth = 1024;

  bool check(bool condition) {
    if (!condition) {
      damaged = true;
      rest = "";
    }
    return !damaged;
  }

  template <typename T>
  T take() {
    T value{};
    read(value);
    return value;
  }

  void readBytes(void *to, size_t size) {
    if (size == 0 || !check(size <= rest.size()))
      return;
    std::memcpy(to, rest.data(), size);
    rest = rest.drop_front(size);
  }

  template <typename T>
  void readSequence(T &list) {
    using Item = typename T::value_type;
    auto count = take<size_t>();
    list.clear();
    if constexpr (Number<Item>) {
      if (check(count <= rest.size() / sizeof(Item))) {
        list.resize(count);
        readBytes(list.data(), count * sizeof(Item));
      }
    } else if (check(count <= rest.size() && depth < kMaxDepth)) {
      ++depth;
      list.reserve(std::min<size_t>(count, 64));
      while (list.size() < count && !damaged)
        read(list.emplace_back());
      --depth;
    }
  }

  template <typename... Choices>
  void readChoice(std::variant<Choices...> &value) {
    auto chosen = take<size_t>();
    size_t index = 0;
    if (check(chosen < sizeof...(Choices)))
      ((index++ == chosen ? read(value.template emplace<Choices>()) : void()),
       ...);
  }

  template <typename T>
  void readOpaque(T &value) {
    auto parts = take<typename T::WireParts>();
    if (damaged)
      return;
    value = T::fromWireParts(std::move(parts));
    // A tensor is indexed by its shape. One word may stand for all elements.
    if constexpr (requires { value.words(), value.shape(); })
      check(llvm::all_of(value.shape(), [](auto size) { return size >= 0; }) &&
            (value.words().size() == 1 ||
             std::cmp_equal(value.words().size(), value.size())));
  }

  llvm::StringRef rest;
  int depth = 0;
  bool damaged = false;
};

} // namespace wire

template <typename T>
std::string toWire(const T &value) {
  std::string bytes;
  wire::write(bytes, value);
  return bytes;
}

/// Fails unless `bytes` is all of what toWire gives for some `T`.
template <typename T>
llvm::Expected<T> parseWire(llvm::StringRef bytes) {
  T value{};
  wire::Reader reader(bytes);
  reader.read(value);
  if (!reader.succeeded())
    return llvm::createStringError("a message between processes is damaged");
  return value;
}

/// For a message from our own parent, where damage is a bug of this tool.
template <typename T>
T fromWire(llvm::StringRef bytes) {
  llvm::Expected<T> value = parseWire<T>(bytes);
  if (!value)
    llvm::reportFatalInternalError(value.takeError());
  return std::move(*value);
}

} // namespace tosafuzz
