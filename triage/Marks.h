// What sets a program apart from the plainest use of its operators. Reduction
// tries to remove each such mark, so those of a reduced case are its trigger.

#pragma once

#include "corpus/Case.h"
#include <set>

namespace tosafuzz {

using Marks = std::set<std::string>;

namespace mark {
/// A size that is left to inference: `?` in a type, or -1 in a shape.
inline constexpr const char *kDynamic = "dynamic";
inline constexpr const char *kUnranked = "unranked";
inline constexpr const char *kQuantized = "quantized";
inline constexpr const char *kUnsigned = "unsigned";
inline constexpr const char *kResource = "resource";
inline constexpr const char *kEncoded = "encoded";
/// The program breaks a rule of the specification.
inline constexpr const char *kIllegal = "illegal";
/// A parameter that is usually a constant is not.
inline constexpr const char *kRuntimeParameter = "runtime-parameter";
/// The function returns one value twice.
inline constexpr const char *kRepeatedResult = "repeated-result";
inline constexpr const char *kNaN = "nan";
inline constexpr const char *kInfinity = "inf";
} // namespace mark

/// Those up to kEncoded: forms that MLIR allows and the specification does
/// not know. Code that was not written for one fails in arbitrary ways.
Marks unusualFormsOf(const Program &program);

/// Flags, keywords and parameters. If the program has an operator named `only`,
/// no other counts.
Marks settingsOf(const Program &program, llvm::StringRef only);

/// Whether some or all of the data are constants.
Marks constnessOf(const Program &program, llvm::StringRef only);

/// The classes of type that are computed in: "float", "int-to-bool".
Marks arithmeticOf(const Program &program, llvm::StringRef only);

/// Whether inputs and constants hold NaNs or infinities.
Marks specialValuesOf(const Case &testCase);

/// "large", if a tensor of data has an axis that reduction could not bring down
/// to the size of a small vector.
Marks largeSizesOf(const Program &program);

/// What the program's operators are to a pass below TOSA: "elementwise", "sum",
/// "move", "region" or "variable".
Marks loopKindsOf(const Program &program);

} // namespace tosafuzz
