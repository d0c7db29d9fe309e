#include "passes/Pass.h"

#include "llvm/ADT/StringExtras.h"

#include <ostream>

namespace tosafuzz {

std::optional<std::vector<llvm::StringRef>> splitOutside(llvm::StringRef text,
                                                         char separator) {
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

llvm::StringRef passNameIn(llvm::StringRef text) {
  llvm::StringRef head =
      text.take_until([](char c) { return c == '{' || c == ')'; });
  return head.substr(head.rfind('(') + 1).trim();
}

Pass::Pass(std::string text) : spelling(std::move(text)) {
  llvm::StringRef name = passNameIn(spelling);
  nameStart = name.data() - spelling.data();
  nameSize = name.size();
}

std::vector<llvm::StringRef> Pass::anchors() const {
  std::vector<llvm::StringRef> anchors;
  for (llvm::StringRef anchor :
       llvm::split(llvm::StringRef(spelling).take_front(nameStart), '('))
    if (!anchor.trim().empty())
      anchors.push_back(anchor.trim());
  return anchors;
}

std::vector<std::string> Pass::options() const {
  auto parts = splitOutside(
      llvm::StringRef(spelling).split('{').second.rsplit('}').first, ' ');
  if (!parts)
    return {};
  return {parts->begin(), parts->end()};
}

Pass Pass::withOptions(llvm::ArrayRef<std::string> options) const {
  std::string braces =
      options.empty() ? "" : "{" + llvm::join(options, " ") + "}";
  return spelling.substr(0, nameStart + nameSize) + braces +
         std::string(anchors().size(), ')');
}

std::ostream &operator<<(std::ostream &out, const Pass &pass) {
  return out << pass.text();
}

std::vector<std::string> textsOf(llvm::ArrayRef<Pass> passes) {
  std::vector<std::string> texts;
  texts.reserve(passes.size());
  for (const Pass &pass : passes)
    texts.push_back(pass.text());
  return texts;
}

} // namespace tosafuzz
