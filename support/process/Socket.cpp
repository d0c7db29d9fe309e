#include "support/process/Socket.h"

#include "llvm/Support/Errno.h"

#include <array>
#include <cstring>
#include <sys/socket.h>
#include <unistd.h>

namespace tosafuzz::sandbox {
namespace {

/// Nearly every message fits, and then takes one system call.
constexpr size_t kFirstBytes = 32 << 10;

/// A message's length, the start of its bytes, and room for a descriptor.
struct Envelope {
  Envelope(const char *bytes, size_t count)
      : parts{{{&size, sizeof(size)}, {const_cast<char *>(bytes), count}}} {}
  Envelope(const Envelope &) = delete;

  cmsghdr *makeRoom() {
    header.msg_control = control.data();
    header.msg_controllen = control.size();
    return CMSG_FIRSTHDR(&header);
  }

  uint64_t size = 0;
  std::array<iovec, 2> parts;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
};

/// Repeats `step`, which is `send` or `recv`, from byte `done` to the end.
template <typename Step, typename Byte>
bool transferRest(Step step, int socket, Byte *bytes, size_t done,
                  size_t size) {
  while (done < size) {
    ssize_t count = llvm::sys::RetryAfterSignal(-1, step, socket, bytes + done,
                                                size - done, MSG_NOSIGNAL);
    if (count <= 0)
      return false;
    done += count;
  }
  return true;
}

} // namespace

Socket::~Socket() {
  if (isOpen())
    close(descriptor);
}

std::pair<Socket, Socket> Socket::connectedPair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return {};
  return {Socket(ends[0]), Socket(ends[1])};
}

void Socket::limitWaiting(double seconds) const {
  timeval limit{static_cast<time_t>(seconds), 0};
  setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
}

bool Socket::send(llvm::StringRef bytes, const Socket *enclosure) const {
  Envelope envelope(bytes.data(), bytes.size());
  envelope.size = bytes.size();
  if (enclosure) {
    cmsghdr *room = envelope.makeRoom();
    *room = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(CMSG_DATA(room), &enclosure->descriptor, sizeof(int));
  }
  ssize_t sent = llvm::sys::RetryAfterSignal(-1, sendmsg, descriptor,
                                             &envelope.header, MSG_NOSIGNAL) -
                 ssize_t(sizeof(envelope.size));
  return sent >= 0 &&
         transferRest(::send, descriptor, bytes.data(), sent, bytes.size());
}

bool Socket::receive(std::string &bytes, Socket *enclosure) const {
  std::array<char, kFirstBytes> first;
  Envelope envelope(first.data(), first.size());
  cmsghdr *room = enclosure ? envelope.makeRoom() : nullptr;
  ssize_t got = llvm::sys::RetryAfterSignal(-1, recvmsg, descriptor,
                                            &envelope.header, 0) -
                ssize_t(sizeof(envelope.size));
  if (got < 0)
    return false;
  if (room && envelope.header.msg_controllen != 0)
    std::memcpy(&enclosure->descriptor, CMSG_DATA(room), sizeof(int));
  bytes.assign(first.data(), got);
  bytes.resize(envelope.size);
  return transferRest(recv, descriptor, bytes.data(), got, bytes.size());
}

} // namespace tosafuzz::sandbox
