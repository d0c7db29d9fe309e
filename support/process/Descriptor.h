// A file descriptor that is closed with its owner.

#pragma once

#include <array>
#include <fcntl.h>
#include <unistd.h>
#include <utility>

namespace tosafuzz {

class Descriptor {
public:
  Descriptor() = default;
  explicit Descriptor(int number) : number(number) {}
  Descriptor(Descriptor &&other) noexcept
      : number(std::exchange(other.number, -1)) {}
  Descriptor &operator=(Descriptor &&other) noexcept {
    std::swap(number, other.number);
    return *this;
  }
  ~Descriptor() {
    if (isOpen())
      close(number);
  }

  bool isOpen() const { return number >= 0; }
  int get() const { return number; }

private:
  int number = -1;
};

struct Pipe {
  /// Both ends are closed if the system has no pipe to give.
  static Pipe create() {
    std::array<int, 2> ends{-1, -1};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
      return {};
    return {Descriptor(ends[0]), Descriptor(ends[1])};
  }

  Descriptor readEnd;
  Descriptor writeEnd;
};

} // namespace tosafuzz
