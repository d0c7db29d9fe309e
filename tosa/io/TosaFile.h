// `.tosa` files: the FlatBuffers that Arm's tools take in place of MLIR.

#pragma once

#include "tosa/ir/Program.h"

#include "llvm/Support/Error.h"

namespace tosafuzz {

/// Whether the bytes have the format's identifier. They may still be damaged.
bool isTosaFile(llvm::StringRef bytes);

/// Every offset is verified before it is followed. The program may be illegal.
/// The error for what we cannot evaluate has the code `not_supported`.
llvm::Expected<Program> parseTosaFile(llvm::StringRef bytes);

/// Fails, naming the cause, for what only MLIR's dialect can express. Quantized
/// types become their storage types.
llvm::Expected<std::string> toTosaFile(const Program &program);

} // namespace tosafuzz
