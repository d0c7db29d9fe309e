#include "generators/mutate/Rebuild.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {

Replay::Replay(Builder &b, const Case &source)
    : b(b), source(source), copies(source.program.types.size()) {
  for (const Variable &variable : source.program.variables)
    variableNames[variable.name] = b.addVariable(variable);
  // Arguments that no node comes to use are dropped at the end.
  for (auto [id, input] :
       llvm::zip(source.program.body.arguments, source.inputs)) {
    ValueId copy = b.argument(input);
    const Type &type = source.program.types[id];
    if (type.element == input.element() && type.admits(input.shape()))
      b.program.types[copy] = {type.element, type.shape, type.ranked};
    copies[id] = copy;
  }
}

bool Replay::use(ValueIds &ids) {
  for (ValueId &id : ids) {
    if (!copies[id])
      return false;
    id = *copies[id];
  }
  return true;
}

/// Hidden sizes carry over. Quantized types do not, since new nodes would have
/// to match them.
void Replay::define(ValueIds &ids) {
  for (ValueId &id : ids) {
    const Type &type = source.program.types[id];
    copies[id] = b.program.addValue({type.element, type.shape, type.ranked});
    id = *copies[id];
  }
}

bool Replay::translate(Node &node) {
  if (!use(node.operands))
    return false;
  if (node.attrs.has(Attr::Name))
    node.attrs.set(Attr::Name,
                   variableNames.lookup(node.attrs.text(Attr::Name)));
  for (Graph &region : node.regions) {
    define(region.arguments);
    for (Node &inner : region.nodes)
      if (!translate(inner))
        return false;
    if (!use(region.results))
      return false;
  }
  define(node.results);
  return true;
}

void Replay::copy(size_t position) {
  const Node &original = source.program.body.nodes[position];
  bool copied = b.attempt([&]() -> MaybeValue {
                   Node node = original;
                   if (translate(node) && b.adopt(std::move(node)))
                     return 0;
                   return std::nullopt;
                 }).has_value();
  if (copied || regrow(position, original.op))
    return;
  MaybeValue input = inputOf(position);
  for (ValueId id : original.results)
    copies[id] = input;
}

void Replay::copyRange(size_t begin, size_t end) {
  for (size_t position = begin; position < end; ++position)
    copy(position);
}

MaybeValue Replay::inputOf(size_t position) {
  const Node &node = source.program.body.nodes[position];
  if (node.operands.empty())
    return std::nullopt;
  bool hasCondition = node.op == Op::Select || node.op == Op::CondIf;
  MaybeValue input =
      copies[hasCondition ? node.operands.back() : node.operands.front()];
  return input && b.element(*input) != Element::Index ? input : std::nullopt;
}

bool Replay::regrow(size_t position, Op op) {
  MaybeValue input = inputOf(position);
  if (!input || infoOf(op).family == Family::Shape)
    return false;
  MaybeValue result = grow(b, {op, input});
  if (!result)
    return false;
  for (ValueId id : source.program.body.nodes[position].results)
    copies[id] = result;
  return true;
}

ValueIds Replay::results() {
  ValueIds ids;
  for (ValueId id : source.program.body.results)
    if (copies[id] && !llvm::is_contained(ids, *copies[id]))
      ids.push_back(*copies[id]);
  return ids;
}

} // namespace tosafuzz
