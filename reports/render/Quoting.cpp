#include "reports/render/Quoting.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

namespace tosafuzz {

static bool isControl(char c) {
  return static_cast<unsigned char>(c) < ' ' || c == '\x7f';
}

std::string oneLine(llvm::StringRef text) {
  std::string line = text.trim().str();
  std::ranges::replace_if(line, isControl, ' ');
  return line;
}

std::string shellWord(llvm::StringRef text) {
  if (!text.empty() && llvm::all_of(text, [](char c) {
        return llvm::isAlnum(c) || llvm::StringRef("_-./,:+@").contains(c);
      }))
    return text.str();
  return "'" + llvm::join(llvm::split(text, '\''), "'\\''") + "'";
}

std::string markdownText(llvm::StringRef text) {
  std::string line = oneLine(text), escaped;
  for (auto [index, c] : llvm::enumerate(line)) {
    bool insideWord = index > 0 && llvm::isAlnum(line[index - 1]);
    if (llvm::StringRef("\\`*[]<|&~$@#").contains(c) ||
        (c == '_' && !insideWord))
      escaped += '\\';
    escaped += c;
  }
  return escaped;
}

/// At least `length` backticks, and more than any run of them in `text`.
static std::string fenceFor(llvm::StringRef text, size_t length) {
  std::string fence(length, '`');
  while (text.contains(fence))
    fence += '`';
  return fence;
}

std::string markdownCode(llvm::StringRef text) {
  if (text.empty())
    return "";
  std::string fence = fenceFor(text, 1);
  std::string space = fence.size() > 1 ? " " : "";
  std::string line = oneLine(text);
  return fence + space + llvm::join(llvm::split(line, '|'), "\\|") + space +
         fence;
}

std::string markdownBlock(llvm::StringRef language, llvm::StringRef text) {
  std::string fence = fenceFor(text, 3);
  return (fence + language + "\n" + text.rtrim() + "\n" + fence + "\n").str();
}

std::string markupText(llvm::StringRef text) {
  std::string valid =
      llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
  std::ranges::replace_if(
      valid, [](char c) { return isControl(c) && c != '\n' && c != '\t'; },
      ' ');
  std::string escaped;
  llvm::raw_string_ostream stream(escaped);
  llvm::printHTMLEscaped(valid, stream);
  return escaped;
}

} // namespace tosafuzz
