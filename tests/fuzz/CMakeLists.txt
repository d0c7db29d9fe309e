# libFuzzer targets for our own readers. They have coverage and sanitizers under
# the `sanitize` preset; in other builds they only replay the files given.

add_library(tosafuzz-fuzz-support STATIC Exercise.cpp)
target_link_libraries(tosafuzz-fuzz-support PUBLIC tosafuzz-tosa)

add_custom_target(reader-fuzzers)
function(tosafuzz_reader_fuzzer name source library)
  add_executable(${name}-fuzzer ${source})
  target_link_libraries(${name}-fuzzer PRIVATE tosafuzz-fuzz-support ${library})
  target_link_options(${name}-fuzzer PRIVATE -fsanitize=fuzzer)
  add_dependencies(reader-fuzzers ${name}-fuzzer)
endfunction()

tosafuzz_reader_fuzzer(case CaseFuzzer.cpp tosafuzz-corpus)
tosafuzz_reader_fuzzer(npy NpyFuzzer.cpp tosafuzz-tosa)
tosafuzz_reader_fuzzer(tosa-file TosaFileFuzzer.cpp tosafuzz-tosa)
tosafuzz_reader_fuzzer(import ImportFuzzer.cpp tosafuzz-compiler)
tosafuzz_reader_fuzzer(record RecordFuzzer.cpp tosafuzz-fuzzers)
