// One pass of a pipeline, parsed from mlir-opt's syntax.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

namespace tosafuzz {

/// A pass with its options, anchored at the module: "inline", or
/// "func.func(tosa-to-arith{use-32-bit=true})".
class Pass {
public:
  Pass() = default;
  /// The conversions are implicit, so that a pipeline reads {"cse", "inline"}.
  Pass(std::string text);
  Pass(llvm::StringRef text) : Pass(text.str()) {}
  Pass(const llvm::StringLiteral &text) : Pass(text.str()) {}
  Pass(const char *text) : Pass(std::string(text)) {}

  const std::string &text() const { return spelling; }
  /// "tosa-to-arith".
  llvm::StringRef name() const {
    return llvm::StringRef(spelling).substr(nameStart, nameSize);
  }
  /// The operations that it is nested under, outermost first: {"func.func"}.
  std::vector<llvm::StringRef> anchors() const;
  /// {"use-32-bit=true"}.
  std::vector<std::string> options() const;
  /// The same pass with other options.
  Pass withOptions(llvm::ArrayRef<std::string> options) const;

  bool operator==(const Pass &) const = default;

  /// For support/Wire.h.
  const std::string &wireParts() const { return spelling; }
  static Pass fromWireParts(std::string text) { return {std::move(text)}; }
  using WireParts = std::string;

private:
  std::string spelling;
  uint32_t nameStart = 0;
  uint32_t nameSize = 0;
};

std::ostream &operator<<(std::ostream &out, const Pass &pass);

using Passes = std::vector<Pass>;

/// Pass::name, as a part of the given text.
llvm::StringRef passNameIn(llvm::StringRef text);

/// The text of each pass.
std::vector<std::string> textsOf(llvm::ArrayRef<Pass> passes);

/// Splits at each `separator` that is outside brackets and quotes. Nothing if
/// those do not balance.
std::optional<std::vector<llvm::StringRef>> splitOutside(llvm::StringRef text,
                                                         char separator);

} // namespace tosafuzz
