tosafuzz_library(corpus tosafuzz-passes)
