// A finding, laid out for a terminal.

#pragma once

#include "triage/Finding.h"

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace tosafuzz {

/// The program, the guilty step as a diff, and the first wrong elements beside
/// their allowed values. It is in colour if the stream is.
void printExplanation(llvm::raw_ostream &out, const Finding &finding);

} // namespace tosafuzz
