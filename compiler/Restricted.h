// Keeps from a compiler the programs that are outside its target. Since those
// cannot be judged, reduction stays inside the target too.

#pragma once

#include "compiler/Compiler.h"

namespace tosafuzz {

/// `usersTarget` is a claim: to decline a program inside it is to refuse a
/// legal one. Without it the compiler's own target holds, if it states one.
std::unique_ptr<Compiler>
restricted(std::unique_ptr<Compiler> compiler,
           std::shared_ptr<const Restrictions> usersTarget);

} // namespace tosafuzz
