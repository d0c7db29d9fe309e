// Puts questions to the user's program, ahead of time where it can, and
// remembers the answers. Reduction and blame ask much again, and a process
// costs more than a search.

#pragma once

#include "compiler/opt/PassProgram.h"

#include <deque>

namespace tosafuzz {

class ResultCache {
public:
  ResultCache(const PassProgram &program, Compiler &linked)
      : program(program), linked(linked) {}

  /// A `timeoutSeconds` that is not 0 shortens the program's own.
  Answer ask(const Question &question, double timeoutSeconds);
  void prefetch(std::vector<Question> questions);
  void bypassOnce() { afresh = true; }
  /// Null if it would have to be asked.
  const Answer *lookUp(const Question &question);

private:
  struct Entry {
    Question question;
    Answer answer;
    size_t bytes() const { return question.text.size() + answer.text.size(); }
  };
  std::deque<Entry>::iterator find(const Question &question);
  void remember(Entry entry);

  const PassProgram &program;
  Compiler &linked;
  /// The newest first.
  std::deque<Entry> entries;
  size_t bytes = 0;
  bool afresh = false;
};

} // namespace tosafuzz
