// What a WarmProgram sends to the preloaded library, over the program's
// standard input. The library greets with a `pid_t` of 0, and answers each
// request with the id of the copy.

#pragma once

#include <array>
#include <cstring>
#include <sys/socket.h>

namespace tosafuzz::preload {

inline constexpr int kMaxWords = 256;

struct Request {
  int variables = 0;
  int arguments = 0;
  /// First each "NAME=value", then each argument, all ending in a null.
  std::array<char, 1 << 16> words;
};

/// The copy's standard input, output and error.
using Streams = std::array<int, 3>;

/// Sends or receives a request with its streams: `call` is `sendmsg` or
/// `recvmsg`.
template <typename Call>
bool transfer(Call call, int socket, Request &request, size_t size,
              Streams &streams) {
  iovec bytes{&request, size};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof streams)> control{};
  msghdr message{.msg_iov = &bytes,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  cmsghdr *header = CMSG_FIRSTHDR(&message);
  *header = {CMSG_LEN(sizeof streams), SOL_SOCKET, SCM_RIGHTS};
  std::memcpy(CMSG_DATA(header), streams.data(), sizeof streams);
  bool done = call(socket, &message, MSG_NOSIGNAL) > 0;
  std::memcpy(streams.data(), CMSG_DATA(header), sizeof streams);
  return done;
}

} // namespace tosafuzz::preload
