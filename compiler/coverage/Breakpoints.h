// One-shot breakpoints on the blocks of this process's machine code.

#pragma once

#include "compiler/coverage/Executable.h"

#include "llvm/ADT/ArrayRef.h"

namespace tosafuzz::coverage {

/// Fails, saying why, where breakpoints cannot work.
llvm::Error checkBreakpointsWork(uintptr_t code);

/// For each function the sorted addresses of its entry, branch targets and
/// fall-throughs.
std::vector<std::vector<uintptr_t>>
findBlocks(llvm::ArrayRef<LinkedFunction> functions);

struct Breakpoint {
  uintptr_t address = 0;
  uint32_t block = 0;
  uint8_t original = 0;
};

/// Called from a signal handler, with the block that was reached.
using OnBreakpoint = void (*)(void *context, uint32_t block);

/// Sets breakpoints, which are sorted by address, for the rest of the process's
/// life. Any other trap goes to the handler that was there before.
void setBreakpoints(std::vector<Breakpoint> breakpoints, OnBreakpoint onHit,
                    void *context);

/// Takes back the breakpoints on blocks that are spent.
void clearBreakpoints(llvm::function_ref<bool(uint32_t block)> isSpent);

} // namespace tosafuzz::coverage
