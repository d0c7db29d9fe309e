// The log names each pattern that is tried, but not whether it applied. Only
// the last one tried on an operation can have. To tell, the pass is run again
// with a debug counter that skips all later patterns.

#include "compiler/opt/Trace.h"

#include "compiler/diagnostics/PatternName.h"

#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {
namespace {

/// Each costs a process, and reduced programs have far fewer.
constexpr size_t kMaxReruns = 24;

struct Attempt {
  llvm::StringRef pattern;
  /// The operation that it was tried on, as printed.
  llvm::StringRef operation;
  /// How many attempts came before it.
  size_t index = 0;
};

struct Log {
  std::vector<Attempt> attempts;
  /// Those that have begun and not completed, innermost last.
  std::vector<Attempt> open;
};

Log parseLog(llvm::StringRef text) {
  Log log;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    llvm::StringRef begun = line.split("`apply-pattern pattern: ").second;
    if (!begun.empty()) {
      size_t end = std::min(begun.find(" (%"), begun.find(" (\""));
      log.attempts.push_back(
          {begun.take_front(end), begun.substr(end), log.attempts.size()});
      log.open.push_back(log.attempts.back());
    } else if (line.ends_with("completed `apply-pattern`") &&
               !log.open.empty()) {
      log.open.pop_back();
    }
  }
  return log;
}

Rewrite rewriteOf(const Attempt &attempt) {
  llvm::StringRef op = attempt.operation.split('"').second.split('"').first;
  return {.name = shortPatternName(attempt.pattern, op), .op = op.str()};
}

/// The attempts that may have changed a TOSA operator. A greedy driver ends
/// with a round in which nothing applies.
std::vector<Attempt> candidatesIn(llvm::ArrayRef<Attempt> attempts) {
  std::vector<Attempt> candidates;
  for (auto [index, attempt] : llvm::enumerate(attempts)) {
    const Attempt *next =
        index + 1 < attempts.size() ? &attempts[index + 1] : nullptr;
    bool passedOn = next && next->operation == attempt.operation &&
                    next->pattern != attempt.pattern;
    if (!passedOn && attempt.operation.contains("\"tosa."))
      candidates.push_back(attempt);
  }
  return candidates;
}

class PassTracer {
public:
  PassTracer(const OptProgram &program, Compilation &compilation,
             llvm::StringRef input, const Pass &pass)
      : program(program), compilation(compilation), input(input), pass(pass) {}

  ProcessResult run(const std::string &flag) {
    ProcessResult process =
        program.call(pass, flag,
                     {.input = input.str(),
                      .timeoutSeconds = program.timeoutSeconds,
                      .environment = {kRawStackDumps.str()}});
    compilation.cpuSeconds += process.cpuSeconds;
    return process;
  }

  std::vector<Rewrite> applied(llvm::ArrayRef<Attempt> candidates,
                               llvm::StringRef output) {
    std::optional<std::string> before;
    if (!candidates.empty() && candidates.size() <= kMaxReruns &&
        program.hasFlag("mlir-debug-counter"))
      before = afterAttempts(0);
    std::vector<Rewrite> rewrites;
    for (const Attempt &attempt : candidates) {
      if (before == output)
        break;
      // A conversion fails when its patterns are skipped. There, the last one
      // tried on an operation did apply.
      std::optional<std::string> after;
      if (before)
        after = afterAttempts(attempt.index + 1);
      if (after && after == before)
        continue;
      Rewrite &rewrite = rewrites.emplace_back(rewriteOf(attempt));
      (*program.patternLabels)[rewrite.name] = attempt.pattern;
      if (after) {
        rewrite.before = *before;
        rewrite.after = *after;
      }
      before = std::move(after);
    }
    return rewrites;
  }

private:
  std::optional<std::string> afterAttempts(size_t count) {
    ProcessResult process =
        run("--mlir-debug-counter=apply-pattern-skip=0,apply-pattern-count=" +
            std::to_string(count));
    if (!process.succeeded())
      return std::nullopt;
    return toOurSpelling(llvm::StringRef(process.out).trim());
  }

  const OptProgram &program;
  Compilation &compilation;
  llvm::StringRef input;
  const Pass &pass;
};

} // namespace

std::optional<Rewrite> interruptedPattern(llvm::StringRef log) {
  std::vector<Attempt> open = parseLog(log).open;
  if (open.empty())
    return std::nullopt;
  return rewriteOf(open.back());
}

void trace(const OptProgram &program, std::string text,
           llvm::ArrayRef<Pass> passes, Compilation &compilation) {
  compilation.texts = {toOurSpelling(text)};
  for (auto [index, pass] : llvm::enumerate(passes)) {
    PassTracer tracer(program, compilation, text, pass);
    // On standard output the log could be interleaved with the IR anywhere.
    ProcessResult process = tracer.run("--log-actions-to=/dev/stderr");
    std::string output = toOurSpelling(llvm::StringRef(process.out).trim());
    for (Rewrite &rewrite :
         tracer.applied(candidatesIn(parseLog(process.err).attempts), output)) {
      rewrite.pass = static_cast<int>(index);
      compilation.rewrites.push_back(std::move(rewrite));
    }
    if (!process.succeeded() || output.empty())
      return;
    compilation.texts.push_back(std::move(output));
    text = std::move(process.out);
  }
}

} // namespace tosafuzz
