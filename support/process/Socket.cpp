#include "support/process/Socket.h"

#include "llvm/Support/Errno.h"

#include <cstring>
#include <sys/socket.h>

namespace tosafuzz {
namespace {

/// Comes before each message. The inverted copy of the size shows up stray
/// bytes, which would otherwise make the reader wait for a huge message.
struct Header {
  uint64_t size = 0;
  uint64_t invertedSize = ~size;

  llvm::StringRef bytes() const {
    return {reinterpret_cast<const char *>(this), sizeof(*this)};
  }
};

/// Beyond this, a message gets memory only as its bytes arrive.
constexpr uint64_t kMaxReserved = uint64_t(64) << 20;

/// Room for one descriptor beside a message.
struct alignas(cmsghdr) Control {
  cmsghdr *attachTo(msghdr &message) {
    message.msg_control = bytes.data();
    message.msg_controllen = bytes.size();
    return CMSG_FIRSTHDR(&message);
  }
  std::array<char, CMSG_SPACE(sizeof(int))> bytes{};
};

/// Returns the part of `bytes` that the socket did not take.
llvm::StringRef sendBytes(int socket, llvm::StringRef bytes, int flags) {
  while (!bytes.empty()) {
    ssize_t count = llvm::sys::RetryAfterSignal(
        -1, ::send, socket, bytes.data(), bytes.size(), flags | MSG_NOSIGNAL);
    if (count <= 0)
      break;
    bytes = bytes.drop_front(count);
  }
  return bytes;
}

/// Moves bytes from the front of `from` until `to` has `size` of them.
bool fillUp(std::string &to, size_t size, llvm::StringRef &from) {
  llvm::StringRef part = from.take_front(size - to.size());
  to += part;
  from = from.drop_front(part.size());
  return to.size() == size;
}

} // namespace

std::pair<Socket, Socket> Socket::connectedPair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return {};
  return {Socket(ends[0]), Socket(ends[1])};
}

void Socket::limitWaiting(double seconds) const {
  timeval limit{static_cast<time_t>(seconds), 0};
  setsockopt(get(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
}

bool Socket::send(llvm::StringRef bytes, const Socket *enclosure) {
  if (!flush(/*wait=*/true))
    return false;
  // Nearly every message takes this one system call.
  Header header{bytes.size()};
  std::array<iovec, 2> parts{{{&header, sizeof(header)},
                              {const_cast<char *>(bytes.data()), header.size}}};
  msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
  Control control;
  if (enclosure) {
    cmsghdr *room = control.attachTo(message);
    *room = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    int number = enclosure->get();
    std::memcpy(CMSG_DATA(room), &number, sizeof(number));
  }
  ssize_t sent =
      llvm::sys::RetryAfterSignal(-1, sendmsg, get(), &message, MSG_NOSIGNAL);
  if (sent < 0)
    return false;
  size_t sentOfBody = std::max<size_t>(sent, sizeof(header)) - sizeof(header);
  return sendBytes(get(), header.bytes().substr(sent), 0).empty() &&
         sendBytes(get(), bytes.substr(sentOfBody), 0).empty();
}

void Socket::post(llvm::StringRef bytes) {
  unsent += Header{bytes.size()}.bytes();
  unsent += bytes;
  flush(/*wait=*/false);
}

bool Socket::flush(bool wait) {
  size_t left = sendBytes(get(), unsent, wait ? 0 : MSG_DONTWAIT).size();
  unsent.erase(0, unsent.size() - left);
  return unsent.empty();
}

void Socket::splitIntoMessages(llvm::StringRef bytes) {
  while (fillUp(partialHeader, sizeof(Header), bytes)) {
    Header header;
    std::memcpy(&header, partialHeader.data(), sizeof(header));
    damaged = header.invertedSize != ~header.size;
    if (damaged)
      return;
    partialBody.reserve(std::min(header.size, kMaxReserved));
    if (!fillUp(partialBody, header.size, bytes))
      return;
    arrived.push_back(std::exchange(partialBody, {}));
    partialHeader.clear();
  }
}

bool Socket::readSome(int flags, Socket *enclosure) {
  if (damaged)
    return false;
  std::array<char, 64 << 10> buffer;
  iovec part{buffer.data(), buffer.size()};
  msghdr message{.msg_iov = &part, .msg_iovlen = 1};
  Control control;
  cmsghdr *room = enclosure ? control.attachTo(message) : nullptr;
  ssize_t count = llvm::sys::RetryAfterSignal(-1, recvmsg, get(), &message,
                                              flags | MSG_CMSG_CLOEXEC);
  if (count <= 0)
    return false;
  if (room && message.msg_controllen != 0) {
    int number = -1;
    std::memcpy(&number, CMSG_DATA(room), sizeof(number));
    *enclosure = Socket(number);
  }
  splitIntoMessages({buffer.data(), static_cast<size_t>(count)});
  return true;
}

bool Socket::receive(std::string &bytes, Socket *enclosure) {
  while (arrived.empty())
    if (!readSome(0, enclosure))
      return false;
  bytes = std::move(arrived.front());
  arrived.erase(arrived.begin());
  return true;
}

std::vector<std::string> Socket::receiveArrived() {
  while (readSome(MSG_DONTWAIT, nullptr)) {
  }
  return std::exchange(arrived, {});
}

} // namespace tosafuzz
