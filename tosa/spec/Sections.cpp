#include "tosa/spec/Sections.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace tosafuzz {

/// The operators of each section of chapter 2, in order, from section 2.3 on.
static constexpr size_t kFirstSection = 3;
static constexpr const char *kSections[] = {
    ("argmax avg_pool2d conv2d conv3d depthwise_conv2d fft2d matmul "
     "max_pool2d rfft2d transpose_conv2d"),
    "clamp erf sigmoid tanh",
    ("add arithmetic_right_shift bitwise_and bitwise_or bitwise_xor intdiv "
     "logical_and logical_left_shift logical_right_shift logical_or "
     "logical_xor maximum minimum mul pow sub table"),
    ("abs bitwise_not ceil clz cos exp floor log logical_not negate "
     "reciprocal rsqrt sin"),
    "select",
    "equal greater greater_equal",
    "reduce_all reduce_any reduce_max reduce_min reduce_product reduce_sum",
    "concat pad reshape reverse slice tile transpose",
    "gather scatter",
    "resize",
    "cast rescale",
    "const identity",
    "custom",
    "cond_if while_loop",
    "variable variable_write variable_read",
    "const_shape",
};

std::string sectionOf(Op op) {
  for (auto [section, names] : llvm::enumerate(kSections)) {
    size_t place = 0;
    for (llvm::StringRef name : llvm::split(names, ' '))
      if (++place; name == nameOf(op))
        return llvm::formatv("2.{0}.{1} {2}", kFirstSection + section, place,
                             name.upper());
  }
  return "";
}

} // namespace tosafuzz
