// The installed tool, its Debian package, and its CMake package.

#include "support/Files.h"
#include "tests/commands/Campaigns.h"
#include "tests/helpers/Command.h"
#include "tests/helpers/Paths.h"

#include "llvm/Support/Program.h"

#include <filesystem>
#include <gtest/gtest.h>

namespace tosafuzz {
namespace {

using namespace testing;

::testing::AssertionResult endsWith(int status, const CommandResult &result) {
  if (result.status == status)
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "status " << result.status << "\n"
                                       << result.out << result.err;
}

class Install : public ::testing::Test {
protected:
  /// Installs, and then moves the installation.
  void install() {
    ASSERT_TRUE(
        endsWith(0, runCommand({CMAKE_PROGRAM, "--install", buildPath(""),
                                "--prefix", dir.path("first")})));
    std::filesystem::rename(dir.path("first"), prefix);
  }

  CommandResult runElsewhere(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"/usr/bin/env", "-C", dir.path()});
    return runCommand(arguments);
  }

  /// With its regressions replaced by one finding, `replay` can only name that
  /// if it looks in the installation rather than in the checkout.
  void expectUsesItsOwnData(const std::string &tool, const std::string &root) {
    std::string regressions = joinPath(root, "share/tosafuzz/regressions");
    std::filesystem::remove_all(regressions);
    ASSERT_TRUE(endsWith(
        1, runElsewhere({tool, "reduce", "--passes", "func.func(tosa-to-scf)",
                         "--out", "found",
                         sourcePath("tests/data/external/invalid-ir.mlir")})));
    std::filesystem::rename(dir.path("found/findings"), regressions);
    ASSERT_TRUE(
        endsWith(0, runElsewhere({tool, "replay", "--junit", "r.xml"})));
    EXPECT_EQ(llvm::StringRef(contentsOf(dir.path("r.xml"))).count("<testcase"),
              1U);
  }

  ScratchDir dir;
  std::string prefix = dir.path("moved here");
};

TEST_F(Install, FuzzesAndReplaysFromAnyFolderAfterAMove) {
  ASSERT_NO_FATAL_FAILURE(install());
  std::string tool = joinPath(prefix, "bin/tosafuzz");
  EXPECT_TRUE(endsWith(
      0, runElsewhere({tool, "fuzz", "--out", "campaign", "--runs", "20",
                       "--jobs", "1", "--seed", "1", "--ops", "bitwise_not",
                       "--passes", "cse", "--from-scratch"})));
  EXPECT_TRUE(pathExists(dir.path("campaign/stats.json")));
  expectUsesItsOwnData(tool, prefix);
}

TEST_F(Install, WorksUnpackedFromTheDebianPackage) {
  llvm::ErrorOr<std::string> dpkg = llvm::sys::findProgramByName("dpkg-deb");
  if (!dpkg)
    GTEST_SKIP() << "dpkg-deb is not installed";
  ASSERT_TRUE(endsWith(
      0, runCommand({CPACK_PROGRAM, "--config", buildPath("CPackConfig.cmake"),
                     "-B", dir.path("deb"), "-D",
                     "CPACK_DEBIAN_COMPRESSION_TYPE=none", "-D",
                     "CPACK_DEBIAN_FILE_NAME=tosafuzz.deb"})));
  ASSERT_TRUE(endsWith(
      0, runCommand({*dpkg, "-x", dir.path("deb/tosafuzz.deb"), prefix})));
  expectUsesItsOwnData(joinPath(prefix, "usr/bin/tosafuzz"),
                       joinPath(prefix, "usr"));
}

TEST_F(Install, CatchesTheWrongPassOfTheExampleProject) {
  ASSERT_NO_FATAL_FAILURE(install());
  ASSERT_TRUE(endsWith(
      0, runCommand({CMAKE_PROGRAM, "-GNinja", "-S",
                     joinPath(prefix, "share/doc/tosafuzz/examples/own-pass"),
                     "-B", dir.path("build"), "-DCMAKE_PREFIX_PATH=" + prefix,
                     std::string("-DCMAKE_C_COMPILER=") + C_COMPILER,
                     std::string("-DCMAKE_CXX_COMPILER=") + CXX_COMPILER})));
  ASSERT_TRUE(endsWith(
      0, runCommand({CMAKE_PROGRAM, "--build", dir.path("build"), "-j1"})));

  std::string tool = dir.path("build/my-fuzzer");
  CommandResult fuzz =
      runElsewhere({tool, "fuzz", "--out", "campaign", "--passes",
                    "swap-operands", "--ops", "add,sub", "--runs", "300",
                    "--jobs", "1", "--seed", "1", "--from-scratch"});
  EXPECT_TRUE(endsWith(1, fuzz));
  EXPECT_NE(fuzz.out.find("miscompile/MoveConstantRight/sub"),
            std::string::npos)
      << fuzz.out;
  EXPECT_EQ(fuzz.out.find("MoveConstantRight/add"), std::string::npos);

  Json stats = objectIn(dir.path("campaign"), "stats.json");
  EXPECT_GT(stats.at("coverage").at("SwapOperands.cpp").at("hit"), 0);
  expectUsesItsOwnData(tool, prefix);
}

} // namespace
} // namespace tosafuzz
