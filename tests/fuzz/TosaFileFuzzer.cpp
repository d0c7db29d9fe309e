// A libFuzzer target for the reader of `.tosa` files.

#include "tests/fuzz/Exercise.h"
#include "tosa/io/TosaFile.h"
#include "tosa/spec/Legality.h"

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  if (auto program =
          llvm::expectedToOptional(tosafuzz::parseTosaFile({data, size})))
    tosafuzz::testing::exercise(*program, {},
                                tosafuzz::defaultTargetOf(*program));
  return 0;
}
