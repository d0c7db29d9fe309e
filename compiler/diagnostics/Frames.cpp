#include "compiler/diagnostics/Frames.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace tosafuzz {

// Takes LLVM's frames with or without a symbolizer:
//     #4 0x00007f01 mlir::f(int) (/usr/lib/libMLIR.so+0x1234)
//     4  libMLIR.so 0x00007f01 mlir::f(int) + 52
std::vector<std::string> stackIn(llvm::StringRef errors) {
  std::vector<std::string> names;
  llvm::Regex frame("^ *#?[0-9]+ +([^ ]+ +)?0x[0-9a-f]+ ([^(].*|\\(anon.*)$");
  llvm::SmallVector<llvm::StringRef> groups;
  for (llvm::StringRef line : llvm::split(errors, '\n')) {
    if (!frame.match(line, &groups) || groups[1].starts_with("libc.") ||
        line.contains("/libc."))
      continue;
    llvm::StringRef name = groups[2].rsplit(" + ").first.split(" (/").first;
    if (!name.starts_with("llvm::sys::") && !name.starts_with("SignalHandler"))
      names.push_back(name.str());
  }
  return names;
}

std::optional<Op> operatorOnStack(llvm::ArrayRef<std::string> stack,
                                  Method method) {
  for (llvm::StringRef frame : stack) {
    if (!frame.consume_front("mlir::tosa::"))
      continue;
    auto [owner, function] = frame.split('(').first.split("Op::");
    if (function.empty() || (method == Method::Fold && function != "fold") ||
        (method == Method::Verify && function != "verify"))
      continue;
    for (Op op : allOps()) {
      std::string name = nameOf(op).str();
      llvm::erase(name, '_');
      if (owner.equals_insensitive(name))
        return op;
    }
  }
  return std::nullopt;
}

} // namespace tosafuzz
