tosafuzz_library(corpus tosafuzz-tosa $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
