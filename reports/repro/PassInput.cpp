#include "reports/repro/PassInput.h"

#include "compiler/diagnostics/Frames.h"
#include "compiler/diagnostics/Wording.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace tosafuzz {
namespace {

using Lines = std::vector<std::string>;

size_t indentOf(llvm::StringRef line) { return line.find_first_not_of(' '); }

/// One past the last line of the operation that starts at `first`.
size_t endOfOperation(const Lines &lines, size_t first) {
  size_t indent = indentOf(lines[first]), end = first + 1;
  auto continues = [&](llvm::StringRef line) {
    return indentOf(line) > indent ||
           (indentOf(line) == indent &&
            (line.ltrim().starts_with("}") || line.ltrim().starts_with("^")));
  };
  while (end < lines.size() && continues(lines[end]))
    ++end;
  return end;
}

/// The text without the operation; and, for a loop, with its body run once.
std::vector<Lines> smallerThan(const Lines &lines, size_t first) {
  static const llvm::Regex kLoop(R"(^ *[a-z]+\.for (%[a-z0-9_]+) = )");
  size_t end = endOfOperation(lines, first);
  std::vector<Lines> candidates{lines};
  candidates[0].erase(candidates[0].begin() + first,
                      candidates[0].begin() + end);
  llvm::SmallVector<llvm::StringRef> groups;
  if (end > first + 1 && kLoop.match(lines[first], &groups)) {
    // Sibling loops share the name of their counter, so it gets a new one.
    llvm::Regex counter(groups[1].str() + "([^0-9a-z_]|$)");
    std::string name = "%once" + std::to_string(lines.size());
    Lines &once = candidates.emplace_back(lines);
    once[first] = std::string(indentOf(lines[first]), ' ') + name +
                  " = arith.constant 0 : index";
    once.erase(once.begin() + end - 1);
    for (size_t index = first + 1; index + 1 < end; ++index) {
      once[index].erase(0, 2);
      while (counter.match(once[index]))
        once[index] = counter.sub(name + "\\1", once[index]);
    }
  }
  return candidates;
}

/// What tells one such failure from another; empty if there is none.
std::string failureOn(Compiler &compiler, const Lines &lines,
                      const Pass &pass) {
  constexpr double kSeconds = 0.25;
  Compilation run = compiler.run({.text = llvm::join(lines, "\n"),
                                  .passes = {pass},
                                  .timeoutSeconds = kSeconds});
  if (run.pass != 0)
    return "";
  if (run.status == Status::Crashed)
    return "crash in " + innermostOwnFunction(run.stack);
  return run.status == Status::InvalidIR ? run.op + wordingOf(run.message) : "";
}

} // namespace

std::optional<std::string>
shrinkPassInput(Compiler &compiler, llvm::StringRef text, const Pass &pass) {
  Lines lines;
  for (llvm::StringRef line : llvm::split(text.rtrim(), '\n'))
    lines.push_back(line.str());
  const size_t length = lines.size();
  const std::string failure = failureOn(compiler, lines, pass);
  int tries = failure.empty()                      ? 0
              : compiler.capabilities().isExternal ? 200
                                                   : 600;
  // Uses come after definitions, so they go first. The parser turns away what
  // leaves a value undefined.
  for (size_t before = 0; tries > 0 && before != lines.size();) {
    before = lines.size();
    for (size_t first = lines.size(); tries > 0 && first-- > 0;) {
      llvm::StringRef line = llvm::StringRef(lines[first]).ltrim();
      if (indentOf(lines[first]) == 0 || line.empty() ||
          line.starts_with("}") || line.starts_with("^") ||
          line.starts_with("return"))
        continue;
      for (Lines &candidate : smallerThan(lines, first))
        if (--tries; failureOn(compiler, candidate, pass) == failure) {
          lines = std::move(candidate);
          break;
        }
    }
  }
  if (lines.size() == length)
    return std::nullopt;
  return llvm::join(lines, "\n") + "\n";
}

} // namespace tosafuzz
