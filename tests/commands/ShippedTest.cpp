// The compilers that `--compiler` names. A test of one that is not installed
// skips; `.ci/run` installs them all.

#include "support/Files.h"
#include "tests/commands/Campaigns.h"
#include "tests/commands/Programs.h"

#include "llvm/ADT/StringExtras.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

/// Its line of `compilers --json`.
Json listed(const std::string &name) {
  static const std::string kList = runTool({"compilers", "--json"}).out;
  for (llvm::StringRef line : llvm::split(llvm::StringRef(kList).trim(), '\n'))
    if (Json compiler = Json::parse(line); compiler.at("name") == name)
      return compiler;
  return {{"installed", false}};
}

#define NEED(name)                                                             \
  if (listed(name).at("installed") == false)                                   \
  GTEST_SKIP() << "run `tosafuzz compilers install " << (name) << "`"

TEST(Shipped, OneThatIsNotInstalledSaysHowToGetIt) {
  ScratchDir cache;
  CommandResult result = runCommand(
      {"/usr/bin/env", "XDG_CACHE_HOME=" + cache.path(),
       buildPath("bin/tosafuzz"), "check", "-", "--compiler", "iree-opt"},
      kSoundProgram);
  EXPECT_EQ(result.status, 2);
  EXPECT_TRUE(llvm::StringRef(result.err)
                  .contains("tosafuzz compilers install iree-opt"))
      << result.err;
  expectRun({"check", "-", "--compiler", "gcc"}, 2, {"no compiler 'gcc'"});
  expectRun({"check", "-", "--compiler", "linked"}, 0, {}, kSoundProgram);
}

TEST(Shipped, TheLinkedMlirDoesNotTakeTheDraft) {
  expectRun({"check", "-", "--spec", "1.1-draft"}, 2, {"takes only TOSA 1.0"});
  expectRun({"check", "-", "--extensions", "int64"}, 2, {"--spec 1.1-draft"});
}

class ShippedCampaign : public ::testing::TestWithParam<std::string> {};

TEST_P(ShippedCampaign, JudgesItsCasesInBothVersions) {
  NEED(GetParam());
  for (const char *spec : {"1.0", "1.1-draft"}) {
    ScratchDir out;
    expectRun({"fuzz", "--out", out.path(), "--compiler", GetParam(), "--spec",
               spec, "--seed", "1", "--runs", "48", "--ops",
               "bitwise_and,bitwise_not,reverse", "--fail-on", "none",
               "--min-judged", "0.7"},
              0);
    Json stats = objectIn(out.path(), "stats.json");
    std::vector<std::string> own =
        listed(GetParam()).at("capabilities").at("oracles");
    for (const auto &[oracle, count] : stats.at("cases").items())
      EXPECT_TRUE(count == 0 || llvm::is_contained(own, oracle)) << oracle;
  }
}

INSTANTIATE_TEST_SUITE_P(Main, ShippedCampaign,
                         ::testing::Values("torch-mlir", "iree-opt",
                                           "tosa-opt"));

class BackEndCampaign : public ::testing::TestWithParam<std::string> {};

TEST_P(BackEndCampaign, JudgesItsCases) {
  NEED(GetParam());
  // Half of its cases meet a bug, and to reduce one takes minutes.
  bool isSlow = GetParam() == "ml-sdk";
  ScratchDir out;
  expectRun({"fuzz", "--out", out.path(), "--compiler", GetParam(), "--seed",
             "1", "--runs", isSlow ? "1" : "12", "--ops",
             isSlow ? "clz" : "abs", "--types", "i32", "--sizes", "tiny",
             "--fail-on", "none", "--min-judged", "0.8"},
            0);
  EXPECT_GT(objectIn(out.path(), "stats.json").at("verdicts").at("pass"), 0);
  expectRun({"target", "--compiler", GetParam()}, 0, {"\"conv2d\""});
}

INSTANTIATE_TEST_SUITE_P(BackEnds, BackEndCampaign,
                         ::testing::Values("iree", "reference-model", "vela",
                                           "ml-sdk"));

TEST(Shipped, OneOfVelasComplaintsNamesItsBug) {
  NEED("vela");
  // Vela reshapes the weights in place, and then faults both other users.
  expectRun({"check", "-", "--compiler", "vela"}, 1,
            {"reduces to depthwise_conv2d, reverse\n"}, R"(
func.func @main(%x: tensor<1x1x1x2xi8>, %w: tensor<1x1x2x1xi8>, %b: tensor<1xi32>) -> (tensor<1x1x1x2xi32>, tensor<1x1x2x1xi8>, tensor<1x1x2x1xi8>) {
  %z = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c = tosa.depthwise_conv2d %x, %w, %b, %z, %z {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x1x2xi8>, tensor<1x1x2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x1x2xi32>
  %n = tosa.bitwise_not %w : (tensor<1x1x2x1xi8>) -> tensor<1x1x2x1xi8>
  %r = tosa.reverse %w {axis = 2 : i32} : (tensor<1x1x2x1xi8>) -> tensor<1x1x2x1xi8>
  return %c, %n, %r : tensor<1x1x1x2xi32>, tensor<1x1x2x1xi8>, tensor<1x1x2x1xi8>
})");
}

TEST(Shipped, TheMlSdksUnsignedResultsAreRead) {
  NEED("ml-sdk");
  expectRun({"check", "-", "--compiler", "ml-sdk"}, 0, {"pass"}, R"(
func.func @main(%x: tensor<2xi8> {tosafuzz.input = dense<[0, 5]> : tensor<2xi8>}) -> tensor<2xi16> {
  %m = "tosa.const"() <{values = dense<16384> : tensor<1xi16>}> : () -> tensor<1xi16>
  %s = "tosa.const"() <{values = dense<14> : tensor<1xi8>}> : () -> tensor<1xi8>
  %in = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %out = "tosa.const"() <{values = dense<-32768> : tensor<1xi16>}> : () -> tensor<1xi16>
  %r = tosa.rescale %x, %m, %s, %in, %out {input_unsigned = false, output_unsigned = true, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = false} : (tensor<2xi8>, tensor<1xi16>, tensor<1xi8>, tensor<1xi8>, tensor<1xi16>) -> tensor<2xi16>
  return %r : tensor<2xi16>
})");
}

TEST(Shipped, AnOracleNeedsItsPasses) {
  NEED("tosa-opt");
  expectRun({"check", "-", "--compiler", "tosa-opt", "--oracle", "lowering"}, 2,
            {"needs the pass tosa-to-linalg"});
}

TEST(Shipped, ReadsTheCustomSyntaxOfMain) {
  NEED("iree-opt");
  auto cast = [](const std::string &clause) {
    return "func.func @main(%x: tensor<2xi8>) -> tensor<2xi32> {\n"
           "  %r = tosa.cast %x " +
           clause +
           " : (tensor<2xi8>) -> tensor<2xi32>\n"
           "  return %r : tensor<2xi32>\n}";
  };
  Words check{"check", "-", "--passes", "cse", "--compiler", "iree-opt"};
  expectRun(check, 0, {"pass"}, cast("input_unsigned(false)"));
  expectRun(check, 3, {"unsupported", "input_unsigned"},
            cast("input_unsigned(true)"));
}

TEST(Shipped, TosaOptVerifiesWhatIsGeneratedForTheDraft) {
  NEED("tosa-opt");
  ScratchDir out;
  std::string newOperators = "matmul_t,row_gather,max_pool2d_adaptive,"
                             "avg_pool2d_adaptive,assert_equal_shape";
  expectRun({"gen", "--out", out.path(), "--count", "40", "--spec", "1.1-draft",
             "--extensions", "int64,shape", "--ops", newOperators},
            0);
  Words check = llvm::cantFail(listFolder(out.path()));
  check.insert(check.begin(), {"check", "--compiler", "tosa-opt", "--spec",
                               "1.1-draft", "--oracle", "verifier"});
  // It crashes on a few, which have a `dense_resource`.
  CommandResult result = runTool(check);
  EXPECT_GE(llvm::StringRef(result.out).count(": pass\n"), 36U) << result.out;
  EXPECT_EQ(result.out.find("rejects-valid"), std::string::npos) << result.out;
}

TEST(Shipped, ArmsTranslatorAndWeReadEachOthersFiles) {
  NEED("tosa-opt");
  std::string translate = listed("tosa-opt").at("folder").get<std::string>() +
                          "/bin/tosa-translate";
  ScratchDir out;
  expectRun({"gen", "--out", out.path(), "--count", "8", "--format", "tosa",
             "--extensions", "int16,bf16"},
            0);
  auto resultsOf = [](const std::string &file) {
    std::string text = expectRun({"eval", file}, 0).out;
    return text.substr(text.find('\n'));
  };
  for (const std::string &ours : llvm::cantFail(listFolder(out.path()))) {
    std::string text = ours + ".mlir", theirs = ours + ".again.tosa";
    ASSERT_EQ(runCommand({translate, "--deserialize", ours, "-o", text}).status,
              0)
        << ours;
    ASSERT_EQ(runCommand({translate, "--serialize", text, "-o", theirs}).status,
              0)
        << ours;
    EXPECT_EQ(resultsOf(theirs), resultsOf(ours)) << ours;
  }
}

TEST(Shipped, AFindingsScriptRunsOnTorchMlir) {
  NEED("torch-mlir");
  ScratchDir out;
  expectRun({"reduce",
             sourcePath("tests/data/known-bugs/fold_mul_zero_drops_nan.mlir"),
             "--out", out.path(), "--compiler", "torch-mlir", "--passes",
             "canonicalize"},
            1, {"miscompile/fold/mul"});
  for (const std::string &folder :
       llvm::cantFail(listFolder(out.path("findings")))) {
    CommandResult script = runCommand({joinPath(folder, "repro.sh")});
    EXPECT_EQ(script.status, 1) << script.out << script.err;
  }
}

TEST(Shipped, AFindingsScriptRunsOnTheReferenceModel) {
  NEED("reference-model");
  ScratchDir out;
  // It rounds twice, and NumPy has no type for the result.
  expectRun(
      {"reduce", "-", "--out", out.path(), "--compiler", "reference-model"}, 1,
      {"miscompile"}, R"(
func.func @main(%x: tensor<i32> {tosafuzz.input = dense<-171442175> : tensor<i32>}) -> tensor<bf16> {
  %r = tosa.cast %x : (tensor<i32>) -> tensor<bf16>
  return %r : tensor<bf16>
})");
  std::vector<std::string> folders =
      llvm::cantFail(listFolder(out.path("findings")));
  ASSERT_EQ(folders.size(), 1U);
  CommandResult script = runCommand({joinPath(folders[0], "repro.sh")});
  EXPECT_EQ(script.status, 1) << script.out << script.err;
}

TEST(Shipped, TorchMlirKeepsNothingOfOneJobForTheNext) {
  NEED("torch-mlir");
  ScratchDir dir;
  // Validation remembers variables, and a context the schedules that it loaded.
  std::string variable = dir.write("variable.mlir", R"(
tosa.variable @v = dense<1.0> : tensor<2xf32>
func.func @main() -> tensor<2xf32> {
  %r = tosa.variable_read @v : tensor<2xf32>
  return %r : tensor<2xf32>
})");
  expectRun({"check", variable, variable, "--compiler", "torch-mlir",
             "--oracle", "verifier"},
            0);
  std::string sound = dir.write("sound.mlir", kSoundProgram);
  expectRun({"check", sound, sound, "--compiler", "torch-mlir", "--passes",
             "func.func(tosa-to-linalg),schedule-flatten"},
            0);
}

TEST(Shipped, AFaultThatShowsOnceAShapeIsFoldedIsRefused) {
  NEED("torch-mlir");
  expectRun({"check", "-", "--compiler", "torch-mlir", "--spec", "1.1-draft",
             "--passes", "canonicalize"},
            2, {"error: reshape breaks reshape.same-size"}, R"(
func.func @main(%x: tensor<1xf32>) -> tensor<2xf32> {
  %one = tosa.const_shape {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %two = tosa.add_shape %one, %one : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %r = tosa.reshape %x, %two : (tensor<1xf32>, !tosa.shape<1>) -> tensor<2xf32>
  return %r : tensor<2xf32>
})");
}

TEST(Shipped, AnOldBugThatANewOperatorLeadsToKeepsItsName) {
  NEED("torch-mlir");
  // Canonicalization turns this into a max_pool2d.
  expectRun({"check", "-", "--compiler", "torch-mlir", "--spec", "1.1-draft",
             "--passes", "canonicalize,func.func(tosa-to-linalg-named)"},
            1, {"miscompile/MaxPool2dConverter/max_pool2d/", "(known)"}, R"(
func.func @main(%x: tensor<1x2x2x1xf32> {tosafuzz.input = dense<0xFF800000> : tensor<1x2x2x1xf32>})
    -> tensor<1x1x1x1xf32> {
  %two = tosa.const_shape {values = dense<2> : tensor<2xindex>} : () -> !tosa.shape<2>
  %pad = tosa.const_shape {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %r = "tosa.max_pool2d_adaptive"(%x, %two, %two, %pad)
      : (tensor<1x2x2x1xf32>, !tosa.shape<2>, !tosa.shape<2>, !tosa.shape<4>) -> tensor<1x1x1x1xf32>
  return %r : tensor<1x1x1x1xf32>
})");
}

TEST(Shipped, ARefusalMayNameTheAccumulatorsType) {
  NEED("torch-mlir");
  // Its validation lacks this row, and lists the types that it found.
  expectRun({"check", "-", "--compiler", "torch-mlir", "--spec", "1.1-draft",
             "--oracle", "verifier"},
            0, {"pass"}, R"(
func.func @main(%x: tensor<1x1x1x1x1xf8E5M2>, %b: tensor<1xf16>) -> tensor<1x1x1x1x?xf16> {
  %zp = "tosa.const"() <{values = dense<0.0> : tensor<1xf8E5M2>}> : () -> tensor<1xf8E5M2>
  %r = "tosa.conv3d"(%x, %x, %b, %zp, %zp)
      <{acc_type = f32, dilation = array<i64: 1, 1, 1>, pad = array<i64: 0, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>}>
      : (tensor<1x1x1x1x1xf8E5M2>, tensor<1x1x1x1x1xf8E5M2>, tensor<1xf16>, tensor<1xf8E5M2>, tensor<1xf8E5M2>) -> tensor<1x1x1x1x?xf16>
  return %r : tensor<1x1x1x1x?xf16>
})");
}

TEST(Shipped, TheExampleAdapterIsAWholeBackEnd) {
  // Any environment with NumPy will do.
  NEED("torch-mlir");
  std::string folder = listed("torch-mlir").at("folder");
  ScratchDir out;
  expectRun({"fuzz", "--out", out.path(), "--adapter",
             "'" + folder + "/bin/python' '" +
                 sourcePath("examples/adapter/numpy_backend.py") + "'",
             "--seed", "1", "--runs", "60", "--ops", "bitwise_not", "--types",
             "i32", "--sizes", "tiny", "--min-judged", "0.1"},
            0);
  EXPECT_GT(objectIn(out.path(), "stats.json").at("more_inputs"), 0);
}

} // namespace
} // namespace tosafuzz::testing
