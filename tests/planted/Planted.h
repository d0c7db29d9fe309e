// Deliberately wrong rewrites and lowerings, which show what a campaign catches
// and how fast. Each has one fault, and is right when `faulty` is false.

#pragma once

#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"

namespace planted {

using namespace mlir;

/// Gives the values that replace an operation, or none if it does not match.
using Values = SmallVector<Value, 2>;
using Builder = ImplicitLocOpBuilder;

struct Bug {
  /// Of the pattern. Its passes are `planted-NAME` and `repaired-NAME`.
  StringRef name;
  StringRef root;
  std::function<Values(Operation *, Builder &, bool faulty)> rewrite;
  /// Otherwise it sees only operations that are `isPlain`.
  bool takesAnyType = false;
};

template <typename Op>
Bug plant(StringRef name, Values (*rewrite)(Op, Builder &, bool),
          bool takesAnyType = false) {
  return {name, Op::getOperationName(),
          [rewrite](Operation *op, Builder &b, bool faulty) {
            return rewrite(cast<Op>(op), b, faulty);
          },
          takesAnyType};
}

std::vector<Bug> layoutBugs();
std::vector<Bug> algebraBugs();
std::vector<Bug> loweringBugs();
std::vector<Bug> sizeBugs();
std::vector<Bug> rareValueBugs();
/// These are wrong in another way when `faulty` is false.
std::vector<Bug> pairedBugs();
void addLoweringDialects(DialectRegistry &registry);

/// Whether its tensors are static, and hold signless integers or floats of at
/// least 16 bits.
bool isPlain(Operation *op);

/// The plain operation that defines a value, or null.
template <typename Op>
Op producer(Value value) {
  auto op = value.getDefiningOp<Op>();
  return op && isPlain(op) ? op : Op();
}

inline RankedTensorType typeOf(Value value) {
  return cast<RankedTensorType>(value.getType());
}
inline Type elementOf(Value value) { return typeOf(value).getElementType(); }
inline bool holdsFloats(Value value) {
  return isa<FloatType>(elementOf(value));
}

/// Null unless the value is a dense constant.
inline DenseElementsAttr constantOf(Value value) {
  DenseElementsAttr elements;
  matchPattern(value, m_Constant(&elements));
  return elements;
}

/// The one value of a constant tensor of integers.
inline std::optional<int64_t> splatOf(Value value) {
  auto elements = dyn_cast_if_present<DenseIntElementsAttr>(constantOf(value));
  if (!elements || !elements.isSplat())
    return std::nullopt;
  return elements.getSplatValue<APInt>().getSExtValue();
}

/// The entries of a `const_shape`, or none.
inline SmallVector<int64_t> entriesOf(Value shape) {
  DenseElementsAttr elements = constantOf(shape);
  return elements ? llvm::to_vector(elements.getValues<int64_t>())
                  : SmallVector<int64_t>();
}

inline Value makeSplat(Builder &b, RankedTensorType type, Attribute element) {
  return tosa::ConstOp::create(b, type, DenseElementsAttr::get(type, element));
}

inline Value makeZeros(Builder &b, RankedTensorType type) {
  return makeSplat(b, type, b.getZeroAttr(type.getElementType()));
}

/// A copy of an operation, with its first operands replaced.
template <typename Op>
Op copyWith(Builder &b, Op op, ValueRange operands) {
  Operation *copy = b.clone(*op);
  copy->setOperands(0, operands.size(), operands);
  return cast<Op>(copy);
}

} // namespace planted
