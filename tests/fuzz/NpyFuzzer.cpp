// Fuzzes the reader of .npy files.

#include "tosa/io/Npy.h"

using namespace tosafuzz;

static void readAs(llvm::StringRef bytes, std::optional<Element> as) {
  std::optional<Tensor> read = llvm::expectedToOptional(parseNpy(bytes, as));
  if (read &&
      llvm::expectedToOptional(parseNpy(toNpy(*read), read->element())) != read)
    llvm::reportFatalInternalError("the tensor changes when it is written");
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  readAs({data, size}, std::nullopt);
  for (Element element : allElements())
    readAs({data, size}, element);
  return 0;
}
