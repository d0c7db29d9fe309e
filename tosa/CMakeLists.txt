tosafuzz_library(tosa tosafuzz-support)
