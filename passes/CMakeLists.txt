tosafuzz_library(passes tosafuzz-tosa)
