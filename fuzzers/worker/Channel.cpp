#include "fuzzers/worker/Channel.h"

#include "support/Wire.h"

#include "llvm/Support/Errno.h"

#include <sys/socket.h>
#include <unistd.h>

namespace tosafuzz {

Channel::~Channel() { close(socket); }

void Channel::send(const Message &message) {
  wire::write(outgoing, toWire(message));
  flush(/*wait=*/false);
}

void Channel::flush(bool wait) {
  llvm::StringRef rest = outgoing;
  while (!rest.empty()) {
    ssize_t sent = llvm::sys::RetryAfterSignal(
        -1, ::send, socket, rest.data(), rest.size(),
        MSG_NOSIGNAL | (wait ? 0 : MSG_DONTWAIT));
    if (sent <= 0)
      break;
    rest = rest.drop_front(sent);
  }
  outgoing.erase(0, outgoing.size() - rest.size());
}

std::vector<Message> Channel::receive() {
  char buffer[1 << 16];
  ssize_t size = 0;
  while ((size = recv(socket, buffer, sizeof(buffer), MSG_DONTWAIT)) > 0)
    incoming.append(buffer, size);

  std::vector<Message> messages;
  llvm::StringRef rest = incoming;
  while (rest.size() >= sizeof(size_t)) {
    llvm::StringRef body = rest;
    auto length = wire::take<size_t>(body);
    if (body.size() < length)
      break;
    messages.push_back(fromWire<Message>(body.take_front(length)));
    rest = body.drop_front(length);
  }
  incoming.erase(0, incoming.size() - rest.size());
  return messages;
}

} // namespace tosafuzz
