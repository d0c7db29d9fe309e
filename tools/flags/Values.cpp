#include "tools/flags/Values.h"

#include "fuzzers/campaign/Display.h"
#include "support/Quoting.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Unicode.h"

#include <CLI/Error.hpp>
#include <CLI/Validators.hpp>

namespace tosafuzz {
namespace {

using Respelled = std::optional<std::string>;

/// `respell` gives a good value as CLI11 is to read it, and else nothing.
CLI::Validator validator(const std::string &expected,
                         std::function<Respelled(llvm::StringRef)> respell) {
  auto check = [expected, respell = std::move(respell)](std::string &text) {
    Respelled good = respell(llvm::StringRef(text).trim());
    if (!good)
      return "'" + oneLine(text) + "' is not " + expected;
    text = *good;
    return std::string();
  };
  return {check, ""};
}

/// False for NaN.
bool isBetween(double value, double min, double max) {
  return value >= min && value <= max;
}

} // namespace

CLI::Validator wholeNumber(uint64_t min, uint64_t max) {
  return validator(
      llvm::formatv("a whole number from {0} to {1}", min, max),
      [=](llvm::StringRef text) -> Respelled {
        unsigned radix = text.consume_front_insensitive("0x") ? 16 : 10;
        uint64_t value = 0;
        if (text.getAsInteger(radix, value) || value < min || value > max)
          return std::nullopt;
        return std::to_string(value);
      });
}

CLI::Validator shareOfOne() {
  return validator("a number from 0 to 1",
                   [](llvm::StringRef text) -> Respelled {
                     double value = 0;
                     if (text.getAsDouble(value) || !isBetween(value, 0, 1))
                       return std::nullopt;
                     return text.str();
                   });
}

CLI::Validator duration() {
  constexpr double kShortest = 1e-3;
  constexpr double kLongest = 365 * 86400.0;
  return validator("a duration from 1ms to 365d, such as 10, 0.5s or 2m",
                   [](llvm::StringRef text) -> Respelled {
                     double seconds = 0;
                     if (text.getAsDouble(seconds))
                       seconds = parseDuration(text).value_or(0);
                     if (!isBetween(seconds, kShortest, kLongest))
                       return std::nullopt;
                     return std::to_string(seconds);
                   });
}

CLI::Validator memorySize() {
  constexpr double kSmallest = 64 << 20;
  constexpr double kLargest = 0x1p50;
  return validator("a size of at least 64M, such as 512M or 8G, or 'none'",
                   [](llvm::StringRef text) -> Respelled {
                     if (text == "0" || text.equals_insensitive("none"))
                       return "0";
                     if (!text.consume_back_insensitive("iB"))
                       text.consume_back_insensitive("B");
                     size_t unit = llvm::StringRef("kmgt").find_insensitive(
                         text.empty() ? ' ' : text.back());
                     double amount = 0;
                     if (unit == llvm::StringRef::npos ||
                         text.drop_back().rtrim().getAsDouble(amount))
                       return std::nullopt;
                     double bytes =
                         std::ldexp(amount, 10 * static_cast<int>(unit + 1));
                     if (!isBetween(bytes, kSmallest, kLargest))
                       return std::nullopt;
                     return std::to_string(static_cast<uint64_t>(bytes));
                   });
}

CLI::Validator notEmpty() {
  auto check = [](const std::string &text) -> std::string {
    return llvm::StringRef(text).trim().empty() ? "the value is empty" : "";
  };
  return {check, ""};
}

CLI::Validator printableText() {
  auto check = [](const std::string &text) -> std::string {
    std::wstring characters;
    if (llvm::ConvertUTF8toWide(text, characters) &&
        llvm::all_of(characters, llvm::sys::unicode::isPrintable))
      return "";
    return "the value has a control character, or is not UTF-8";
  };
  return {check, ""};
}

} // namespace tosafuzz
