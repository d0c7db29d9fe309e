#include "tosa/io/Npy.h"

#include "tosa/ir/Bits.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <array>
#include <cmath>

namespace tosafuzz {
namespace {

constexpr llvm::StringLiteral kMagic = "\x93NUMPY";
/// NumPy's own limit.
constexpr size_t kMaxRank = 64;

/// A NumPy type: a kind, such as 'i' or 'f', and a size in bytes.
struct DType {
  char kind = 0;
  unsigned size = 0;

  bool operator==(const DType &) const = default;
};

struct Native {
  DType dtype;
  Element element;
};

constexpr auto kNatives = std::to_array<Native>({{{'b', 1}, Element::Bool},
                                                 {{'i', 1}, Element::I8},
                                                 {{'i', 2}, Element::I16},
                                                 {{'i', 4}, Element::I32},
                                                 {{'i', 8}, Element::I64},
                                                 {{'u', 1}, Element::U8},
                                                 {{'u', 2}, Element::U16},
                                                 {{'u', 4}, Element::U32},
                                                 {{'f', 2}, Element::F16},
                                                 {{'f', 4}, Element::F32},
                                                 {{'f', 8}, Element::F64}});

/// The NumPy type that values of `element` are written as.
const Native &carrierOf(Element element) {
  if (element == Element::I4)
    element = Element::I8;
  else if (element == Element::I48 || element == Element::Index)
    element = Element::I64;
  const auto *own = llvm::find_if(
      kNatives, [&](const Native &row) { return row.element == element; });
  return own != kNatives.end() ? *own : carrierOf(Element::F32);
}

struct Header {
  std::string descr;
  DType dtype;
  bool bigEndian = false;
  bool fortranOrder = false;
  Shape shape;
};

llvm::Error npyError(const llvm::Twine &message) {
  return llvm::createStringError(message);
}

/// Takes `token`, and the white space before it, off the front of `text`.
bool take(llvm::StringRef &text, llvm::StringRef token) {
  text = text.ltrim();
  return text.consume_front(token);
}

std::optional<llvm::StringRef> takeString(llvm::StringRef &text) {
  for (llvm::StringRef quote : {"'", "\""})
    if (take(text, quote) && text.contains(quote)) {
      auto [contents, rest] = text.split(quote);
      text = rest;
      return contents;
    }
  return std::nullopt;
}

bool takeShape(llvm::StringRef &text, Shape &shape) {
  if (!take(text, "("))
    return false;
  while (!take(text, ")")) {
    int64_t size = 0;
    if (text.consumeInteger(10, size) || size < 0 || shape.size() == kMaxRank)
      return false;
    shape.push_back(size);
    // Python 2 wrote long integers so.
    take(text, "L");
    take(text, ",");
  }
  return true;
}

/// Reads a dictionary such as
/// `{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }`.
llvm::Expected<Header> parseDictionary(llvm::StringRef text) {
  Header header;
  bool hasShape = false;
  bool valid = take(text, "{");
  while (valid && !take(text, "}")) {
    std::optional<llvm::StringRef> key = takeString(text);
    valid = key && take(text, ":");
    if (valid && *key == "descr") {
      if (take(text, "["))
        return npyError("the array has a structured type; save one field");
      header.descr = takeString(text).value_or("").str();
    } else if (valid && *key == "fortran_order") {
      header.fortranOrder = take(text, "True");
      valid = header.fortranOrder || take(text, "False");
    } else {
      valid = valid && *key == "shape" && !std::exchange(hasShape, true) &&
              takeShape(text, header.shape);
    }
    take(text, ",");
  }
  if (!valid || !hasShape || header.descr.empty())
    return npyError("the .npy header is malformed");

  llvm::StringRef descr = header.descr;
  header.bigEndian = descr.starts_with(">");
  descr = descr.ltrim("<>|=");
  if (!descr.empty() && !descr.drop_front().getAsInteger(10, header.dtype.size))
    header.dtype.kind = descr.front();
  return header;
}

uint64_t loadWord(llvm::StringRef bytes, bool bigEndian) {
  uint64_t word = 0;
  for (size_t i = 0; i < bytes.size(); ++i)
    word = word << 8 | uint8_t(bytes[bigEndian ? i : bytes.size() - 1 - i]);
  return word;
}

void appendWord(std::string &bytes, uint64_t word, unsigned size) {
  for (unsigned i = 0; i < size; ++i)
    bytes.push_back(static_cast<char>(word >> (8 * i)));
}

/// Leaves the data in `bytes`.
llvm::Expected<Header> takeHeader(llvm::StringRef &bytes) {
  if (bytes.starts_with("PK"))
    return npyError("this is an .npz archive; unzip it to get its .npy files");
  if (!bytes.consume_front(kMagic) || bytes.size() < 2)
    return npyError("not an .npy file: it does not start with \\x93NUMPY");
  unsigned version = uint8_t(bytes.front());
  if (version < 1 || version > 3)
    return npyError("unknown .npy version " + llvm::Twine(version));
  size_t start = version == 1 ? 4 : 6;
  size_t end = start + loadWord(bytes.slice(2, start), /*bigEndian=*/false);
  if (bytes.size() < end)
    return npyError("the file ends inside the .npy header");
  llvm::StringRef dictionary = bytes.slice(start, end);
  bytes = bytes.drop_front(end);
  return parseDictionary(dictionary);
}

/// The type whose bits the file's elements are.
llvm::Expected<Element> storedElement(const Header &header,
                                      std::optional<Element> as) {
  DType dtype = header.dtype;
  // ml_dtypes saves float8_e5m2 as 'f1', and its other types as void.
  bool isBits = dtype.kind == 'V' || dtype.kind == 'u' ||
                (dtype == DType{'f', 1} && as == Element::F8E5M2);
  if (as && isFloat(*as) && carrierOf(*as).element != *as && isBits &&
      dtype.size == bitWidth(*as) / 8)
    return *as;
  for (const Native &native : kNatives)
    if (native.dtype == dtype)
      return native.element;
  // No type of TOSA holds its upper half, which parseNpy refuses.
  if (dtype == DType{'u', 8} && as && !isFloat(*as))
    return Element::I64;
  return npyError("the NumPy type '" + header.descr + "' is not " +
                  (as ? "one that holds " + nameOf(*as).str()
                      : std::string("a type of TOSA")));
}

/// From an element's bits in the file to its word in a Tensor.
int64_t decode(Element element, uint64_t bits) {
  return element == Element::Bool ? bits != 0 : fromBits(element, bits);
}

bool isValueOf(Element element, int64_t word) {
  if (!isFloat(element))
    return wrapTo(element, word) == word;
  auto value = std::bit_cast<double>(word);
  return std::isnan(value) || roundTo(element, value) == value;
}

/// Where the element with the given row-major index lies in Fortran order.
int64_t columnMajorIndex(int64_t index, llvm::ArrayRef<int64_t> shape) {
  int64_t position = 0;
  for (int64_t size : llvm::reverse(shape)) {
    position = position * size + index % size;
    index /= size;
  }
  return position;
}

} // namespace

llvm::Expected<Tensor> parseNpy(llvm::StringRef bytes,
                                std::optional<Element> as) {
  llvm::Expected<Header> header = takeHeader(bytes);
  if (!header)
    return header.takeError();
  llvm::Expected<Element> stored = storedElement(*header, as);
  if (!stored)
    return stored.takeError();
  Element element = as.value_or(*stored);
  if (isFloat(element) != isFloat(*stored))
    return npyError("the array holds " + nameOf(*stored) + ", but " +
                    nameOf(element) + " is needed");

  uint64_t width = header->dtype.size;
  int64_t count = elementCount(header->shape);
  uint64_t needed = llvm::SaturatingMultiply<uint64_t>(count, width);
  if (bytes.size() != needed)
    return npyError("the .npy header announces " + llvm::Twine(needed) +
                    " bytes of data, but " + llvm::Twine(bytes.size()) +
                    " follow");

  std::vector<int64_t> words(count);
  for (int64_t i = 0; i < count; ++i) {
    int64_t at = header->fortranOrder ? columnMajorIndex(i, header->shape) : i;
    words[i] = decode(
        *stored, loadWord(bytes.substr(at * width, width), header->bigEndian));
    if (header->dtype.kind == 'u' && *stored == Element::I64 && words[i] < 0)
      return npyError("element " + llvm::Twine(i) + " is " +
                      llvm::Twine(uint64_t(words[i])) +
                      ", which is not a value of " + nameOf(element));
    if (element != *stored && !isValueOf(element, words[i]))
      return npyError(
          "element " + llvm::Twine(i) + " is " +
          formatElement(Tensor::ofWords(*stored, {}, {words[i]}), 0) +
          ", which is not a value of " + nameOf(element) +
          "; convert the array from " + nameOf(*stored) + " first");
  }
  return Tensor::ofWords(element, header->shape, std::move(words));
}

std::string toNpy(const Tensor &tensor) {
  auto [dtype, carrier] = carrierOf(tensor.element());
  const Shape &shape = tensor.shape();
  std::string sizes = llvm::join(
      llvm::map_range(shape, [](int64_t size) { return std::to_string(size); }),
      ", ");
  std::string dictionary =
      std::string("{'descr': '") + (dtype.size == 1 ? '|' : '<') + dtype.kind +
      std::to_string(dtype.size) + "', 'fortran_order': False, 'shape': (" +
      sizes + (shape.size() == 1 ? ",), }" : "), }");
  // Spaces and a newline take the data to a multiple of 64 bytes.
  size_t used = kMagic.size() + 4 + dictionary.size() + 1;
  dictionary.append(llvm::alignTo(used, 64) - used, ' ');
  dictionary += '\n';

  std::string bytes = kMagic.str();
  // Version 1.0.
  appendWord(bytes, 1, 2);
  appendWord(bytes, dictionary.size(), 2);
  bytes += dictionary;
  int64_t count = tensor.size();
  bytes.reserve(bytes.size() + count * dtype.size);
  for (int64_t i = 0; i < count; ++i)
    appendWord(bytes, toBits(carrier, tensor.intAt(i)), dtype.size);
  return bytes;
}

} // namespace tosafuzz
