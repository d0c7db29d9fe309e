// Which compilers have an entry's bug, given those that it was tried on.

#include "reports/store/Statuses.h"

#include <gtest/gtest.h>

namespace tosafuzz {
namespace {

using enum BugState;

TEST(Statuses, TheNewestCompilerThatCanTellDecidesForMain) {
  Statuses statuses{{{"22.1.8", Open}}};
  EXPECT_FALSE(statuses.onMain());
  statuses.set("iree-opt-3.14.0", CannotTell);
  statuses.set("torch-mlir-20261001", Open);
  EXPECT_EQ(toString(*statuses.onMain()), "open in torch-mlir-20261001");
  statuses.set("iree-opt-3.14.0", Fixed);
  statuses.set("torch-mlir-20261001", Open);
  EXPECT_EQ(toString(*statuses.onMain()), "fixed in iree-opt-3.14.0");
}

TEST(Statuses, AUsersCompilerInheritsNothingFromAShippedOne) {
  Statuses statuses{{{"22.1.8", Open}, {"iree-opt-3.14.0", Fixed}}};
  for (const char *compiler : {"our-fork", "24.0.0git", "torch-mlir-20261001"})
    EXPECT_EQ(statuses.of(compiler), Open) << compiler;
  EXPECT_EQ(statuses.of("iree-opt-3.15.0"), Fixed);
}

TEST(Statuses, ABugOfMainAloneIsKnownOnlyToNewerBuilds) {
  Statuses statuses{{{"torch-mlir-20261001", Open}}};
  EXPECT_EQ(statuses.of("24.0.0git"), Open);
  EXPECT_EQ(statuses.of("iree-opt-3.14.0"), Open);
  EXPECT_EQ(statuses.of("22.1.8"), std::nullopt);
}

} // namespace
} // namespace tosafuzz
