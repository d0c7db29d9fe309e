#include "support/process/WarmProgram.h"

#include "support/process/preload/Request.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

#include <csignal>
#include <poll.h>
#include <sys/wait.h>

// The library is part of our own executable, so nothing has to find it.
asm(".section .rodata\n"
    "tosafuzzPreloadStart: .incbin \"" PRELOAD_LIBRARY "\"\n"
    "tosafuzzPreloadEnd:\n"
    ".previous");
extern "C" const char tosafuzzPreloadStart[], tosafuzzPreloadEnd[];

namespace tosafuzz {

static constexpr int kPatienceMilliseconds = 5000;

static int readAnswer(const Descriptor &socket) {
  pid_t answer = -1;
  pollfd event{socket.get(), POLLIN};
  if (poll(&event, 1, kPatienceMilliseconds) != 1 ||
      read(socket.get(), &answer, sizeof answer) != sizeof answer)
    return -1;
  return answer;
}

/// Whether the dynamic loader starts it, and so would preload the library.
static bool isDynamicExecutable(llvm::StringRef program) {
  llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(program);
  if (!path)
    return false;
  auto file = llvm::MemoryBuffer::getFile(*path, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
  if (!file)
    return false;
  auto elf = llvm::expectedToOptional(
      llvm::object::ELF64LEFile::create((*file)->getBuffer()));
  auto headers = elf && (*file)->getBuffer().starts_with(llvm::ELF::ElfMagic)
                     ? llvm::expectedToOptional(elf->program_headers())
                     : std::nullopt;
  return headers && llvm::any_of(*headers, [](const auto &header) {
           return header.p_type == llvm::ELF::PT_INTERP;
         });
}

void WarmProgram::start(const std::string &program,
                        const ProcessLimits &given) {
  stop();
  path = program;
  limits = given;
  std::array<int, 2> ends{};
  // A library that the user preloads would be lost.
  if (!isDynamicExecutable(program) || std::getenv("LD_PRELOAD") ||
      socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return;
  socket = Descriptor(ends[0]);
  Descriptor theirs(ends[1]);
  Descriptor library =
      fileHolding({tosafuzzPreloadStart,
                   size_t(tosafuzzPreloadEnd - tosafuzzPreloadStart)});
  Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  // The library comes in as standard output, which each copy replaces.
  llvm::ErrorOr<int> started =
      startWith(program,
                {.timeoutSeconds = 1e9,
                 .environment = {"LD_PRELOAD=/proc/self/fd/1"},
                 .limits = limits},
                {theirs.get(), library.get(), nowhere.get()});
  theirs = Descriptor();
  waiting = started ? *started : -1;
  if (readAnswer(socket) != 0)
    stop();
}

void WarmProgram::stop() {
  socket = Descriptor();
  // If it has ended and been waited for, its id may be a stranger's by now.
  if (waiting > 0 && waitpid(waiting, nullptr, WNOHANG) == 0) {
    kill(-waiting, SIGKILL);
    waitpid(waiting, nullptr, 0);
  }
  waiting = -1;
}

int WarmProgram::fork(llvm::ArrayRef<std::string> arguments,
                      const ProcessOptions &options, const Streams &streams) {
  std::string words;
  for (const std::string &word :
       llvm::concat<const std::string>(options.environment, arguments))
    words += word + '\0';
  preload::Request request{int(options.environment.size()),
                           int(arguments.size())};
  if (words.size() > request.words.size() ||
      request.arguments > preload::kMaxWords)
    return -1;
  llvm::copy(words, request.words.begin());
  preload::Streams numbers = streams.numbers();
  size_t size = offsetof(preload::Request, words) + words.size();
  int copy = preload::transfer(sendmsg, socket.get(), request, size, numbers)
                 ? readAnswer(socket)
                 : -1;
  if (copy <= 0) {
    stop();
    return -1;
  }
  // The group has to exist before it is killed, whichever process runs first.
  setpgid(copy, copy);
  limitCpuTime(copy, options.timeoutSeconds);
  return copy;
}

llvm::ErrorOr<Launched>
WarmProgram::launch(llvm::ArrayRef<std::string> arguments,
                    const ProcessOptions &options) {
  if (options.warmStart &&
      (arguments.front() != path || options.limits != limits))
    start(arguments.front(), options.limits);
  if (options.warmStart && waiting > 0)
    if (llvm::ErrorOr<Streams> streams = Streams::open(options))
      if (int copy = fork(arguments, options, *streams); copy > 0)
        return streams->handTo(copy);
  return tosafuzz::launch(arguments, options);
}

} // namespace tosafuzz
