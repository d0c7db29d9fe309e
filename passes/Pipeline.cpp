#include "passes/Pipeline.h"

#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {

/// Splits at each `separator` that is outside brackets and quotes. Nothing if
/// those do not balance.
static std::optional<std::vector<llvm::StringRef>>
splitOutside(llvm::StringRef text, char separator) {
  std::vector<llvm::StringRef> parts;
  int depth = 0;
  char quote = 0;
  size_t start = 0;
  for (size_t i = 0; i < text.size() && depth >= 0; ++i) {
    char c = text[i];
    if (quote != 0) {
      quote = c == quote ? 0 : quote;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (c == '(' || c == '{') {
      ++depth;
    } else if (c == ')' || c == '}') {
      --depth;
    } else if (c == separator && depth == 0) {
      parts.push_back(text.slice(start, i).trim());
      start = i + 1;
    }
  }
  if (depth != 0 || quote != 0)
    return std::nullopt;
  parts.push_back(text.substr(start).trim());
  std::erase(parts, llvm::StringRef());
  return parts;
}

static bool flatten(llvm::StringRef text, const std::string &prefix,
                    const std::string &suffix,
                    std::vector<std::string> &passes) {
  auto parts = splitOutside(text, ',');
  if (!parts)
    return false;
  for (llvm::StringRef part : *parts) {
    size_t open = part.find_first_of("({");
    if (open == llvm::StringRef::npos || part[open] == '{') {
      passes.push_back(prefix + part.str() + suffix);
      continue;
    }
    llvm::StringRef anchor = part.take_front(open).trim();
    bool outermost = prefix.empty() && anchor == "builtin.module";
    if (!part.ends_with(")") ||
        !flatten(part.slice(open + 1, part.size() - 1),
                 outermost ? "" : prefix + anchor.str() + "(",
                 outermost ? "" : suffix + ")", passes))
      return false;
  }
  return true;
}

llvm::Expected<std::vector<std::string>> splitPipeline(llvm::StringRef text) {
  std::vector<std::string> passes;
  if (!flatten(text, "", "", passes))
    return llvm::createStringError("the brackets of the pipeline '" + text +
                                   "' do not match");
  return passes;
}

std::string joinPipeline(llvm::ArrayRef<std::string> passes) {
  // Neighbours under `func.func` share one anchor, as people write them.
  constexpr llvm::StringLiteral kAnchor = "func.func(";
  std::string text;
  bool nested = false;
  for (llvm::StringRef pass : passes) {
    bool wasNested = std::exchange(nested, pass.starts_with(kAnchor));
    if (nested && wasNested) {
      text.pop_back();
      pass.consume_front(kAnchor);
    }
    text += (text.empty() ? "" : ",") + pass.str();
  }
  return "builtin.module(" + text + ")";
}

llvm::StringRef passName(llvm::StringRef pass) {
  llvm::StringRef head =
      pass.take_until([](char c) { return c == '{' || c == ')'; });
  return head.substr(head.rfind('(') + 1).trim();
}

std::vector<std::string> passOptions(llvm::StringRef pass) {
  auto parts = splitOutside(pass.split('{').second.rsplit('}').first, ' ');
  if (!parts)
    return {};
  return {parts->begin(), parts->end()};
}

std::string withOptions(llvm::StringRef pass,
                        llvm::ArrayRef<std::string> options) {
  llvm::StringRef head =
      pass.take_until([](char c) { return c == '{' || c == ')'; });
  std::string braces =
      options.empty() ? "" : "{" + llvm::join(options, " ") + "}";
  return head.str() + braces + std::string(head.count('('), ')');
}

} // namespace tosafuzz
