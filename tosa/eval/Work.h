// Rough measures of how much a program has to do, by its declared types. A
// hidden size counts as 1.

#pragma once

#include "tosa/ir/Program.h"

namespace tosafuzz {

/// In steps, of which a multiply-add is one.
double workOf(const Program &program, const Node &node);
double workOf(const Program &program);

/// The elements of the program's largest tensor.
int64_t largestTensor(const Program &program);

/// Past this much work a slow machine, or unoptimised code, takes seconds.
inline constexpr double kMuchWork = 4e6;

} // namespace tosafuzz
