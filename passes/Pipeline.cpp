#include "passes/Pipeline.h"

#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {

static bool flatten(llvm::StringRef text, const std::string &prefix,
                    const std::string &suffix, Passes &passes) {
  auto parts = splitOutside(text, ',');
  if (!parts)
    return false;
  for (llvm::StringRef part : *parts) {
    size_t open = part.find_first_of("({");
    if (open == llvm::StringRef::npos || part[open] == '{') {
      passes.emplace_back(prefix + part.str() + suffix);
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

llvm::Expected<Passes> splitPipeline(llvm::StringRef text) {
  Passes passes;
  if (!flatten(text, "", "", passes))
    return llvm::createStringError("the brackets of the pipeline '" + text +
                                   "' do not match");
  return passes;
}

std::string joinPipeline(llvm::ArrayRef<Pass> passes) {
  // Neighbours under `func.func` share one anchor, as people write them.
  constexpr llvm::StringLiteral kAnchor = "func.func(";
  std::string text;
  bool nested = false;
  for (const Pass &entry : passes) {
    llvm::StringRef pass = entry.text();
    bool wasNested = std::exchange(nested, pass.starts_with(kAnchor));
    if (nested && wasNested) {
      text.pop_back();
      pass.consume_front(kAnchor);
    }
    text += (text.empty() ? "" : ",") + pass.str();
  }
  return "builtin.module(" + text + ")";
}

} // namespace tosafuzz
