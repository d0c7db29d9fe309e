// Where the specification describes each operator.

#pragma once

#include "tosa/ir/Op.h"

#include <string>

namespace tosafuzz {

/// "2.5.14 MUL", in version 1.0.2. Empty for an operator that it lacks.
std::string sectionOf(Op op);

} // namespace tosafuzz
