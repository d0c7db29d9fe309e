// Starts a child process, and owns it until it has been waited for. To run a
// user's program to its end, within limits, use Process.h, which builds on
// this.

#pragma once

#include "support/process/Socket.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <optional>

namespace tosafuzz {

struct ExitStatus {
  /// What it passed to `exit`, or -1 if a signal ended it.
  int code = -1;
  int signal = 0;

  /// From the status that `waitpid` gives.
  static ExitStatus fromWait(int status);
  bool succeeded() const { return code == 0; }
  /// "exit status 1", "signal 6 (Aborted)".
  std::string describe() const;
};

/// Whether a signal is one that a user, a batch system or the kernel's
/// out-of-memory killer sends, and that no bug in a program raises.
bool isSentFromOutside(int signal);

class ChildProcess {
public:
  enum class WhenParentEnds : uint8_t {
    /// The child gets SIGKILL.
    Kill,
    /// The child leads a process group, so Ctrl-C does not reach it. The whole
    /// group gets SIGKILL, also in `stop`.
    KillGroup,
    /// The child finds its socket closed, and has to clean up and exit. It has
    /// a session of its own and blocks all signals, so that whatever ends the
    /// parent spares it.
    CleanUp,
  };

  struct Options {
    /// The descriptors that become its standard streams; -1 for /dev/null.
    int input = -1;
    int output = -1;
    int errors = -1;
    WhenParentEnds whenParentEnds = WhenParentEnds::Kill;
  };

  /// Runs `body` in a copy of this process, which then exits with status 0 and
  /// runs no exit handlers. `body` gets the other end of `socket`. All other
  /// descriptors are closed there, so the child holds none of our locks.
  static llvm::Expected<ChildProcess>
  fork(llvm::function_ref<void(Socket &)> body, const Options &options);

  /// Starts a program without limits, and does not wait for it. `arguments[0]`
  /// is a path, or a name to look up in PATH.
  static llvm::Expected<ChildProcess>
  spawn(llvm::ArrayRef<std::string> arguments, const Options &options);

  /// As the system's `fork`, but the new process is a child of `parent`, which
  /// must be this process's parent, and is killed when that ends. `parent`
  /// takes it over with the constructor. This process must have only one
  /// thread.
  static int forkSibling(int parent);

  ChildProcess() = default;
  ChildProcess(int pid, Socket socket,
               WhenParentEnds whenParentEnds = WhenParentEnds::Kill)
      : socket(std::move(socket)), id(pid), whenParentEnds(whenParentEnds) {}
  ChildProcess(ChildProcess &&other) noexcept { *this = std::move(other); }
  ChildProcess &operator=(ChildProcess &&other) noexcept;
  ~ChildProcess() { stop(); }

  /// False once it has been waited for.
  bool exists() const { return id > 0; }
  int pid() const { return id; }

  void sendSignal(int signal) const;
  /// How it ended, if it has. It stays a zombie, so its id is not reused.
  std::optional<ExitStatus> peekExit() const;
  ExitStatus wait();
  /// Ends it as the end of this process would, and waits.
  ExitStatus stop();

  Socket socket;

private:
  int id = -1;
  WhenParentEnds whenParentEnds = WhenParentEnds::Kill;
};

/// Gives this process the signal handlers and mask that a program expects to
/// start with. It is safe after `vfork`.
void resetSignals();

/// Pointers into `words` and a final null, as `execve` takes them.
std::vector<char *> pointersTo(llvm::ArrayRef<std::string> words);

} // namespace tosafuzz
