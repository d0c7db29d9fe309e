#include "reports/render/Reasoning.h"

#include "tosa/eval/Evaluator.h"
#include "tosa/spec/Legality.h"
#include "tosa/spec/Rules.h"
#include "tosa/spec/Sections.h"
#include "triage/Cause.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

namespace tosafuzz {

/// "TOSA 1.0.2, section 2.5.14 MUL", for the guilty operator or else for all.
static std::string citationOf(const Finding &finding) {
  if (finding.reduced.target.version != kSpec1_0)
    return "the draft of TOSA 1.1 of August 2026";
  std::vector<std::string> names = finding.ops;
  if (!finding.isOfBackEnd && (llvm::is_contained(names, finding.blame.op) ||
                               finding.failure.kind == Kind::AcceptsInvalid))
    names = {finding.blame.op};
  std::vector<std::string> sections;
  for (const std::string &name : names)
    if (std::optional<Op> op = parseOp(name))
      if (std::string section = sectionOf(*op);
          !section.empty() && !llvm::is_contained(sections, section))
        sections.push_back(section);
  if (sections.empty())
    return "TOSA 1.0.2";
  return (sections.size() == 1 ? "TOSA 1.0.2, section "
                               : "TOSA 1.0.2, sections ") +
         llvm::join(sections, " and ");
}

static std::string ruleOfValues(const Finding &finding) {
  const Failure &failure = finding.failure;
  std::string cited = citationOf(finding);
  if (failure.symptom == Symptom::Undefined)
    return "By " + cited +
           ", the result is defined for these inputs, so the "
           "compiled code must have no undefined behaviour.";
  if (failure.symptom == Symptom::Shape)
    return "By " + cited + ", the result's shape follows from the operands'.";
  const Program &program = finding.reduced.program;
  bool isExact = llvm::none_of(failure.wrong, [&](const WrongResult &wrong) {
    return wrong.result < program.body.results.size() &&
           isFloat(program.types[program.body.results[wrong.result]].element);
  });
  std::string rule = isExact ? "Integer and boolean results must be exactly "
                               "those of the pseudocode in " +
                                   cited + "."
                             : "The Precision Requirements of " + cited +
                                   " allow only the expected values.";
  return failure.beyondSpec ? rule + " The same pseudocode is applied here to "
                                     "what only the dialect has."
                            : rule;
}

/// " (pro_fp)": one set of profiles and extensions that has the row.
static std::string needsOf(const Row &row, SpecVersion version) {
  std::vector<llvm::StringRef> names;
  for (Features needs : row.needsIn(version).take_front(1))
    for (Feature feature : allFeatures())
      if ((needs & featuresOf({feature})) != 0)
        names.push_back(nameOf(feature));
  return names.empty() ? "" : " (" + llvm::join(names, " and ") + ")";
}

/// Where the types are what is in dispute, the rows that allow them.
static std::string rowsOf(const Finding &finding) {
  const Failure &failure = finding.failure;
  if (failure.kind != Kind::RejectsValid &&
      failure.kind != Kind::LoweringMissing &&
      failure.symptom.sort != Symptom::NoLongerConforming)
    return "";
  const Program &program = finding.reduced.program;
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>
      rows;
  for (const Node &node : program.body.nodes)
    if (const Row *row = rowOf(program, node); row && !isConstant(node.op) &&
                                               node.regions.empty() &&
                                               !node.results.empty())
      rows.insert(nameOf(node.op).str() + " " + toString(node.op, *row) +
                  needsOf(*row, finding.reduced.target.version));
  return rows.empty() ? ""
                      : " Its Supported Data Types have the row " +
                            llvm::join(rows, ", and ") + ".";
}

static int64_t nestingOf(const Graph &graph) {
  int64_t depth = 0;
  for (const Node &node : graph.nodes)
    for (const Graph &region : node.regions)
      depth = std::max(depth, 1 + nestingOf(region));
  return depth;
}

/// What a reader might take for a fault of the program, and why it is none.
static std::string allowancesOf(const Finding &finding) {
  const Program &program = finding.reduced.program;
  std::vector<const Node *> definedBy = definitions(program);
  std::vector<std::string> computed;
  walk(program.body, [&](const Node &node) {
    for (auto [index, id] : llvm::enumerate(node.operands))
      if (const OperandInfo &info = operandInfo(node.op, index);
          info.role != Role::Data && node.regions.empty() &&
          program.types[id].element != Element::Index &&
          !(definedBy[id] && isConstant(definedBy[id]->op)))
        computed.push_back(nameOf(node.op).str() + "'s " + info.name.str());
  });
  std::string text;
  if (!computed.empty())
    text = " With EXT-DYNAMIC, " + llvm::join(computed, " and ") +
           " need not be constant, and here is not.";
  if (int64_t depth = nestingOf(program.body); depth > 1)
    text += " The outermost control flow is at nesting depth 0, so the "
            "innermost here is at depth " +
            std::to_string(depth - 1) + ".";
  return text;
}

std::string ruleOf(const Finding &finding) {
  const Failure &failure = finding.failure;
  std::string cited = citationOf(finding);
  if (const Rule *rule = findRule(failure.rule))
    return ("By " + cited + ", " + rule->text + " (" + rule->name + ").").str();
  Legality legality =
      checkProgram(finding.reduced.program, finding.reduced.target);
  if (!legality.isLegal())
    return "By " + cited +
           ", the program is illegal, so it should get a diagnostic: " +
           toString(legality.violations.front()) + ".";
  if (isBelowTosa(finding))
    return failure.kind == Kind::Miscompile
               ? "The pass must keep the meaning of its input, which gives the "
                 "expected results and has no undefined behaviour."
               : "The pass's input verifies, so it must give valid IR or fail "
                 "with a diagnostic.";
  if (failure.kind == Kind::Miscompile)
    return ruleOfValues(finding);
  if (legality.conformance == Conformance::BeyondSpec)
    return failure.kind == Kind::RejectsValid || failure.step == Stage::Verify
               ? "The operators' declarations in TosaOps.td allow it."
               : "The program verifies, so a pass must handle it or decline "
                 "it cleanly.";
  return "The program breaks no ERROR_IF or LEVEL_CHECK of " + cited + "." +
         rowsOf(finding) + allowancesOf(finding);
}

static std::string textOf(const Allowed &value) {
  constexpr int64_t kMaxShown = 8;
  std::vector<std::string> parts;
  for (int64_t i = 0; i < std::min(value.size(), kMaxShown); ++i)
    parts.push_back(value.describe(i));
  if (value.size() > kMaxShown)
    parts.emplace_back("...");
  return value.size() == 1 ? parts.front()
                           : "[" + llvm::join(parts, ", ") + "]";
}

std::vector<std::string> workedValues(const Finding &finding) {
  constexpr size_t kMaxOperators = 6;
  const Case &testCase = finding.reduced;
  const Program &program = testCase.program;
  std::vector<std::string> lines;
  if (finding.failure.kind == Kind::ShapeInference)
    for (auto [index, input] : llvm::enumerate(testCase.inputs))
      lines.push_back("%arg" + std::to_string(index) + " is a " +
                      toString(input.type()) + " at run time");
  // A rewrite that breaks a rule has lost the program's results too.
  bool isAboutResults = finding.failure.kind == Kind::Miscompile ||
                        (finding.failure.kind == Kind::InvalidIR &&
                         !finding.failure.rule.empty());
  if (!isAboutResults ||
      testCase.inputs.size() != program.body.arguments.size())
    return lines;
  Evaluator evaluator(program, {});
  for (auto [index, input] : llvm::enumerate(testCase.inputs)) {
    evaluator.bind(program.body.arguments[index], Allowed(input));
    lines.push_back("%arg" + std::to_string(index) + " = " +
                    textOf(Allowed(input)) + " : " + toString(input.type()));
  }
  for (const Node &node : program.body.nodes) {
    if (operatorCount(program) > kMaxOperators || evaluator.step(node))
      break;
    if (isConstant(node.op) || node.results.empty())
      continue;
    std::vector<std::string> operands;
    for (auto [index, id] : llvm::enumerate(node.operands)) {
      const OperandInfo &info = operandInfo(node.op, index);
      operands.push_back(
          (info.role == Role::Data ? "" : info.name.str() + "=") +
          textOf(evaluator[id]));
    }
    lines.push_back(nameOf(node.op).str() + "(" + llvm::join(operands, ", ") +
                    ") = " + textOf(evaluator[node.results[0]]));
  }
  return lines;
}

} // namespace tosafuzz
