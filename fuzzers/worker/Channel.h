// What a worker and its supervisor tell each other. Only the supervisor writes
// to the campaign's folder, so a worker can be killed at any moment.

#pragma once

#include "fuzzers/campaign/CoverageRecord.h"
#include "fuzzers/worker/TriageQueue.h"
#include "support/process/Socket.h"
#include "triage/Finding.h"

#include <variant>

namespace tosafuzz {

/// Everything since the last such message.
struct Progress {
  /// As toJson(Stats) gives it.
  std::string stats;
  std::vector<uint32_t> blocks;
  /// The key of each failure.
  std::vector<uint64_t> hits;
};

struct NewEntry {
  std::string bytes;
};

/// A corpus file that adds nothing or, with `damage`, that cannot be read.
struct DeadEntry {
  std::string path;
  std::string damage;
};

/// The result of a WaitingFailure's triage.
struct Resolution {
  uint64_t key = 0;
  uint64_t group = 0;
  bool onBaseline = false;
  std::vector<std::string> signatures;
  /// Those that the other of the two compilers does not have too.
  std::vector<Finding> findings;
};

/// The worker cannot start, and neither will another.
struct SetupFailure {
  std::string message;
};

/// The supervisor passes NewEntry, WaitingFailure and Resolution on to the
/// others.
using Message = std::variant<CoverageMap, Progress, NewEntry, DeadEntry,
                             WaitingFailure, Resolution, SetupFailure>;

/// One end of a stream socket, which it owns.
class Channel {
public:
  explicit Channel(Socket socket) : socket(std::move(socket)) {}

  /// Sends what the socket will take now, and keeps the rest for `flush`. So
  /// two ends that both send cannot block each other.
  void send(const Message &message);
  void flush(bool wait);

  /// The whole messages that have arrived. It does not wait.
  std::vector<Message> receive();

  int descriptor() const { return socket.get(); }

private:
  Socket socket;
};

} // namespace tosafuzz
