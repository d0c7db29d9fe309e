// From a document to a Case, refusing whatever the rest of the code could not
// take for granted. Like the JSON library it throws, and parseCase catches.

#include "corpus/CaseReader.h"

#include "corpus/CaseFormat.h"

#include "support/Files.h"
#include "support/Json.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace tosafuzz {
namespace {

/// Deeper than level `none` lets regions nest, at four levels each.
constexpr int kMaxDepth = 1100;
/// The binary reader recurses, so longer input has its depth checked first.
constexpr size_t kSurelyShallowBytes = 4096;
constexpr int64_t kMaxElements = int64_t(1) << 31;

[[noreturn]] void refuse(const llvm::Twine &message) {
  throw std::invalid_argument(message.str());
}

/// Stops a parse that nests too deeply.
struct DepthCheck : Json::json_sax_t {
  int depth = 0;

  bool start_object(size_t) override { return ++depth <= kMaxDepth; }
  bool start_array(size_t) override { return ++depth <= kMaxDepth; }
  bool end_object() override { return --depth >= 0; }
  bool end_array() override { return --depth >= 0; }
  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(int64_t) override { return true; }
  bool number_unsigned(uint64_t) override { return true; }
  bool number_float(double, const std::string &) override { return true; }
  bool string(std::string &) override { return true; }
  bool binary(Json::binary_t &) override { return true; }
  bool key(std::string &) override { return true; }
  bool parse_error(size_t, const std::string &,
                   const Json::exception &) override {
    return false;
  }
};

const std::string &textOf(const Json &json) {
  return json.get_ref<const std::string &>();
}

const Json::array_t &itemsOf(const Json &json) {
  return json.get_ref<const Json::array_t &>();
}

/// The items of a list that may be left out.
llvm::ArrayRef<Json> itemsOf(const Json &object, const char *key) {
  auto found = object.find(key);
  if (found == object.end())
    return {};
  return itemsOf(*found);
}

int64_t integerOf(const Json &json, int64_t low = INT64_MIN,
                  int64_t high = INT64_MAX) {
  if (!json.is_number_integer())
    refuse(llvm::Twine("expected an integer, but found a ") + json.type_name());
  auto value = json.get<int64_t>();
  if (value < low || value > high || (json.is_number_unsigned() && value < 0))
    refuse(json.dump() + " is outside " + llvm::Twine(low) + ".." +
           llvm::Twine(high));
  return value;
}

template <typename T>
T known(std::optional<T> parsed, const char *what, llvm::StringRef name) {
  if (!parsed)
    refuse(llvm::Twine("unknown ") + what + " '" + name + "'");
  return *parsed;
}

Type toType(const Json &json) {
  if (json.is_object()) {
    Type type = toType(Json(textOf(json.at("type"))));
    type.encoding = textOf(json.at("encoding"));
    if (!type.ranked)
      refuse("an unranked type cannot have an encoding");
    return type;
  }
  auto [text, quantized] = llvm::StringRef(textOf(json)).split(' ');
  Type type;
  type.quantized = quantized.str();
  type.ranked = !text.consume_front("*x");
  while (type.ranked && !text.empty() && !llvm::isAlpha(text.front())) {
    int64_t size = kDynamic;
    if ((!text.consume_front("?") &&
         (text.consumeInteger(10, size) || size < 0)) ||
        !text.consume_front("x"))
      refuse("malformed type '" + textOf(json) + "'");
    type.shape.push_back(size);
  }
  type.element = known(parseElement(text), "element type", text);
  return type;
}

int64_t toWord(Element element, const Json &json) {
  if (!isFloat(element)) {
    int64_t value = integerOf(json);
    if (value != wrapTo(element, value))
      refuse(llvm::Twine(value) + " does not fit " + nameOf(element));
    return value;
  }
  double value = 0;
  if (!json.is_string())
    value = json.get<double>();
  else if (!llvm::to_float(textOf(json), value))
    refuse("'" + textOf(json) + "' is not a number");
  return std::bit_cast<int64_t>(roundTo(element, value));
}

Tensor toTensor(const Json &json) {
  Type type = toType(json.at("type"));
  const Json::array_t &values = itemsOf(json.at("values"));
  if (!type.isStatic() || elementCount(type.shape) > kMaxElements)
    refuse(
        "a tensor's type must be static, with at most 2^31 elements, but is " +
        toString(type));
  if (values.size() != 1 && int64_t(values.size()) != elementCount(type.shape))
    refuse(toString(type) + " is given " + llvm::Twine(values.size()) +
           " values");
  std::vector<int64_t> words;
  words.reserve(values.size());
  for (const Json &value : values)
    words.push_back(toWord(type.element, value));
  return Tensor::ofWords(type.element, type.shape, std::move(words));
}

AttrValue toAttribute(Attr key, const Json &json) {
  const AttrInfo &info = infoOf(key);
  switch (info.kind) {
  case AttrKind::Flag:
    return json.get<bool>();
  case AttrKind::Int:
    return integerOf(json);
  case AttrKind::Ints: {
    Shape list;
    for (const Json &item : itemsOf(json))
      list.push_back(integerOf(item));
    return list;
  }
  case AttrKind::Text:
    if (!info.keywords.empty() &&
        !llvm::is_contained(info.keywords, textOf(json)))
      refuse("unknown " + info.name + " '" + textOf(json) + "'");
    return textOf(json);
  case AttrKind::Element:
    return known(parseElement(textOf(json)), "element type", textOf(json));
  case AttrKind::Tensor:
    break;
  }
  return toTensor(json);
}

ValueIds toIds(const Json &object, const char *key) {
  ValueIds ids;
  for (const Json &id : itemsOf(object, key))
    ids.push_back(integerOf(id, 0, UINT32_MAX));
  return ids;
}

Graph toGraph(const Json &json) {
  Graph graph{toIds(json, "arguments"), {}, toIds(json, "results")};
  const Json::array_t &nodes = itemsOf(json.at("nodes"));
  graph.nodes.reserve(nodes.size());
  for (const Json &item : nodes) {
    const std::string &name = textOf(item.at("op"));
    Node &node = graph.nodes.emplace_back();
    node.op = known(parseOp(name), "operator", name);
    node.operands = toIds(item, "operands");
    node.results = toIds(item, "results");
    if (auto attributes = item.find("attributes"); attributes != item.end())
      for (const auto &[keyName, value] :
           attributes->get_ref<const Json::object_t &>()) {
        Attr key = known(parseAttr(keyName), "attribute", keyName);
        node.attrs.set(key, toAttribute(key, value));
      }
    for (const Json &region : itemsOf(item, "regions"))
      node.regions.push_back(toGraph(region));
  }
  return graph;
}

Target toTarget(const Json &json) {
  const std::string &level = textOf(json.at("level"));
  Target target{0, known(parseLevel(level), "level", level)};
  for (const Json &name : itemsOf(json.at("features")))
    target.features |= featuresOf({known(
        parseFeature(textOf(name)), "profile or extension", textOf(name))});
  if (auto spec = json.find("spec"); spec != json.end())
    target.version = known(parseSpecVersion(textOf(*spec)),
                           "version of the specification", textOf(*spec));
  return target;
}

void checkInputs(const Case &testCase) {
  const Program &program = testCase.program;
  if (testCase.inputs.empty() && testCase.oracle == Oracle::Verifier)
    return;
  if (testCase.inputs.size() != program.body.arguments.size())
    refuse("the program has " + llvm::Twine(program.body.arguments.size()) +
           " arguments, but there are " + llvm::Twine(testCase.inputs.size()) +
           " inputs");
  if (testCase.oracle == Oracle::Verifier)
    return;
  for (auto [input, argument] :
       llvm::zip(testCase.inputs, program.body.arguments)) {
    const Type &type = program.types[argument];
    if (input.element() != type.element || !type.admits(input.shape()))
      refuse("an input of type " + toString(input.type()) +
             " is given for an argument of type " + toString(type));
  }
}

Case toCase(const Json &json) {
  if (!json.is_object() || json.value("format", "") != "tosafuzz-case")
    refuse("its \"format\" is not \"tosafuzz-case\"");
  if (int64_t version = integerOf(json.at("version"), 1);
      version > kCaseFormatVersion)
    refuse("it has format version " + llvm::Twine(version) +
           ", which needs a newer tosafuzz");
  Case testCase;
  const std::string &oracle = textOf(json.at("oracle"));
  testCase.oracle = known(parseOracle(oracle), "oracle", oracle);
  for (const Json &pass : itemsOf(json, "passes"))
    testCase.passes.push_back(textOf(pass));
  testCase.anyLevel = json.value("custom_passes", false);
  testCase.userPasses = testCase.anyLevel && json.value("user_passes", true);
  testCase.reparse = json.value("reparse", false);
  testCase.text = json.value("text", "");
  if (json.contains("opt_level"))
    testCase.optLevel = integerOf(json.at("opt_level"), 0, 3);
  for (const Json &option : itemsOf(json, "options"))
    testCase.options.push_back(textOf(option));
  if (json.contains("target"))
    testCase.target = toTarget(json.at("target"));
  Program &program = testCase.program;
  program.types.reserve(itemsOf(json, "types").size());
  for (const Json &type : itemsOf(json, "types"))
    program.types.push_back(toType(type));
  for (const Json &item : itemsOf(json, "variables")) {
    program.variables.push_back(
        {textOf(item.at("name")), toType(item.at("type"))});
    if (item.contains("initial"))
      program.variables.back().initial = toTensor(item.at("initial"));
  }
  program.body = toGraph(json.at("body"));
  for (const Json &input : itemsOf(json, "inputs"))
    testCase.inputs.push_back(toTensor(input));
  if (llvm::Error error = checkStructure(program))
    refuse(llvm::toString(std::move(error)));
  checkInputs(testCase);
  return testCase;
}

/// A CBOR map whose first key is "format".
bool isCbor(llvm::StringRef bytes) {
  return bytes.size() > 1 && (bytes.bytes_begin()[0] & 0xE0) == 0xA0 &&
         bytes.drop_front().starts_with("fformat");
}

} // namespace

bool looksLikeCase(llvm::StringRef bytes) {
  bytes.consume_front("\xEF\xBB\xBF");
  return isCbor(bytes) ||
         (bytes.ltrim().starts_with("{") && !bytes.ltrim().starts_with("{-#"));
}

llvm::Expected<Case> parseCase(llvm::StringRef bytes) {
  if (!looksLikeCase(bytes))
    return llvm::createStringError("not a case: it is neither JSON nor CBOR");
  try {
    auto format =
        isCbor(bytes) ? Json::input_format_t::cbor : Json::input_format_t::json;
    DepthCheck check;
    if (bytes.size() > kSurelyShallowBytes &&
        !Json::sax_parse(bytes.begin(), bytes.end(), &check, format) &&
        check.depth > kMaxDepth)
      refuse("it nests too deeply");
    return toCase(isCbor(bytes) ? Json::from_cbor(bytes.begin(), bytes.end())
                                : Json::parse(bytes.begin(), bytes.end()));
  } catch (const std::exception &error) {
    // The library's messages start with an identifier in brackets.
    llvm::StringRef message = error.what();
    if (message.starts_with("[json."))
      message = message.split("] ").second;
    return llvm::createStringError("unreadable case: " + message);
  }
}

llvm::Expected<Case> readCase(llvm::StringRef path) {
  llvm::Expected<std::string> bytes = readFile(path);
  if (!bytes)
    return bytes.takeError();
  llvm::Expected<Case> testCase = parseCase(*bytes);
  if (!testCase)
    return llvm::createFileError(path, testCase.takeError());
  return testCase;
}

} // namespace tosafuzz
