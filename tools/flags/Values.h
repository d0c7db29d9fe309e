// What the values of flags may be. CLI11's own checks let `nan` through, wrap
// negative numbers around, read `010` as eight, and print bounds that nobody
// can read. Each of these goes to CLI::Option::transform.

#pragma once

#include <cstdint>
#include <limits>

namespace CLI {
class Validator;
} // namespace CLI

namespace tosafuzz {

/// Decimal, or hexadecimal after `0x`.
CLI::Validator wholeNumber(uint64_t min = 0,
                           uint64_t max = std::numeric_limits<uint64_t>::max());

/// A number from 0 to 1.
CLI::Validator shareOfOne();

/// `10`, `0.5`, `10s` or `1h30m`, which become seconds.
CLI::Validator duration();

/// `512M` or `8G`, which become bytes. `none` and `0` become 0.
CLI::Validator memorySize();

/// An empty value is most often a shell variable that is not set.
CLI::Validator notEmpty();

/// Text that may be shown on a terminal: UTF-8 without control characters.
CLI::Validator printableText();

} // namespace tosafuzz
