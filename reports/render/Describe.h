// A finding in words, for the issue, the page and the terminal alike.

#pragma once

#include "triage/Finding.h"

namespace tosafuzz {

/// One line: "argmax gives 0 where 1 is required".
std::string summaryOf(const Finding &finding);

/// "the pattern `X` on `tosa.add`, in `canonicalize`", as Markdown.
std::string culpritOf(const Blame &blame);

/// The passes under test.
Passes passesOf(const Finding &finding);

/// What a reader must keep in mind, a sentence each.
std::vector<std::string> caveatsOf(const Finding &finding);

struct MismatchRow {
  /// "result 0 [1, 2]".
  std::string where;
  std::string allowed;
  std::string actual;
};

/// The first wrong elements, and the wrong shapes.
std::vector<MismatchRow> mismatchesOf(const Finding &finding);

/// The guilty step as diffLines gives it; empty if the step did not end.
std::vector<std::string> guiltyStep(const Blame &blame);

/// The coordinates of a row-major index, and their text "[1, 2]".
Shape coordinatesOf(int64_t index, llvm::ArrayRef<int64_t> shape);
std::string bracketed(llvm::ArrayRef<int64_t> numbers);

} // namespace tosafuzz
