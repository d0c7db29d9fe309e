// JSON to text and back, with errors in place of exceptions.

#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <nlohmann/json.hpp>

namespace tosafuzz {

/// Its objects keep their fields in the order in which they were added.
using Json = nlohmann::ordered_json;

/// On one line, or indented by so many spaces a level. Bytes that are not UTF-8
/// become U+FFFD.
std::string jsonText(const Json &json, int indent = -1);

/// Parses `text` and hands it to `read`. A missing or ill-typed field, or a
/// std::invalid_argument that `read` throws, becomes the error.
llvm::Error readJson(llvm::StringRef text,
                     llvm::function_ref<void(Json &)> read);

} // namespace tosafuzz
