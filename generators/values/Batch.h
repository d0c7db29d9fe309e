// An elementwise program with one more axis in front, so that one compilation
// tries it on many values. Each position along that axis is a row.

#pragma once

#include "corpus/Case.h"
#include "tosa/eval/Evaluator.h"

namespace tosafuzz {

/// For each varied argument, its word in every row.
using Columns = std::vector<std::vector<int64_t>>;

class Batch {
public:
  /// Nothing unless all of the case's operators are elementwise, and some
  /// argument holds data.
  static std::optional<Batch> of(const Case &testCase);

  /// The positions of the arguments that hold data, and their types. The others
  /// are parameters, which keep their inputs.
  llvm::ArrayRef<size_t> varied() const { return positions; }
  Element elementOf(size_t column) const {
    return pattern.inputs[positions[column]].element();
  }
  /// The width of all the varied arguments together.
  unsigned bits() const;
  /// The most elements that a tensor has for one row. That is 1, unless the
  /// program's constants differ from element to element.
  int64_t rowSize() const { return elementsInRow; }

  /// `count` rows of the enumeration of all bit patterns.
  Columns enumerate(uint64_t first, int64_t count) const;

  struct Filled {
    Case testCase;
    Evaluation evaluation;
    int64_t rows = 0;
  };
  /// The case on those of the rows that break no REQUIRE, if there are any.
  /// `nominal` is that of EvalOptions.
  std::optional<Filled> fill(Columns columns, bool nominal = false) const;

  /// The case on just one of the rows of a filled one.
  std::optional<Case> rowOf(const Filled &filled, int64_t row) const;

private:
  std::optional<Case> withRows(Columns columns) const;

  /// The case with one row.
  Case pattern;
  std::vector<size_t> positions;
  int64_t elementsInRow = 1;
};

/// The word of an element with these bits. An i4 has no -8, which gives -7.
int64_t wordOfBits(Element element, uint64_t bits);

} // namespace tosafuzz
