// JSON to text and back, with errors in place of exceptions.

#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <nlohmann/json.hpp>

namespace tosafuzz {

template <typename T, typename = void>
struct JsonSerializer : nlohmann::adl_serializer<T> {};

/// The library casts a number such as 1e30 to an integer without a check, which
/// is undefined behaviour.
template <std::integral T>
struct JsonSerializer<T> : nlohmann::adl_serializer<T> {
  template <typename Value>
  static void from_json( // NOLINT(readability-identifier-naming)
      const Value &json, T &integer) {
    using Limits = std::numeric_limits<T>;
    if (json.is_number_float() &&
        (json < double(Limits::min()) || json >= double(Limits::max())))
      throw std::invalid_argument(json.dump() + " is out of range");
    nlohmann::adl_serializer<T>::from_json(json, integer);
  }
};

/// Its objects keep their fields in the order in which they were added.
using Json = nlohmann::basic_json<nlohmann::ordered_map, std::vector,
                                  std::string, bool, int64_t, uint64_t, double,
                                  std::allocator, JsonSerializer>;

/// On one line, or indented by so many spaces a level. Bytes that are not UTF-8
/// become U+FFFD.
std::string jsonText(const Json &json, int indent = -1);

/// Parses `text` and hands it to `read`. A missing or ill-typed field, or a
/// std::invalid_argument that `read` throws, becomes the error.
llvm::Error readJson(llvm::StringRef text,
                     llvm::function_ref<void(Json &)> read);

} // namespace tosafuzz
