#include "compiler/mlir/reader/FileText.h"

#include "tosa/ir/Attributes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

namespace tosafuzz {

bool isBytecode(llvm::StringRef bytes) { return bytes.starts_with("ML\xEFR"); }

static bool isNameCharacter(char c) {
  return llvm::isAlnum(c) || c == '_' || c == '.' || c == '$';
}

/// Takes the next string, comment, word or arrow, or else one character.
static llvm::StringRef takeToken(llvm::StringRef &text) {
  size_t size = 1;
  if (text.starts_with("//")) {
    size = text.find_first_of("\r\n");
  } else if (text.starts_with("->")) {
    size = 2;
  } else if (text.starts_with("\"")) {
    while (size < text.size() && text[size] != '"' && text[size] != '\n')
      size += text[size] == '\\' ? 2 : 1;
    ++size;
  } else if (isNameCharacter(text.front())) {
    size = text.find_if_not(isNameCharacter);
  }
  llvm::StringRef token = text.take_front(size);
  text = text.drop_front(token.size());
  return token;
}

static bool isBlank(llvm::StringRef token) {
  return llvm::isSpace(token.front()) || token.starts_with("//");
}

/// The first releases for TOSA 1.0 wrote `nan_mode = "IGNORE"`.
static std::string respellEnumerations(llvm::StringRef text) {
  std::string respelled;
  respelled.reserve(text.size());
  llvm::StringRef key;
  llvm::StringRef previous;
  while (!text.empty()) {
    llvm::StringRef token = takeToken(text);
    std::optional<Attr> attr = previous == "=" && token.starts_with("\"")
                                   ? parseAttr(key)
                                   : std::nullopt;
    if (attr && attr != Attr::Form &&
        llvm::is_contained(infoOf(*attr).keywords, token.trim('"')))
      respelled += ("#tosa." + (attr == Attr::Mode ? "resize_mode" : key) +
                    "<" + token.trim('"') + ">")
                       .str();
    else
      respelled += token;
    if (!isBlank(token))
      key = std::exchange(previous, token);
  }
  return respelled;
}

llvm::Expected<std::string> decodeText(llvm::StringRef bytes) {
  // A FlatBuffer's identifier follows the offset of its root table.
  llvm::StringRef identifier = bytes.contains('\0') ? bytes.substr(4, 4) : "";
  if (identifier == "TFL3")
    return llvm::createStringError(
        "this is a TFLite FlatBuffer, not MLIR; convert it to TOSA with Arm's "
        "tosa-converter-for-tflite");

  std::string converted;
  llvm::ArrayRef<char> array(bytes.data(), bytes.size());
  if (llvm::hasUTF16ByteOrderMark(array) &&
      llvm::convertUTF16ToUTF8String(array, converted))
    bytes = converted;
  bytes.consume_front("\xEF\xBB\xBF");
  if (bytes.contains('\0'))
    return llvm::createStringError(
        "this is neither MLIR text in UTF-8 nor MLIR bytecode");
  return respellEnumerations(bytes);
}

static bool hasCode(llvm::StringRef text) {
  while (!text.empty())
    if (!isBlank(takeToken(text)))
      return true;
  return false;
}

std::vector<FilePart> splitParts(llvm::StringRef text) {
  std::vector<FilePart> parts;
  const char *start = text.begin();
  unsigned firstLine = 1;
  auto cutAt = [&](const char *end) {
    llvm::StringRef part(start, end - start);
    if (hasCode(part))
      parts.push_back({part, firstLine});
    firstLine += part.count('\n');
    start = end;
  };
  // The marker is a comment, so it can stay at the head of the next part. More
  // dashes make a mere rule.
  for (llvm::StringRef line : llvm::split(text, '\n'))
    if (llvm::StringRef rest = line.ltrim();
        rest.consume_front("// -----") && !rest.starts_with("-"))
      cutAt(line.begin());
  cutAt(text.end());
  return parts;
}

static int nestingChange(llvm::StringRef token) {
  if (token.size() != 1)
    return 0;
  return llvm::StringRef("([{<").contains(token)   ? 1
         : llvm::StringRef(")]}>").contains(token) ? -1
                                                   : 0;
}

unsigned lineNestedPast(llvm::StringRef text, unsigned limit) {
  int64_t depth = 0;
  for (llvm::StringRef rest = text; !rest.empty();) {
    depth += nestingChange(takeToken(rest));
    if (depth > limit)
      return 1 + text.drop_back(rest.size()).count('\n');
  }
  return 0;
}

/// Takes what follows an operation's name, and gives the types that close it.
static llvm::StringRef takeOperationTail(llvm::StringRef &text) {
  const char *start = nullptr;
  const char *end = nullptr;
  bool isOpen = false;
  for (int depth = 0; !text.empty();) {
    llvm::StringRef rest = text;
    llvm::StringRef token = takeToken(rest);
    bool continues = rest.ltrim().starts_with(":") ||
                     rest.ltrim().starts_with("->") || (isOpen && start == end);
    if (depth == 0 && ((token == "\n" && !continues) || token == "}"))
      break;
    text = rest;
    if (depth == 0 &&
        (token == ":" || token == "->" || (start && token == "to"))) {
      start = end = token.end();
      isOpen = true;
    } else if (depth == 0 && (token == "{" || token == "loc")) {
      isOpen = false;
    } else if (isOpen && !isBlank(token)) {
      end = token.end();
    }
    depth += nestingChange(token);
  }
  return llvm::StringRef(start, end - start).trim();
}

std::string
withForeignOpsGeneric(llvm::StringRef text,
                      llvm::ArrayRef<llvm::StringRef> knownDialects) {
  std::string result;
  while (!text.empty()) {
    llvm::StringRef line = text.substr(0, text.find('\n'));
    bool hasResults = line.ltrim().starts_with("%");
    llvm::StringRef start =
        (hasResults ? line.split('=').second : line).ltrim();
    llvm::StringRef name = start.take_while(isNameCharacter);
    if (name.contains('.') && llvm::isAlpha(name.front()) &&
        !llvm::is_contained(knownDialects, name.split('.').first) &&
        !start.drop_front(name.size()).ltrim().starts_with("=")) {
      llvm::StringRef rest = text.drop_front(name.end() - text.begin());
      llvm::StringRef types = takeOperationTail(rest);
      llvm::StringRef statement(name.begin(), rest.begin() - name.begin());
      if (!statement.contains("tosa.")) {
        if (types.consume_front("("))
          types.consume_back(")");
        types = !hasResults ? "" : types.empty() ? "none" : types;
        result.append(text.begin(), name.begin());
        result += ("\"" + name + "\"() : () -> (" + types + ")").str();
        result.append(statement.count('\n') - types.count('\n'), '\n');
        text = rest;
        continue;
      }
    }
    result += text.take_front(line.size() + 1);
    text = text.substr(line.size() + 1);
  }
  return result;
}

std::vector<llvm::StringRef> propertyNames(llvm::StringRef operation) {
  std::vector<llvm::StringRef> names;
  llvm::StringRef rest = operation.split(')').second.ltrim();
  if (!operation.starts_with("\"") || !rest.consume_front("<") ||
      !rest.ltrim().starts_with("{"))
    return names;
  int depth = 0;
  llvm::StringRef previous;
  while (!rest.empty()) {
    llvm::StringRef token = takeToken(rest);
    if (isBlank(token))
      continue;
    depth += nestingChange(token);
    if (depth <= 0)
      break;
    if (depth == 1 && (previous == "{" || previous == ",") && token != "}")
      names.push_back(token.trim('"'));
    previous = token;
  }
  return names;
}

} // namespace tosafuzz
