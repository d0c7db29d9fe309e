#include "compiler/opt/GenericText.h"

#include "llvm/ADT/StringExtras.h"

#include <optional>

namespace tosafuzz {
namespace {

/// The first comma or closing bracket that is outside all brackets and strings.
size_t endOfItem(llvm::StringRef text) {
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    char c = text[i];
    if (c == '"') {
      for (++i; i < text.size() && text[i] != '"'; ++i)
        i += text[i] == '\\';
    } else if (text.substr(i, 2) == "->" || text.substr(i, 3) == " >=") {
      i += c == '-' ? 1 : 2;
    } else if (c == '(' || c == '[' || c == '{' || c == '<') {
      ++depth;
    } else if (c == ')' || c == ']' || c == '}' || c == '>') {
      if (depth-- == 0)
        return i;
    } else if (c == ',' && depth == 0) {
      return i;
    }
  }
  return text.size();
}

/// Takes a bracketed list off the front of `text`, if it starts with one.
llvm::StringRef takeList(llvm::StringRef &text, llvm::StringRef open,
                         llvm::StringRef close) {
  llvm::StringRef rest = text;
  if (!rest.consume_front(open))
    return {};
  do
    rest = rest.drop_front(endOfItem(rest));
  while (rest.consume_front(","));
  if (!rest.consume_front(close))
    return {};
  return std::exchange(text, rest).drop_back(rest.size());
}

std::optional<OperationText> scanLine(llvm::StringRef line) {
  llvm::StringRef rest = line.ltrim();
  if (rest.starts_with("%"))
    rest = rest.split(" = ").second;
  if (!rest.consume_front("\""))
    return std::nullopt;
  OperationText operation{.line = line};
  std::tie(operation.name, rest) = rest.split('"');
  if (takeList(rest, "(", ")").empty())
    return std::nullopt;
  takeList(rest, "[", "]");
  operation.properties = takeList(rest, " <{", "}>");
  operation.attributes = takeList(rest, " {", "}");
  return operation;
}

} // namespace

std::vector<OperationText> scanOperations(llvm::StringRef text) {
  std::vector<OperationText> operations;
  for (llvm::StringRef line : llvm::split(text, '\n'))
    if (std::optional<OperationText> operation = scanLine(line))
      operations.push_back(*operation);
  return operations;
}

llvm::SmallVector<Entry> entriesOf(llvm::StringRef dictionary) {
  llvm::SmallVector<Entry> entries;
  llvm::StringRef rest = dictionary.split('{').second;
  do {
    llvm::StringRef item = rest.take_front(endOfItem(rest));
    rest = rest.drop_front(item.size());
    auto [key, value] = item.split('=');
    if (!key.trim().empty())
      entries.push_back({key.trim(), value.trim()});
  } while (rest.consume_front(","));
  return entries;
}

std::string respellEntries(
    llvm::StringRef text,
    llvm::function_ref<std::string(llvm::StringRef op, Entry)> respell) {
  std::string result;
  const char *copied = text.begin();
  auto rewrite = [&](llvm::StringRef op, llvm::StringRef dictionary,
                     const char *open, const char *close) {
    if (dictionary.empty())
      return;
    result.append(copied, dictionary.begin());
    copied = dictionary.end();
    llvm::SmallVector<std::string> kept;
    for (Entry entry : entriesOf(dictionary))
      if (std::string spelling = respell(op, entry); !spelling.empty())
        kept.push_back(std::move(spelling));
    if (!kept.empty())
      result += open + llvm::join(kept, ", ") + close;
  };
  for (const OperationText &operation : scanOperations(text)) {
    rewrite(operation.name, operation.properties, " <{", "}>");
    rewrite(operation.name, operation.attributes, " {", "}");
  }
  return result.append(copied, text.end());
}

std::string toString(Entry entry) {
  return entry.value.empty() ? entry.key.str()
                             : (entry.key + " = " + entry.value).str();
}

} // namespace tosafuzz
