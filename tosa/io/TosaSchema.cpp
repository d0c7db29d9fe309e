#include "tosa/io/TosaSchema.h"

#include "tosa/ir/Bits.h"
#include "tosa/spec/Operators.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace tosafuzz::schema {

namespace {

/// From the code 1 on. A dash is an operator that we do not have.
constexpr llvm::StringLiteral kOperators =
    "argmax avg_pool2d conv2d conv3d depthwise_conv2d fft2d matmul max_pool2d "
    "rfft2d transpose_conv2d clamp erf sigmoid tanh add arithmetic_right_shift "
    "bitwise_and bitwise_or bitwise_xor intdiv logical_and logical_left_shift "
    "logical_right_shift logical_or logical_xor maximum minimum mul pow sub "
    "table abs bitwise_not ceil clz cos exp floor log logical_not negate "
    "reciprocal rsqrt sin select equal greater greater_equal reduce_all "
    "reduce_any reduce_max reduce_min reduce_product reduce_sum concat pad "
    "reshape reverse slice tile transpose gather scatter resize cast rescale "
    "const identity - cond_if while_loop - variable_write variable_read "
    "const_shape - - - dim concat_shape add_shape sub_shape mul_shape "
    "slice_shape exp2_shape log2_ceil_shape log2_floor_shape max_shape "
    "min_shape mod_shape div_ceil_shape div_floor_shape assert_equal_shape - "
    "max_pool2d_adaptive avg_pool2d_adaptive - - row_gather matmul_t";

llvm::ArrayRef<std::optional<Op>> opsByCode() {
  static const auto kByCode = [] {
    std::vector<std::optional<Op>> ops(1);
    for (llvm::StringRef rest = kOperators; !rest.empty();
         rest = rest.split(' ').second)
      ops.push_back(parseOp(rest.split(' ').first));
    return ops;
  }();
  return kByCode;
}

using enum Element;
constexpr std::optional<Element> kElementsByCode[] = {
    {},   Bool,  I4,     I8,     I16, I32, I48, F32, F16,
    BF16, Index, F8E4M3, F8E5M2, {},  {},  {},  {},  I64};

template <typename T>
uint32_t codeIn(llvm::ArrayRef<std::optional<T>> byCode, T value) {
  const auto *found = llvm::find(byCode, value);
  return found == byCode.end() ? 0 : found - byCode.begin();
}

size_t bytesEach(Element element) {
  return llvm::divideCeil(bitWidth(element), 8);
}

} // namespace

uint32_t codeOf(Op op) { return codeIn(opsByCode(), op); }

uint32_t codeOf(Element element) {
  return codeIn<Element>(kElementsByCode, element);
}

std::optional<Op> opOfCode(uint32_t code) {
  return code < opsByCode().size() ? opsByCode()[code] : std::nullopt;
}

std::optional<Element> elementOfCode(uint32_t code) {
  return code < std::size(kElementsByCode) ? kElementsByCode[code]
                                           : std::nullopt;
}

llvm::SmallVector<Attr> fieldsOf(Op op) {
  const OpInfo &info = infoOf(op);
  if (info.family == Family::Data || info.family == Family::Variable)
    return {};
  // The dialect's order, but for the last two of a convolution.
  llvm::SmallVector<Attr> fields(info.attrs.begin(), info.attrs.end());
  if (info.family == Family::Convolution)
    std::swap(fields.end()[-1], fields.end()[-2]);
  return fields;
}

llvm::ArrayRef<llvm::StringLiteral> keywordsOf(Attr key) {
  static constexpr llvm::StringLiteral kRoundingModes[] = {
      "SINGLE_ROUND", "INEXACT_ROUND", "DOUBLE_ROUND"};
  return key == Attr::RoundingMode ? kRoundingModes : infoOf(key).keywords;
}

uint64_t bytesFor(Element element, uint64_t count) {
  return element == I4
             ? llvm::divideCeil(count, 2)
             : llvm::SaturatingMultiply<uint64_t>(count, bytesEach(element));
}

std::string bytesOf(const Tensor &tensor) {
  std::vector<int64_t> words = tensor.expandedWords();
  std::string bytes(bytesFor(tensor.element(), words.size()), 0);
  if (tensor.element() != I4)
    storeBits(tensor.element(), words, bytesEach(tensor.element()),
              bytes.data());
  else
    for (auto [i, word] : llvm::enumerate(words))
      bytes[i / 2] = char(bytes[i / 2] | (word & 15) << 4 * (i % 2));
  bytes.resize(llvm::alignTo(bytes.size(), 8));
  return bytes;
}

Tensor tensorOf(Element element, const Shape &sizes, llvm::StringRef bytes) {
  std::vector<int64_t> words(elementCount(sizes));
  if (element != I4)
    loadBits(element, bytes.begin(), bytesEach(element), words);
  else
    for (auto [i, word] : llvm::enumerate(words))
      word = fromBits(I4, uint8_t(bytes[i / 2]) >> 4 * (i % 2));
  return Tensor::ofWords(element, sizes, std::move(words));
}

} // namespace tosafuzz::schema
