#include "support/Quoting.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/raw_ostream.h"

namespace tosafuzz {

/// The length in bytes of the control character that `text` starts with, or 0.
/// U+0080 to U+009F count, since terminals take U+009B for ESC and "[".
static size_t controlLength(llvm::StringRef text) {
  llvm::ArrayRef<uint8_t> bytes = llvm::arrayRefFromStringRef(text);
  if (bytes[0] < ' ' || bytes[0] == 0x7f)
    return 1;
  bool isC1 = bytes.size() > 1 && bytes[0] == 0xc2 && (bytes[1] & 0xe0) == 0x80;
  return isC1 ? 2 : 0;
}

static std::string withoutControls(llvm::StringRef text, llvm::StringRef kept) {
  std::string result;
  while (!text.empty()) {
    size_t length = kept.contains(text.front()) ? 0 : controlLength(text);
    result += length == 0 ? text.front() : ' ';
    text = text.drop_front(std::max<size_t>(length, 1));
  }
  return result;
}

std::string printable(llvm::StringRef text) {
  return withoutControls(text, "\n\t");
}

std::string oneLine(llvm::StringRef text) {
  return withoutControls(text.trim(), "");
}

std::string shellWord(llvm::StringRef text) {
  if (!text.empty() && llvm::all_of(text, [](char c) {
        return llvm::isAlnum(c) || llvm::StringRef("_-./,:+@").contains(c);
      }))
    return text.str();
  return "'" + llvm::join(llvm::split(text, '\''), "'\\''") + "'";
}

std::string commandArgument(llvm::StringRef text) {
  if (withoutControls(text, "") == text)
    return shellWord(text);
  std::string escaped;
  llvm::raw_string_ostream(escaped).write_escaped(text);
  return "$'" + llvm::join(llvm::split(escaped, '\''), "\\'") + "'";
}

std::string pathArgument(llvm::StringRef path) {
  return commandArgument((path.starts_with("-") ? "./" : "") + path.str());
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
  size_t run = 0;
  for (char c : text) {
    run = c == '`' ? run + 1 : 0;
    length = std::max(length, run + 1);
  }
  std::string fence(length, '`');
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

std::string markdownFence(llvm::StringRef text) { return fenceFor(text, 3); }

std::string markupText(llvm::StringRef text) {
  std::string escaped;
  llvm::raw_string_ostream stream(escaped);
  std::string shown = printable(text);
  llvm::printHTMLEscaped(
      llvm::json::isUTF8(shown) ? shown : llvm::json::fixUTF8(shown), stream);
  return escaped;
}

} // namespace tosafuzz
