tosafuzz_library(tosa tosafuzz-support)
target_include_directories(tosafuzz-tosa SYSTEM PRIVATE ${TOSAFUZZ_FLATBUFFERS})
