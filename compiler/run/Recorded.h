// A back end that has run already, on another machine. It knows the results of
// one program, from that program's folder, and declines every other.

#pragma once

#include "compiler/Compiler.h"

namespace tosafuzz {

/// Where a device says why it refused a program, or how it crashed on it.
inline constexpr llvm::StringLiteral kRefusedFile = "refused.txt";
inline constexpr llvm::StringLiteral kCrashedFile = "crashed.txt";

class RecordedCompiler final : public Compiler {
public:
  /// With `isClaimed` a refusal is Status::Refused, and else
  /// Status::Unsupported. A result that is missing or unreadable is
  /// Status::ToolError.
  RecordedCompiler(const std::string &folder, Program program,
                   std::vector<Tensor> inputs, bool isClaimed);

  Compilation run(const Job &job) override;
  Capabilities capabilities() const override;
  void restart() override {}
  std::string id() const override { return "device"; }

private:
  Program program;
  std::vector<Tensor> inputs;
  Compilation answer;
};

} // namespace tosafuzz
