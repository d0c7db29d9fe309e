// Chooses where a fault goes, and which of several to keep.

#include "generators/faults/Faults.h"

#include "generators/faults/Draft.h"
#include "generators/faults/FaultSite.h"
#include "tosa/spec/Legality.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {
namespace {

/// Most changes break one of a few common rules. Of this many changes to one
/// node, one is kept such that each rule among them has the same chance.
constexpr int kCandidates = 16;

/// The nodes in order, each before those of its regions. Other dialects' are
/// left out.
void listSites(Program &program, Graph &graph, std::vector<FaultSite> &sites) {
  for (auto [position, node] : llvm::enumerate(graph.nodes)) {
    if (infoOf(node.op).family == Family::Foreign)
      continue;
    sites.emplace_back(program, graph, position);
    for (Graph &region : node.regions)
      listSites(program, region, sites);
  }
}

std::vector<FaultSite> sitesOf(Program &program) {
  std::vector<FaultSite> sites;
  listSites(program, program.body, sites);
  return sites;
}

/// A node's chance grows with the number of things about it that can be wrong.
size_t pickSite(llvm::ArrayRef<FaultSite> sites, Random &random) {
  std::vector<size_t> tickets;
  for (auto [index, site] : llvm::enumerate(sites)) {
    const Node &node = site.node();
    size_t things = node.operands.size() + node.attrs.entries.size() +
                    4 * node.regions.size();
    tickets.insert(tickets.end(), isConstant(node.op) ? 1 : 8 * things, index);
  }
  return tickets.empty() ? 0 : random.pick(tickets);
}

std::optional<Program> perturb(Program program, const Target &target,
                               Random &random) {
  std::vector<FaultSite> sites = sitesOf(program);
  if (sites.empty())
    return std::nullopt;
  size_t index = pickSite(sites, random);
  // A fault that stands alone is the cheapest to make and to judge.
  bool isolated = random.chance(0.7);
  if (isolated)
    program = isolateNode(program, sites[index].node());

  llvm::SmallMapVector<const Rule *, Program, 8> byRule;
  for (int i = 0; i < (isolated ? kCandidates : 1); ++i) {
    Program changed = program;
    FaultSite site = isolated ? FaultSite(changed, changed.body,
                                          changed.body.nodes.size() - 1)
                              : sitesOf(changed)[index];
    if (!changeOneThing(site, random))
      continue;
    Legality legality = checkProgram(changed, target);
    byRule.try_emplace(legality.isLegal() ? nullptr
                                          : legality.violations.front().rule,
                       std::move(changed));
  }
  if (byRule.empty())
    return std::nullopt;
  return std::move(random.pick(byRule).second);
}

} // namespace

std::optional<Case> smallestCase(const GeneratorOptions &options,
                                 Random &random) {
  std::vector<Op> tickets;
  for (Op op : options.ops.empty() ? allOps() : llvm::ArrayRef(options.ops)) {
    const OpInfo &info = infoOf(op);
    size_t things = info.operands.size() + info.attrs.size();
    if (info.regions == 0 && !rowsFor(op, options).empty())
      tickets.insert(tickets.end(), things * things, op);
  }
  if (tickets.empty())
    return std::nullopt;
  Op op = random.pick(tickets);
  Family family = infoOf(op).family;
  bool needsAxis = family == Family::Reduction || family == Family::Layout;
  size_t rank = fixedRank(op).value_or(random.between(needsAxis ? 1 : 0, 2));
  Case smallest{
      toProgram(smallestDraft(op, *random.pick(rowsFor(op, options)), rank))};
  // Some rules apply only under a flag.
  for (Attr key : infoOf(op).attrs) {
    if (infoOf(key).kind != AttrKind::Flag || random.chance(0.5))
      continue;
    Program flagged = smallest.program;
    flagged.body.nodes.back().attrs.set(key, true);
    if (checkProgram(flagged, options.target).isLegal())
      smallest.program = std::move(flagged);
  }
  smallest.oracle = Oracle::Verifier;
  smallest.target = options.target;
  return smallest;
}

Case injectFault(const Case &legal, Random &random) {
  Case faulty = legal;
  bool onlyTarget = random.chance(0.12);
  if (onlyTarget || random.chance(0.05))
    faulty.target = edgeTarget(legal.program, legal.target, random);
  if (onlyTarget)
    return faulty;
  if (std::optional<Program> program =
          perturb(legal.program, legal.target, random)) {
    faulty.program = std::move(*program);
    renumber(faulty.program);
    faulty.inputs.clear();
  }
  return faulty;
}

} // namespace tosafuzz
