// What is known of one operator without running it, and the helpers with which
// each operator states its ERROR_IFs, level checks and result shape.
//
// Every accessor answers "unknown" for what is hidden or absent, and nothing
// unknown breaks a rule. So one function serves declared types, true shapes and
// malformed operators alike, and needs no early return after a broken rule.

#pragma once

#include "tosa/ir/Program.h"
#include "tosa/spec/Legality.h"
#include "tosa/spec/Operators.h"
#include "tosa/spec/Rules.h"

#include "llvm/ADT/Twine.h"

namespace tosafuzz {

using Wide = __int128;

/// An integer that may be unknown, and that does not overflow. A comparison is
/// true only when it is certain.
struct Size {
  Wide value = 0;
  bool known = false;

  Size() = default;
  Size(Wide value, bool known = true) : value(value), known(known) {}

  friend Size operator+(Size a, Size b) {
    return {a.value + b.value, a.known && b.known};
  }
  friend Size operator-(Size a, Size b) {
    return {a.value - b.value, a.known && b.known};
  }
  friend Size operator*(Size a, Size b);
  friend Size operator/(Size a, Size b) {
    return b > 0 ? Size(a.value / b.value, a.known) : Size();
  }
  friend Size operator%(Size a, Size b) { return a - a / b * b; }
  friend bool operator<(Size a, Size b) {
    return a.known && b.known && a.value < b.value;
  }
  friend bool operator>(Size a, Size b) { return b < a; }
  friend bool operator<=(Size a, Size b) { return a < b + 1; }
  friend bool operator>=(Size a, Size b) { return b <= a; }
  friend bool operator==(Size a, Size b) { return a <= b && b <= a; }
  friend bool operator!=(Size a, Size b) { return a < b || b < a; }
};

using Sizes = llvm::SmallVector<Size, 6>;

/// What is known of a value.
struct Known {
  Element element = Element::F32;
  bool ranked = true;
  llvm::ArrayRef<int64_t> shape;
  const Tensor *value = nullptr;

  Size rank() const { return {static_cast<Wide>(shape.size()), ranked}; }
  Size dim(int64_t index) const {
    if (index < 0 || index >= std::ssize(shape) || shape[index] == kDynamic)
      return {};
    return shape[index];
  }
  Sizes dims() const;
  Size count() const;
  /// An element of an integer constant.
  Size entry(int64_t index) const;
};

inline Known knownOf(const Type &type) {
  return {type.element, type.ranked, type.shape};
}

/// One use of an operator in a program, and the results of checking it.
class Site {
public:
  /// Without a target, no rule of profiles or levels is checked.
  Site(const Program &program, const Node &node, const Target *target = nullptr)
      : program(program), node(node), attrs(node.attrs), target(target) {}

  /// Checks the operator's rules against `in`, and works out the result.
  void check();

  /// Keeps the first broken rule. The default detail is the operands.
  void errorIf(bool broken, RuleName rule, const llvm::Twine &detail = "") {
    if (broken)
      fail(rule, detail);
  }
  void levelCheck(Size value, int64_t Limits::*limit, RuleName rule);
  /// The limits on the rank and the size of a tensor.
  void levelCheck(const Known &tensor);
  void sizeCheck(const Known &tensor);

  void needRank(size_t operand, int64_t rank);
  /// The operand has a rank of at least 1.
  void needAxes(size_t operand);
  /// The operand has rank 1, and this many elements.
  void needLength(size_t operand, Size length);
  /// The operand has one element, which is 0 unless its type is i8.
  void needZeroPoint(size_t operand);
  /// The size that two dimensions must share.
  Size same(Size a, Size b, RuleName rule = "operand.shape");
  /// The entries of a list attribute, which must be `length` in number.
  Sizes list(Attr attr, size_t length);
  /// The `axis` attribute, which must be a dimension of the operand.
  int64_t axis(const Known &input);
  /// The specification's idiv_check.
  Size divideExactly(Size extent, Size step);

  bool isInDraft() const { return target && target->version >= kSpec1_1Draft; }
  Element resultElement() const {
    return program.types[node.results[0]].element;
  }
  void setResult(llvm::ArrayRef<Size> sizes);
  void setResultLike(const Known &input);

  const Program &program;
  const Node &node;
  const Attributes &attrs;
  const Target *target;
  llvm::SmallVector<Known, 5> in;

  const Row *row = nullptr;
  /// The shape of each result, or nothing when its rank is unknown.
  std::optional<Shape> result;
  /// The value of a shape operator, when it is known.
  std::optional<Tensor> value;
  std::optional<Violation> violation;
  /// A REQUIRE that is broken whatever the inputs are.
  std::optional<Violation> unpredictable;
  /// Whether a rule besides that of `violation` is broken too.
  bool breaksSeveral = false;
  /// The first failed LEVEL_CHECK, which `violation` may hold too.
  std::optional<Violation> overLevel;
  /// What takes the operator beyond the specification, besides its types.
  struct BeyondSpec {
    Departure::Kind kind;
    llvm::StringRef text;
  };
  std::optional<BeyondSpec> beyondSpec;

private:
  void fail(RuleName rule, const llvm::Twine &detail);
  void checkSignature();
  void checkAttributes();
};

/// A checked site that knows the operands' declared types and, from their
/// `definitions`, the constants among them.
Site declaredSite(const Program &program, const Node &node,
                  llvm::ArrayRef<const Node *> definitions);

/// The result has the shape of the first operand.
void sameShape(Site &site);
/// The result has the broadcast shape of the data operands.
void broadcastShape(Site &site);

} // namespace tosafuzz
