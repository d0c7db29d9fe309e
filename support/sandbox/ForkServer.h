// The far side of a Sandbox. The fork server is a process that never serves a
// request: it stays small and clean, and forks the children that do.

#pragma once

#include "support/process/Socket.h"
#include "support/sandbox/Sandbox.h"

#include <array>

namespace tosafuzz::sandbox {

/// Stands in for a signal's number when an allocation fails.
inline constexpr int kOutOfMemory = -1;

/// What a child leaves for the sandbox's owner, in memory that they share.
struct Record {
  /// The one field that goes the other way.
  double timeoutSeconds = 0;
  Breadcrumbs breadcrumbs;
  int signal = 0;
  int frameCount = 0;
  std::array<void *, 64> frames{};
};

struct ForkServer {
  Sandbox::Handler handler;
  Sandbox::Options options;
  Record *record = nullptr;

  /// Runs in a new fork of `owner`. Each message on `orders` lists the topics
  /// so far, encloses the socket that a new child is to serve, and is answered
  /// with the child's process id, in decimal, or with why there is none. That
  /// process is a child of the owner, which so can wait for it and is charged
  /// its CPU time.
  void run(Socket &orders, int owner) const;

private:
  [[noreturn]] void serve(Socket &socket) const;
};

} // namespace tosafuzz::sandbox
