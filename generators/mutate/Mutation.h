// New cases from old ones. Like generated cases they are legal and predictable,
// except those for the `verifier` oracle.

#pragma once

#include "generators/Generator.h"

namespace tosafuzz {

/// A near copy, for the same oracle. It takes any case, a user's too.
Case mutateCase(const Case &parent, const GeneratorOptions &options,
                Random &random);

/// A case with parts of both, for the first one's oracle.
Case crossCases(const Case &first, const Case &second,
                const GeneratorOptions &options, Random &random);

} // namespace tosafuzz
