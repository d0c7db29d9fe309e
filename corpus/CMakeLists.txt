tosafuzz_library(corpus tosafuzz-tosa nlohmann_json::nlohmann_json)
