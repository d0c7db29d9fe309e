#include "oracles/Oracles.h"

namespace tosafuzz {

Outcome judgeCase(Compiler &compiler, const Case &testCase) {
  static constexpr Outcome (*kJudges[])(Compiler &, const Case &) = {
#define ORACLE(Enumerator, Judge, ...) judge##Judge,
#include "corpus/Oracles.def"
  };
  return kJudges[static_cast<size_t>(testCase.oracle)](compiler, testCase);
}

Job firstJob(const Case &testCase) {
  static constexpr Job (*kFirstJobs[])(const Case &) = {
#define ORACLE(Enumerator, Judge, ...) firstJobOf##Judge,
#include "corpus/Oracles.def"
  };
  return kFirstJobs[static_cast<size_t>(testCase.oracle)](testCase);
}

} // namespace tosafuzz
