#include "tosa/io/TargetFile.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {
namespace {

constexpr llvm::StringLiteral kMeasuresOfAll[] = {
    measure::kRank, measure::kSize, measure::kElements, measure::kBatch,
    measure::kChannels};

using enum Departure::Kind;
constexpr Departure::Kind kDepartureKinds[] = {
    HiddenSize, HiddenRank,   QuantizedType, Encoding,   ElementType, TypeRow,
    Operator,   OtherDialect, InferredSize,  ValueRange, OuterValue};

/// A value of the file, with its place for an error.
struct Place {
  const Json &json;
  std::string path;

  [[noreturn]] void refuse(const llvm::Twine &why) const {
    throw std::invalid_argument((path.empty() ? "" : path + ": ") + why.str());
  }
  Place at(const std::string &key) const {
    return {json.at(key), path.empty() ? key : path + "." + key};
  }
  bool has(const std::string &key) const { return json.contains(key); }

  std::vector<Place> items() const {
    if (!json.is_array())
      refuse("it must be a list");
    std::vector<Place> places;
    places.reserve(json.size());
    for (const Json &item : json)
      places.push_back(
          {item, path + "[" + std::to_string(places.size()) + "]"});
    return places;
  }
  std::string text() const {
    if (!json.is_string())
      refuse("it must be a string");
    return json;
  }
  int64_t number() const {
    if (!json.is_number_integer() || json > INT64_MAX)
      refuse("it must be a whole number");
    return json;
  }

  /// Refuses an object with any other field.
  void allowFields(llvm::ArrayRef<llvm::StringRef> names) const {
    if (!json.is_object())
      refuse("it must be an object");
    for (const auto &[key, value] : json.items())
      if (!llvm::is_contained(names, key))
        at(key).refuse("there is no such field; there are " +
                       llvm::join(names, ", "));
  }

  /// The one of `choices` that `spell` gives this text for.
  template <typename Range, typename Spell>
  auto oneOf(const Range &choices, Spell spell) const {
    std::vector<std::string> names;
    for (const auto &choice : choices)
      if (names.emplace_back(spell(choice)) == text())
        return choice;
    refuse("'" + text() + "' is none of: " + llvm::join(names, "; "));
  }
  template <typename Range>
  auto oneOf(const Range &choices) const {
    return oneOf(choices, [](auto choice) { return nameOf(choice); });
  }
};

/// A number is the most, a pair both ends, and a flag the only value.
Bounds boundsAt(const Place &place) {
  if (place.json.is_boolean())
    return place.json == true ? Bounds{1, 1} : Bounds{0, 0};
  if (place.json.is_number())
    return {.high = place.number()};
  if (!place.json.is_array() || place.json.size() != 2)
    place.refuse("it must be the most, or [least, most]");
  std::vector<Place> ends = place.items();
  if (ends[0].number() > ends[1].number())
    place.refuse("the least is more than the most");
  return {ends[0].number(), ends[1].number()};
}

Op opNamed(const Place &place, const std::string &name) {
  std::optional<Op> op = parseOp(name);
  if (!op)
    place.refuse("there is no operator '" + name + "'");
  return *op;
}

Target targetAt(const Place &file) {
  Target target;
  if (file.has("spec"))
    target.version = file.at("spec").oneOf(allSpecVersions());
  if (file.has("level"))
    target.level =
        file.at("level").oneOf(std::array{Level::EightK, Level::None});
  target.features = 0;
  for (bool profiles : {true, false}) {
    std::vector<Feature> choices;
    for (Feature feature : allFeatures())
      if (isProfile(feature) == profiles &&
          (featuresIn(target.version) & featuresOf({feature})) != 0)
        choices.push_back(feature);
    if (const char *key = profiles ? "profiles" : "extensions"; file.has(key))
      for (const Place &item : file.at(key).items())
        target.features |= featuresOf({item.oneOf(choices)});
    else if (profiles)
      target.features |= featuresOf({Feature::ProInt, Feature::ProFp});
  }
  return target;
}

class TargetReader {
public:
  explicit TargetReader(const Json &json) : file{json, ""} {}

  Restrictions read() {
    std::vector<llvm::StringRef> fields{
        "$schema", "version", "name",    "spec",      "profiles", "extensions",
        "level",   "types",   "dialect", "operators", "without",  "except"};
    llvm::append_range(fields, kMeasuresOfAll);
    if (file.json.is_object() && file.has("version") &&
        file.at("version").number() > kTargetFormatVersion)
      file.at("version").refuse("it needs a newer tosafuzz");
    file.allowFields(fields);
    if (!file.has("version") || file.at("version").number() < 1)
      file.refuse("it must have \"version\": 1");
    result.name = file.has("name") ? file.at("name").text() : "";
    result.target = targetAt(file);
    if (file.has("types"))
      for (const Place &item : file.at("types").items())
        types.push_back(item.oneOf(allElements()));
    if (file.has("dialect"))
      for (const Place &item : file.at("dialect").items())
        result.departures.push_back(item.oneOf(kDepartureKinds));
    for (llvm::StringRef name : kMeasuresOfAll)
      if (file.has(name.str()))
        forAll.bounds[name.str()] = boundsAt(file.at(name.str()));
    readOperators();
    return std::move(result);
  }

private:
  void readOperators() {
    if (!file.has("operators")) {
      for (Op op : allOps())
        if (OperatorLimits limits = usualLimits(op); !limits.rows.empty())
          result.operators[op] = std::move(limits);
    } else if (Place operators = file.at("operators");
               operators.json.is_object()) {
      readLimits(operators);
    } else {
      for (const Place &item : operators.items())
        add(item, opNamed(item, item.text()));
    }
    if (file.has("except"))
      readLimits(file.at("except"));
    if (file.has("without"))
      for (const Place &item : file.at("without").items())
        result.operators.erase(opNamed(item, item.text()));
    if (llvm::all_of(llvm::make_first_range(result.operators), isConstant))
      file.refuse("it leaves no operator");
    for (Op op : {Op::Const, Op::ConstShape})
      result.operators.try_emplace(op, usualLimits(op));
  }

  bool takes(Op op, const Row &row) const {
    auto hasType = [&](Element type) {
      return types.empty() || type == Element::Index ||
             llvm::is_contained(types, type);
    };
    bool fits = infoOf(op).regions != 0 || hasType(row.result);
    for (auto [index, type] : llvm::enumerate(row.operands))
      fits &= operandInfo(op, index).role != Role::Data || hasType(type);
    SpecVersion version = result.target.version;
    if (!row.isBeyondSpec(version))
      return fits && row.isIn(result.target);
    return fits && row.existsIn(version) &&
           llvm::is_contained(result.departures,
                              infoOf(op).family == Family::Foreign
                                  ? OtherDialect
                              : isBeyondSpec(op, version) ? Operator
                                                          : TypeRow);
  }

  OperatorLimits usualLimits(Op op) const {
    OperatorLimits limits = forAll;
    for (const Row &row : infoOf(op).rows)
      if (takes(op, row))
        limits.rows.push_back(&row);
    return limits;
  }

  OperatorLimits &add(const Place &place, Op op) {
    OperatorLimits &limits =
        result.operators.try_emplace(op, usualLimits(op)).first->second;
    if (limits.rows.empty())
      place.refuse(nameOf(op) +
                   " has no row in these profiles, extensions and types");
    return limits;
  }

  void readLimits(const Place &operators) {
    if (!operators.json.is_object())
      operators.refuse("it must be an object");
    for (const auto &[name, value] : operators.json.items()) {
      Place place = operators.at(name);
      Op op = opNamed(place, name);
      readOperator(place, op, add(place, op));
    }
  }

  static void readOperator(const Place &place, Op op, OperatorLimits &limits) {
    std::vector<llvm::StringRef> fields = measuresOf(op);
    fields.insert(fields.begin(), {"rows", "constant"});
    for (Attr attr : infoOf(op).attrs)
      if (!infoOf(attr).keywords.empty())
        fields.push_back(nameOf(attr));
    place.allowFields(fields);
    for (const auto &[key, value] : place.json.items()) {
      Place field = place.at(key);
      std::optional<Attr> attr = parseAttr(key);
      if (key == "rows") {
        std::vector<const Row *> all = std::exchange(limits.rows, {});
        for (const Place &item : field.items())
          limits.rows.push_back(item.oneOf(
              all, [&](const Row *row) { return toString(op, *row); }));
        if (limits.rows.empty())
          field.refuse("it leaves no row");
      } else if (key == "constant") {
        for (const Place &item : field.items())
          limits.constants.emplace_back(
              item.oneOf(infoOf(op).operands, std::mem_fn(&OperandInfo::name))
                  .name);
      } else if (attr && !infoOf(*attr).keywords.empty()) {
        std::vector<std::string> &keywords = limits.keywords[*attr];
        for (const Place &item : field.items())
          keywords.emplace_back(
              item.oneOf(infoOf(*attr).keywords, std::identity()));
      } else {
        limits.bounds[key] = boundsAt(field);
      }
    }
  }

  Place file;
  std::vector<Element> types;
  OperatorLimits forAll;
  Restrictions result;
};

Json toJson(Op op, const OperatorLimits &limits) {
  Json json = {{"rows", Json::array()}};
  for (const Row *row : limits.rows)
    json["rows"].push_back(toString(op, *row));
  if (!limits.constants.empty())
    json["constant"] = limits.constants;
  for (const auto &[name, bounds] : limits.bounds)
    json[name] = bounds.low == Bounds().low
                     ? Json(bounds.high)
                     : Json::array({bounds.low, bounds.high});
  for (const auto &[attr, keywords] : limits.keywords)
    json[nameOf(attr).str()] = keywords;
  return json;
}

} // namespace

llvm::Expected<Restrictions> parseTarget(llvm::StringRef text) {
  Restrictions restrictions;
  if (llvm::Error error = readJson(
          text, [&](Json &json) { restrictions = TargetReader(json).read(); }))
    return error;
  return restrictions;
}

Restrictions restrictionsOf(const Target &target) {
  Json json = toJson(Restrictions{.target = target});
  return TargetReader(json).read();
}

Json toJson(const Restrictions &restrictions) {
  const Target &target = restrictions.target;
  Json json = {
      {"version", kTargetFormatVersion}, {"name", restrictions.name},
      {"spec", nameOf(target.version)},  {"level", nameOf(target.level).str()},
      {"profiles", Json::array()},       {"extensions", Json::array()}};
  for (Feature feature : allFeatures())
    if (target.lists(feature))
      json[isProfile(feature) ? "profiles" : "extensions"].push_back(
          nameOf(feature).str());
  for (Departure::Kind kind : restrictions.departures)
    json["dialect"].push_back(nameOf(kind).str());
  for (const auto &[op, limits] : restrictions.operators)
    if (!limits.rows.empty())
      json["operators"][nameOf(op).str()] = toJson(op, limits);
  return json;
}

} // namespace tosafuzz
