#include "tosa/ir/SideBySide.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {

static void shiftValues(Graph &graph, ValueId by) {
  for (ValueId &id : llvm::concat<ValueId>(graph.arguments, graph.results))
    id += by;
  for (Node &node : graph.nodes) {
    for (ValueId &id : llvm::concat<ValueId>(node.operands, node.results))
      id += by;
    for (Graph &region : node.regions)
      shiftValues(region, by);
  }
}

void addBeside(Program &whole, Program part) {
  shiftValues(part.body, whole.types.size());
  llvm::append_range(whole.types, part.types);
  llvm::append_range(whole.body.arguments, part.body.arguments);
  llvm::append_range(whole.body.nodes, part.body.nodes);
  llvm::append_range(whole.body.results, part.body.results);
}

} // namespace tosafuzz
