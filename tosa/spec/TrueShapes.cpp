// Follows the true shapes of a program's arguments through to every value.

#include "tosa/spec/TrueShapes.h"

#include "tosa/ops/Site.h"
#include "tosa/spec/Legality.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

namespace tosafuzz {
namespace {

llvm::Error errorFor(const Violation &violation) {
  return llvm::createStringError(toString(violation));
}

class ShapeFollower {
public:
  explicit ShapeFollower(const Program &program)
      : shapes(program.types.size()), program(program),
        values(program.types.size()) {
    for (const Variable &variable : program.variables)
      if (variable.initial)
        stored[variable.name] = variable.initial->shape();
  }

  llvm::Error follow(const Graph &graph) {
    for (const Node &node : graph.nodes) {
      Site site(program, node);
      for (ValueId id : node.operands)
        site.in.push_back({program.types[id].element, true, shapes[id],
                           values[id] ? &*values[id] : nullptr});
      site.check();
      if (site.violation)
        return errorFor(*site.violation);
      if (node.regions.empty())
        bindResults(site);
      else if (llvm::Error error = followRegions(site))
        return error;
      if (site.violation)
        return errorFor(*site.violation);
    }
    return llvm::Error::success();
  }

  std::vector<Shape> shapes;

private:
  void bindResults(Site &site) {
    const Node &node = site.node;
    llvm::StringRef name = node.attrs.text(Attr::Name);
    if (node.op == Op::VariableWrite)
      stored[name] = shapes[node.operands[0]];
    if (node.op == Op::VariableRead && stored.contains(name))
      site.result = stored[name];
    for (ValueId id : node.results) {
      site.errorIf(!site.result || llvm::is_contained(*site.result, kDynamic),
                   "operand.resolvable");
      shapes[id] = site.result.value_or(Shape());
      values[id] =
          isConstant(node.op) ? *node.attrs.tensor(Attr::Values) : site.value;
    }
  }

  bool sameShapes(llvm::ArrayRef<ValueId> a, llvm::ArrayRef<ValueId> b) const {
    return llvm::equal(
        a, b, [&](ValueId x, ValueId y) { return shapes[x] == shapes[y]; });
  }

  llvm::Error followRegions(Site &site) {
    const Node &node = site.node;
    llvm::ArrayRef<ValueId> inputs = node.operands;
    if (node.op == Op::CondIf)
      inputs = inputs.drop_front();
    for (const Graph &region : node.regions) {
      site.errorIf(region.arguments.size() != inputs.size(),
                   "region.arguments");
      if (site.violation)
        return llvm::Error::success();
      for (auto [argument, input] : llvm::zip(region.arguments, inputs)) {
        shapes[argument] = shapes[input];
        if (node.op == Op::Call)
          values[argument] = values[input];
      }
      if (llvm::Error error = follow(region))
        return error;
    }
    const ValueIds &first = node.regions.front().results;
    const ValueIds &outputs = node.regions.back().results;
    bool loops = node.op == Op::WhileLoop;
    site.errorIf(loops &&
                     (first.size() != 1 || elementCount(shapes[first[0]]) != 1),
                 "condition.size");
    site.errorIf(outputs.size() != node.results.size() ||
                     !sameShapes(outputs, loops ? inputs : first),
                 "region.results");
    for (auto [result, output] : llvm::zip(node.results, outputs))
      shapes[result] = shapes[output];
    return llvm::Error::success();
  }

  const Program &program;
  std::vector<std::optional<Tensor>> values;
  /// The shape of what each variable holds.
  llvm::StringMap<Shape> stored;
};

} // namespace

llvm::Expected<std::vector<Shape>>
trueShapes(const Program &program, llvm::ArrayRef<Shape> argumentShapes) {
  if (argumentShapes.size() != program.body.arguments.size())
    return errorFor({RuleName("input.type").rule, {}, "their number differs"});
  ShapeFollower follower(program);
  for (auto [id, shape] : llvm::zip(program.body.arguments, argumentShapes))
    follower.shapes[id] = shape;
  if (llvm::Error error = follower.follow(program.body))
    return error;
  return std::move(follower.shapes);
}

llvm::Error updateShapes(Program &program,
                         llvm::ArrayRef<Shape> argumentShapes) {
  llvm::Expected<std::vector<Shape>> shapes =
      trueShapes(program, argumentShapes);
  if (!shapes)
    return shapes.takeError();
  for (auto [type, shape] : llvm::zip(program.types, *shapes)) {
    if (!type.ranked)
      continue;
    for (auto [declared, size] : llvm::zip(type.shape, shape))
      if (declared == kDynamic)
        size = kDynamic;
    type.shape = shape;
  }
  return llvm::Error::success();
}

} // namespace tosafuzz
