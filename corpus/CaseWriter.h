// Writes a Case, in either of the forms of CaseFormat.h.

#pragma once

#include "corpus/Case.h"

namespace tosafuzz {

/// The text of a `case.json`.
std::string toJson(const Case &testCase);

/// The same document in CBOR, as corpus entries hold it.
std::string toCbor(const Case &testCase);

} // namespace tosafuzz
