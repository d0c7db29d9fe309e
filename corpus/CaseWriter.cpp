// From a Case to its document. CaseReader.cpp is the way back.

#include "corpus/CaseFormat.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace tosafuzz {
namespace {

using Json = nlohmann::ordered_json;

template <typename Range, typename Convert>
Json listOf(const Range &range, Convert convert) {
  Json::array_t list;
  list.reserve(std::size(range));
  for (const auto &item : range)
    list.emplace_back(convert(item));
  return list;
}

template <typename Range>
Json listOf(const Range &range) {
  return Json::array_t(range.begin(), range.end());
}

Json objectOf(size_t capacity) {
  Json::object_t object;
  object.reserve(capacity);
  return object;
}

Json fromType(const Type &type) {
  std::string text = type.ranked ? "" : "*x";
  for (int64_t size : type.shape)
    text += (size == kDynamic ? "?" : std::to_string(size)) + "x";
  text += nameOf(type.element);
  return type.quantized.empty() ? text : text + " " + type.quantized;
}

Json fromTensor(const Tensor &tensor) {
  Json json = objectOf(2);
  json["type"] = fromType(tensor.type());
  json["values"] = listOf(tensor.words(), [&](int64_t word) -> Json {
    if (!isFloat(tensor.element()))
      return word;
    // JSON has no number for these.
    auto value = std::bit_cast<double>(word);
    return std::isfinite(value) ? Json(value)
                                : Json(formatFloat(Element::F64, value));
  });
  return json;
}

struct FromAttribute {
  Json operator()(const Shape &list) const { return listOf(list); }
  Json operator()(Element element) const { return nameOf(element); }
  Json operator()(const Tensor &tensor) const { return fromTensor(tensor); }
  Json operator()(const auto &plain) const { return plain; }
};

Json fromGraph(const Graph &graph);

Json fromNode(const Node &node) {
  Json json = objectOf(5);
  json["op"] = nameOf(node.op);
  if (!node.operands.empty())
    json["operands"] = listOf(node.operands);
  json["results"] = listOf(node.results);
  for (const Attribute &entry : node.attrs.entries)
    json["attributes"][nameOf(entry.key).str()] =
        std::visit(FromAttribute(), entry.value);
  if (!node.regions.empty())
    json["regions"] = listOf(node.regions, fromGraph);
  return json;
}

Json fromGraph(const Graph &graph) {
  Json json = objectOf(3);
  json["arguments"] = listOf(graph.arguments);
  json["nodes"] = listOf(graph.nodes, fromNode);
  json["results"] = listOf(graph.results);
  return json;
}

Json fromVariable(const Variable &variable) {
  Json json = objectOf(3);
  json["name"] = variable.name;
  json["type"] = fromType(variable.type);
  if (variable.initial)
    json["initial"] = fromTensor(*variable.initial);
  return json;
}

Json fromTarget(const Target &target) {
  Json json = {{"features", Json::array()}, {"level", nameOf(target.level)}};
  for (Feature feature : allFeatures())
    if (target.has(feature))
      json["features"].push_back(nameOf(feature));
  return json;
}

Json fromCase(const Case &testCase) {
  Json json = objectOf(11);
  json["format"] = "tosafuzz-case";
  json["version"] = kCaseFormatVersion;
  json["oracle"] = nameOf(testCase.oracle);
  json["passes"] = testCase.passes;
  if (testCase.customPasses)
    json["custom_passes"] = true;
  if (testCase.reparse)
    json["reparse"] = true;
  if (testCase.optLevel != 0)
    json["opt_level"] = testCase.optLevel;
  if (testCase.target != Target())
    json["target"] = fromTarget(testCase.target);
  json["types"] = listOf(testCase.program.types, fromType);
  if (!testCase.program.variables.empty())
    json["variables"] = listOf(testCase.program.variables, fromVariable);
  json["body"] = fromGraph(testCase.program.body);
  json["inputs"] = listOf(testCase.inputs, fromTensor);
  return json;
}

/// Keeps what fits on one line there, and lists of numbers however long, so
/// that a node or a tensor reads as one line.
void layOut(const Json &json, size_t indent, std::string &out) {
  std::string flat = json.dump(-1, ' ', false, Json::error_handler_t::replace);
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
  layOut(fromCase(testCase), 0, text);
  return text + "\n";
}

std::string toCbor(const Case &testCase) {
  std::string bytes;
  Json::to_cbor(fromCase(testCase), bytes);
  return bytes;
}

} // namespace tosafuzz
