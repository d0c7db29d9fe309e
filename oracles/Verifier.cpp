#include "oracles/Verifier.h"

#include "compiler/diagnostics/Refusals.h"
#include "oracles/Outcomes.h"
#include "tosa/ops/Site.h"
#include "tosa/spec/Legality.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {
namespace {

/// Whether the specification makes an error of a violation. It does not know
/// the dialect's further operators, and guards variables with REQUIREs.
bool mustBeRefused(const Violation &violation) {
  return !violation.rule->name.starts_with("variable.") &&
         (!violation.op || !infoOf(*violation.op).rows.front().isBeyondSpec());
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

/// Whether an operator of the given kind breaks more than one rule.
bool hasSeveralFaults(const Program &program, std::optional<Op> op) {
  std::vector<const Node *> defined = definitions(program);
  bool several = false;
  walk(program.body, [&](const Node &node) {
    if (node.op != op)
      return;
    Site site = declaredSite(program, node, defined);
    several |= site.breaksSeveral || site.unpredictable;
    for (ValueId id : node.results)
      several |= site.violation && site.result &&
                 !program.types[id].admits(*site.result);
  });
  return several;
}

void settleIllegal(Outcome &outcome, const Program &program,
                   llvm::ArrayRef<Violation> violations,
                   const Compilation &compilation) {
  outcome.refused = compilation.status != Status::Done;
  if (outcome.refused) {
    decline(outcome, Verdict::Invalid, toString(violations.front()));
    return;
  }
  const Violation *violation =
      llvm::find_if(violations, [&](const Violation &v) {
        return mustBeRefused(v) && isVisible(program, v);
      });
  if (violation == violations.end()) {
    outcome.brokenRule.clear();
    decline(outcome, Verdict::Unsupported,
            "the compiler need not notice that " +
                violations.front().rule->name.str() + " is broken");
    return;
  }
  Failure failure{Kind::AcceptsInvalid, Step::ofPass(stock::kValidate), 1};
  failure.op = violation->op ? nameOf(*violation->op) : "variable";
  failure.rule = outcome.brokenRule = violation->rule->name;
  failure.message = "accepted, although " + toString(*violation);
  failure.symptom = hasSeveralFaults(program, violation->op)
                        ? Symptom::AcceptedWithSeveralFaults
                        : Symptom::Accepted;
  fail(outcome, std::move(failure));
}

/// Whether an operator has values of one storage type that are quantized in
/// different ways. Nothing says which such mixtures are allowed.
bool mixesQuantization(const Program &program, std::optional<Op> op) {
  bool mixes = false;
  walk(program.body, [&](const Node &node) {
    if (op && node.op != *op)
      return;
    auto values = llvm::concat<const ValueId>(node.operands, node.results);
    for (ValueId a : values)
      for (ValueId b : values)
        mixes |= program.types[a].element == program.types[b].element &&
                 program.types[a].quantized != program.types[b].quantized;
  });
  return mixes;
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

Passes validationPasses(const Target &target) {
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

void settleRefusal(Outcome &outcome, const Case &testCase,
                   const Compilation &compilation) {
  Legality legality = checkProgram(testCase.program, testCase.target);
  std::optional<Op> op = parseOp(compilation.op);
  if (!legality.unpredictable.empty()) {
    decline(outcome, Verdict::Unpredictable,
            toString(legality.unpredictable.front()));
  } else if (legality.conformance == Conformance::BeyondSpec &&
             (citesDeclaration(compilation.message) ||
              (isAboutTypes(compilation.message) &&
               mixesQuantization(testCase.program, op)) ||
              (op && infoOf(*op).family == Family::Foreign))) {
    decline(outcome, Verdict::Unsupported,
            "neither the specification nor the dialect clearly allows what " +
                compilation.op + " refuses: " + wordingOf(compilation.message));
  } else {
    Failure failure = failureOf(Kind::RejectsValid, compilation);
    if (failure.message.empty()) {
      failure.message = "refused without a diagnostic";
      failure.symptom = Symptom::worded(failure.message);
    }
    fail(outcome, std::move(failure));
  }
}

Job firstJobOfVerifier(const Case &testCase) {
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
    settleRefusal(outcome, testCase, compilation);
  }
  if (outcome.failure) {
    outcome.failure->passes = std::move(job.passes);
    outcome.failure->beyondSpec =
        legality.conformance == Conformance::BeyondSpec;
  }
  return outcome;
}

} // namespace tosafuzz
