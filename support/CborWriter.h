// Writes CBOR (RFC 8949) as it goes. Every case of a campaign is stored, and
// building a JSON tree first would cost as much as half of generating it.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <bit>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

namespace tosafuzz {

class CborWriter {
public:
  void flag(bool value) { bytes += value ? '\xF5' : '\xF4'; }

  void integer(int64_t value) {
    head(value < 0 ? kNegative : kUnsigned, value < 0 ? ~value : value);
  }

  void real(double value) {
    if (std::abs(value) <= std::numeric_limits<float>::max() &&
        static_cast<float>(value) == value)
      append(0xFA, std::bit_cast<uint32_t>(static_cast<float>(value)), 4);
    else
      append(0xFB, std::bit_cast<uint64_t>(value), 8);
  }

  void text(llvm::StringRef value) {
    head(kText, value.size());
    bytes += value;
  }

  /// `write` adds one item for each of the range.
  template <typename Range, typename Write>
  void list(const Range &range, Write write) {
    head(kArray, std::size(range));
    for (const auto &item : range)
      write(item);
  }

  /// `write` adds up to 255 members, each a `key` and an item.
  template <typename Write>
  void object(Write write) {
    size_t start = bytes.size();
    size_t outerMembers = std::exchange(members, 0);
    bytes += '\0';
    write();
    if (members < 24)
      bytes[start] = static_cast<char>(kMap + members);
    else
      bytes.replace(start, 1, {'\xB8', static_cast<char>(members)});
    members = outerMembers;
  }

  void key(llvm::StringRef name) {
    ++members;
    text(name);
  }

  std::string bytes;

private:
  enum Major : uint8_t {
    kUnsigned = 0x00,
    kNegative = 0x20,
    kText = 0x60,
    kArray = 0x80,
    kMap = 0xA0,
  };

  void append(unsigned first, uint64_t value, int count) {
    bytes += static_cast<char>(first);
    while (count-- != 0)
      bytes += static_cast<char>(value >> (8 * count));
  }

  void head(Major major, uint64_t value) {
    if (value < 24)
      return append(major + value, 0, 0);
    auto count = std::bit_ceil(unsigned(std::bit_width(value) + 7) / 8);
    append(major + 24 + std::countr_zero(count), value, count);
  }

  /// How many the innermost object has so far.
  size_t members = 0;
};

} // namespace tosafuzz
