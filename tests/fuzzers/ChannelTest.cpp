#include "fuzzers/worker/Channel.h"

#include <gtest/gtest.h>
#include <sys/socket.h>

using namespace tosafuzz;

TEST(Channel, BothEndsCanSendMoreThanTheSocketHolds) {
  int sockets[2];
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
  Channel ends[] = {Channel(Socket(sockets[0])), Channel(Socket(sockets[1]))};
  std::string large(4 << 20, 'x');
  for (Channel &end : ends) {
    end.send(NewEntry{large});
    end.send(WaitingFailure{.key = 7});
  }
  std::vector<Message> received;
  for (int turn = 0; turn < 1000; ++turn) {
    for (Channel &end : ends)
      end.flush(/*wait=*/false);
    ends[0].receive();
    llvm::append_range(received, ends[1].receive());
  }
  ASSERT_EQ(received.size(), 2U);
  EXPECT_TRUE(std::get<NewEntry>(received[0]).bytes == large);
  EXPECT_EQ(std::get<WaitingFailure>(received[1]).key, 7U);
}
