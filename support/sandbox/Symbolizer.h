// Names code addresses: those of this program, and so of any child forked from
// it, and those in the file of another.

#pragma once

#include <cstdint>
#include <string>

namespace tosafuzz {

/// The demangled name of the function, without its parameters. Empty if there
/// is none, as in code from the JIT.
std::string functionAt(uintptr_t address);

/// The same for an address as an executable or a library has it before it is
/// loaded.
std::string functionIn(const std::string &file, uint64_t address);

} // namespace tosafuzz
