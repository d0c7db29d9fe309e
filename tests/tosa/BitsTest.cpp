// Our own conversions of narrow floats, against LLVM's.

#include "tosa/ir/Bits.h"

#include "llvm/ADT/APFloat.h"

#include <cmath>
#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

TEST(Bits, EveryNarrowFloatIsWhatAPFloatSays) {
  using enum Element;
  for (Element element : {F8E4M3, F8E5M2, F16, BF16})
    for (uint64_t bits = 0; bits >> bitWidth(element) == 0; ++bits) {
      llvm::APFloat theirs(semanticsOf(element),
                           llvm::APInt(bitWidth(element), bits));
      int64_t word = fromBits(element, bits);
      if (theirs.isNaN()) {
        ASSERT_TRUE(std::isnan(std::bit_cast<double>(word))) << bits;
        llvm::APInt back(bitWidth(element), toBits(element, word));
        ASSERT_TRUE(llvm::APFloat(semanticsOf(element), back).isNaN()) << bits;
      } else {
        ASSERT_EQ(word, std::bit_cast<int64_t>(theirs.convertToDouble()))
            << bits;
        ASSERT_EQ(toBits(element, word), bits);
      }
    }
}

} // namespace
} // namespace tosafuzz::testing
