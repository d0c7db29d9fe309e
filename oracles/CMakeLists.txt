tosafuzz_library(oracles tosafuzz-corpus tosafuzz-compiler)
