// What a crashed compiler's stack says.

#pragma once

#include "tosa/ir/Op.h"

#include <string>
#include <vector>

namespace tosafuzz {

/// The functions of a stack dump on standard error, innermost first.
std::vector<std::string> stackIn(llvm::StringRef errors);

/// The functions of an adapter's frames, each a name or "FILE+0xADDRESS". Those
/// of Python's interpreter are left out.
std::vector<std::string> namesOfFrames(llvm::ArrayRef<std::string> frames);

/// The innermost frames that are not tosafuzz's own.
llvm::ArrayRef<std::string> compilersFrames(llvm::ArrayRef<std::string> stack);

/// The innermost rewrite pattern that the stack passes through, as
/// shortPatternName has it. Empty if there is none.
std::string patternOnStack(llvm::ArrayRef<std::string> stack);

/// Whether the stack passes through MLIR's solver of integer constraints, whose
/// time is exponential in the depth of a loop nest.
bool isInSolver(llvm::ArrayRef<std::string> stack);

/// The method of an operator's C++ class that a frame is in.
enum class Method : uint8_t { Any, Fold, Verify };

/// The innermost operator whose method the stack passes through: `add` for the
/// frame "mlir::tosa::AddOp::fold".
std::optional<Op> operatorOnStack(llvm::ArrayRef<std::string> stack,
                                  Method method);

/// The operation whose fold the stack passes through, of any dialect: "add", or
/// "tensor.expand_shape". Empty if there is none.
std::string foldOnStack(llvm::ArrayRef<std::string> stack);

/// The operation of another dialect than TOSA that the innermost pattern's base
/// class names: "memref.global". Empty if there is none.
std::string patternRootOnStack(llvm::ArrayRef<std::string> stack);

/// The innermost function that is no part of a library on which all passes
/// build, such as MLIR's core. That one was only handed something bad.
std::string innermostOwnFunction(llvm::ArrayRef<std::string> stack);

/// The same function, if it is a helper that a TOSA operator's method called.
std::string helperOnStack(llvm::ArrayRef<std::string> stack);

} // namespace tosafuzz
