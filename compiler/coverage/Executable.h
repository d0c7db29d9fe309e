// What the running program's own file says about the code to be covered.

#pragma once

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace tosafuzz::coverage {

struct LinkedFunction {
  std::string file;
  /// Demangled.
  std::string name;
  /// Where it is loaded.
  uintptr_t address = 0;
  size_t size = 0;
};

struct Executable {
  /// Those of TOSA and of the user's passes, by address.
  std::vector<LinkedFunction> functions;
  /// The classes of their rewrite patterns, with their namespaces.
  std::vector<std::string> patterns;
};

llvm::Expected<Executable> readOwnExecutable(bool belowTosa);

} // namespace tosafuzz::coverage
