// Runs code that may crash, hang or scribble in a child process. A child serves
// many requests, so a passing request costs two messages and a crash one fork.
//
// A fork costs in proportion to the memory of the process that it copies, and
// so children come from a fork server, which the first call or restart splits
// off. The handler and the hooks see this process as it was then.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace tosafuzz {

/// Where the child is, in memory that the parent can read after a crash.
class Breadcrumbs {
public:
  void enterStage(int pass, llvm::StringRef stage);
  /// With empty arguments, leaves the pattern.
  void enterPattern(llvm::StringRef pattern, llvm::StringRef op);

private:
  friend class Sandbox;
  int pass = -1;
  char stage[96] = {};
  char pattern[160] = {};
  char op[64] = {};
};

struct SandboxReply {
  enum class End : uint8_t { Replied, Crashed, Hung, Failed };
  End end = End::Replied;
  /// The handler's answer; otherwise what happened, in words.
  std::string bytes;
  /// The breadcrumbs and the stack, innermost first, of a crash or a hang.
  int pass = -1;
  std::string stage;
  std::string pattern;
  std::string op;
  std::vector<std::string> stack;
};

class Sandbox {
public:
  using Handler =
      std::function<std::string(llvm::StringRef request, Breadcrumbs &)>;

  struct Options {
    /// CPU time for one request, so that a loaded machine causes no hang.
    double timeoutSeconds = 10;
    /// A child that grows by more than this counts as hung. 0 is no limit.
    size_t memoryBytes = size_t(4) << 30;
    /// A child is replaced after this many requests, which frees whatever the
    /// handler leaks.
    unsigned requestsPerChild = 2000;
    /// Runs in the fork server before each new child.
    std::function<void()> onStart;
    /// Runs there before that, for each new topic. Later children inherit what
    /// the two do.
    std::function<void(llvm::StringRef topic)> warmUp;
  };

  Sandbox(Handler handler, Options options);
  ~Sandbox();

  /// A `timeoutSeconds` that is not 0 shortens the timeout for this request.
  SandboxReply call(llvm::StringRef request, double timeoutSeconds = 0);

  /// Makes the next request start a new child.
  void restart();
  /// Has `warmUp` called with the topic, once in each fork server.
  void warmUpFor(llvm::StringRef topic);

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace tosafuzz
