// What a crashed compiler's stack says.

#pragma once

#include "tosa/ir/Op.h"

#include <string>
#include <vector>

namespace tosafuzz {

/// The functions of a stack dump on standard error, innermost first.
std::vector<std::string> stackIn(llvm::StringRef errors);

/// The method of an operator's C++ class that a frame is in.
enum class Method : uint8_t { Any, Fold, Verify };

/// The innermost operator whose method the stack passes through: `add` for the
/// frame "mlir::tosa::AddOp::fold".
std::optional<Op> operatorOnStack(llvm::ArrayRef<std::string> stack,
                                  Method method);

} // namespace tosafuzz
