// The numbers that the `.tosa` format gives its operators, types and fields.

#pragma once

#include "tosa/ir/Program.h"

namespace tosafuzz::schema {

inline constexpr const char *kIdentifier = "TOSA";

/// The position of a table's field in the table's list of offsets.
constexpr uint16_t field(int index) { return 4 + 2 * index; }

namespace graph {
inline constexpr uint16_t kVersion = field(0), kRegions = field(1);
} // namespace graph
namespace version {
inline constexpr uint16_t kMajor = field(0), kMinor = field(1),
                          kPatch = field(2), kDraft = field(3);
} // namespace version
/// Regions, blocks, tensors and shapes all start with their name.
inline constexpr uint16_t kName = field(0);
namespace region {
inline constexpr uint16_t kBlocks = field(1);
} // namespace region
namespace block {
inline constexpr uint16_t kOperators = field(1), kTensors = field(2),
                          kInputs = field(3), kOutputs = field(4),
                          kShapes = field(5);
} // namespace block
namespace op {
inline constexpr uint16_t kCode = field(0), kAttributeCode = field(1),
                          kAttributes = field(2), kInputs = field(3),
                          kOutputs = field(4);
} // namespace op
namespace tensor {
inline constexpr uint16_t kShape = field(1), kType = field(2), kData = field(3),
                          kIsVariable = field(4), kIsUnranked = field(5),
                          kVariableName = field(6), kOffset = field(7),
                          kSize = field(8), kScaleType = field(9);
} // namespace tensor
namespace shape {
inline constexpr uint16_t kRank = field(1), kData = field(2);
} // namespace shape

/// It declares a variable, which the flag on its tensor does too.
inline constexpr uint32_t kVariableCode = 72;

/// An operator and the table of its attributes have the same code. 0 is none.
uint32_t codeOf(Op op);
uint32_t codeOf(Element element);
std::optional<Op> opOfCode(uint32_t code);
std::optional<Element> elementOfCode(uint32_t code);

/// The fields of an operator's table of attributes, in order.
llvm::SmallVector<Attr> fieldsOf(Op op);
/// The keywords of an enumeration. The first has the code 1.
llvm::ArrayRef<llvm::StringLiteral> keywordsOf(Attr key);

/// How many bytes the elements take, before any padding.
uint64_t bytesFor(Element element, uint64_t count);
std::string bytesOf(const Tensor &tensor);
/// There must be at least bytesFor of them.
Tensor tensorOf(Element element, const Shape &sizes, llvm::StringRef bytes);

} // namespace tosafuzz::schema
