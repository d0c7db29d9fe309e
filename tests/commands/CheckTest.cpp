// `check`, `reduce`, `eval` and `gen`, as a user runs them.

#include "support/Files.h"
#include "tests/commands/Campaigns.h"
#include "tests/helpers/Command.h"
#include "tests/helpers/Paths.h"
#include "tosa/io/Npy.h"

#include "llvm/ADT/StringExtras.h"

#include <gtest/gtest.h>

#include <map>
#include <set>

using namespace tosafuzz;
using namespace tosafuzz::testing;

namespace {

constexpr const char *kAbs =
    R"(func.func @main(%x: tensor<?xi32>) -> tensor<?xi32> {
  %r = tosa.abs %x : (tensor<?xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}
)";

std::vector<Json> jsonLines(llvm::StringRef text) {
  std::vector<Json> lines;
  for (llvm::StringRef line : llvm::split(text.rtrim(), '\n'))
    lines.push_back(Json::parse(line));
  return lines;
}

bool contains(llvm::StringRef text, llvm::StringRef part) {
  return text.contains(part);
}

std::string kindInHeader(llvm::StringRef path) {
  return llvm::StringRef(contentsOf(path))
      .split("// kind: ")
      .second.split('\n')
      .first.str();
}

std::string knownBug(const std::string &name) {
  return sourcePath("tests/data/known-bugs/" + name + ".mlir");
}

} // namespace

TEST(Check, EachKnownBugGivesAFindingOfItsKindThatNoOtherHas) {
  std::vector<std::string> files =
      llvm::cantFail(listFolder(sourcePath("tests/data/known-bugs")));
  llvm::erase_if(files,
                 [](llvm::StringRef file) { return !file.ends_with(".mlir"); });
  ASSERT_EQ(files.size(), 20U);
  std::vector<std::string> arguments{"check", "--json"};
  llvm::append_range(arguments, files);
  CommandResult result = runTool(arguments);
  EXPECT_EQ(result.status, 1);
  std::map<std::string, int> filesWith;
  std::map<std::string, std::set<std::string>> ofRightKind;
  for (const Json &line : jsonLines(result.out)) {
    std::string file = line.at("file");
    for (const Json &finding : line.at("findings")) {
      std::string signature = finding.at("signature");
      ++filesWith[signature];
      if (finding.at("kind") == kindInHeader(file))
        ofRightKind[file].insert(signature);
      EXPECT_TRUE(finding.contains("oracle") && finding.contains("pass") &&
                  finding.contains("ops"));
    }
  }
  for (const std::string &file : files)
    EXPECT_TRUE(llvm::any_of(ofRightKind[file], [&](const std::string &s) {
      return filesWith[s] == 1;
    })) << file;
}

TEST(Check, LookAlikesAreNoMiscompiles) {
  int checked = 0;
  for (const std::string &file :
       llvm::cantFail(listFolder(sourcePath("tests/data/look-alikes")))) {
    if (!llvm::StringRef(file).ends_with(".mlir"))
      continue;
    ++checked;
    CommandResult result = runTool({"check", file});
    EXPECT_TRUE(llvm::is_contained({0, 1, 3}, result.status)) << result.err;
    EXPECT_TRUE(contains(result.out, file)) << result.err;
    EXPECT_FALSE(contains(result.out, "miscompile")) << result.out;
    if (kindInHeader(file) == "unpredictable") {
      EXPECT_EQ(result.status, 3) << result.out;
      EXPECT_TRUE(contains(result.out, "unpredictable: ") &&
                  contains(result.out, " breaks "))
          << result.out;
    }
  }
  EXPECT_EQ(checked, 13);
}

TEST(Check, BadInputGetsFileAndLineAndStopsNothingElse) {
  ScratchDir dir;
  std::string illegal =
      "func.func @main(%x: tensor<2xi32>) -> tensor<3xi32> {\n"
      "  %r = tosa.abs %x : (tensor<2xi32>) -> tensor<3xi32>\n"
      "  return %r : tensor<3xi32>\n}\n";
  std::string file = dir.write(
      "modèle one.mlir", illegal + "// -----\nnonsense\n// -----\n" + kAbs);
  CommandResult result =
      runTool({"check", file, dir.path("missing.mlir"), "--json"});
  EXPECT_EQ(result.status, 2);
  EXPECT_TRUE(contains(result.err, file + ":2: error: abs breaks"))
      << result.err;
  EXPECT_TRUE(contains(result.err, file + ":6")) << result.err;
  EXPECT_TRUE(contains(result.err, "missing.mlir: error: No such file"))
      << result.err;
  EXPECT_EQ(jsonLines(result.out).at(2).at("verdict"), "pass");
}

TEST(Check, BadUsageIsStatusTwo) {
  for (const std::vector<std::string> &arguments :
       std::vector<std::vector<std::string>>{
           {},
           {"check"},
           {"check", "-", "--oracle", "nope"},
           {"check", "-", "--passes", "a("},
           {"gen", "--out", "x", "--count", "1", "--ops", "nope"}})
    EXPECT_EQ(runTool(arguments).status, 2);
}

TEST(Check, PassesPutsJustThatPipelineUnderTest) {
  std::string file = knownBug("lower_reduce_max_finite_seed");
  EXPECT_EQ(runTool({"check", file, "--passes",
                     "func.func(canonicalize,tosa-to-tensor)"})
                .status,
            0);
  CommandResult result = runTool(
      {"check", file, "--passes", "builtin.module(func.func(tosa-to-linalg))"});
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(result.out, "ReduceConverter")) << result.out;
}

TEST(Check, APassIsNotBlamedForTextThatNeverParsed) {
  CommandResult result = runTool({"check", "-", "--passes", "cse"}, R"(
    func.func @main(%x: tensor<1xi32> {tosafuzz.input = dense<1> : tensor<1xi32>}) -> tensor<1xi32> {
      %r = "tosa.while_loop"(%x) ({
      ^bb0(%a: tensor<*xi32>):
        %c = tosa.greater %a, %a : (tensor<*xi32>, tensor<*xi32>) -> tensor<1xi1>
        tosa.yield %c : tensor<1xi1>
      }, {
      ^bb0(%a: tensor<1xi32>):
        tosa.yield %a : tensor<1xi32>
      }) : (tensor<1xi32>) -> tensor<1xi32>
      return %r : tensor<1xi32>
    })");
  EXPECT_EQ(result.status, 0) << result.out << result.err;
}

TEST(Reduce, WritesAFolderWhoseCaseStillFails) {
  ScratchDir dir;
  EXPECT_EQ(runTool({"reduce", knownBug("fold_mul_splat_narrow_product"),
                     "--out", dir.path()})
                .status,
            1);
  std::vector<std::string> folders =
      llvm::cantFail(listFolder(dir.path("findings")));
  ASSERT_EQ(folders.size(), 1U);
  for (const char *name : {"case.json", "repro.mlir"})
    EXPECT_TRUE(contains(runTool({"check", joinPath(folders[0], name)}).out,
                         "miscompile/fold/mul/all-constant+int"));
}

TEST(Eval, ReadsWritesAndJudgesNpyFiles) {
  ScratchDir dir;
  auto save = [&](const char *name, std::vector<int64_t> values) {
    return dir.write(
        name, toNpy(Tensor::ofInts(Element::I32, {3}, std::move(values))));
  };
  std::string input = save("in.npy", {-1, 2, -3});
  CommandResult result = runTool(
      {"eval", "-", "--input", input, "--output", dir.path("out.npy")}, kAbs);
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(contains(result.out, "tensor<3xi32> [1, 2, 3]")) << result.out;
  EXPECT_EQ(toString(llvm::cantFail(parseNpy(contentsOf(dir.path("out.npy"))))),
            "3xi32 [1, 2, 3]");
  EXPECT_EQ(
      runTool({"eval", "-", "--input", input, "--actual", dir.path("out.npy")},
              kAbs)
          .status,
      0);
  EXPECT_EQ(runTool({"eval", "-", "--input", input, "--actual",
                     save("bad.npy", {1, 2, 4})},
                    kAbs)
                .status,
            1);
  EXPECT_EQ(
      runTool({"eval", "-", "--input", save("min.npy", {0, INT32_MIN, 0})},
              kAbs)
          .status,
      3);
  EXPECT_EQ(
      runTool({"eval", "-", "--input", input, "--input", input}, kAbs).status,
      2);
}

TEST(Gen, TheSameSeedGivesTheSameProgramsAndAllCanBeEvaluated) {
  ScratchDir dir;
  for (auto [folder, seed] : {std::pair{"a", "7"}, {"b", "7"}, {"c", "8"}})
    ASSERT_EQ(runTool({"gen", "--out", dir.path(folder), "--count", "40",
                       "--seed", seed})
                  .status,
              0);
  auto textOf = [&](const char *folder) {
    std::string all;
    for (const std::string &file : llvm::cantFail(listFolder(dir.path(folder))))
      all += contentsOf(file) + "\n// -----\n";
    return all;
  };
  EXPECT_EQ(textOf("a"), textOf("b"));
  EXPECT_NE(textOf("a"), textOf("c"));
  CommandResult result = runTool({"eval", "-", "--json"}, textOf("a"));
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(jsonLines(result.out).size(), 40U);
}
