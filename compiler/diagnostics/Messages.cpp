#include "compiler/diagnostics/Messages.h"

#include "compiler/diagnostics/Frames.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <algorithm>

namespace tosafuzz {
namespace {

constexpr llvm::StringLiteral kDumpHeader = "// -----// IR Dump ";
constexpr size_t kMaxLine = 400;

/// What the first group of `pattern` matches in `text`, or nothing.
llvm::StringRef capture(llvm::StringRef pattern, llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> groups;
  return llvm::Regex(pattern).match(text, &groups) ? groups[1] : "";
}

/// "cse" for "// -----// IR Dump After CSE (cse) //----- //".
std::string passOfHeader(llvm::StringRef header) {
  return capture(R"([(:] ?([a-z][-a-z0-9_]*)[){ ])", header).str();
}

/// The line of the input that an error is in, or 0. Before MLIR 22 it is the
/// line on which the part starts.
size_t lineOfError(llvm::StringRef line) {
  size_t number = 0;
  line.consume_front("within split at ");
  if (line.consume_front("<stdin>:") && line.contains(": error: "))
    line.consumeInteger(10, number);
  return number;
}

/// A failed assertion or a fatal error.
llvm::StringRef fatalMessage(llvm::StringRef errors) {
  for (llvm::StringRef opening :
       {"Assertion ", "LLVM ERROR: ", "UNREACHABLE ", "AddressSanitizer: "})
    if (size_t at = errors.find(opening); at != llvm::StringRef::npos)
      return errors.substr(at, kMaxLine).split('\n').first;
  return "";
}

} // namespace

Diagnostic firstDiagnostic(llvm::StringRef errors) {
  Diagnostic diagnostic;
  for (llvm::StringRef line : llvm::split(errors, '\n')) {
    if (line.starts_with(kDumpHeader) && line.contains(" Failed")) {
      diagnostic.failedPass = passOfHeader(line);
      break;
    }
    if (diagnostic.message.empty())
      diagnostic.message = line.split("error: ").second.trim().str();
    if (llvm::StringRef note = line.split("see current operation: ").second;
        diagnostic.op.empty())
      diagnostic.op = note.split('"').second.split('"').first.str();
  }
  if (diagnostic.op.empty())
    diagnostic.op =
        capture(R"('([a-z_]+\.[a-z0-9_.]+)')", diagnostic.message).str();
  return diagnostic;
}

llvm::StringRef lastError(llvm::StringRef errors) {
  return errors.rsplit("error: ").second.trim().split('\n').first;
}

bool isAboutPipeline(llvm::StringRef errors) {
  return errors.contains("PassPipeline Parser") ||
         errors.contains("failed to add `");
}

std::vector<llvm::StringRef> errorsByPart(llvm::StringRef errors,
                                          llvm::ArrayRef<size_t> firstLines) {
  std::vector<llvm::StringRef> parts(firstLines.size());
  llvm::StringRef *current = nullptr;
  for (llvm::StringRef line : llvm::split(errors, '\n')) {
    if (size_t number = lineOfError(line))
      current = &parts[llvm::upper_bound(firstLines, number) -
                       firstLines.begin() - 1];
    else if (line.contains("error: "))
      // It names no line, so what follows could belong to any later part.
      current = nullptr;
    if (!current)
      continue;
    const char *start = current->empty() ? line.begin() : current->begin();
    *current = llvm::StringRef(start, line.end() - start);
  }
  return parts;
}

std::string lastPassStarted(llvm::StringRef errors) {
  return passOfHeader(errors.rsplit(kDumpHeader).second.split('\n').first);
}

std::optional<Compilation> troubleWith(const ProcessResult &process) {
  using End = ProcessResult::End;
  llvm::StringRef errors = process.err;
  if (process.end == End::Failed)
    return Compilation{.status = Status::ToolError, .message = process.ending};
  if (process.end == End::Hung)
    return Compilation{.status = Status::Hung, .message = process.ending};

  llvm::StringRef words = fatalMessage(errors);
  bool dumped = errors.contains("Stack dump") ||
                errors.contains("ERROR: AddressSanitizer") ||
                errors.contains("LLVM ERROR: ");
  if (process.end == End::Exited && !dumped)
    return std::nullopt;
  Compilation crash{.status = Status::Crashed, .stack = stackIn(errors)};
  crash.message = process.succeeded() ? "a stack dump" : process.ending;
  if (!words.empty())
    crash.message += ": " + words.str();
  return crash;
}

std::string summaryOf(const ProcessResult &process) {
  std::string said = firstDiagnostic(process.err).message;
  if (said.empty())
    llvm::raw_string_ostream(said).write_escaped(
        llvm::StringRef(process.err.empty() ? process.out : process.err)
            .trim()
            .split('\n')
            .first.take_front(kMaxLine));
  return said.empty() ? process.ending : process.ending + ": " + said;
}

} // namespace tosafuzz
