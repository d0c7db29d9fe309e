// Findings for the tests of what is written about them.

#pragma once

#include "reports/store/FindingFolder.h"
#include "tests/helpers/Command.h"
#include "tests/helpers/Paths.h"

namespace tosafuzz::testing {

/// The one linked compiler that these tests share.
Compiler &sharedCompiler();

/// A case of the one function in `text`, with the inputs that ride on it.
Case caseFromText(llvm::StringRef text, Oracle oracle, Passes passes = {});

/// A claim that a case fails, whether or not it does.
Finding claimedFinding(Case testCase, Failure failure);

/// Writes the finding's folder in `dir`, and returns its path.
std::string writeIn(const ScratchDir &dir, const Finding &finding,
                    const CompilerOptions &options = {});

/// Writes a shell script in `dir`, and returns its path.
std::string writeScript(const ScratchDir &dir, llvm::StringRef name,
                        llvm::StringRef body);

/// Runs a folder's repro.sh with settings such as "MLIR_BIN=...".
CommandResult runRepro(llvm::StringRef folder,
                       std::vector<std::string> environment = {});

inline constexpr llvm::StringLiteral kAbsProgram = R"(
func.func @main(%x: tensor<2xi32> {tosafuzz.input = dense<[-3, 4]> : tensor<2xi32>}) -> tensor<2xi32> {
  %r = tosa.abs %x : (tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
})";

} // namespace tosafuzz::testing
