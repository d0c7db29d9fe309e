// `--target`, the table of what works, `target` and `suite`, on a mock NPU.

#include "support/Files.h"
#include "tests/commands/Campaigns.h"
#include "tests/helpers/Command.h"
#include "tests/helpers/Wrappers.h"

#include "llvm/ADT/StringExtras.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

/// It computes a minimum for a maximum.
constexpr const char *kWrongMaximum = R"sh(
sed 's/tosa.maximum/tosa.minimum/' "$program" >"$1/own.mlir"
program=$1/own.mlir)sh";

class Conformance : public ::testing::Test {
protected:
  /// Each row's state, by its operator.
  static std::map<std::string, std::string>
  statesIn(const std::string &folder) {
    std::map<std::string, std::string> states;
    Json table = objectIn(folder, "conformance.json");
    for (const Json &row : table.at("rows"))
      states[row.at("operator")] = row.at("state");
    return states;
  }

  void runSuite(const std::string &folder) const {
    Json manifest = objectIn(folder, "manifest.json");
    for (const Json &test : manifest.at("tests"))
      runCommand({npu, joinPath(folder, test.at("test").get<std::string>())});
  }

  using States = std::map<std::string, std::string>;
  ScratchDir dir;
  std::string out = dir.path("out");
  std::string npu = writeBackEnd(dir, "npu", kWrongMaximum);
  std::string target =
      dir.write("npu.json", R"({"version": 1, "types": ["i32"], "rank": 3,
      "size": 9, "operators": ["abs", "maximum", "clz"]})");
};

TEST_F(Conformance, OnlyTheBlamedRowsAreRed) {
  std::string picky = writeBackEnd(
      dir, "picky", std::string("has clz && exit 77") + kWrongMaximum);
  expectRun({"fuzz", "--out", out, "--run", picky, "--target", target, "--runs",
             "40", "--seed", "1"},
            1);
  EXPECT_EQ(
      statesIn(out),
      (States{{"abs", "passed"}, {"clz", "refused"}, {"maximum", "failed"}}));
  EXPECT_EQ(objectIn(out, "stats.json").at("verdicts").at("unsupported"), 0);
  for (const std::string &folder :
       llvm::cantFail(listFolder(out + "/findings"))) {
    expectRun({"repro", folder}, 1);
    EXPECT_EQ(runCommand({folder + "/repro.sh"}).status, 1) << folder;
    EXPECT_EQ(contentsOf(folder + "/issue.md").find("mlir-opt"),
              std::string::npos);
  }
}

TEST_F(Conformance, AProgramOutsideTheTargetIsNoPass) {
  auto abs = [](const std::string &type, const std::string &input) {
    return "func.func @main(%x: " + type + input + ") -> " + type +
           " {\n%r = tosa.abs %x : (" + type + ") -> " + type +
           "\nreturn %r : " + type + "\n}";
  };
  std::string strict = writeBackEnd(dir, "strict", "has '[?]' && exit 1");
  Words check{"check", "-", "--run", strict, "--target", target};
  expectRun(check, 3, {"outside the target: it has no abs with the size 10"},
            abs("tensor<10xi32>", ""));
  // A hidden size is given its value.
  expectRun(
      check, 0, {},
      abs("tensor<?xi32>", " {tosafuzz.input = dense<1> : tensor<2xi32>}"));
  expectRun({"gen", "--out", out, "--count", "1", "--target",
             dir.write("bad.json", R"({"version": 1, "rank": "4"})")},
            2, {"bad.json", "rank: it must be"});
}

TEST_F(Conformance, ProbingFindsOperatorsAndLimits) {
  std::string limited = dir.write("limited.sh", R"sh(
grep -Eq 'tosa\.(abs|logical_not)"' "$1/program.mlir" || exit 77
grep -Eq 'tensor<([0-9]+x){3}' "$1/program.mlir" && exit 77
cp "$1/input-0.npy" "$1/result-0.npy" || exit 77)sh");
  expectRun({"target", "--run", "sh " + limited, "--profile", "pro_int",
             "--extensions", "none", "--out", dir.path("draft.json")},
            0);
  Json operators = objectIn(dir.path(), "draft.json").at("operators");
  EXPECT_EQ(operators.size(), 2U) << operators;
  EXPECT_EQ(operators["abs"]["rank"], 2) << operators;
  expectRun(
      {"gen", "--out", out, "--count", "3", "--target", dir.path("draft.json")},
      0);
}

TEST_F(Conformance, ASuiteIsJudgedByWhatTheDeviceLeft) {
  Words exporting{"suite",    "export", "--out",   out,
                  "--target", target,   "--count", "24"};
  expectRun(exporting, 0, {"Wrote 24 tests"});
  expectRun(exporting, 2, {"not empty"});
  expectRun({"suite", "judge", out}, 3, {"result-0.npy", "0 passed"});

  runSuite(out);
  std::string narrow = dir.path("narrow");
  CommandResult judged =
      expectRun({"suite", "judge", out, "--json", "--narrow", narrow}, 1);
  EXPECT_EQ(llvm::StringRef(judged.out).count('\n'), 24U);
  EXPECT_EQ(
      statesIn(out + "/report"),
      (States{{"abs", "passed"}, {"clz", "passed"}, {"maximum", "failed"}}));
  EXPECT_NE(contentsOf(out + "/report/junit.xml").find("<failure"),
            std::string::npos);
  expectRun(
      {"repro", llvm::cantFail(listFolder(out + "/report/findings")).front()},
      125, {"found on a device"});
  runSuite(narrow);
  expectRun({"suite", "judge", narrow}, 1, {"narrowed-maximum: miscompile"});
}

TEST_F(Conformance, ADamagedResultNeverPasses) {
  expectRun({"suite", "export", "--out", out, "--target", target, "--count",
             "2", "--ops", "abs,clz"},
            0);
  runSuite(out);
  expectRun({"suite", "judge", out}, 0, {"2 passed"});
  dir.write("out/00000-row-abs/result-0.npy", "junk");
  expectRun({"suite", "judge", out}, 3,
            {"00000-row-abs: not judged", "result-0.npy"});
  dir.write("out/00000-row-abs/refused.txt", "no kernel");
  expectRun({"suite", "judge", out}, 1, {"rejects-valid", "no kernel"});
  expectRun({"suite", "judge", dir.path("nothing")}, 2, {"manifest.json"});
}

TEST_F(Conformance, ASuiteOfVersion1IsStillJudged) {
  expectRun({"suite", "judge", sourcePath("tests/data/suite-v1"), "--out", out},
            0, {"1 passed"});
}

} // namespace
} // namespace tosafuzz::testing
