// One end of a connection between two of our processes, which carries whole
// messages. Ends that take turns use `send` and `receive`. Ends that may both
// send at once use `post`, `flush` and `receiveArrived`, which do not wait and
// so cannot block each other.

#pragma once

#include "support/process/Descriptor.h"

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace tosafuzz {

class Socket {
public:
  Socket() = default;
  /// Takes over a stream socket.
  explicit Socket(int number) : descriptor(number) {}

  /// Both are closed if the system has no socket to give.
  static std::pair<Socket, Socket> connectedPair();

  bool isOpen() const { return descriptor.isOpen(); }
  /// For `poll`.
  int get() const { return descriptor.get(); }
  /// Makes `receive` give up after so long, with `errno` set to EAGAIN.
  void limitWaiting(double seconds) const;

  /// Waits until the message is sent. A copy of `enclosure` travels with it.
  bool send(llvm::StringRef bytes, const Socket *enclosure = nullptr);
  /// Waits for a message. False if the other end is gone, or if `isDamaged`.
  bool receive(std::string &bytes, Socket *enclosure = nullptr);

  /// Sends what the socket takes now, and keeps the rest for `flush`.
  void post(llvm::StringRef bytes);
  /// True if nothing is left to send.
  bool flush(bool wait);
  /// The whole messages that have arrived.
  std::vector<std::string> receiveArrived();

  /// Whether bytes came that are no message. Nothing is received after them.
  bool isDamaged() const { return damaged; }

private:
  /// Reads once, and adds to `arrived`. False if there were no bytes.
  bool readSome(int flags, Socket *enclosure);
  void splitIntoMessages(llvm::StringRef bytes);

  Descriptor descriptor;
  std::string unsent;
  /// The message that is arriving.
  std::string partialHeader;
  std::string partialBody;
  std::vector<std::string> arrived;
  bool damaged = false;
};

} // namespace tosafuzz
