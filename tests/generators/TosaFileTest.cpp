// A program comes back from a `.tosa` file as it went in, and a damaged file is
// refused.

#include "tosa/io/TosaFile.h"
#include "generators/Generator.h"
#include "tosa/spec/Legality.h"

#include <gtest/gtest.h>

namespace tosafuzz {
namespace {

/// A conforming program, without what only MLIR writes down.
Program drawProgram(int seed) {
  Random random(seed);
  Target draft{featuresIn(kSpec1_1Draft), Level::EightK, kSpec1_1Draft};
  Program program;
  do
    program = generateCase(Oracle::Lowering, {.target = draft}, random).program;
  while (checkProgram(program, draft).conformance != Conformance::Conforming);
  walk(program.body, [](Node &node) { node.attrs.erase(Attr::Form); });
  renumber(program);
  return program;
}

TEST(TosaFile, GivesBackTheProgram) {
  for (int seed = 0; seed < 500; ++seed) {
    Program program = drawProgram(seed);
    llvm::Expected<Program> again =
        parseTosaFile(llvm::cantFail(toTosaFile(program)));
    ASSERT_TRUE(bool(again))
        << seed << ": " << llvm::toString(again.takeError());
    ASSERT_TRUE(*again == program) << seed;
  }
}

TEST(TosaFile, RefusesOrReadsEveryDamagedFile) {
  Random random(1);
  int refused = 0;
  for (int seed = 0; seed < 20; ++seed) {
    std::string whole = llvm::cantFail(toTosaFile(drawProgram(seed)));
    EXPECT_TRUE(llvm::errorToBool(
        parseTosaFile(whole.substr(0, whole.size() / 2)).takeError()));
    for (int round = 0; round < 300; ++round) {
      std::string bytes = whole;
      random.pick(bytes) = char(random.next());
      if (auto program = llvm::expectedToOptional(parseTosaFile(bytes)))
        checkProgram(*program);
      else
        ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
}

TEST(TosaFile, NamesWhatItCannotHold) {
  Program program;
  program.body.arguments =
      program.body.results = {program.addValue({Element::F64})};
  EXPECT_EQ(llvm::toString(toTosaFile(program).takeError()),
            "a .tosa file cannot hold the type f64");
}

} // namespace
} // namespace tosafuzz
