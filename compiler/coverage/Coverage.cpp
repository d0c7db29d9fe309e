// Numbers the blocks, and carries hits from recording children to their parent.
//
// Only a recording sandbox ever holds breakpoints, on the blocks that none of
// its children has reached. So its owner and the other sandboxes run at full
// speed and cannot use one up.

#include "compiler/coverage/Coverage.h"

#include "compiler/coverage/Breakpoints.h"
#include "compiler/diagnostics/PatternName.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"

#include <atomic>
#include <sys/mman.h>

/// The tables that -fsanitize=fuzzer-no-link leaves, which run in parallel.
struct InstrumentedBlock {
  uintptr_t address;
  uintptr_t flags;
};
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
[[gnu::weak]] extern uint8_t __start___sancov_cntrs[];
[[gnu::weak]] extern uint8_t __stop___sancov_cntrs[];
[[gnu::weak]] extern const InstrumentedBlock __start___sancov_pcs[];
[[gnu::weak]] extern const InstrumentedBlock __stop___sancov_pcs[];
}
// NOLINTEND(bugprone-reserved-identifier)

using namespace llvm;

namespace tosafuzz {
namespace {

using coverage::Breakpoint;
using coverage::LinkedFunction;

struct Counter {
  uintptr_t address = 0;
  uint8_t *count = nullptr;
  uint32_t block = 0;
};

/// The counters that the compiler put into the program, by address.
std::vector<Counter> instrumentedCounters() {
  std::vector<Counter> counters;
  ptrdiff_t count = +__stop___sancov_pcs - +__start___sancov_pcs;
  if (count != +__stop___sancov_cntrs - +__start___sancov_cntrs)
    return counters;
  for (ptrdiff_t i = 0; i < count; ++i)
    counters.push_back(
        {__start___sancov_pcs[i].address, &__start___sancov_cntrs[i]});
  sort(counters, [](const Counter &a, const Counter &b) {
    return a.address < b.address;
  });
  return counters;
}

ArrayRef<Counter> countersIn(const LinkedFunction &function,
                             ArrayRef<Counter> counters) {
  auto from = [&](uintptr_t address) {
    return partition_point(
        counters, [&](const Counter &at) { return at.address < address; });
  };
  return {from(function.address), from(function.address + function.size)};
}

} // namespace

struct Coverage::State {
  std::string note;
  std::vector<Function> functions;
  std::vector<std::string> patterns;
  uint32_t blockCount = 0;
  std::vector<Breakpoint> breakpoints;
  std::vector<Counter> counters;
  /// Whether this process has set the breakpoints.
  bool trapping = false;

  /// Memory shared with the children: a flag per block, then one that says
  /// whether any of them is new.
  std::atomic<uint8_t> *reached = nullptr;
  /// The blocks that takeNewBlocks has given out.
  std::vector<uint8_t> taken;

  Error findBlocks(bool belowTosa);

  void record(uint32_t block) const {
    reached[block] = 1;
    reached[blockCount] = 1;
  }
};

Error Coverage::State::findBlocks(bool belowTosa) {
  Expected<coverage::Executable> executable =
      coverage::readOwnExecutable(belowTosa);
  if (!executable)
    return executable.takeError();
  for (const std::string &pattern : executable->patterns)
    patterns.push_back(shortPatternName(pattern));
  sort(patterns);
  patterns.erase(unique(patterns), patterns.end());

  std::vector<LinkedFunction> &linked = executable->functions;
  std::vector<Counter> instrumented = instrumentedCounters();
  std::string obstacle =
      toString(coverage::checkBreakpointsWork(linked.front().address));
  std::vector<std::vector<uintptr_t>> blocks(linked.size());
  if (obstacle.empty())
    blocks = coverage::findBlocks(linked);

  for (auto [function, addresses] : zip(linked, blocks)) {
    uint32_t first = blockCount;
    for (const Counter &counter : countersIn(function, instrumented))
      counters.push_back({counter.address, counter.count, blockCount++});
    if (blockCount == first)
      for (uintptr_t address : addresses)
        breakpoints.push_back({address, blockCount++});
    if (blockCount != first)
      functions.push_back({std::move(function.file), std::move(function.name),
                           first, blockCount - first});
  }
  if (blockCount == 0)
    return createStringError(obstacle);

  void *shared = mmap(nullptr, blockCount + 1, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED)
    return createStringError("no shared memory: " + sys::StrError());
  reached = static_cast<std::atomic<uint8_t> *>(shared);
  taken.resize(blockCount);
  note = obstacle.empty()
             ? "breakpoints on " + utostr(breakpoints.size()) + " blocks"
             : "no breakpoints, because " + obstacle;
  if (!counters.empty())
    note += "; compiled-in counters on " + utostr(counters.size()) + " blocks";
  return Error::success();
}

Coverage::Coverage(std::unique_ptr<State> state) : state(std::move(state)) {}

Coverage::~Coverage() {
  if (state->reached)
    munmap(state->reached, state->blockCount + 1);
}

std::unique_ptr<Coverage> Coverage::arm(bool belowTosa) {
  auto state = std::make_unique<State>();
  if (Error error = state->findBlocks(belowTosa))
    *state = {.note =
                  "no block coverage, because " + toString(std::move(error)),
              .patterns = std::move(state->patterns)};
  return std::unique_ptr<Coverage>(new Coverage(std::move(state)));
}

void Coverage::enterChild(Coverage *recording) {
  if (!recording)
    return;
  State &state = *recording->state;
  for (const Counter &counter : state.counters)
    *counter.count = 0;
  if (!std::exchange(state.trapping, true))
    coverage::setBreakpoints(
        state.breakpoints,
        [](void *state, uint32_t block) {
          static_cast<State *>(state)->record(block);
        },
        &state);
  coverage::clearBreakpoints(
      [&](uint32_t block) { return state.reached[block] != 0; });
}

void Coverage::finishJob() {
  for (const Counter &counter : state->counters)
    if (*counter.count != 0 && !state->reached[counter.block])
      state->record(counter.block);
}

std::vector<uint32_t> Coverage::takeNewBlocks() {
  std::vector<uint32_t> fresh;
  if (!state->reached || !state->reached[state->blockCount].exchange(0))
    return fresh;
  for (auto [block, taken] : enumerate(state->taken))
    if (!taken && state->reached[block]) {
      taken = 1;
      fresh.push_back(block);
    }
  return fresh;
}

std::string Coverage::note() const { return state->note; }

ArrayRef<Coverage::Function> Coverage::functions() const {
  return state->functions;
}

uint32_t Coverage::blockCount() const { return state->blockCount; }

std::vector<std::string> Coverage::patterns() const { return state->patterns; }

} // namespace tosafuzz
