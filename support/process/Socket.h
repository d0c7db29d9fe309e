// One end of a connection between two of a sandbox's processes. They take
// turns, so at most one message is under way.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>
#include <utility>

namespace tosafuzz::sandbox {

class Socket {
public:
  Socket() = default;
  explicit Socket(int descriptor) : descriptor(descriptor) {}
  Socket(Socket &&other) noexcept
      : descriptor(std::exchange(other.descriptor, -1)) {}
  Socket &operator=(Socket &&other) noexcept {
    std::swap(descriptor, other.descriptor);
    return *this;
  }
  ~Socket();

  /// Both are closed if there is no connection to be had.
  static std::pair<Socket, Socket> connectedPair();

  bool isOpen() const { return descriptor >= 0; }
  int get() const { return descriptor; }
  /// Makes `receive` give up after so long, with `errno` set to EAGAIN.
  void limitWaiting(double seconds) const;

  /// An `enclosure` travels with the message.
  bool send(llvm::StringRef bytes, const Socket *enclosure = nullptr) const;
  bool receive(std::string &bytes, Socket *enclosure = nullptr) const;

private:
  int descriptor = -1;
};

} // namespace tosafuzz::sandbox
