// Turns the numbers that compiled code compares with, shifts by or clamps to
// into inputs. Random values would hardly ever hit them.

#pragma once

#include "corpus/Case.h"
#include "oracles/Verdict.h"
#include "support/Random.h"

#include <unordered_map>

namespace tosafuzz {

class CompiledConstants {
public:
  /// The same program on inputs near the constants that its compilation showed,
  /// if it is short and they have not been tried enough.
  std::optional<Case> followUp(const Case &testCase, const Outcome &outcome,
                               Random &random);

private:
  /// By a hash of the operator, its type and the constant.
  std::unordered_map<uint64_t, unsigned> tries;
};

} // namespace tosafuzz
