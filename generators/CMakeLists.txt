tosafuzz_library(generators tosafuzz-corpus)
