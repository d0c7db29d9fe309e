
#include "corpus/CaseReader.h"
#include "corpus/CaseWriter.h"
#include "support/CborWriter.h"
#include "tests/helpers/Paths.h"

#include "llvm/ADT/StringExtras.h"

#include <gtest/gtest.h>

#include <cmath>

using namespace tosafuzz;
using namespace tosafuzz::testing;

static std::string sampleText() {
  return contentsOf(sourcePath("tests/data/case-v1.json"));
}

static std::string errorAfterReplacing(const std::string &from,
                                       const std::string &to) {
  std::string text = sampleText();
  text.replace(text.find(from), from.size(), to);
  return llvm::toString(parseCase(text).takeError());
}

TEST(CborWriter, WritesWhatRfc8949Lists) {
  CborWriter out;
  out.list(std::array<int64_t, 7>{23, 24, 1000, 1000000, 1000000000000, -1,
                                  INT64_MIN},
           [&](int64_t each) { out.integer(each); });
  out.object([&] {
    out.key("a");
    out.real(100000.0);
    out.key("b");
    out.object([&] {
      out.key("c");
      out.flag(true);
    });
    out.key("d");
    out.real(1.1);
  });
  EXPECT_EQ(llvm::toHex(out.bytes),
            "871718181903E81A000F42401B000000E8D4A51000203B7FFFFFFFFFFFFFFFA361"
            "61FA47C350006162A16163F56164FB3FF199999999999A");
}

TEST(CaseFormat, ReadsVersionOne) {
  Case sample = llvm::cantFail(parseCase(sampleText()));
  EXPECT_EQ(sample.oracle, Oracle::Codegen);
  EXPECT_EQ(sample.passes.size(), 2U);
  EXPECT_TRUE(sample.userPasses && sample.anyLevel && sample.reparse);
  EXPECT_EQ(sample.optLevel, 2U);
  EXPECT_EQ(sample.target,
            (Target{featuresOf({Feature::ProFp, Feature::Variable,
                                Feature::ControlFlow}),
                    Level::None}));
  const Program &program = sample.program;
  EXPECT_EQ(toString(program.types[0]), "tensor<?xf32>");
  EXPECT_EQ(toString(program.types[2]), "tensor<*xf32>");
  EXPECT_EQ(toString(program.types[7]),
            "tensor<2x!quant.uniform<i8:f32, 0.5:3>>");
  EXPECT_EQ(toString(*program.variables.at(0).initial),
            "4xf32 [0.5, 0.5, 0.5, 0.5]");
  EXPECT_EQ(program.body.nodes.at(0).attrs.text(Attr::NanMode), "IGNORE");
  EXPECT_TRUE(
      std::isinf(program.body.nodes[0].attrs.tensor(Attr::MaxVal)->floatAt(0)));
  EXPECT_EQ(
      program.body.nodes.at(1).regions.at(1).nodes.at(0).attrs.text(Attr::Form),
      "RESOURCE");
  EXPECT_EQ(toString(sample.inputs.at(0)), "4xf32 [nan, -inf, -0, 1e-45]");
}

TEST(CaseFormat, BothFormsReadBackTheSame) {
  Case sample = llvm::cantFail(parseCase(sampleText()));
  EXPECT_EQ(llvm::cantFail(parseCase(toJson(sample))), sample);
  EXPECT_EQ(llvm::cantFail(parseCase(toCbor(sample))), sample);
  EXPECT_EQ(llvm::cantFail(parseCase("\xEF\xBB\xBF" + toJson(sample))), sample);
}

TEST(CaseFormat, ErrorsNameTheCause) {
  const std::vector<std::array<std::string, 3>> damage = {
      {"\"version\": 1", "\"version\": 3", "needs a newer tosafuzz"},
      {"\"clamp\"", "\"clomp\"", "unknown operator 'clomp'"},
      {"\"IGNORE\"", "\"SKIP\"", "unknown nan_mode 'SKIP'"},
      {"\"operands\": [0]", "\"operands\": [6]",
       "value 6 is used but not defined"},
      {"[-128, 127]", "[-128, 128]", "128 does not fit i8"},
      {"[1, 2, 3, 4]", "[1, 2, 3]", "tensor<4xf32> is given 3 values"},
      {"\"?xf32\"", "\"3xf32\"", "for an argument of type tensor<3xf32>"},
      {"\"?xf32\"", "\"?f32\"", "malformed type"}};
  for (const auto &[from, to, cause] : damage)
    EXPECT_NE(errorAfterReplacing(from, to).find(cause), std::string::npos)
        << errorAfterReplacing(from, to);
}

TEST(CaseFormat, RefusesEveryTruncation) {
  std::string bytes = toCbor(llvm::cantFail(parseCase(sampleText())));
  for (size_t length = 0; length < bytes.size(); ++length)
    EXPECT_TRUE(llvm::errorToBool(
        parseCase(llvm::StringRef(bytes).take_front(length)).takeError()));
}

TEST(CaseFormat, RefusesDeepNestingWithoutRecursing) {
  std::string bytes = "\xA1"
                      "fformat" +
                      std::string(1 << 20, '\x81');
  EXPECT_NE(llvm::toString(parseCase(bytes).takeError()).find("too deeply"),
            std::string::npos);
}
