#include "passes/Pipeline.h"

#include <gtest/gtest.h>

using namespace tosafuzz;

TEST(Pipeline, SplitsIntoSinglePassesAnchoredAtTheModule) {
  EXPECT_EQ(
      llvm::cantFail(splitPipeline(
          "builtin.module(inline, func.func(cse,tosa-to-arith{a=1,2 "
          "b=\"x)\"}), canonicalize)")),
      (Passes{"inline", "func.func(cse)",
              "func.func(tosa-to-arith{a=1,2 b=\"x)\"})", "canonicalize"}));
  EXPECT_EQ(llvm::cantFail(splitPipeline("cse,canonicalize")),
            (Passes{"cse", "canonicalize"}));
}

TEST(Pipeline, RefusesUnbalancedBrackets) {
  for (const char *text :
       {"func.func(cse", "cse)", "a{b=\"}", "func.func(cse)x"})
    EXPECT_NE(
        llvm::toString(splitPipeline(text).takeError()).find("do not match"),
        std::string::npos)
        << text;
}

TEST(Pipeline, JoinsNeighboursUnderOneAnchor) {
  EXPECT_EQ(joinPipeline(Passes{"func.func(a)", "func.func(b{c=1})", "d",
                                "func.func(e)"}),
            "builtin.module(func.func(a,b{c=1}),d,func.func(e))");
}

TEST(Pipeline, ReadsAndChangesOptions) {
  Pass pass = "func.func(tosa-to-arith{use-32-bit=true other=func.func(cse)})";
  EXPECT_EQ(pass.name(), "tosa-to-arith");
  EXPECT_EQ(pass.options(), (std::vector<std::string>{"use-32-bit=true",
                                                      "other=func.func(cse)"}));
  EXPECT_EQ(pass.withOptions({}), "func.func(tosa-to-arith)");
  EXPECT_EQ(Pass("cse").withOptions({"a", "b"}), "cse{a b}");
}
