#include "oracles/Verifier.h"

#include "compiler/diagnostics/Refusals.h"
#include "oracles/Outcomes.h"
#include "tosa/ops/Site.h"
#include "tosa/spec/Legality.h"

#include "oracles/Survival.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {
namespace {

/// The draft keeps gaining type rows, and ranks for its matrix products. A
/// compiler that follows a later state of it is right to take those.
bool mayBeLiftedLater(const Violation &violation) {
  return violation.rule->kind == RuleKind::Type ||
         (violation.rule->name == "operand.rank" && violation.op &&
          infoOf(*violation.op).family == Family::MatMul);
}

/// Whether the specification makes an error of a violation. It does not know
/// the dialect's further operators, and guards variables with REQUIREs.
bool mustBeRefused(const Violation &violation, SpecVersion version) {
  return !violation.rule->name.starts_with("variable.") &&
         !(version == kSpec1_1Draft && mayBeLiftedLater(violation)) &&
         (!violation.op || !isBeyondSpec(*violation.op, version));
}

bool hasArithConstant(const Program &program) {
  bool found = false;
  walk(program.body, [&](const Node &node) {
    found |= node.attrs.text(Attr::Form) == "ARITH";
  });
  return found;
}

/// Whether the types around a violation tell a compiler all that it needs.
bool isVisible(const Program &program, const Violation &violation) {
  // No rule of TOSA binds an arith.constant, which may be the one at fault.
  if (violation.op == Op::Const && hasArithConstant(program))
    return false;
  if (violation.rule->kind == RuleKind::Type)
    return true;
  std::vector<const Node *> definedBy = definitions(program);
  // A verifier reads a constant shape, but does not compute one.
  auto isComputedShape = [&](ValueId id) {
    return program.types[id].element == Element::Index && definedBy[id] &&
           !isConstant(definedBy[id]->op);
  };
  bool visible = true;
  walk(program.body, [&](const Node &node) {
    if (node.op != violation.op)
      return;
    visible &= llvm::none_of(node.operands, isComputedShape);
    for (ValueId id : llvm::concat<const ValueId>(node.operands, node.results))
      visible &= program.types[id].isStatic();
  });
  return visible;
}

/// What a rule is about that is no operator's: "variable" or "graph".
llvm::StringRef subjectOf(const Violation &violation) {
  return violation.rule->name.starts_with("graph.") ? "graph" : "variable";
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

void settleIllegal(Outcome &outcome, const Case &testCase,
                   const Legality &legality, const Compilation &compilation) {
  const Program &program = testCase.program;
  llvm::ArrayRef<Violation> violations = legality.violations;
  outcome.refused = compilation.status != Status::Done;
  if (outcome.refused) {
    decline(outcome, Verdict::Invalid, toString(violations.front()));
    return;
  }
  // An unpredictable program is no error, whatever else it breaks. But
  // validation for a level is there to enforce that level's limits.
  if (const Violation *why = legality.whyUnpredictable()) {
    if (!legality.unpredictable.empty() ||
        testCase.target.level == Level::None) {
      outcome.brokenRule.clear();
      decline(outcome, Verdict::Unpredictable, toString(*why));
      return;
    }
    violations = legality.overLevel;
  }
  const Violation *violation =
      llvm::find_if(violations, [&](const Violation &v) {
        return mustBeRefused(v, testCase.target.version) &&
               isVisible(program, v);
      });
  if (violation == violations.end()) {
    outcome.brokenRule.clear();
    decline(outcome, Verdict::Unsupported,
            "the compiler need not notice that " +
                violations.front().rule->name.str() + " is broken");
    return;
  }
  Failure failure{Kind::AcceptsInvalid, Step::ofPass(stock::kValidate), 1};
  failure.op = violation->op ? nameOf(*violation->op) : subjectOf(*violation);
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

/// Whether strict validation has to refuse it. The other departures are ones
/// that the specification cannot express, and so has no rule against.
bool isForbidden(const Departure &departure) {
  return departure.op && departure.kind == Departure::Kind::InferredSize;
}

/// The name of a type that a refusal says it found, and the program lacks.
std::string phantomTypeIn(const Program &program, llvm::StringRef message) {
  std::vector<Element> present;
  present.reserve(program.types.size() + program.variables.size());
  for (const Type &type : program.types)
    present.push_back(type.element);
  for (const Variable &variable : program.variables)
    present.push_back(variable.type.element);
  walk(program.body, [&](const Node &node) {
    if (std::optional<Element> accumulator = node.attrs.element(Attr::AccType))
      present.push_back(*accumulator);
  });
  // The message spells fp8 types and signs in its own way, so only the width
  // and the class are compared.
  for (const std::string &name : typesFoundIn(message)) {
    llvm::StringRef digits = llvm::StringRef(name).drop_until(llvm::isDigit);
    unsigned width = 0;
    bool isFloatName = llvm::StringRef(name).contains('f');
    if (!digits.consumeInteger(10, width) &&
        llvm::none_of(present, [&](Element element) {
          return bitWidth(element) == width && isFloat(element) == isFloatName;
        }))
      return name;
  }
  return "";
}

/// Puts a program that only the dialect allows to strict validation.
void validateBeyondSpec(Compiler &compiler, const Case &testCase,
                        const Legality &legality, Outcome &outcome) {
  Job job{testCase.program};
  job.passes = validationPasses(testCase.target);
  Compilation compilation = runJob(compiler, job, outcome);
  const Departure *forbidden =
      llvm::find_if(llvm::ArrayRef(legality.departures), isForbidden);
  if (compilation.status == Status::Done && legality.unpredictable.empty() &&
      forbidden != llvm::ArrayRef(legality.departures).end()) {
    Failure failure{Kind::AcceptsInvalid, Step::ofPass(stock::kValidate), 1};
    failure.op = nameOf(*forbidden->op);
    failure.rule = nameOf(forbidden->kind);
    failure.message =
        "accepted as conforming, although " + failure.op +
        " has a size of -1, which the specification does not allow";
    failure.symptom = Symptom::Accepted;
    fail(outcome, std::move(failure));
  } else if (std::string phantom =
                 phantomTypeIn(testCase.program, compilation.message);
             !phantom.empty()) {
    Failure failure = failureOf(Kind::InvalidIR, compilation);
    failure.symptom = phantomTypeSymptom();
    failure.note = "The program has no " + phantom + ".";
    fail(outcome, std::move(failure));
  } else {
    settleTrouble(outcome, compilation);
  }
  if (outcome.failure) {
    outcome.failure->passes = std::move(job.passes);
    outcome.failure->beyondSpec = true;
  }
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
  if (target.version == kSpec1_1Draft)
    options += " specification_version=1.1.draft";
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
  bool isOfOtherDialect =
      op ? infoOf(*op).family == Family::Foreign
         : llvm::StringRef(compilation.op).starts_with("arith.");
  if (!legality.unpredictable.empty()) {
    decline(outcome, Verdict::Unpredictable,
            toString(legality.unpredictable.front()));
  } else if (compilation.op == "func.func") {
    decline(outcome, Verdict::Unsupported,
            "the specification has rules for operators, and none for a "
            "function's signature: " +
                wordingOf(compilation.message));
  } else if (legality.conformance == Conformance::BeyondSpec &&
             (citesDeclaration(compilation.message) ||
              (isAboutTypes(compilation.message) &&
               mixesQuantization(testCase.program, op)) ||
              isOfOtherDialect)) {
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
  Legality legality = checkProgram(testCase.program, testCase.target);
  return asksForSurvival(testCase, legality) ? firstJobOfSurvival(testCase)
                                             : jobFor(testCase, legality);
}

Outcome judgeVerifier(Compiler &compiler, const Case &testCase) {
  Legality legality = checkProgram(testCase.program, testCase.target);
  if (asksForSurvival(testCase, legality))
    return judgeSurvival(compiler, testCase, legality);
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
    settleIllegal(outcome, testCase, legality, compilation);
  } else if (compilation.status != Status::Done) {
    settleRefusal(outcome, testCase, compilation);
  }
  if (outcome.failure) {
    outcome.failure->passes = std::move(job.passes);
    outcome.failure->beyondSpec =
        legality.conformance == Conformance::BeyondSpec;
  } else if (outcome.verdict == Verdict::Pass &&
             legality.conformance == Conformance::BeyondSpec) {
    validateBeyondSpec(compiler, testCase, legality, outcome);
  }
  return outcome;
}

Symptom phantomTypeSymptom() {
  return Symptom::worded("a refusal names a type that is not there");
}

} // namespace tosafuzz
