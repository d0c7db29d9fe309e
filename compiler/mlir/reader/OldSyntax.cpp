#include "compiler/mlir/reader/OldSyntax.h"

#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {
namespace {

/// Lists are separated by spaces.
struct OldAttributes {
  llvm::StringLiteral ops;
  llvm::StringLiteral attributes;
  llvm::StringLiteral fate;
};

constexpr llvm::StringLiteral kOperand =
    "it was removed, and is now an operand";

constexpr OldAttributes kOldAttributes[] = {
    {"avg_pool2d conv2d conv3d depthwise_conv2d matmul negate pad "
     "transpose_conv2d",
     "quantization_info input_zp weight_zp output_zp a_zp b_zp input1_zp",
     "it was removed, and zero points are now operands"},
    {"clamp", "min_int min_fp", "it was renamed to 'min_val'"},
    {"clamp", "max_int max_fp", "it was renamed to 'max_val'"},
    {"const const_shape", "value", "it was renamed to 'values'"},
    {"custom", "identifier", "it was renamed to 'operator_name'"},
    {"custom", "config", "it was renamed to 'domain_name'"},
    {"mul", "shift", kOperand},
    {"rescale apply_scale", "double_round",
     "it was replaced by 'rounding_mode'"},
    {"rescale", "multiplier shift input_zp output_zp", kOperand},
    {"reshape", "new_shape", kOperand},
    {"resize", "scale offset border", kOperand},
    {"slice", "start size", kOperand},
    {"tile", "multiples", kOperand},
    {"transpose_conv2d", "out_shape",
     "it was removed, and the result type gives the shape"},
    {"transpose_conv2d", "dilation", "it was removed"},
    {"variable", "name", "it was renamed to 'sym_name'"},
};

constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> kOldOperators[] =
    {
        {"div int_div", "it was renamed to tosa.intdiv"},
        {"fully_connected", "it was removed in favour of tosa.conv2d"},
        {"reduce_prod", "it was renamed to tosa.reduce_product"},
        {"reluN", "it was removed in favour of tosa.clamp"},
        {"variable.read", "it was renamed to tosa.variable_read"},
        {"variable.write", "it was renamed to tosa.variable_write"},
};

/// The operators that took one, two and three operands.
constexpr llvm::StringLiteral kOldOperandCounts[] = {
    "avg_pool2d negate", "matmul mul pad transpose",
    "conv2d conv3d depthwise_conv2d transpose_conv2d"};

bool lists(llvm::StringRef list, llvm::StringRef name) {
  return llvm::is_contained(llvm::split(list, ' '), name);
}

} // namespace

llvm::StringRef fateOfAttribute(llvm::StringRef op, llvm::StringRef attribute) {
  for (const OldAttributes &old : kOldAttributes)
    if (lists(old.ops, op) && lists(old.attributes, attribute))
      return old.fate;
  return "";
}

llvm::StringRef fateOfOperator(llvm::StringRef op) {
  for (auto [names, fate] : kOldOperators)
    if (lists(names, op))
      return fate;
  return "";
}

bool isOldOperandCount(llvm::StringRef op, size_t count) {
  return count >= 1 && count <= std::size(kOldOperandCounts) &&
         lists(kOldOperandCounts[count - 1], op);
}

std::string oldSyntaxMessage(const llvm::Twine &sign) {
  return ("this is the syntax of TOSA before 1.0 (" + sign +
          "); export the model again with a converter built on LLVM 21 or "
          "later")
      .str();
}

} // namespace tosafuzz
