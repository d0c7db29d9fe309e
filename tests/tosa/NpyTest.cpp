// Reading and writing NumPy's .npy files.

#include "tosa/io/Npy.h"

#include <gtest/gtest.h>

#include <cmath>

namespace tosafuzz {
namespace {

using namespace std::string_literals;

std::string npy(const std::string &dictionary, const std::string &data) {
  return "\x93NUMPY\x01\0"s + char(dictionary.size()) + '\0' + dictionary +
         data;
}

std::string npy(const std::string &descr, const std::string &shape,
                const std::string &data) {
  return npy("{'descr': '" + descr + "', 'fortran_order': False, 'shape': (" +
                 shape + "), }",
             data);
}

/// The tensor as text, or the error.
std::string read(const std::string &bytes, std::optional<Element> as = {}) {
  llvm::Expected<Tensor> tensor = parseNpy(bytes, as);
  return tensor ? toString(*tensor) : llvm::toString(tensor.takeError());
}

TEST(Npy, WritesTheDocumentedLayout) {
  std::string dictionary =
      "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }";
  dictionary.resize(117, ' ');
  EXPECT_EQ(toNpy(Tensor::ofInts(Element::I16, {2}, {1, -2})),
            npy(dictionary + "\n", "\x01\0\xfe\xff"s));
}

TEST(Npy, RoundTripsEveryType) {
  for (Element element : allElements())
    for (const Shape &shape : {Shape{4}, Shape{2, 1, 2}}) {
      Tensor tensor =
          isFloat(element)
              ? Tensor::ofFloats(element, shape, {-0.0, 0.3, NAN, INFINITY})
              : Tensor::ofInts(element, shape,
                               {minOf(element), maxOf(element), 0, 1});
      EXPECT_EQ(read(toNpy(tensor), element), toString(tensor));
    }
  EXPECT_EQ(read(toNpy(Tensor::ofInts(Element::I8, {}, {7}))), "i8 [7]");
  EXPECT_EQ(read(toNpy(Tensor::ofInts(Element::I8, {3}, {7}))),
            "3xi8 [7, 7, 7]");
}

TEST(Npy, WidensWhatNumPyLacks) {
  EXPECT_EQ(read(toNpy(Tensor::ofFloats(Element::BF16, {1}, {1.5}))),
            "1xf32 [1.5]");
  EXPECT_EQ(read(toNpy(Tensor::ofInts(Element::I48, {1}, {-3}))), "1xi64 [-3]");
  EXPECT_EQ(read(toNpy(Tensor::ofInts(Element::I4, {1}, {-3}))), "1xi8 [-3]");
}

TEST(Npy, ReadsBigEndianAndFortranOrder) {
  EXPECT_EQ(read(npy(">i2", "2,", "\x01\0\xff\xfe"s)), "2xi16 [256, -2]");
  EXPECT_EQ(read(npy(">f4", "", "\x3f\xc0\0\0"s)), "f32 [1.5]");
  EXPECT_EQ(read(npy(R"({"shape":(2L,3L),"fortran_order":True,"descr":"|i1"})",
                     "\1\4\2\5\3\6")),
            "2x3xi8 [1, 2, 3, 4, 5, 6]");
}

TEST(Npy, ReadsVersionTwo) {
  std::string dictionary = "{'descr':'|b1','fortran_order':False,'shape':(2,)}";
  EXPECT_EQ(read("\x93NUMPY\x02\0"s + char(dictionary.size()) + "\0\0\0"s +
                 dictionary + "\0\2"s),
            "2xi1 [0, 1]");
}

TEST(Npy, ReadsBitPatterns) {
  EXPECT_EQ(read(npy("<V2", "1,", "\xc0\x3f"), Element::BF16), "1xbf16 [1.5]");
  EXPECT_EQ(read(npy("|u1", "1,", "\xb8"), Element::F8E4M3), "1xf8E4M3FN [-1]");
  EXPECT_EQ(read(npy("<f1", "1,", "\xbc"), Element::F8E5M2), "1xf8E5M2 [-1]");
}

TEST(Npy, NeverRoundsOrWraps) {
  EXPECT_EQ(read(npy("|u1", "2,", "\1\xc8"), Element::I8),
            "element 1 is 200, which is not a value of i8; convert the array "
            "from ui8 first");
  EXPECT_EQ(
      read(toNpy(Tensor::ofFloats(Element::F64, {1}, {0.1})), Element::F32),
      "element 0 is 0.1, which is not a value of f32; convert the array from "
      "f64 first");
  EXPECT_EQ(read(npy("|i1", "", "\1"), Element::F32),
            "the array holds i8, but f32 is needed");
}

TEST(Npy, NamesWhatIsWrongWithAFile) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "not an .npy file"},
      {"PK\3\4", ".npz archive"},
      {"\x93NUMPY\x09\0"s, "version 9"},
      {"\x93NUMPY\x01\0\x70\0{"s, "ends inside"},
      {npy("{'descr': '<f4'}", ""), "malformed"},
      {npy("<f4", "-1,", ""), "malformed"},
      {npy("{'descr': [('a', '<f4')]}", ""), "structured"},
      {npy("<c8", "", "12345678"), "'<c8' is not a type"},
      {npy("|O", "", ""), "'|O' is not a type"},
      {npy("<f4", "2,", "1234"), "announces 8 bytes of data, but 4 follow"},
      {npy("<f4", "4611686018427387904, 4", ""), "but 0 follow"}};
  for (const auto &[bytes, cause] : cases)
    EXPECT_NE(read(bytes).find(cause), std::string::npos) << read(bytes);
}

} // namespace
} // namespace tosafuzz
