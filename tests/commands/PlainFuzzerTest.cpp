// `tosa-fuzzer` obeys libFuzzer's and OSS-Fuzz's conventions.

#include "corpus/CaseReader.h"
#include "tests/commands/Campaigns.h"

#include <filesystem>
#include <gtest/gtest.h>

using namespace tosafuzz;
using namespace tosafuzz::testing;

namespace {

class PlainFuzzer : public ::testing::Test {
protected:
  CommandResult fuzzer(Arguments arguments) {
    arguments.insert(arguments.begin(),
                     {program, "--from-scratch",
                      "-artifact_prefix=" + scratch.path() + "/"});
    return runCommand(arguments);
  }
  std::string folder(llvm::StringRef name) {
    std::filesystem::create_directory(scratch.path(name));
    return scratch.path(name);
  }
  static std::string assertionIn(const CommandResult &result) {
    return llvm::StringRef(result.err)
        .split("ASSERTION FAILED: ")
        .second.split('\n')
        .first.str();
  }

  ScratchDir scratch;
  std::string program = buildPath("bin/tosa-fuzzer");
};

} // namespace

TEST_F(PlainFuzzer, AbortsOnANewFindingWhichItsFileReproduces) {
  std::string crash = scratch.path("crash");
  CommandResult found = fuzzer({"--oracle=rewrite", "-seed=1", "-runs=100000",
                                "-exact_artifact_path=" + crash});
  EXPECT_NE(found.status, 0);
  std::string signature = assertionIn(found);
  ASSERT_NE(signature, "") << found.err;
  EXPECT_EQ(assertionIn(fuzzer({crash})), signature);

  std::string small = scratch.path("small");
  fuzzer(
      {"-minimize_crash=1", "-runs=5", "-exact_artifact_path=" + small, crash});
  EXPECT_LT(contentsOf(small).size(), contentsOf(crash).size());
  EXPECT_EQ(assertionIn(fuzzer({small})), signature);

  std::string reduced = scratch.path("reduced");
  std::string known = scratch.path("known");
  ASSERT_EQ(runTool({"reduce", small, "--out", reduced}).status, 1);
  std::string parent =
      namesIn(reduced, "findings").empty() ? reduced : reduced + "/findings";
  for (const std::string &name : namesIn(parent, ""))
    EXPECT_EQ(runTool({"promote", parent + "/" + name, "--to", known}).status,
              0);
  EXPECT_EQ(fuzzer({"--known=" + known, small}).status, 0);
}

TEST_F(PlainFuzzer, TakesItsOracleFromItsNameAndMergesACorpus) {
  std::string link = scratch.path("tosa-fuzzer--shapes");
  std::filesystem::create_symlink(std::exchange(program, link), link);
  std::string corpus = folder("corpus");
  ASSERT_EQ(fuzzer({"--fail-on=none", "-seed=1", "-runs=40", corpus}).status,
            0);
  Arguments names = namesIn(corpus, "");
  ASSERT_FALSE(names.empty());
  for (const std::string &name : names)
    EXPECT_EQ(llvm::cantFail(readCase(corpus + "/" + name)).oracle,
              Oracle::Shapes);

  scratch.write("corpus/junk", "not a case");
  std::string merged = folder("merged");
  EXPECT_EQ(fuzzer({"--fail-on=none", "-merge=1", merged, corpus}).status, 0);
  EXPECT_GT(namesIn(merged, "").size(), 0U);
  EXPECT_LE(namesIn(merged, "").size(), names.size());
}

TEST_F(PlainFuzzer, NamesAnUnknownOracle) {
  CommandResult result = fuzzer({"--oracle=lowring"});
  EXPECT_EQ(result.status, 2);
  EXPECT_NE(result.err.find("'lowring'"), std::string::npos);
}
