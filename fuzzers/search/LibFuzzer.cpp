#include "fuzzers/search/LibFuzzer.h"

#include "llvm/ADT/STLExtras.h"

#include <cstdlib>

using namespace tosafuzz;

/// libFuzzer sorts a counter's value into eight classes and takes each for a
/// feature of its own, so it has an eighth as many counters to clear and scan.
static constexpr uint8_t kValueOfClass[] = {1, 2, 3, 4, 8, 16, 32, 128};
static constexpr uint32_t kCounterCount = kFeatureCount / 8;

alignas(64) [[gnu::section("__libfuzzer_extra_counters"), gnu::retain,
              gnu::used]] static uint8_t counters[kCounterCount];
static const FuzzTarget *running = nullptr;

static llvm::StringRef asText(const uint8_t *data, size_t size) {
  return {reinterpret_cast<const char *>(data), size};
}

static size_t breed(const Parents &parents, uint8_t *out) {
  std::string child = running->mutate(parents);
  llvm::copy(child, out);
  return child.size();
}

extern "C" {

int LLVMFuzzerRunDriver(int *argc, char ***argv,
                        int (*test)(const uint8_t *, size_t));

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return running->test(asText(data, size)) ? 0 : -1;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t maxSize,
                               unsigned seed) {
  return breed({asText(data, size), "", maxSize, seed}, data);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t firstSize,
                                 const uint8_t *second, size_t secondSize,
                                 uint8_t *out, size_t maxSize, unsigned seed) {
  return breed(
      {asText(first, firstSize), asText(second, secondSize), maxSize, seed},
      out);
}

} // extern "C"

void tosafuzz::runLibFuzzer(std::vector<std::string> arguments,
                            const FuzzTarget &target) {
  // Of two equal flags the later wins. With a depth of one, every parent comes
  // from the corpus rather than from the step before.
  arguments.insert(arguments.begin() + 1,
                   {"-max_len=" + std::to_string(kMaxCaseBytes),
                    "-mutate_depth=1", "-len_control=0"});
  std::vector<char *> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string &argument : arguments)
    pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  int argc = static_cast<int>(arguments.size());
  char **argv = pointers.data();
  running = &target;
  std::exit(LLVMFuzzerRunDriver(&argc, &argv, LLVMFuzzerTestOneInput));
}

void tosafuzz::raiseFeature(uint32_t feature) {
  counters[feature % kCounterCount] = kValueOfClass[feature / kCounterCount];
}
