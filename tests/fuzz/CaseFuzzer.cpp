// Fuzzes the reader of `case.json` files and of corpus entries.

#include "corpus/CaseReader.h"
#include "corpus/CaseWriter.h"
#include "tests/fuzz/Exercise.h"

using namespace tosafuzz;

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  std::optional<Case> read = llvm::expectedToOptional(parseCase({data, size}));
  if (!read)
    return 0;
  if (llvm::expectedToOptional(parseCase(toCbor(*read))) != read)
    llvm::reportFatalInternalError("the case changes when it is stored again");
  testing::exercise(read->program, read->inputs, read->target);
  return 0;
}
