#include "compiler/opt/ResultCache.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {

static constexpr size_t kMaxBytes = size_t(64) << 20;
static constexpr size_t kMaxEntries = 1024;
static constexpr double kLinkedSeconds = 0.1;

std::deque<ResultCache::Entry>::iterator
ResultCache::find(const Question &question) {
  return llvm::find_if(entries, [&](const Entry &entry) {
    // A module that is refused never meets the passes.
    return entry.question.text == question.text &&
           (entry.question.settings == question.settings ||
            entry.answer.compilation.status == Status::Refused);
  });
}

const Answer *ResultCache::lookUp(const Question &question) {
  auto known = find(question);
  return known == entries.end() ? nullptr : &known->answer;
}

void ResultCache::remember(Entry entry) {
  for (; entries.size() >= kMaxEntries || bytes > kMaxBytes; entries.pop_back())
    bytes -= entries.back().bytes();
  bytes += entry.bytes();
  entries.push_front(std::move(entry));
}

void ResultCache::prefetch(std::vector<Question> questions) {
  llvm::erase_if(questions,
                 [&](const Question &question) { return lookUp(question); });
  auto runLinked = [&](const Question &question) {
    return linked.run({.text = toOurSpelling(question.text),
                       .passes = question.settings.passes,
                       .finish = question.settings.roundTrip ? Finish::RoundTrip
                                                             : Finish::Nothing,
                       .timeoutSeconds = kLinkedSeconds});
  };
  for (auto [question, answer] :
       llvm::zip(questions, program.answerAll(questions, runLinked)))
    if (answer)
      remember({question, std::move(*answer)});
}

Answer ResultCache::ask(const Question &question, double timeoutSeconds) {
  auto known = find(question);
  bool isConfirmation = std::exchange(afresh, false);
  if (!isConfirmation && known != entries.end()) {
    Answer answer = known->answer;
    // Its cost is paid once.
    known->answer.compilation.cpuSeconds = 0;
    // Whoever asks again is looking into it, and is owed a run of its own.
    if (answer.presumed) {
      bytes -= known->bytes();
      entries.erase(known);
    }
    return answer;
  }
  double seconds = program.timeoutSeconds;
  if (timeoutSeconds > 0)
    seconds = std::min(seconds, timeoutSeconds + 2 * program.startSeconds);
  Answer answer =
      program.answer(question, seconds, /*confirming=*/isConfirmation);
  // With more time it might end.
  if (answer.compilation.status != Status::Hung) {
    remember({question, answer});
    entries.front().answer.compilation.cpuSeconds = 0;
  }
  return answer;
}

} // namespace tosafuzz
