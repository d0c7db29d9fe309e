#include "triage/Family.h"

#include "oracles/Retyping.h"
#include "passes/Lowering.h"
#include "triage/Blame.h"
#include "triage/Cause.h"

namespace tosafuzz {
namespace {

/// The part of a compiler that one person might look after.
std::string areaOf(const Finding &finding) {
  const Blame &blame = finding.blame;
  const std::string &pass = blame.step.pass;
  if (blame.pattern == kFold)
    return "fold";
  if (blame.step == Stage::Verify || pass == stock::kValidate)
    return "verifier";
  if (blame.step == Stage::Infer || pass == stock::kInferShapes ||
      finding.failure.kind == Kind::ShapeInference)
    return "shape-inference";
  if (lowersTosa(pass) || finding.failure.kind == Kind::LoweringMissing)
    return "lowering";
  return isRetypingPass(pass) ? "retyping" : nameOf(blame.step);
}

Marks settingsIn(const Finding &finding) {
  return settingsOf(finding.reduced.program, finding.blame.op);
}

/// Whether everyone who compiles TOSA runs the guilty step. A user's own
/// pipeline is that user's default.
bool isInDefaultPipeline(const Finding &finding) {
  const Step &step = finding.blame.step;
  return step.stage != Stage::Pass || finding.reduced.userPasses ||
         finding.blame.pattern == kFold || lowersTosa(step.pass) ||
         llvm::is_contained(
             {stock::kCanonicalize, stock::kInferShapes, stock::kValidate},
             step.pass) ||
         llvm::any_of(loweringSteps(), [&](const PassInfo &info) {
           return info.name() == step.pass;
         });
}

int harmOf(const Finding &finding) {
  switch (finding.failure.kind) {
  case Kind::Miscompile:
    // A wrong shape does not stay silent for long.
    return finding.failure.symptom == Symptom::Shape ? 2 : 3;
  case Kind::Crash:
  case Kind::Hang:
  case Kind::RejectsValid:
    return 2;
  case Kind::InvalidIR:
  case Kind::ShapeInference:
    return 1;
  case Kind::AcceptsInvalid:
  case Kind::LoweringMissing:
    return 0;
  }
  llvm_unreachable("unknown kind");
}

} // namespace

std::string familyOf(const Finding &finding) {
  Cause cause = causeOf(finding);
  std::string area = areaOf(finding);
  if (cause.kind == Kind::AcceptsInvalid)
    return "verifier-gaps";
  if (cause.kind == Kind::LoweringMissing)
    return "missing-lowerings";
  if (isBelowTosa(finding))
    return area == "fold" ? "folds-below-tosa" : area;
  // Support for a type or a kind of constant is one job, wherever it lacks.
  for (auto [form, family] : {std::pair(mark::kIllegal, "illegal-programs"),
                              std::pair(mark::kEncoded, "tensor-encodings"),
                              std::pair(mark::kResource, "resource-constants"),
                              std::pair(mark::kQuantized, "quantized-types"),
                              std::pair(mark::kUnsigned, "unsigned-types")})
    if (cause.unusual.contains(form))
      return family;
  if (cause.unusual.contains(mark::kUnranked) && isFatal(cause.kind))
    return "unranked-tensors";
  if (settingsIn(finding).contains(mark::kRuntimeParameter))
    return area + "-runtime-parameters";
  if (!unusualFormsOf(finding.reduced.program).empty())
    return area + "-hidden-sizes";
  if (cause.kind != Kind::Miscompile || cause.isBreakage)
    return area + "-" + nameOf(cause.kind).str();
  if (!specialValuesOf(finding.reduced).empty())
    return area + "-nan-and-infinity";
  std::string op =
      cause.op.value_or(finding.ops.empty() ? "" : finding.ops.back());
  return area + "-" + (op.empty() ? "values" : op);
}

int priorityOf(const Finding &finding) {
  // Nobody ships such a program; the verifier's gap is the finding that counts.
  if (causeOf(finding).unusual.contains(mark::kIllegal))
    return kLowestPriority;
  bool isOrdinaryProgram = !finding.failure.beyondSpec &&
                           unusualFormsOf(finding.reduced.program).empty();
  int points = harmOf(finding) + int(isOrdinaryProgram) +
               int(isInDefaultPipeline(finding)) +
               int(specialValuesOf(finding.reduced).empty());
  // Five or six points of the six are priority 1.
  return std::clamp(6 - points, 1, kLowestPriority);
}

} // namespace tosafuzz
