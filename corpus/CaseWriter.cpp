// From a Case to its document. CaseReader.cpp is the way back.

#include "corpus/CaseWriter.h"

#include "corpus/CaseFormat.h"

#include "support/CborWriter.h"
#include "support/Json.h"

#include "llvm/ADT/SmallString.h"

#include <cmath>

namespace tosafuzz {
namespace {

int lowestVersionFor(const Case &testCase) {
  auto isEncoded = [](const Type &type) { return !type.encoding.empty(); };
  const Program &program = testCase.program;
  bool needsSecond =
      testCase.target.version != kSpec1_0 || !testCase.text.empty() ||
      std::ranges::any_of(program.types, isEncoded) ||
      std::ranges::any_of(program.variables, isEncoded, &Variable::type);
  return needsSecond ? kCaseFormatVersion : kFirstCaseFormatVersion;
}

class CaseWriter {
public:
  std::string run(const Case &testCase) {
    out.object([&] { addMembers(testCase); });
    return std::move(out.bytes);
  }

private:
  void add(bool flag) { out.flag(flag); }
  void add(int64_t integer) { out.integer(integer); }
  void add(ValueId id) { out.integer(id); }
  void add(const std::string &text) { out.text(text); }
  void add(llvm::StringRef text) { out.text(text); }
  void add(Element element) { add(nameOf(element)); }
  void add(const Type &type);
  void add(const Tensor &tensor);
  void add(const Node &node);
  void add(const Graph &graph);
  void add(const Variable &variable);
  void add(const Target &target);
  void addMembers(const Case &testCase);

  template <typename List, typename Item = typename List::value_type>
  void add(const List &list) {
    out.list(list, [&](const Item &item) { add(item); });
  }

  template <typename Value>
  void add(llvm::StringRef key, const Value &value) {
    out.key(key);
    add(value);
  }

  CborWriter out;
};

void CaseWriter::add(const Type &type) {
  llvm::SmallString<64> text(type.ranked ? "" : "*x");
  for (int64_t size : type.shape)
    text.append({size == kDynamic ? "?" : std::to_string(size), "x"});
  text += nameOf(type.element);
  if (!type.quantized.empty())
    text.append({" ", type.quantized});
  if (type.encoding.empty()) {
    out.text(text);
    return;
  }
  out.object([&] {
    add("type", text.str());
    add("encoding", type.encoding);
  });
}

void CaseWriter::add(const Tensor &tensor) {
  out.object([&] {
    add("type", tensor.type());
    out.key("values");
    out.list(tensor.words(), [&](int64_t word) {
      auto value = std::bit_cast<double>(word);
      if (!isFloat(tensor.element()))
        out.integer(word);
      else if (std::isfinite(value))
        out.real(value);
      else // JSON has no number for these.
        out.text(formatFloat(Element::F64, value));
    });
  });
}

void CaseWriter::add(const Node &node) {
  out.object([&] {
    add("op", nameOf(node.op));
    if (!node.operands.empty())
      add("operands", node.operands);
    add("results", node.results);
    if (!node.attrs.entries.empty()) {
      out.key("attributes");
      out.object([&] {
        for (const Attribute &entry : node.attrs.entries)
          std::visit([&](const auto &value) { add(nameOf(entry.key), value); },
                     entry.value);
      });
    }
    if (!node.regions.empty())
      add("regions", node.regions);
  });
}

void CaseWriter::add(const Graph &graph) {
  out.object([&] {
    add("arguments", graph.arguments);
    add("nodes", graph.nodes);
    add("results", graph.results);
  });
}

void CaseWriter::add(const Variable &variable) {
  out.object([&] {
    add("name", variable.name);
    add("type", variable.type);
    if (variable.initial)
      add("initial", *variable.initial);
  });
}

void CaseWriter::add(const Target &target) {
  std::vector<llvm::StringRef> features;
  for (Feature feature : allFeatures())
    if (target.lists(feature))
      features.push_back(nameOf(feature));
  out.object([&] {
    add("features", features);
    add("level", nameOf(target.level));
    if (target.version != kSpec1_0)
      add("spec", nameOf(target.version));
  });
}

void CaseWriter::addMembers(const Case &testCase) {
  add("format", llvm::StringRef("tosafuzz-case"));
  add("version", int64_t(lowestVersionFor(testCase)));
  add("oracle", nameOf(testCase.oracle));
  add("passes", textsOf(testCase.passes));
  if (testCase.anyLevel)
    add("custom_passes", true);
  if (testCase.anyLevel && !testCase.userPasses)
    add("user_passes", false);
  if (testCase.reparse)
    add("reparse", true);
  if (!testCase.text.empty())
    add("text", testCase.text);
  if (testCase.optLevel != 0)
    add("opt_level", int64_t(testCase.optLevel));
  if (!testCase.options.empty())
    add("options", testCase.options);
  if (testCase.target != Target())
    add("target", testCase.target);
  add("types", testCase.program.types);
  if (!testCase.program.variables.empty())
    add("variables", testCase.program.variables);
  add("body", testCase.program.body);
  add("inputs", testCase.inputs);
}

/// Keeps what fits on one line there, and lists of numbers however long, so
/// that a node or a tensor reads as one line.
void layOut(const Json &json, size_t indent, std::string &out) {
  std::string flat = jsonText(json);
  if (!json.is_structured() || json.empty() || flat.size() + indent <= 120 ||
      (json.is_array() && !json.front().is_structured() &&
       flat.size() < 24 * json.size())) {
    out += flat;
    return;
  }
  out += flat.front();
  const char *separator = "\n";
  for (const auto &item : json.items()) {
    out += std::exchange(separator, ",\n") + std::string(indent + 2, ' ');
    if (json.is_object())
      out += Json(item.key()).dump() + ": ";
    layOut(item.value(), indent + 2, out);
  }
  out += "\n" + std::string(indent, ' ') + flat.back();
}

} // namespace

std::string toJson(const Case &testCase) {
  std::string text;
  layOut(Json::from_cbor(toCbor(testCase)), 0, text);
  return text + "\n";
}

std::string toCbor(const Case &testCase) { return CaseWriter().run(testCase); }

} // namespace tosafuzz
