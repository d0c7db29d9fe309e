// Programs for the tests of the linked compiler, from MLIR text.

#pragma once

#include "compiler/Compiler.h"
#include "compiler/mlir/LinkedCompiler.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {

/// One per test program, since making it costs more than most tests.
inline Compiler &linked() {
  static std::unique_ptr<Compiler> compiler = makeLinkedCompiler({});
  return *compiler;
}

/// `@main` of a module that verifies.
inline Program parseProgram(const std::string &text) {
  Compilation result = linked().run({.text = text, .finish = Finish::Import});
  EXPECT_EQ(result.status, Status::Done) << result.message;
  return result.program.value_or(Program());
}

inline bool mentions(llvm::StringRef text, llvm::StringRef part) {
  return text.contains(part);
}

} // namespace tosafuzz::testing
