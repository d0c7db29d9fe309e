#include "compiler/diagnostics/PatternName.h"

#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {

bool isCanonicalizeMethod(llvm::StringRef type) {
  return type.empty() || type.ends_with("FnPattern");
}

std::string shortPatternName(llvm::StringRef type, llvm::StringRef op) {
  if (isCanonicalizeMethod(type))
    return "canonicalize<" + op.str() + ">";
  std::string name;
  while (!type.empty()) {
    // Compilers differ in how they spell the anonymous namespace.
    if (type.consume_front("(anonymous namespace)::") ||
        type.consume_front("{anonymous}::"))
      continue;
    llvm::StringRef word =
        type.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
    if (word.empty())
      word = type.take_front();
    type = type.drop_front(word.size());
    if (!type.consume_front("::"))
      name += word;
  }
  return name;
}

} // namespace tosafuzz
