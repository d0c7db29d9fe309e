// The specification's test sets for floating-point dot products, of its
// appendix A.

#pragma once

#include "corpus/Case.h"
#include "tosa/spec/Operators.h"

namespace tosafuzz {

inline constexpr unsigned kDotProductSets = 6;

/// Whether the appendix gives data for this row.
bool hasDotProductSets(Op op, const Row &row);

/// Takes a case whose only operator has such a row, and gives it the values of
/// one set. Its sizes and attributes stay.
void fillDotProductSet(Case &testCase, unsigned set);

/// The appendix's `set_data`, for the indices from 0 on.
std::vector<double> setData(uint32_t set, size_t count);

} // namespace tosafuzz
