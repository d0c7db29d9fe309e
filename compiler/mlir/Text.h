// Programs as MLIR text. Printing runs no verifier and no pass, so it takes
// illegal programs too and needs no sandbox.

#pragma once

#include "tosa/ir/Program.h"

#include <memory>

namespace mlir {
class MLIRContext;
} // namespace mlir

namespace tosafuzz {

struct PrintOptions {
  /// Otherwise the custom form, which is shorter but only for legal programs.
  bool generic = true;
  /// Ride on the function as `tosafuzz.input` and `tosafuzz.expected`.
  llvm::ArrayRef<Tensor> inputs;
  llvm::ArrayRef<Tensor> expected;
};

/// A module with the entry function `@main`.
std::string printProgram(const Program &program,
                         const PrintOptions &options = {});

/// printProgram for many programs.
class Printer {
public:
  Printer();
  ~Printer();

  std::string print(const Program &program, const PrintOptions &options = {});

private:
  std::unique_ptr<mlir::MLIRContext> context;
  size_t printedBytes = 0;
};

/// A module's text in the custom form, which is for valid IR only. What does
/// not parse is returned as it is.
std::string inCustomSyntax(llvm::StringRef text);
/// The same in the generic form, which other versions of MLIR can read.
std::string inGenericSyntax(llvm::StringRef text);

/// The version of the linked MLIR: "22.1.8".
std::string linkedVersion();

} // namespace tosafuzz
