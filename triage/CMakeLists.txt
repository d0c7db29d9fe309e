tosafuzz_library(triage tosafuzz-oracles tosafuzz-generators)
