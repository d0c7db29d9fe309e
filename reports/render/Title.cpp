#include "reports/render/Title.h"

#include "compiler/adapters/Shipped.h"
#include "compiler/diagnostics/Frames.h"
#include "compiler/diagnostics/Wording.h"
#include "support/Quoting.h"
#include "triage/Blame.h"
#include "triage/Cause.h"
#include "triage/Signature.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace tosafuzz {
namespace {

std::string actorOf(const Finding &finding) {
  const Blame &blame = finding.blame;
  if (finding.isOfBackEnd)
    return blame.pattern.empty() ? "The back end" : "Phase " + blame.pattern;
  if (blame.pattern == kFold)
    return blame.op.empty() ? "A folder" : blame.op + "'s folder";
  if (!blame.pattern.empty())
    return llvm::StringRef(blame.pattern).split('<').first.str();
  switch (blame.step.stage) {
  case Stage::Pass:
    return blame.step.pass;
  case Stage::Verify:
    return "The verifier";
  case Stage::RoundTrip:
    return "The printer";
  case Stage::Infer:
    return "Shape inference";
  default:
    return "Code generation";
  }
}

llvm::StringRef verbOf(Kind kind) {
  switch (kind) {
  case Kind::Miscompile:
    return "miscompiles";
  case Kind::Crash:
    return "crashes on";
  case Kind::Hang:
    return "hangs on";
  case Kind::InvalidIR:
    return "makes invalid IR of";
  case Kind::RejectsValid:
    return "refuses legal";
  case Kind::AcceptsInvalid:
    return "accepts illegal";
  case Kind::ShapeInference:
    return "infers a wrong shape for";
  case Kind::LoweringMissing:
    return "fails to lower";
  }
  llvm_unreachable("unknown kind");
}

/// "i8" or "f32-to-i1", if one operator is all that there is.
std::string typesOf(const Program &program) {
  if (operatorCount(program) != 1)
    return "";
  const Node &node = *llvm::find_if(program.body.nodes, [](const Node &each) {
    return !isConstant(each.op);
  });
  if (node.operands.empty() || node.results.empty())
    return "";
  Element from =
      program.types[node.operands[node.op == Op::Select ? 1 : 0]].element;
  Element to = program.types[node.results[0]].element;
  return (from == to ? nameOf(from) : nameOf(from) + "-to-" + nameOf(to)).str();
}

std::string triggerInWords(const Finding &finding) {
  static constexpr std::pair<const char *, const char *> kWords[] = {
      {mark::kDynamic, "dynamic shapes"},
      {mark::kUnranked, "unranked types"},
      {mark::kQuantized, "quantized types"},
      {mark::kUnsigned, "unsigned types"},
      {mark::kResource, "dense_resource"},
      {mark::kEncoded, "an encoding"},
      {mark::kIllegal, "an unchecked error"},
      {mark::kRuntimeParameter, "non-constant parameters"},
      {"all-constant", "constants"},
      {"part-constant", "a constant"},
      {"large", "large sizes"},
      {mark::kNaN, "NaN"},
      {mark::kInfinity, "infinity"}};
  Marks marks = triggerOf(finding);
  // The types are named by themselves.
  for (const std::string &types :
       arithmeticOf(finding.reduced.program, finding.blame.op))
    marks.erase(types);
  std::vector<std::string> words;
  for (const std::string &mark : marks) {
    const auto *known = llvm::find_if(
        kWords, [&](const auto &entry) { return mark == entry.first; });
    words.emplace_back(known == std::end(kWords) ? mark.c_str()
                                                 : known->second);
  }
  return words.empty() ? "" : " with " + llvm::join(words, ", ");
}

/// The usual name for what our interpreter says of undefined behaviour.
std::string faultIn(llvm::StringRef message) {
  static constexpr std::pair<const char *, const char *> kFaults[] = {
      {"uninitialised", "uninitialised read"},
      {"poison", "poison result"},
      {"out of bounds", "out-of-bounds access"},
      {"outside", "out-of-bounds access"},
      {"freed", "use after free"},
      {"conflict", "data race"}};
  for (auto [words, fault] : kFaults)
    if (message.contains(words))
      return fault;
  return "undefined behaviour";
}

std::string detailOf(const Finding &finding) {
  const Failure &failure = finding.failure;
  if (failure.symptom == Symptom::Undefined)
    return faultIn(failure.message);
  if (!failure.wrong.empty() && !failure.wrong.front().elements.empty()) {
    const WrongElement &first = failure.wrong.front().elements.front();
    return first.actual + " instead of " + first.allowed;
  }
  if (!failure.wrong.empty())
    return "wrong shape";
  if (failure.kind == Kind::AcceptsInvalid)
    return "no check of " + failure.rule;
  if (failure.kind == Kind::Crash) {
    std::string gist = gistOf(failure.message);
    std::string function = innermostOwnFunction(failure.stack);
    return !gist.empty() || function.empty() ? gist : "in " + function;
  }
  return failure.kind == Kind::Hang || failure.kind == Kind::LoweringMissing
             ? ""
             : wordingOf(failure.message);
}

} // namespace

std::string tagsOf(const Finding &finding) {
  constexpr size_t kMaxName = 24;
  if (finding.isOfBackEnd) {
    const ShippedCompiler *shipped = shippedCompilerOfId(finding.compiler);
    std::string name = shipped ? shipped->name.str() : finding.compiler;
    return "[" + (name.size() <= kMaxName ? name : "back end") + "]";
  }
  if (!isBelowTosa(finding))
    return "[mlir][tosa]";
  for (llvm::StringRef dialect : {"affine", "arith", "buffer", "linalg", "math",
                                  "memref", "scf", "tensor", "vector"})
    if (llvm::StringRef(finding.blame.step.pass).starts_with(dialect) ||
        llvm::StringRef(finding.blame.op).starts_with(dialect))
      return "[mlir][" +
             (dialect == "buffer" ? "bufferization" : dialect.str()) + "]";
  return "[mlir]";
}

std::string titleOf(const Finding &finding) {
  constexpr size_t kMaxOperators = 3;
  std::vector<std::string> ops;
  for (const std::string &op : finding.ops)
    if (!llvm::is_contained(ops, op))
      ops.push_back(op);
  std::string one =
      !finding.blame.op.empty() ? finding.blame.op
      : !ops.empty()            ? ops.back()
      : finding.reduced.program.variables.empty()
          ? (finding.reduced.program.body.nodes.empty() ? "a returned argument"
                                                        : "a constant")
          : "a variable";
  std::string all =
      ops.empty() || ops.size() > kMaxOperators ? one : llvm::join(ops, "+");
  if (isBelowTosa(finding))
    all = "lowered " + all;
  std::string types = typesOf(finding.reduced.program);
  std::string typed =
      types.empty() || isBelowTosa(finding) ? all : types + " " + all;
  std::string trigger = triggerInWords(finding);
  std::string detail = detailOf(finding);
  if (!detail.empty())
    detail = ": " + detail;
  std::string hash =
      " (" +
      llvm::utohexstr(llvm::xxh3_64bits(finding.signature) >> 48, true, 4) +
      ")";

  std::string start = tagsOf(finding) + " " + actorOf(finding) + " " +
                      verbOf(finding.failure.kind).str() + " ";
  // Below TOSA the operators only gave the pass work, and say the least.
  std::string bare =
      isBelowTosa(finding) && !detail.empty()
          ? tagsOf(finding) + " " + actorOf(finding) + detail + hash
          : start + typed + trigger + hash;
  for (const std::string &title :
       {start + typed + trigger + detail, start + all + trigger + detail + hash,
        bare, start + all + trigger + hash, start + one + trigger + hash,
        start + typed + hash, start + one + hash})
    if (title.size() <= kMaxTitleLength)
      return oneLine(title);
  return tagsOf(finding) + " A pass " + verbOf(finding.failure.kind).str() +
         " a program" + hash;
}

} // namespace tosafuzz
