// Finds blocks with LLVM's disassembler, and traps on each of them once. This
// is the only code that depends on the processor.

#include "compiler/coverage/Breakpoints.h"

#if defined(__x86_64__) && defined(__linux__)

#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/TargetSelect.h"

#include <csignal>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

using namespace llvm;

namespace tosafuzz::coverage {
namespace {

constexpr uint8_t kTrapInstruction = 0xCC;

/// What the signal handler needs. It is never freed.
struct Traps {
  std::vector<Breakpoint> breakpoints;
  OnBreakpoint onHit;
  void *context;
  struct sigaction previous;
};
Traps *traps = nullptr;

uint8_t &codeAt(uintptr_t address) {
  return *reinterpret_cast<uint8_t *>(address);
}

bool protect(uintptr_t first, uintptr_t last, int extra) {
  first &= ~uintptr_t(getpagesize() - 1);
  return mprotect(&codeAt(first), last + 1 - first,
                  PROT_READ | PROT_EXEC | extra) == 0;
}

void onTrap(int signal, siginfo_t *info, void *context) {
  greg_t &pc = static_cast<ucontext_t *>(context)->uc_mcontext.gregs[REG_RIP];
  uintptr_t address = pc - 1;
  auto found = partition_point(traps->breakpoints, [&](const Breakpoint &at) {
    return at.address < address;
  });
  if (info->si_code > 0 && found != traps->breakpoints.end() &&
      found->address == address) {
    codeAt(address) = found->original;
    --pc;
    traps->onHit(traps->context, found->block);
  } else if (traps->previous.sa_flags & SA_SIGINFO) {
    traps->previous.sa_sigaction(signal, info, context);
  } else {
    sigaction(signal, &traps->previous, nullptr);
    raise(signal);
  }
}

bool isBeingTraced() {
  auto status = MemoryBuffer::getFileAsStream("/proc/self/status");
  if (!status)
    return false;
  StringRef tracer = (*status)->getBuffer().split("TracerPid:").second.ltrim();
  return !tracer.empty() && !tracer.starts_with("0");
}

std::vector<uintptr_t> blocksOf(const LinkedFunction &function,
                                const MCDisassembler &disassembler,
                                const MCInstrAnalysis &analysis) {
  std::vector<uintptr_t> blocks{function.address};
  std::vector<uintptr_t> instructions;
  uintptr_t end = function.address + function.size;
  uint64_t size = 0;
  for (uintptr_t at = function.address; at < end; at += size) {
    MCInst instruction;
    if (disassembler.getInstruction(instruction, size, {&codeAt(at), end - at},
                                    at, nulls()) != MCDisassembler::Success)
      break;
    if (codeAt(at) != kTrapInstruction)
      instructions.push_back(at);
    uint64_t target = 0;
    if (analysis.isBranch(instruction) &&
        analysis.evaluateBranch(instruction, at, size, target))
      blocks.push_back(target);
    if (analysis.isConditionalBranch(instruction))
      blocks.push_back(at + size);
  }
  // A breakpoint anywhere but on a decoded instruction would corrupt the code.
  erase_if(blocks, [&](uintptr_t block) {
    return !binary_search(instructions, block);
  });
  sort(blocks);
  blocks.erase(unique(blocks), blocks.end());
  return blocks;
}

} // namespace

Error checkBreakpointsWork(uintptr_t code) {
  if (isBeingTraced())
    return createStringError("a debugger is attached");
  if (!protect(code, code, PROT_WRITE))
    return createStringError("the program's code cannot be made writable: " +
                             sys::StrError());
  protect(code, code, 0);
  return Error::success();
}

std::vector<std::vector<uintptr_t>>
findBlocks(ArrayRef<LinkedFunction> functions) {
  InitializeNativeTarget();
  InitializeNativeTargetDisassembler();
  Triple triple("x86_64-unknown-linux-gnu");
  std::string error;
  const llvm::Target &target = *TargetRegistry::lookupTarget(triple, error);
  std::unique_ptr<MCRegisterInfo> registers(target.createMCRegInfo(triple));
  MCTargetOptions options;
  std::unique_ptr<MCAsmInfo> assembly(
      target.createMCAsmInfo(*registers, triple, options));
  std::unique_ptr<MCSubtargetInfo> processor(
      target.createMCSubtargetInfo(triple, "", ""));
  std::unique_ptr<MCInstrInfo> instructions(target.createMCInstrInfo());
  std::unique_ptr<MCInstrAnalysis> analysis(
      target.createMCInstrAnalysis(instructions.get()));
  MCContext context(triple, assembly.get(), registers.get(), processor.get());
  std::unique_ptr<MCDisassembler> disassembler(
      target.createMCDisassembler(*processor, context));

  std::vector<std::vector<uintptr_t>> blocks;
  for (const LinkedFunction &function : functions)
    blocks.push_back(blocksOf(function, *disassembler, *analysis));
  return blocks;
}

void setBreakpoints(std::vector<Breakpoint> breakpoints, OnBreakpoint onHit,
                    void *context) {
  if (breakpoints.empty() || !protect(breakpoints.front().address,
                                      breakpoints.back().address, PROT_WRITE))
    return;
  traps = new Traps{std::move(breakpoints), onHit, context, {}};
  struct sigaction action = {};
  action.sa_sigaction = onTrap;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGTRAP, &action, &traps->previous);
  for (Breakpoint &breakpoint : traps->breakpoints) {
    breakpoint.original = codeAt(breakpoint.address);
    codeAt(breakpoint.address) = kTrapInstruction;
  }
}

void clearBreakpoints(function_ref<bool(uint32_t block)> isSpent) {
  if (traps)
    erase_if(traps->breakpoints, [&](const Breakpoint &breakpoint) {
      if (!isSpent(breakpoint.block))
        return false;
      codeAt(breakpoint.address) = breakpoint.original;
      return true;
    });
}

} // namespace tosafuzz::coverage

#else

namespace tosafuzz::coverage {

llvm::Error checkBreakpointsWork(uintptr_t) {
  return llvm::createStringError("breakpoints need Linux on x86-64");
}

std::vector<std::vector<uintptr_t>>
findBlocks(llvm::ArrayRef<LinkedFunction> functions) {
  return std::vector<std::vector<uintptr_t>>(functions.size());
}

void setBreakpoints(std::vector<Breakpoint>, OnBreakpoint, void *) {}

void clearBreakpoints(llvm::function_ref<bool(uint32_t)>) {}

} // namespace tosafuzz::coverage

#endif
