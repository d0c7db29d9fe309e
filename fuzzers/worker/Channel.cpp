#include "fuzzers/worker/Channel.h"

#include "support/Wire.h"

namespace tosafuzz {

void Channel::send(const Message &message) { socket.post(toWire(message)); }

void Channel::flush(bool wait) { socket.flush(wait); }

std::vector<Message> Channel::receive() {
  std::vector<Message> messages;
  for (const std::string &bytes : socket.receiveArrived())
    messages.push_back(fromWire<Message>(bytes));
  return messages;
}

} // namespace tosafuzz
