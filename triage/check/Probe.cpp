#include "triage/check/Probe.h"

#include "generators/Suite.h"
#include "support/process/Usage.h"
#include "tosa/io/TargetFile.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

namespace tosafuzz {
namespace {

/// A row may be refused for its sizes or attributes, so it gets several tries.
constexpr int kRounds = 12;
constexpr int kTriesOfOperatorPerRound = 8;

/// The tightest limits that would let through the nodes that were added.
struct Hull {
  OperatorLimits limits;
  bool isEmpty = true;

  void add(const Program &program, const Node &node) {
    std::vector<const Node *> definedBy = definitions(program);
    forEachMeasure(
        program, node, [&](ValueId id) { return definedBy[id]; },
        [&](llvm::StringRef name, int64_t value) {
          Bounds &bounds =
              limits.bounds.try_emplace(name.str(), value, value).first->second;
          bounds = {std::min(bounds.low, value), std::max(bounds.high, value)};
        });
    for (Attr attr : infoOf(node.op).attrs)
      if (std::string keyword = node.attrs.text(attr).str();
          !infoOf(attr).keywords.empty() &&
          !llvm::is_contained(limits.keywords[attr], keyword))
        limits.keywords[attr].push_back(keyword);
    if (std::exchange(isEmpty, false))
      for (const OperandInfo &operand : infoOf(node.op).operands)
        limits.constants.emplace_back(operand.name);
    for (auto [index, id] : llvm::enumerate(node.operands))
      if (!definedBy[id])
        llvm::erase(limits.constants, operandInfo(node.op, index).name);
    if (const Row *row = rowOf(program, node);
        !llvm::is_contained(limits.rows, row))
      limits.rows.push_back(row);
  }
};

/// `chosen` with one more of the hull's limits, in each possible way.
std::vector<OperatorLimits> withOneMore(const OperatorLimits &chosen,
                                        const OperatorLimits &hull) {
  std::vector<OperatorLimits> all;
  for (const std::string &name : hull.constants)
    all.emplace_back(chosen).constants.push_back(name);
  for (const auto &[attr, keywords] : hull.keywords)
    all.emplace_back(chosen).keywords[attr] = keywords;
  for (const auto &[name, bounds] : hull.bounds)
    all.emplace_back(chosen).bounds[name].high = bounds.high;
  for (const auto &[name, bounds] : hull.bounds)
    all.emplace_back(chosen).bounds[name] = bounds;
  return all;
}

/// Adds the limit that explains the most refusals, until none explains any.
OperatorLimits neededLimits(Op op, const OperatorLimits &hull,
                            std::vector<Program> refused) {
  auto isOutside = [op](const OperatorLimits &limits, const Program &program) {
    std::vector<const Node *> definedBy = definitions(program);
    return !whyOutside({.operators = {{op, limits}}}, program,
                       program.body.nodes.back(),
                       [&](ValueId id) { return definedBy[id]; })
                .empty();
  };
  OperatorLimits chosen{.rows = hull.rows};
  for (;;) {
    std::erase_if(refused, std::bind_front(isOutside, chosen));
    std::ptrdiff_t most = 0;
    for (OperatorLimits &limits : withOneMore(OperatorLimits(chosen), hull))
      if (auto count =
              llvm::count_if(refused, std::bind_front(isOutside, limits));
          count > most) {
        most = count;
        chosen = std::move(limits);
      }
    if (most == 0)
      return chosen;
  }
}

} // namespace

Restrictions probeTarget(Compiler &compiler, const Target &target,
                         double seconds, uint64_t seed) {
  Random random(seed);
  GeneratorOptions options{
      .target = target,
      .restrictions = std::make_shared<Restrictions>(restrictionsOf(target))};
  std::map<Op, Hull> taken;
  std::map<Op, std::vector<Program>> refused;
  double deadline = wallSeconds() + seconds;
  // Gives the operator if the back end took it.
  auto attempt = [&](size_t index, SizeClass sizes) -> std::optional<Op> {
    options.sizes = sizes;
    std::optional<Case> testCase =
        wallSeconds() < deadline ? singleOperatorCase(index, options, random)
                                 : std::nullopt;
    if (!testCase || testCase->program.body.nodes.empty())
      return std::nullopt;
    const Program &program = testCase->program;
    const Node &node = program.body.nodes.back();
    if (operatorCount(program) != 1 || isConstant(node.op))
      return std::nullopt;
    Status status = compiler
                        .run({.program = program,
                              .inputs = testCase->inputs,
                              .finish = Finish::Execute})
                        .status;
    if (status == Status::Done) {
      taken[node.op].add(program, node);
      return node.op;
    }
    refused[node.op].push_back(program);
    return std::nullopt;
  };

  std::vector<size_t> open(sweepLength(options));
  std::iota(open.begin(), open.end(), 0);
  std::map<Op, std::vector<size_t>> working;
  for (int round = 0; round < kRounds; ++round) {
    std::erase_if(open, [&](size_t index) {
      std::optional<Op> op = attempt(index, SizeClass::Tiny);
      if (op)
        working[*op].push_back(index);
      return op.has_value();
    });
    for (const auto &[op, indices] : working)
      for (int tries = 0; tries < kTriesOfOperatorPerRound; ++tries)
        attempt(random.pick(indices),
                tries % 2 == 0 ? SizeClass::Tiny : SizeClass::Tile);
  }
  Restrictions draft{compiler.id(), target};
  for (const auto &[op, hull] : taken)
    draft.operators[op] = neededLimits(op, hull.limits, std::move(refused[op]));
  return draft;
}

} // namespace tosafuzz
