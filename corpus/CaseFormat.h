// The stored form of a Case: a versioned document, in JSON or in CBOR, that
// spells everything by name, so that it outlives changes to this program.
// docs/formats.md describes it.

#pragma once

namespace tosafuzz {

/// A case is written with the lowest version that can hold it, so that older
/// releases read all that they can, and refuse the rest by its version.
inline constexpr int kFirstCaseFormatVersion = 1;
/// Version 2 adds tensor encodings, Case::text, and the target's version of the
/// specification.
inline constexpr int kCaseFormatVersion = 2;

} // namespace tosafuzz
