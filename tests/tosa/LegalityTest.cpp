// Type rows, targets, hidden shapes, and safety on garbage.

#include "Sketch.h"
#include "support/Random.h"
#include "tests/helpers/Paths.h"
#include "tosa/spec/TrueShapes.h"

#include "llvm/ADT/StringExtras.h"

#include <map>
#include <set>

namespace tosafuzz::testing {
namespace {

/// A row as "OPERATOR first-operand weight result accumulator needs".
std::string rowKey(Op op, std::vector<std::string> types,
                   const std::vector<std::set<std::string>> &needs) {
  for (const std::set<std::string> &all : needs)
    types.push_back(llvm::join(all, "+"));
  return nameOf(op).str() + " " + llvm::join(types, " ");
}

std::multiset<std::string> ourRows() {
  std::multiset<std::string> rows;
  for (Op op : allOps())
    for (const Row &row : infoOf(op).rows) {
      if (row.isBeyondSpec())
        continue;
      std::vector<std::string> types;
      if (infoOf(op).regions == 0 && op != Op::ConstShape)
        for (Element element :
             {row.operands.empty() ? row.result
                                   : row.operands[op == Op::Select ? 1 : 0],
              infoOf(op).family == Family::Convolution ? row.operands[1]
                                                       : Element::Index,
              row.result, row.accumulator.value_or(Element::Index)})
          types.push_back(nameOf(element).str());
      std::vector<std::set<std::string>> needs;
      for (Features all : row.needs) {
        needs.emplace_back();
        for (Feature feature : allFeatures())
          if (Target{all}.lists(feature))
            needs.back().insert(nameOf(feature).str());
      }
      rows.insert(rowKey(op, types, needs));
    }
  return rows;
}

std::multiset<std::string> specifiedRows() {
  const std::map<std::string, std::string> renamed = {{"bool", "i1"},
                                                      {"fp8e4m3", "f8E4M3FN"},
                                                      {"fp8e5m2", "f8E5M2"},
                                                      {"fp16", "f16"},
                                                      {"fp32", "f32"}};
  std::multiset<std::string> rows;
  std::string table = contentsOf(sourcePath("tests/data/rows.tsv"));
  for (llvm::StringRef line :
       llvm::split(llvm::StringRef(table).trim(), '\n')) {
    auto [name, rest] = line.split('\t');
    auto [assignments, features] = rest.split('\t');
    if (name == "CUSTOM" || name == "VARIABLE")
      continue;
    Op op = parseOp(name.lower()).value();
    std::map<llvm::StringRef, std::string> given;
    for (llvm::StringRef assignment : llvm::split(assignments, ',')) {
      auto [key, value] = assignment.split('=');
      std::string element = value.split('_').first.str();
      given[key] = renamed.contains(element) ? renamed.at(element) : element;
    }
    auto first = [&](std::initializer_list<llvm::StringRef> keys) {
      for (llvm::StringRef key : keys)
        if (given.contains(key))
          return given[key];
      return std::string("index");
    };
    std::vector<std::string> types;
    if (!assignments.empty())
      types = {first({"in_t", "in_out_t", "out_t"}), first({"weight_t"}),
               first({"out_t", "in_out_t", "in_t"}),
               llvm::is_contained(infoOf(op).attrs, Attr::AccType)
                   ? first({"acc_t"})
                   : "index"};
    std::vector<std::set<std::string>> needs;
    for (llvm::StringRef all : llvm::split(features, '|')) {
      needs.emplace_back();
      for (llvm::StringRef feature : llvm::split(all, '+'))
        needs.back().insert((feature.starts_with("PRO") ? "pro_" : "") +
                            feature.drop_front(4).lower());
    }
    rows.insert(rowKey(op, types, needs));
  }
  return rows;
}

TEST(Rows, AreTheSpecifications) {
  std::multiset<std::string> ours = ourRows(), specified = specifiedRows();
  std::vector<std::string> differences;
  std::ranges::set_symmetric_difference(ours, specified,
                                        std::back_inserter(differences));
  EXPECT_EQ(llvm::join(differences, "\n"), "");
  // Of the 389, CUSTOM has no meaning, and VARIABLE's are VARIABLE_READ's.
  EXPECT_EQ(ours.size(), 385U);
}

TEST(Rows, EveryOperatorHasSomeAndNoneTwice) {
  for (Op op : allOps()) {
    const std::vector<Row> &rows = infoOf(op).rows;
    std::set<std::pair<std::string, llvm::SmallVector<Element, 5>>> distinct;
    for (const Row &row : rows)
      distinct.emplace(toString(op, row), row.operands);
    EXPECT_FALSE(rows.empty()) << nameOf(op).str();
    EXPECT_EQ(distinct.size(), rows.size()) << nameOf(op).str();
  }
}

TEST(Rules, NamesAreUnique) {
  for (const Rule *rule : allRules())
    EXPECT_EQ(findRule(rule->name), rule);
  EXPECT_EQ(findRule("no.such-rule"), nullptr);
}

std::string checkAdd(const char *a, const char *b, const char *result,
                     Target target = {}) {
  Sketch s{.target = target};
  s.add(Op::Add, result, {s.argument(a), s.argument(b)});
  return s.check();
}

TEST(Check, Types) {
  EXPECT_EQ(checkAdd("2xi32", "1xi32", "2xi32"), "conforming");
  EXPECT_EQ(checkAdd("i8", "i8", "i8"), "beyond");
  EXPECT_EQ(checkAdd("i32", "f32", "i32"), "type.row");
  Target integers{featuresOf({Feature::ProInt})};
  EXPECT_EQ(checkAdd("i32", "i32", "i32", integers), "conforming");
  EXPECT_EQ(checkAdd("f32", "f32", "f32", integers), "target.row");
}

TEST(Check, HiddenShapesDecideWhatTheyCan) {
  EXPECT_EQ(checkAdd("?xf32", "1xf32", "5xf32"), "beyond");
  EXPECT_EQ(checkAdd("?xf32", "3xf32", "5xf32"), "result.shape");
  EXPECT_EQ(checkAdd("*xf32", "1xf32", "5xf32"), "beyond");
  EXPECT_EQ(checkAdd("*xf32", "1xf32", "5x1xf32"), "result.rank");
  EXPECT_EQ(checkAdd("*xf32", "*xf32", "0xf32"), "size.positive");
}

TEST(Check, Levels) {
  auto same = [](const char *type, Level level) {
    return checkAdd(type, type, type, {.level = level});
  };
  EXPECT_EQ(same("1x1x1x1x1x1xf32", Level::EightK), "conforming");
  EXPECT_EQ(same("1x1x1x1x1x1x1xf32", Level::EightK), "level.rank");
  EXPECT_EQ(same("536870911xf32", Level::EightK), "conforming");
  EXPECT_EQ(same("536870912xf32", Level::EightK), "level.size");
  EXPECT_EQ(same("536870912xf32", Level::None), "conforming");
  EXPECT_EQ(same("4294967296x4294967296xf32", Level::None), "level.size");
  EXPECT_EQ(run(Op::Concat, "i8", std::vector(65, tensor("1xi8")), {axis(0)}),
            "level.list-size");
}

TEST(Check, ConstantOperands) {
  Sketch s;
  ValueId x = s.argument("1xi8");
  s.add(Op::Negate, "1xi8", {x, x, x});
  EXPECT_EQ(s.check(), "conforming");
  s.target.features &= ~featuresOf({Feature::Dynamic});
  EXPECT_EQ(s.check(), "operand.constant");
  Sketch shaped;
  shaped.add(Op::Tile, "?xi8",
             {shaped.argument("1xi8"), shaped.argument("1xindex")});
  EXPECT_EQ(shaped.check(), "operand.resolvable");
}

TEST(Check, ARequireIsNotIllegal) {
  Tensor one = tensor("1xi8", {1});
  Legality legality =
      checkProgram(sketch(Op::Mul, "i32", {one, one, one}).program);
  EXPECT_TRUE(legality.isLegal());
  EXPECT_EQ(toString(legality.unpredictable.at(0)),
            "mul breaks mul.shift: the shift is outside 0..63 for i32, or is "
            "not 0 for "
            "another type (operands 1xi8 [1], 1xi8 [1], 1xi8 [1])");
}

TEST(TrueShapes, FollowAnEditAndKeepHiddenSizesHidden) {
  Sketch s;
  ValueId x = s.argument("2x?xi8");
  ValueId y = s.add(Op::Transpose, "?x2xi8", {x}, {{Attr::Perms, Shape{1, 0}}});
  EXPECT_EQ(llvm::cantFail(trueShapes(s.program, Shape{4, 5}))[y],
            (Shape{5, 4}));
  llvm::cantFail(updateShapes(s.program, Shape{4, 5}));
  EXPECT_EQ(toString(s.program.types[y]), "tensor<?x4xi8>");
  EXPECT_NE(llvm::toString(updateShapes(s.program, Shape{4})).find("perms"),
            std::string::npos);
}

/// One operator with the element types of a row, and anything else at random.
Sketch garbage(Random &random) {
  auto number = [&]() -> int64_t {
    if (random.chance(0.95))
      return random.pick<int64_t>({0, 1, 1, 1, 1, 2, 2, 3});
    return random.pick<int64_t>({-1, -2, INT64_MIN, INT64_MAX, 1LL << 32});
  };
  auto numbers = [&](int64_t count) {
    Shape list(count);
    std::ranges::generate(list, number);
    return list;
  };
  Op op = random.pick(allOps());
  const OpInfo &info = infoOf(op);
  const Row &row = random.pick(info.rows);
  int64_t rank = random.between(0, 5);
  auto length = [&] {
    return random.pick<int64_t>({rank, rank, 2 * rank, 2, 4});
  };
  Sketch s{.target = {.level = Level::None}};
  ValueIds operands;
  for (size_t i = 0; i < row.operands.size() + random.chance(0.05); ++i) {
    Element element = i < row.operands.size() ? row.operands[i] : row.result;
    Role role = operandInfo(op, i).role;
    Shape shape = numbers(random.chance(0.8) ? rank : random.between(0, 3));
    if (role == Role::Data || random.chance(0.05)) {
      std::ranges::replace(shape, 0, 1);
      operands.push_back(s.input(Tensor::ofWords(element, shape, {0})));
    } else if (role == Role::Shape) {
      shape = numbers(length());
      operands.push_back(s.constant(shapeOf({shape.begin(), shape.end()})));
    } else {
      operands.push_back(s.constant(Tensor::ofWords(element, {1}, {0})));
    }
  }
  std::vector<Attribute> attributes;
  for (Attr attr : info.attrs) {
    const AttrValue choices[] = {
        random.chance(0.5),
        number(),
        numbers(attr == Attr::Stride || attr == Attr::Kernel ? 2 : length()),
        infoOf(attr).keywords.empty()
            ? "v"
            : random.pick(infoOf(attr).keywords).str(),
        row.accumulator.value_or(Element::F32),
        Tensor::ofWords(row.result, numbers(random.between(0, 1)), {0})};
    attributes.push_back(
        {attr, random.chance(0.98)
                   ? choices[static_cast<int>(infoOf(attr).kind)]
                   : random.pick(choices)});
  }
  s.add(op, "*x" + nameOf(row.result).str(), operands, attributes);
  s.program.body.nodes.back().regions.resize(info.regions);
  return s;
}

TEST(Check, GarbageIsRefusedOrEvaluatesToItsTrueShapes) {
  Random random(1);
  int evaluated = 0;
  for (int i = 0; i < 60000; ++i) {
    Sketch s = garbage(random);
    std::vector<Shape> arguments;
    arguments.reserve(s.inputs.size());
    for (const Tensor &input : s.inputs)
      arguments.push_back(input.shape());
    std::optional<std::vector<Shape>> shapes =
        llvm::expectedToOptional(trueShapes(s.program, arguments));
    if (!checkProgram(s.program, s.target).isLegal())
      continue;
    Evaluation evaluation = evaluate(s.program, s.inputs);
    if (evaluation.stop || evaluation.results.empty())
      continue;
    ++evaluated;
    ASSERT_TRUE(shapes) << i;
    ASSERT_EQ((*shapes)[s.program.body.results[0]],
              evaluation.results[0].shape());

    // Hiding sizes never makes a legal program illegal.
    for (ValueId id : s.program.body.arguments) {
      Type &declared = s.program.types[id];
      if (declared.element == Element::Index)
        continue;
      for (int64_t &size : declared.shape)
        size = random.chance(0.5) ? kDynamic : size;
      if (random.chance(0.2))
        declared = {declared.element, {}, false};
    }
    ASSERT_EQ(s.check(), "beyond") << i;
  }
  EXPECT_GT(evaluated, 10000);
}

} // namespace
} // namespace tosafuzz::testing
