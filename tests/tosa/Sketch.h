// Small programs for tests, and their outcome as one line of text.

#pragma once

#include "tosa/eval/Judge.h"
#include "tosa/spec/Legality.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {

/// "2x?xf32", "*xi8", "i32".
Type type(llvm::StringRef text);
/// One value per element, or one for all.
Tensor tensor(llvm::StringRef typeText,
              const std::vector<double> &values = {0});
Tensor shapeOf(const std::vector<int64_t> &entries);
Attributes attrs(const std::vector<Attribute> &entries);

struct Sketch {
  Program program;
  std::vector<Tensor> inputs;
  Target target;

  ValueId value(llvm::StringRef typeText);
  /// An argument without an input, for programs that are only checked.
  ValueId argument(llvm::StringRef typeText);
  ValueId input(const Tensor &values);
  ValueId constant(const Tensor &values);
  /// Appends an operator, whose results become the program's.
  ValueId add(Op op, llvm::StringRef resultType, ValueIds operands,
              const std::vector<Attribute> &attributes = {});

  /// "conforming", "beyond", or the first broken rule.
  std::string check() const;
  /// The rule that stops the program, after "maybe " if it is not certain to;
  /// "unsupported"; or the allowed results, as in "2x1 [3, 0 or -0]".
  std::string run(const EvalOptions &options = {}) const;
  /// "pass", "disputed" or "wrong", for a program with one result.
  std::string judge(const std::vector<double> &actual) const;
};

/// One operator on constants. The result is unranked, of the given element
/// type.
Sketch sketch(Op op, llvm::StringRef resultElement,
              const std::vector<Tensor> &operands,
              const std::vector<Attribute> &attributes = {});

inline std::string run(Op op, llvm::StringRef resultElement,
                       const std::vector<Tensor> &operands,
                       const std::vector<Attribute> &attributes = {}) {
  return sketch(op, resultElement, operands, attributes).run();
}

inline Attribute axis(int64_t value) { return {Attr::Axis, value}; }
inline Attribute ignoreNan() { return {Attr::NanMode, "IGNORE"}; }

} // namespace tosafuzz::testing
