#include "compiler/diagnostics/Messages.h"

#include "compiler/diagnostics/Frames.h"
#include "compiler/diagnostics/Refusals.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <algorithm>

namespace tosafuzz {
namespace {

constexpr llvm::StringLiteral kDumpHeader = "// -----// IR Dump ";
constexpr size_t kMaxLine = 400;

/// What a group of `pattern` matches in `text`, or nothing.
llvm::StringRef capture(llvm::StringRef pattern, llvm::StringRef text,
                        size_t group = 1) {
  llvm::SmallVector<llvm::StringRef> groups;
  return llvm::Regex(pattern).match(text, &groups) ? groups[group] : "";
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

/// The line of a sanitizer's report that says what happened, or nothing.
llvm::StringRef sanitizerReport(llvm::StringRef errors) {
  if (!errors.contains("Sanitizer") && !errors.contains(": runtime error: "))
    return "";
  // UBSan gives a place in the compiler's source. An interpreter may use the
  // same words of a place in the program.
  if (llvm::StringRef line = capture("\\.(cpp|cc|cxx|c|hpp|h|inc|def):[0-9]+(:["
                                     "0-9]+)?: (runtime error: [^\n]*)",
                                     errors, 3);
      !line.empty())
    return line;
  return capture("(ERROR|WARNING|SUMMARY): ([A-Za-z]+Sanitizer: [^\n]*)",
                 errors, 2);
}

/// A sanitizer's report, a failed assertion or a fatal error.
llvm::StringRef fatalMessage(llvm::StringRef errors) {
  if (llvm::StringRef report = sanitizerReport(errors); !report.empty())
    return report.take_front(kMaxLine);
  for (llvm::StringRef opening : {"Assertion ", "LLVM ERROR: ", "UNREACHABLE "})
    if (size_t at = errors.find(opening); at != llvm::StringRef::npos)
      return errors.substr(at, kMaxLine).split('\n').first;
  return "";
}

/// The line that says why a program gave up. Python puts it after the
/// traceback. Other tools may log their progress first, so a line that sounds
/// like an error is preferred to the last one.
llvm::StringRef complaintIn(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::StringRef afterTraceback =
      text.rsplit("Traceback (most recent call last):").second;
  (afterTraceback.empty() ? text : afterTraceback)
      .trim("\r\n")
      .split(lines, '\n', -1, /*KeepEmpty=*/false);
  llvm::Regex telling(afterTraceback.empty()
                          ? "error|fatal|fail|assert|abort|exception|panic"
                          : "^[^ ]",
                      llvm::Regex::IgnoreCase);
  for (llvm::StringRef line : lines)
    if (telling.match(line))
      return line.trim();
  return lines.empty() ? "" : lines.back().trim();
}

} // namespace

llvm::StringRef withoutQuotedOperation(llvm::StringRef message) {
  return isFailedLegalization(message)
             ? message.split(": %").first.split(": \"").first
             : message;
}

Diagnostic firstDiagnostic(llvm::StringRef errors) {
  Diagnostic diagnostic;
  for (llvm::StringRef line : llvm::split(errors, '\n')) {
    if (line.starts_with(kDumpHeader) && line.contains(" Failed")) {
      diagnostic.failedPass = passOfHeader(line);
      break;
    }
    if (diagnostic.message.empty())
      diagnostic.message =
          withoutQuotedOperation(line.split("error: ").second.trim()).str();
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

llvm::StringRef withoutStackDump(llvm::StringRef errors) {
  return errors.split("PLEASE submit a bug report")
      .first.split("Please report issues to")
      .first.split("Stack dump")
      .first;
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
                !sanitizerReport(errors).empty() ||
                errors.contains("LLVM ERROR: ");
  if (process.end == End::Exited && !dumped)
    return std::nullopt;
  Compilation crash{.status = Status::Crashed, .stack = stackIn(errors)};
  crash.message = process.succeeded() ? "a report of a fault" : process.ending;
  // A stack dump says no more than the signal does.
  if (words.empty())
    words = complaintIn(withoutStackDump(errors)).take_front(kMaxLine);
  if (!words.empty())
    crash.message += ": " + words.str();
  return crash;
}

std::string outputOf(const ProcessResult &process) {
  llvm::StringRef all = process.err.empty() ? process.out : process.err;
  if (all.size() <= kMaxOutputBytes)
    return all.str();
  constexpr llvm::StringLiteral kGap = "\n[...]\n";
  constexpr size_t kHalf = (kMaxOutputBytes - kGap.size()) / 2;
  return (all.take_front(kHalf) + kGap + all.take_back(kHalf)).str();
}

std::string summaryOf(const ProcessResult &process) {
  std::string said = firstDiagnostic(process.err).message;
  if (said.empty())
    llvm::raw_string_ostream(said).write_escaped(
        complaintIn(process.err.empty() ? process.out : process.err)
            .take_front(kMaxLine));
  return said.empty() ? process.ending : process.ending + ": " + said;
}

} // namespace tosafuzz
