tosafuzz_library(support tosafuzz-llvm $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
