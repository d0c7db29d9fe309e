// The table of the compilers that `--compiler` names. To add one, add a row in
// Shipped.cpp and, unless it is like mlir-opt, an adapter in python/.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace tosafuzz {

struct ShippedCompiler {
  llvm::StringLiteral name;
  llvm::StringLiteral summary;
  /// Its makers' wheels, separated by spaces. The first gives the version.
  llvm::StringLiteral wheels;
  /// Its adapter, a file of python/; or nothing.
  llvm::StringLiteral adapter = "";
  /// A program like mlir-opt: a file of python/, or one below `site-packages`.
  llvm::StringLiteral opt = "";
  /// For a view of LLVM's main, the month that it is from: 202611. Else 0.
  int mainOf = 0;

  /// "3.14.0".
  llvm::StringRef version() const {
    return wheels.split(' ').first.split("==").second;
  }
  /// Compiler::id: "iree-opt-3.14.0".
  std::string id() const { return name.str() + "-" + version().str(); }
};

llvm::ArrayRef<ShippedCompiler> shippedCompilers();
/// Null if there is none.
const ShippedCompiler *findShippedCompiler(llvm::StringRef name);
/// The one that a Compiler::id stands for, in any version; or null.
const ShippedCompiler *shippedCompilerOfId(llvm::StringRef id);

} // namespace tosafuzz
