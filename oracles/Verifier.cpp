#include "oracles/Verifier.h"

#include "oracles/Outcomes.h"
#include "tosa/Check.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {
namespace {

/// Larger operands are not worth making up values for.
constexpr int64_t kMaxProbedElements = 1 << 20;

enum class Probe : uint8_t { Zeros, Ones, Positions };

Tensor probeValues(const Type &type, Probe probe) {
  Shape shape = type.shape;
  if (isFloat(type.element))
    return Tensor::ofFloats(type.element, shape,
                            probe == Probe::Zeros ? 0.0 : 1.0);
  std::vector<int64_t> values{probe == Probe::Ones};
  if (probe == Probe::Positions && !shape.empty()) {
    values.resize(elementCount(shape));
    for (auto [index, value] : llvm::enumerate(values))
      value = static_cast<int64_t>(index) % shape.back();
  }
  return Tensor::ofInts(type.element, shape, std::move(values));
}

/// The REQUIRE that a node breaks with its constants and shapes, whichever of
/// several harmless values its other operands take.
std::optional<Stop> unavoidableStop(const Program &program, const Node &node,
                                    llvm::ArrayRef<const Node *> defined) {
  auto valuesOf = [&](ValueId id) {
    return defined[id] && isConstant(defined[id]->op)
               ? defined[id]->attrs.tensor(Attr::Values)
               : nullptr;
  };
  for (ValueId id : llvm::concat<const ValueId>(node.operands, node.results)) {
    const Type &type = program.types[id];
    if (!type.isStatic() || elementCount(type.shape) > kMaxProbedElements)
      return std::nullopt;
  }
  std::optional<Stop> stop;
  for (Probe probe : {Probe::Zeros, Probe::Ones, Probe::Positions}) {
    Evaluator evaluator(program, {.nominal = true});
    for (ValueId id : node.operands)
      evaluator.bind(id, Allowed(valuesOf(id)
                                     ? *valuesOf(id)
                                     : probeValues(program.types[id], probe)));
    stop = evaluator.step(node);
    if (!stop || stop->cause != Stop::Cause::Unpredictable)
      return std::nullopt;
  }
  return stop;
}

/// Whether a read or a write disagrees with its variable's declaration.
bool misusesVariable(const Program &program, const Node &node) {
  const Type &type =
      program.types[node.op == Op::VariableRead ? node.results.front()
                                                : node.operands.front()];
  return llvm::none_of(program.variables, [&](const Variable &variable) {
    return variable.name == node.attrs.text(Attr::Name) &&
           variable.type.element == type.element &&
           (!variable.type.isStatic() || type.admits(variable.type.shape));
  });
}

/// Why an operator of the given name can never run predictably, if so. The
/// specification lets a compiler refuse such a program.
std::optional<std::string> whyDoomed(const Program &program,
                                     std::optional<Op> op) {
  std::vector<const Node *> defined = definitions(program);
  std::optional<std::string> reason;
  walk(program.body, [&](const Node &node) {
    if (reason || (op && node.op != *op) || !node.regions.empty())
      return;
    if (infoOf(node.op).family == Family::Variable) {
      if (misusesVariable(program, node))
        reason = nameOf(node.op).str() + " does not match a declared variable";
    } else if (std::optional<Stop> stop =
                   unavoidableStop(program, node, defined)) {
      reason = stop->message;
    }
  });
  return reason;
}

/// Whether the types around a violation tell a compiler all that it needs.
bool isVisible(const Program &program, const Violation &violation) {
  if (violation.rule->kind == RuleKind::Type)
    return true;
  bool visible = true;
  walk(program.body, [&](const Node &node) {
    if (node.op == violation.op)
      for (ValueId id :
           llvm::concat<const ValueId>(node.operands, node.results))
        visible &= program.types[id].isStatic();
  });
  return visible;
}

void settleIllegal(Outcome &outcome, const Program &program,
                   llvm::ArrayRef<Violation> violations,
                   const Compilation &compilation) {
  outcome.refused = compilation.status != Status::Done;
  if (outcome.refused) {
    decline(outcome, Verdict::Invalid, toString(violations.front()));
    return;
  }
  const Violation *violation = llvm::find_if(
      violations, [&](const Violation &v) { return isVisible(program, v); });
  if (violation == violations.end()) {
    outcome.brokenRule.clear();
    decline(outcome, Verdict::Unsupported,
            "hidden sizes may keep the compiler from seeing that " +
                toString(violations.front()));
    return;
  }
  Failure failure{Kind::AcceptsInvalid, "tosa-validate", 1};
  failure.op = violation->op ? nameOf(*violation->op) : "variable";
  failure.rule = outcome.brokenRule = violation->rule->name;
  failure.message = "accepted, although " + toString(*violation);
  failure.symptom = "accepted";
  fail(outcome, std::move(failure));
}

Job jobFor(const Case &testCase, const Legality &legality) {
  Job job{testCase.program};
  if (legality.conformance != Conformance::BeyondSpec)
    job.passes = validationPasses(testCase.target);
  if (legality.isLegal())
    job.finish = Finish::RoundTrip;
  return job;
}

} // namespace

std::vector<std::string> validationPasses(const Target &target) {
  llvm::SmallVector<llvm::StringRef> profiles, extensions;
  for (Feature feature : allFeatures())
    if (target.has(feature))
      (isProfile(feature) ? profiles : extensions).push_back(nameOf(feature));
  std::string options = "level=" + nameOf(target.level).str();
  if (!profiles.empty())
    options += " profiles=" + llvm::join(profiles, ",");
  if (!extensions.empty())
    options += " extensions=" + llvm::join(extensions, ",");
  return {"tosa-attach-target{" + options + "}",
          "tosa-validate{strict-op-spec-alignment=true}"};
}

void settleRefusal(Outcome &outcome, const Program &program,
                   const Compilation &compilation) {
  if (std::optional<std::string> reason =
          whyDoomed(program, parseOp(compilation.op)))
    decline(outcome, Verdict::Unpredictable, std::move(*reason));
  else
    fail(outcome, failureOf(Kind::RejectsValid, compilation));
}

Job verifierJob(const Case &testCase) {
  return jobFor(testCase, checkProgram(testCase.program, testCase.target));
}

Outcome judgeVerifier(Compiler &compiler, const Case &testCase) {
  Legality legality = checkProgram(testCase.program, testCase.target);
  Job job = jobFor(testCase, legality);
  Outcome outcome;
  Compilation compilation = runJob(compiler, job, outcome);
  if (!legality.isLegal())
    outcome.brokenRule = legality.violations.front().rule->name;

  if (settleTrouble(outcome, compilation)) {
    if (outcome.failure && !legality.isLegal())
      outcome.failure->note = "The program is illegal and should be refused: " +
                              toString(legality.violations.front());
  } else if (!legality.isLegal()) {
    settleIllegal(outcome, testCase.program, legality.violations, compilation);
  } else if (compilation.status != Status::Done) {
    settleRefusal(outcome, testCase.program, compilation);
  }
  if (outcome.failure) {
    outcome.failure->passes = std::move(job.passes);
    outcome.failure->beyondSpec =
        legality.conformance == Conformance::BeyondSpec;
  }
  return outcome;
}

} // namespace tosafuzz
