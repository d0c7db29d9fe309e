#include "reports/repro/Transcript.h"

#include "compiler/diagnostics/Messages.h"
#include "support/Files.h"
#include "support/Quoting.h"
#include "support/TemporaryFolder.h"
#include "support/process/Process.h"

#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {

/// How much of a failing command's complaint a transcript keeps.
static constexpr size_t kMaxErrorLines = 6;

std::string firstLines(llvm::StringRef text, size_t count) {
  llvm::SmallVector<llvm::StringRef> lines;
  text.rtrim().split(lines, '\n');
  lines.truncate(std::min(lines.size(), count));
  return llvm::join(lines, "\n");
}

std::string Transcript::command(llvm::StringRef opt,
                                llvm::StringRef file) const {
  std::vector<std::string> words{opt.str(), file.str()};
  llvm::append_range(words, flags);
  if (readsBack)
    words.insert(words.end(), {"|", opt.str()});
  return llvm::join(words, " ");
}

bool Transcript::usesSchedule() const {
  return llvm::StringRef(command()).contains("=schedule.mlir");
}

void runQuotedCommand(Transcript &transcript, const std::string &opt,
                      const std::string &schedule, double seconds) {
  auto folder =
      llvm::expectedToOptional(TemporaryFolder::create("tosafuzz-report"));
  if (!folder || !isExecutableFile(opt))
    return;
  for (auto [name, text] : {std::pair<llvm::StringRef, llvm::StringRef>(
                                "test.mlir", transcript.program),
                            {"schedule.mlir", schedule}})
    if (llvm::errorToBool(writeFile(joinPath(folder->path(), name), text)))
      return;
  ProcessResult process =
      runProcess({"/bin/sh", "-c",
                  "cd " + shellWord(folder->path()) + " && exec " +
                      transcript.command(shellWord(absolutePath(opt)))},
                 {.timeoutSeconds = seconds,
                  .environment = {"LLVM_DISABLE_SYMBOLIZATION=1"}});
  std::optional<Compilation> trouble = troubleWith(process);
  if (trouble && trouble->status != Status::Crashed)
    return;
  using enum Transcript::End;
  transcript.end = trouble ? Crashes : process.succeeded() ? Succeeds : Fails;
  transcript.ending = process.ending;
  transcript.printed =
      transcript.end == Succeeds
          ? process.out
          : firstLines(llvm::StringRef(withoutStackDump(process.err)).ltrim(),
                       kMaxErrorLines);
}

std::string inSyntaxOf(const std::string &opt, const std::string &text) {
  ProcessResult process = runProcess({opt}, {.input = text});
  return process.succeeded() && !process.out.empty() ? process.out : text;
}

} // namespace tosafuzz
