// A test in the style of MLIR's integration tests: a few lines call the program
// on the finding's inputs, and print the element that comes out wrong.

#pragma once

#include "reports/repro/Reproducer.h"

namespace tosafuzz {

/// `program` is the finding's program in the syntax of `opt`. Gives nothing
/// unless the stock tools, when they run the test, print a wrong value.
std::optional<RunTest> makeRunTest(const Finding &finding,
                                   const Reproducer &reproducer,
                                   llvm::StringRef program,
                                   const std::string &opt);

} // namespace tosafuzz
