// The stored form of a Case: a versioned document that spells everything by
// name, so that it outlives changes to this program. docs/formats.md has it.

#pragma once

#include "corpus/Case.h"

namespace tosafuzz {

inline constexpr int kCaseFormatVersion = 1;

/// The text of a `case.json`.
std::string toJson(const Case &testCase);

/// The same document in CBOR, as corpus entries hold it.
std::string toCbor(const Case &testCase);

/// Whether the bytes start as either form does.
bool looksLikeCase(llvm::StringRef bytes);

/// Reads either form. The program that it returns passes checkStructure.
llvm::Expected<Case> parseCase(llvm::StringRef bytes);
llvm::Expected<Case> readCase(llvm::StringRef path);

} // namespace tosafuzz
