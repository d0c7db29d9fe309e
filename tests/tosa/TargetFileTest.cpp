// Target files: what they let through, and how they name a mistake.

#include "tosa/io/TargetFile.h"
#include "tests/helpers/Paths.h"
#include "tests/tosa/Sketch.h"
#include "tosa/spec/Sections.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

std::string withVersion(const std::string &fields) {
  return R"({"version": 1, )" + fields + "}";
}

/// Why an `add` of two arguments is outside the target.
std::string whyNoAdd(const std::string &fields, llvm::StringRef left,
                     llvm::StringRef right) {
  Sketch add;
  add.add(Op::Add, left, {add.argument(left), add.argument(right)});
  return whyOutside(llvm::cantFail(parseTarget(withVersion(fields))),
                    add.program);
}

TEST(TargetFile, EachLimitKeepsAProgramOut) {
  const std::pair<const char *, const char *> limits[] = {
      {R"("rank": 3, "size": [1, 5], "elements": 30)", ""},
      {R"("operators": ["sub"])", "it has no add"},
      {R"("without": ["add"])", "it has no add"},
      {R"("types": ["f32"])", "it has no add i32,i32->i32"},
      {R"("rank": 2)", "it has no add with the rank 3"},
      {R"("size": 4)", "it has no add with the size 5"},
      {R"("size": [2, 9])", "it has no add with the size 1"},
      {R"("elements": 29)", "it has no add with the elements 30"},
      {R"("batch": 1)", "it has no add with the batch 2"},
      {R"("channels": 4)", "it has no add with the channels 5"},
      {R"("size": 4, "except": {"add": {"size": 5}})", ""},
      {R"("except": {"add": {"broadcast": false}})",
       "it has no add with the broadcast 1"},
      {R"("except": {"add": {"rows": ["f32,f32->f32"]}})",
       "it has no add i32,i32->i32"},
      {R"("except": {"add": {"constant": ["input2"]}})",
       "the input2 of its add must be constant"}};
  for (auto [fields, why] : limits)
    EXPECT_EQ(whyNoAdd(fields, "2x3x5xi32", "2x1x5xi32"), why) << fields;
}

TEST(TargetFile, TakesNothingBeyondTheSpecificationUnlessItSaysSo) {
  EXPECT_EQ(whyNoAdd(R"("rank": 4)", "?xi32", "?xi32"),
            "it takes no hidden-size");
  EXPECT_EQ(whyNoAdd(R"("dialect": ["hidden-size"])", "?xi32", "?xi32"), "");
  EXPECT_EQ(whyNoAdd(R"("rank": 4)", "2xi8", "2xi8"),
            "it takes no type-row beyond the specification, as add has here");
}

TEST(TargetFile, AMistakeIsNamedWithItsPlace) {
  const std::pair<std::string, const char *> mistakes[] = {
      {R"({"rank": 4})", R"("version": 1)"},
      {R"({"version": 2, "future": 1})", "version: it needs a newer tosafuzz"},
      {"{\n\"version\": 1,,", "line 2"},
      {"[]", "it must be an object"},
      {withVersion(R"("rnak": 4)"), "rnak: there is no such field"},
      {withVersion(R"("rank": [4, 1])"), "rank: the least is more"},
      {withVersion(R"("size": 1.5)"), "size: it must be a whole number"},
      {withVersion(R"("types": ["i8", "int8"])"),
       "types[1]: 'int8' is none of"},
      {withVersion(R"("operators": ["conv"])"),
       "operators[0]: there is no operator 'conv'"},
      {withVersion(R"("operators": [])"), "it leaves no operator"},
      {withVersion(R"("profiles": ["pro_int"], "operators": ["exp"])"),
       "exp has no row"},
      {withVersion(R"("operators": {"add": {"stride": 2}})"),
       "operators.add.stride: there is no such"},
      {withVersion(R"("operators": {"conv2d": {"constant": ["filter"]}})"),
       "operators.conv2d.constant[0]: 'filter' is none of: input; weight"}};
  for (const auto &[text, words] : mistakes) {
    std::string error = llvm::toString(parseTarget(text).takeError());
    EXPECT_NE(error.find(words), std::string::npos) << text << ": " << error;
  }
}

TEST(TargetFile, ReadsBackWhatItWrites) {
  Json written = toJson(llvm::cantFail(
      parseTarget(contentsOf(sourcePath("examples/target/npu.json")))));
  EXPECT_EQ(written["operators"]["conv2d"]["kernel"], 7);
  for (const Json &target : {written, toJson(restrictionsOf({}))})
    EXPECT_EQ(toJson(llvm::cantFail(parseTarget(jsonText(target)))), target);
}

TEST(Sections, AreNumberedAsInTheSpecification) {
  EXPECT_EQ(sectionOf(Op::ArgMax), "2.3.1 ARGMAX");
  EXPECT_EQ(sectionOf(Op::Table), "2.5.17 TABLE");
  for (Op op : allOps())
    EXPECT_EQ(sectionOf(op).empty(), isBeyondSpec(op)) << nameOf(op).str();
}

} // namespace
} // namespace tosafuzz::testing
