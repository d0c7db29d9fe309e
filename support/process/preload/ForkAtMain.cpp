// A library that is preloaded into a user's program. It stops the program just
// before `main`, once its libraries are loaded and initialised, and from there
// forks a copy for each request. support/process/WarmProgram.h is the other
// end. It uses nothing but the C library, since it runs inside any program.

#include "support/process/preload/Request.h"

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace {

using namespace tosafuzz::preload;
using Main = int (*)(int, char **, char **);

Main programMain;
Request request;
std::array<char *, kMaxWords + 1> arguments;

/// Makes the copy what a fresh start would have been. Returns `argc`.
int takeOver(const Streams &streams) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int number = 0; number < 3; ++number) {
    dup2(streams[number], number);
    close(streams[number]);
  }
  char *word = request.words.data();
  for (int i = 0; i < request.variables + request.arguments; ++i) {
    if (i < request.variables)
      putenv(word);
    else
      arguments[i - request.variables] = word;
    word += std::strlen(word) + 1;
  }
  return request.arguments;
}

int serve(int /*count*/, char ** /*words*/, char ** /*environment*/) {
  unsetenv("LD_PRELOAD");
  // A fork would lose the other threads.
  if (!__libc_single_threaded)
    _exit(1);
  pid_t answer = 0;
  while (write(STDIN_FILENO, &answer, sizeof answer) == sizeof answer) {
    Streams streams;
    if (!transfer(recvmsg, STDIN_FILENO, request, sizeof request, streams))
      break;
    // The copy is our parent's child, which can then wait for it.
    answer = static_cast<pid_t>(syscall(SYS_clone, CLONE_PARENT | SIGCHLD,
                                        nullptr, nullptr, nullptr, 0));
    if (answer == 0) {
      int count = takeOver(streams);
      return programMain(count, arguments.data(), environ);
    }
    for (int stream : streams)
      close(stream);
  }
  _exit(0);
}

} // namespace

// NOLINTNEXTLINE: the C library's name, which this replaces.
extern "C" int __libc_start_main(Main main, int count, char **words, void *init,
                                 void *fini, void *loaderFini, void *stackEnd) {
  programMain = main;
  auto next = reinterpret_cast<decltype(&__libc_start_main)>(
      dlsym(RTLD_NEXT, "__libc_start_main"));
  return next(serve, count, words, init, fini, loaderFini, stackEnd);
}
