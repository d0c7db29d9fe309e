tosafuzz_library(tosa tosafuzz-llvm)
