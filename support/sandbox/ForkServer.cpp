#include "support/sandbox/ForkServer.h"

#include "support/Wire.h"
#include "support/process/ChildProcess.h"

#include "llvm/Support/Compiler.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/ErrorHandling.h"

#include <csignal>
#include <execinfo.h>
#include <fstream>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

namespace tosafuzz::sandbox {
namespace {

/// For the signal handler.
Record *sharedRecord = nullptr;

[[noreturn]] void recordAndExit(int signal) {
  sharedRecord->signal = signal;
  sharedRecord->frameCount =
      backtrace(sharedRecord->frames.data(), sharedRecord->frames.size());
  _exit(1);
}

/// The unwinder stops at an address that is in no function. This moves such an
/// address back to the function that went there.
void backToAFunction([[maybe_unused]] const siginfo_t &info,
                     [[maybe_unused]] ucontext_t &context) {
#ifdef __x86_64__
  greg_t &next = context.uc_mcontext.gregs[REG_RIP];
  greg_t &stack = context.uc_mcontext.gregs[REG_RSP];
  if (info.si_signo == SIGTRAP && info.si_code == SI_KERNEL) {
    // Unreachable code runs off its function's end, into the padding.
    next -= 2;
  } else if (info.si_signo == SIGSEGV &&
             reinterpret_cast<greg_t>(info.si_addr) == next) {
    // A call through a bad pointer.
    next = *reinterpret_cast<greg_t *>(stack);
    stack += sizeof(greg_t);
  }
#endif
}

void catchFatalSignals() {
  // The first backtrace loads the unwinder, which a signal handler must not.
  void *frame = nullptr;
  backtrace(&frame, 1);
  rlimit noCore{};
  setrlimit(RLIMIT_CORE, &noCore);
  // The handler must also run when the stack has overflowed.
  constexpr size_t kStackBytes = 256 << 10;
  stack_t stack{mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                0, kStackBytes};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = [](int signal, siginfo_t *info, void *context) {
    backToAFunction(*info, *static_cast<ucontext_t *>(context));
    recordAndExit(signal);
  };
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (int signal :
       {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGPROF})
    sigaction(signal, &action, nullptr);
  // Ctrl-C reaches the whole process group, but is for the parent to handle.
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // The parent's exit handlers are not ours to run.
  std::atexit([] { recordAndExit(SIGABRT); });
}

void catchFailedAllocations() {
  std::set_new_handler([] { recordAndExit(kOutOfMemory); });
  llvm::remove_bad_alloc_error_handler();
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { recordAndExit(kOutOfMemory); });
}

size_t addressSpaceBytes() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * getpagesize();
}

void limitAddressSpace([[maybe_unused]] size_t bytes) {
#if !LLVM_ADDRESS_SANITIZER_BUILD
  rlimit limit{bytes, bytes};
  setrlimit(RLIMIT_AS, &limit);
#endif
}

void startCpuTimer(double seconds) {
  auto micros = static_cast<int64_t>(seconds * 1e6);
  itimerval timer{{}, {micros / 1'000'000, micros % 1'000'000}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

} // namespace

void ForkServer::serve(Socket &socket) const {
  std::string request;
  while (socket.receive(request)) {
    if (lseek(STDERR_FILENO, 0, SEEK_CUR) > 0 &&
        ftruncate(STDERR_FILENO, 0) == 0)
      lseek(STDERR_FILENO, 0, SEEK_SET);
    startCpuTimer(record->timeoutSeconds);
    if (!socket.send(handler(request, record->breadcrumbs)))
      break;
  }
  _exit(0);
}

void ForkServer::run(Socket &orders, int owner) const {
  sharedRecord = record;
  catchFatalSignals();
  catchFailedAllocations();
  std::string order;
  size_t warmed = 0;
  for (Socket socket; orders.receive(order, &socket); socket = Socket()) {
    for (auto topics = fromWire<std::vector<std::string>>(order);
         warmed < topics.size(); ++warmed)
      options.warmUp(topics[warmed]);
    if (options.onStart)
      options.onStart();
    size_t startingBytes = addressSpaceBytes();
    int child = ChildProcess::forkSibling(owner);
    if (child == 0) {
      orders = Socket();
      if (options.memoryBytes != 0)
        limitAddressSpace(startingBytes + options.memoryBytes);
      serve(socket);
    }
    orders.send(child < 0 ? llvm::sys::StrError() : std::to_string(child));
  }
}

} // namespace tosafuzz::sandbox
