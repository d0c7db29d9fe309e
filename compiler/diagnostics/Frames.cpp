#include "compiler/diagnostics/Frames.h"

#include "compiler/diagnostics/PatternName.h"
#include "support/sandbox/Symbolizer.h"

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
    // The C library's debug information has paths such as "./stdlib/abort.c".
    if (!frame.match(line, &groups) || groups[1].starts_with("libc.") ||
        line.contains("/libc.") || line.contains(" ./") ||
        line.contains("/sysdeps/"))
      continue;
    llvm::StringRef name = groups[2].rsplit(" + ").first.split(" (/").first;
    if (!name.starts_with("llvm::sys::") && !name.starts_with("SignalHandler"))
      names.push_back(name.split(" /").first.str());
  }
  // Python lists the innermost last: `  File "x.py", line 3, in compile`.
  for (llvm::StringRef line : llvm::split(errors, '\n'))
    if (line.starts_with("  File \"") && line.contains(", in "))
      names.insert(names.begin(), line.rsplit(", in ").second.trim().str());
  return names;
}

std::vector<std::string> namesOfFrames(llvm::ArrayRef<std::string> frames) {
  std::vector<std::string> names;
  for (llvm::StringRef frame : frames) {
    auto [file, offset] = frame.rsplit("+0x");
    uint64_t address = 0;
    // A caller's address is that of the instruction after its call.
    std::string name =
        offset.getAsInteger(16, address)
            ? frame.str()
            : functionIn(file.str(), address - (names.empty() ? 0 : 1));
    if (llvm::StringRef(name).contains("nanobind::") ||
        llvm::StringRef(name).ltrim('_').starts_with("Py"))
      break;
    if (!name.empty())
      names.push_back(llvm::StringRef(name).split(" (.").first.str());
  }
  return names;
}

llvm::ArrayRef<std::string> compilersFrames(llvm::ArrayRef<std::string> stack) {
  auto isOurs = [](llvm::StringRef frame) {
    return frame.contains("tosafuzz::");
  };
  return stack.drop_while(isOurs).take_until(isOurs);
}

bool isInSolver(llvm::ArrayRef<std::string> stack) {
  return llvm::any_of(stack, [](llvm::StringRef frame) {
    return frame.starts_with("mlir::presburger::");
  });
}

std::string patternOnStack(llvm::ArrayRef<std::string> stack) {
  for (llvm::StringRef frame : stack) {
    llvm::StringRef type = frame.split("::matchAndRewrite").first;
    // MLIR's base classes only pass the call on.
    if (type.size() < frame.size() && !type.starts_with("mlir::Op") &&
        !type.starts_with("mlir::detail::") &&
        !llvm::is_contained(
            {"mlir::PatternApplicator", "mlir::ConversionPattern"}, type) &&
        !type.contains("llvm::function_ref") && !type.contains("FnPattern"))
      return shortPatternName(type);
  }
  return "";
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

/// The first operation that a frame spells as `pattern` does, whose two groups
/// are the dialect and the class.
static std::string operationIn(llvm::ArrayRef<std::string> stack,
                               const llvm::Regex &pattern) {
  llvm::SmallVector<llvm::StringRef> groups;
  for (llvm::StringRef frame : stack)
    if (pattern.match(frame, &groups))
      return groups[1].str() + "." +
             llvm::convertToSnakeFromCamelCase(groups[2]);
  return "";
}

std::string foldOnStack(llvm::ArrayRef<std::string> stack) {
  if (std::optional<Op> op = operatorOnStack(stack, Method::Fold))
    return nameOf(*op).str();
  return operationIn(
      stack, llvm::Regex(R"(^mlir::([a-z_]+)::([A-Za-z0-9]+)Op::fold($|\())"));
}

std::string patternRootOnStack(llvm::ArrayRef<std::string> stack) {
  std::string root =
      operationIn(stack, llvm::Regex("^mlir::[A-Za-z:]+<mlir::([a-z_]+)::([A-"
                                     "Za-z0-9]+)Op[,>].*::matchAndRewrite"));
  return root.starts_with("tosa.") ? "" : root;
}

/// "f" for "(anonymous namespace)::f<int>(int)".
static llvm::StringRef bareName(llvm::StringRef frame) {
  frame.consume_front("(anonymous namespace)::");
  return frame.take_front(frame.find_first_of("<("));
}

std::string innermostOwnFunction(llvm::ArrayRef<std::string> stack) {
  // MLIR's dialects have namespaces of their own, and its core has none.
  static const llvm::Regex kLibrary(
      "^([^ ]* "
      ")?(std::|llvm::|tosafuzz::|__|_start|(main|gsignal|raise|abort|pthread_"
      "kill)$|mlir::([A-Z]|detail::|impl::|"
      "tracing::|[A-Za-z]+$))");
  for (llvm::StringRef frame : stack)
    if (llvm::StringRef name = bareName(frame);
        !name.empty() && !kLibrary.match(name))
      return name.str();
  return "";
}

std::string helperOnStack(llvm::ArrayRef<std::string> stack) {
  const auto *caller = llvm::find_if(stack, [](llvm::StringRef frame) {
    return frame.starts_with("mlir::tosa::");
  });
  if (caller == stack.begin() || caller == stack.end())
    return "";
  llvm::StringRef helper = bareName(caller[-1]);
  // The C library's functions have no capitals.
  return !helper.contains("::") && llvm::any_of(helper, llvm::isUpper)
             ? helper.str()
             : "";
}

} // namespace tosafuzz
