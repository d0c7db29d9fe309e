#include "reports/render/Title.h"

#include "compiler/adapters/Shipped.h"
#include "compiler/diagnostics/Frames.h"
#include "compiler/diagnostics/Wording.h"
#include "oracles/Verifier.h"
#include "passes/Schedules.h"
#include "support/Quoting.h"
#include "tosa/spec/Rule.h"
#include "triage/Blame.h"
#include "triage/Cause.h"
#include "triage/Signature.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"

#include <regex>

namespace tosafuzz {
namespace {

/// A schedule's name is ours, so it goes by the last transform that it applies.
std::string transformOf(const Finding &finding) {
  static const llvm::Regex kTransform(
      R"(transform\.((structured|loop|apply_patterns)\.[a-z0-9_.]+))");
  std::string name = finding.blame.step.pass;
  llvm::ArrayRef<Pass> passes = finding.reduced.passes;
  std::string script = libraryOf(passes.take_back());
  llvm::SmallVector<llvm::StringRef> groups;
  for (llvm::StringRef line : llvm::split(script, '\n'))
    if (kTransform.match(line, &groups) && groups[1] != "structured.match")
      name = groups[1];
  return name;
}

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
    return isSchedule(blame.step.pass) ? transformOf(finding) : blame.step.pass;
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
    return "breaks";
  case Kind::RejectsValid:
    return "refuses legal";
  case Kind::AcceptsInvalid:
    return "accepts";
  case Kind::ShapeInference:
    return "is wrong for";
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
      {mark::kIllegal, "illegal types or attributes"},
      {mark::kRuntimeParameter, "non-constant parameters"},
      {"all-constant", "constants"},
      {"part-constant", "a constant"},
      {"large", "large sizes"},
      {"ignore", "IGNORE"},
      {mark::kNaN, "NaN"},
      {mark::kInfinity, "infinity"}};
  Marks marks = triggerOf(finding);
  // The types are named by themselves.
  for (const std::string &types :
       arithmeticOf(finding.reduced.program, finding.blame.op))
    marks.erase(types);
  // The mark covers this too.
  if (llvm::all_of(finding.reduced.program.types,
                   std::mem_fn(&Type::isStatic)) &&
      marks.erase(mark::kDynamic) != 0)
    marks.insert("a size of -1");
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

/// "-3.403e+38" for a number of many digits, and the middle of a range.
std::string shortValue(llvm::StringRef text) {
  constexpr size_t kMaxLength = 11;
  auto [first, last] = text.split(" .. ");
  double low = 0, high = 0;
  if (text.size() <= kMaxLength || first.getAsDouble(low) ||
      (last.empty() ? first : last).getAsDouble(high))
    return text.str();
  std::string rounded;
  llvm::raw_string_ostream(rounded) << llvm::format("%.4g", low / 2 + high / 2);
  return rounded;
}

/// A diagnostic up to its particulars: "incorrect number of dynamic sizes".
std::string firstClause(llvm::StringRef message) {
  if (message.starts_with("'") && message.contains("' op "))
    message = message.split("' op ").second;
  // An aside, or the arguments of a call, whose commas end no clause.
  static const std::regex kParentheses(R"( \([^()]*\)|\([^()]*,[^()]*\))");
  std::string plain = std::regex_replace(
      message.split('\n').first.take_front(4 * kMaxTitleLength).str(),
      kParentheses, "");
  return llvm::StringRef(plain)
      .split(", ")
      .first.split(". ")
      .first.rtrim(".: ")
      .str();
}

/// What goes wrong, from the fullest wording to the shortest.
std::vector<std::string> effectsOf(const Finding &finding) {
  const Failure &failure = finding.failure;
  if (failure.symptom == Symptom::Undefined)
    return {faultIn(failure.message)};
  if (!failure.wrong.empty() && !failure.wrong.front().elements.empty()) {
    const WrongElement &first = failure.wrong.front().elements.front();
    std::string actual = shortValue(first.actual),
                allowed = shortValue(first.allowed);
    return {actual == allowed ? first.actual + ", not " + first.allowed
                              : actual + ", not " + allowed,
            "wrong value"};
  }
  if (!failure.wrong.empty())
    return {"wrong shape"};
  switch (failure.kind) {
  case Kind::AcceptsInvalid: {
    const Rule *rule = findRule(failure.rule);
    std::string unchecked = "no check of " + failure.rule;
    return {rule ? rule->complaint.str() : unchecked, unchecked};
  }
  case Kind::Crash: {
    std::string function = innermostOwnFunction(failure.stack);
    auto [scope, name] = llvm::StringRef(function).rsplit("::");
    std::vector<std::string> effects{gistOf(failure.message)};
    if (!function.empty())
      effects.insert(
          effects.end(),
          {"in " + function, "in " + (name.empty() ? scope : name).str()});
    llvm::erase(effects, "");
    return effects;
  }
  case Kind::InvalidIR: {
    if (failure.symptom.sort == Symptom::NoLongerConforming)
      return {"the result is outside the specification", "no longer conforms"};
    if (failure.symptom == phantomTypeSymptom())
      return {"the diagnostic names a wrong type"};
    if (const Rule *rule = findRule(failure.rule))
      return {rule->complaint.str(), "it breaks " + failure.rule};
    std::string invalid = "invalid " + (failure.op.empty() ? "IR" : failure.op);
    if (failure.step == Stage::RoundTrip)
      invalid = "its text does not read back";
    return {invalid + ", " + firstClause(failure.message),
            firstClause(failure.message), invalid, "invalid IR"};
  }
  case Kind::RejectsValid:
  case Kind::ShapeInference:
    return {firstClause(failure.message), wordingOf(failure.message)};
  default:
    return {};
  }
}

/// The operators of the program, from the fullest wording to the shortest.
std::vector<std::string> subjectsOf(const Finding &finding) {
  constexpr size_t kMaxOperators = 3;
  const Program &program = finding.reduced.program;
  llvm::SmallSetVector<llvm::StringRef, 4> ops(finding.ops.begin(),
                                               finding.ops.end());
  std::string one = !finding.blame.op.empty()        ? finding.blame.op
                    : !ops.empty()                   ? ops.back().str()
                    : !program.variables.empty()     ? "a variable"
                    : !program.body.nodes.empty()    ? "a constant"
                    : program.body.arguments.empty() ? "an empty function"
                                                     : "an argument";
  // The other operators of an illegal program only keep the guilty one alive.
  if (finding.failure.kind == Kind::AcceptsInvalid && !ops.contains(one))
    return {one};
  std::string all =
      ops.empty() || ops.size() > kMaxOperators ? one : llvm::join(ops, "+");
  // Below TOSA the operators only gave the pass work, and say the least.
  if (isBelowTosa(finding))
    return {finding.blame.pattern.empty() || finding.blame.op.empty()
                ? "lowered " + all
                : finding.blame.op};
  std::string types = typesOf(program);
  return {types.empty() ? all : types + " " + all, all, one};
}

} // namespace

std::string tagsOf(const Finding &finding) {
  constexpr size_t kMaxName = 24;
  if (finding.isOfBackEnd) {
    const ShippedCompiler *shipped = shippedCompilerOfId(finding.compiler);
    // Tags are written as they are, so a user's name must be plain.
    std::string name = shipped ? shipped->name.str() : finding.compiler;
    bool isPlain = name.size() <= kMaxName && llvm::all_of(name, [](char c) {
                     return llvm::isAlnum(c) || c == '.' || c == '-';
                   });
    return "[" + (isPlain ? name : "back end") + "]";
  }
  if (!isBelowTosa(finding))
    return "[mlir][tosa]";
  if (isSchedule(finding.blame.step.pass))
    return "[mlir][transform]";
  for (llvm::StringRef dialect : {"affine", "arith", "buffer", "linalg", "math",
                                  "memref", "scf", "tensor", "vector"})
    if (llvm::StringRef(finding.blame.step.pass).starts_with(dialect) ||
        llvm::StringRef(finding.blame.op).starts_with(dialect))
      return "[mlir][" +
             (dialect == "buffer" ? "bufferization" : dialect.str()) + "]";
  return "[mlir]";
}

static llvm::StringRef verbOf(const Finding &finding) {
  const Failure &failure = finding.failure;
  // Any error of a back end's that names no operator has the kind `crash`.
  if (failure.kind == Kind::Crash && finding.isOfBackEnd &&
      !failure.message.starts_with("signal"))
    return "fails on";
  if (failure.kind == Kind::RejectsValid && failure.beyondSpec)
    return "refuses";
  return verbOf(failure.kind);
}

std::string headlineOf(const Finding &finding) {
  size_t room = kMaxTitleLength - tagsOf(finding).size() - 1;
  std::string actor = actorOf(finding);
  std::string start = actor + " " + verbOf(finding).str() + " ";
  std::string trigger = triggerInWords(finding);
  std::vector<std::string> subjects = subjectsOf(finding);
  std::vector<std::string> effects = effectsOf(finding);
  std::string hash =
      " (" +
      llvm::utohexstr(llvm::xxh3_64bits(finding.signature) >> 48, true, 4) +
      ")";
  // Where an unusual form names the cause, the effect is no part of its name.
  bool effectTells = !finding.signature.starts_with("mishandled/");
  // The last two of an invalid IR's effects leave out the diagnostic.
  size_t telling = effects.size();
  if (finding.failure.kind == Kind::InvalidIR && telling > 2 && effectTells)
    telling -= 2;

  std::vector<std::string> headlines;
  for (auto [index, effect] : llvm::enumerate(effects)) {
    std::string end = ": " + effect + (index < telling ? "" : hash);
    // Such a report shows the pass's own input, and no TOSA.
    if (isBelowTosa(finding) && finding.failure.kind != Kind::Miscompile) {
      std::string on = finding.blame.pattern.empty() || finding.blame.op.empty()
                           ? ""
                           : " on " + finding.blame.op;
      llvm::StringRef verb =
          finding.failure.kind == Kind::Crash ? " crashes" : " fails";
      llvm::StringRef detail =
          effect.starts_with("in ") ? llvm::StringRef(end).drop_front() : end;
      headlines.push_back((actor + verb + on + detail).str());
      headlines.push_back(actor + end);
      continue;
    }
    for (const std::string &subject : llvm::ArrayRef(subjects).take_front(2))
      headlines.push_back(start + subject + trigger + end);
  }
  for (const std::string &marks : {trigger, std::string()})
    for (const std::string &subject : subjects)
      headlines.push_back(
          start + subject + marks +
          ((effects.empty() || !effectTells) && marks == trigger ? "" : hash));
  auto fitting = llvm::find_if(
      headlines, [&](const std::string &each) { return each.size() <= room; });
  return fitting != headlines.end()
             ? oneLine(*fitting)
             : "A pass " + verbOf(finding.failure.kind).str() + " a program" +
                   hash;
}

std::string titleOf(const Finding &finding) {
  return tagsOf(finding) + " " + headlineOf(finding);
}

} // namespace tosafuzz
