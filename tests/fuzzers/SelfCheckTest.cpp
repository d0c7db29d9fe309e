#include "fuzzers/campaign/SelfCheck.h"
#include "compiler/mlir/LinkedCompiler.h"

#include <gtest/gtest.h>

using namespace tosafuzz;

namespace {

/// Answers every job as it did the first, as a broken cache would.
class StaleCompiler : public Compiler {
public:
  Compilation run(const Job &job) override {
    if (!first)
      first = makeLinkedCompiler({})->run(job);
    return *first;
  }
  void restart() override {}
  std::string id() const override { return "stale"; }

private:
  std::optional<Compilation> first;
};

} // namespace

TEST(SelfCheck, PassesWithTheLinkedCompiler) {
  std::unique_ptr<Compiler> compiler = makeLinkedCompiler({});
  for (Oracle oracle : {Oracle::Rewrite, Oracle::Lowering, Oracle::Codegen})
    EXPECT_EQ(toString(selfCheck(*compiler, oracle)), "");
}

TEST(SelfCheck, FailsWhenAWrongAnswerWouldGoUnnoticed) {
  StaleCompiler compiler;
  EXPECT_NE(toString(selfCheck(compiler, Oracle::Rewrite))
                .find("a deliberate miscompile gave the verdict 'pass'"),
            std::string::npos);
}
