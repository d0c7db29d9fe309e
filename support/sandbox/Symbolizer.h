// Names code addresses of this program, and so of any child forked from it.

#pragma once

#include <cstdint>
#include <string>

namespace tosafuzz {

/// The demangled name of the function, without its parameters. Empty if there
/// is none, as in code from the JIT.
std::string functionAt(uintptr_t address);

} // namespace tosafuzz
