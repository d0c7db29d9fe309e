// Fills the Mustache templates of reports/render/templates/.
//
// Every string in the data is escaped for the template's format, which its file
// name gives, so a diagnostic or a path cannot become markup or a command:
//
//   Template           {{name}}         Other forms
//   .html, .xml        text             none
//   .md                text             {{name:code}} is a code span.
//                                       {{name:fence}} fences {{name:raw}}.
//   .sh, .mlir         one shell word   {{name:comment}} is one line.
//                                       {{name:raw}} is unchanged.
//
// An empty string is false, so `{{#note}}...{{/note}}` shows a note only if
// there is one. `{{>report.css}}` includes another file of the folder.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <nlohmann/json.hpp>

/// Lets LLVM's strings stand in template data as they are.
template <std::derived_from<llvm::StringRef> String>
struct nlohmann::adl_serializer<String> {
  // NOLINTNEXTLINE(readability-identifier-naming): the library's name for it.
  static void to_json(nlohmann::json &json, llvm::StringRef text) {
    json = text.str();
  }
};

namespace tosafuzz {

using TemplateData = nlohmann::json;

/// `name` is the template's file name without ".mustache", such as "issue.md".
std::string renderTemplate(llvm::StringRef name, const TemplateData &data);

} // namespace tosafuzz
