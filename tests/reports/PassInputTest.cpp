// The input of a pass below TOSA loses what its failure does not need.

#include "reports/repro/PassInput.h"

#include "compiler/ForwardingCompiler.h"
#include "compiler/mlir/LinkedCompiler.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

/// The linked MLIR, but its first pass dies of any store.
class DiesOfStores final : public ForwardingCompiler {
public:
  DiesOfStores() : ForwardingCompiler(makeLinkedCompiler({})) {}

  Compilation run(const Job &job) override {
    Compilation result = inner.run(job);
    if (result.status == Status::Done &&
        llvm::StringRef(job.text).contains("affine.store"))
      return {.status = Status::Crashed, .pass = 0, .stack = {"mlir::visit"}};
    return result;
  }
};

constexpr const char *kLoops = R"(func.func @main(%m: memref<2xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 2 {
    %unused = affine.load %m[%i] : memref<2xf32>
  }
  affine.for %i = 0 to 2 {
    affine.store %zero, %m[%i] : memref<2xf32>
  }
  return
}
)";

TEST(PassInput, KeepsOnlyWhatTheCrashNeeds) {
  DiesOfStores compiler;
  std::string shrunk = shrinkPassInput(compiler, kLoops, "cse").value_or("");
  EXPECT_TRUE(llvm::StringRef(shrunk).contains("affine.store %zero")) << shrunk;
  EXPECT_FALSE(llvm::StringRef(shrunk).contains("affine.load")) << shrunk;
  EXPECT_FALSE(llvm::StringRef(shrunk).contains("affine.for")) << shrunk;
}

TEST(PassInput, StaysIfThePassAloneDoesNotFail) {
  EXPECT_EQ(shrinkPassInput(*makeLinkedCompiler({}), kLoops, "cse"),
            std::nullopt);
}

} // namespace
} // namespace tosafuzz::testing
