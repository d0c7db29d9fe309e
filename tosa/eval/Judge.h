// Compares what an implementation gave with what the specification allows.

#pragma once

#include "tosa/eval/Evaluator.h"

namespace tosafuzz {

struct WrongElement {
  /// Row-major.
  int64_t index = 0;
  std::string allowed;
  std::string actual;
};

/// What sort of thing is wrong with a result, going by its first wrong element.
enum class Mismatch : uint8_t {
  /// The shape or the element type, or the result is missing or surplus.
  Type,
  /// The element must be NaN.
  LostNaN,
  /// The element must be one of the infinities, and nothing else.
  LostInfinity,
  Values,
};

struct WrongResult {
  /// The position among the program's results.
  size_t result = 0;
  /// Set, with no elements, when the shape or the element type is wrong.
  std::string typeMismatch;
  /// The first few wrong elements, and how many there are.
  std::vector<WrongElement> elements;
  int64_t count = 0;
  Mismatch mismatch = Mismatch::Type;
};

struct Judgement {
  /// The results that no reading of the specification allows.
  std::vector<WrongResult> wrong;
  /// Nothing is wrong, but only under the lenient reading.
  bool disputed = false;
  /// If so, the results whose first disputed element is a zero that strictly
  /// must have the other sign.
  std::vector<WrongResult> wrongSigns;
  /// How many elements were compared, and how many of those were tight: see
  /// Allowed::tightCount.
  int64_t compared = 0;
  int64_t tight = 0;
};

/// Judges concrete results. `reference` is the evaluation of `program` on
/// `inputs`; on a mismatch the program is evaluated again, leniently.
Judgement judgeResults(const Program &program, llvm::ArrayRef<Tensor> inputs,
                       const Evaluation &reference,
                       llvm::ArrayRef<Tensor> actual);

/// Judges the evaluation of a rewritten program: an element is wrong when no
/// value that the rewritten program may give is allowed for the original.
Judgement judgeResults(const Program &program, llvm::ArrayRef<Tensor> inputs,
                       const Evaluation &reference,
                       llvm::ArrayRef<Allowed> rewritten);

/// "result 0: element [1] is 68, but must be -700 (2 elements are wrong)".
std::string toString(const WrongResult &wrong);

} // namespace tosafuzz
