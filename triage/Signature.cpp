#include "triage/Signature.h"

#include "compiler/diagnostics/Frames.h"
#include "compiler/diagnostics/Wording.h"
#include "passes/Catalog.h"
#include "tosa/spec/Operators.h"
#include "triage/Blame.h"
#include "triage/Cause.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace tosafuzz {
namespace {

/// Letters, digits and a few signs; anything else becomes one dash.
std::string slug(llvm::StringRef text) {
  std::string out;
  for (char c : text) {
    if (llvm::isAlnum(c) || llvm::StringRef("._+").contains(c))
      out += c;
    else if (!out.empty() && out.back() != '-')
      out += '-';
  }
  return llvm::StringRef(out).rtrim("-.").str();
}

/// Long text is cut, and a hash keeps apart what differs only in the rest.
std::string shortened(const std::string &text) {
  constexpr size_t kMaxLength = 96;
  if (text.size() <= kMaxLength)
    return text;
  return text.substr(0, kMaxLength) + "-" +
         llvm::utohexstr(llvm::xxh3_64bits(text) >> 48, /*LowerCase=*/true);
}

bool hasWrongValues(const Cause &cause) {
  return cause.kind == Kind::Miscompile && !cause.isBreakage;
}

/// A whole pass is too large a place to take all its breakage for one.
bool isNamedAsMishandling(const Cause &cause) {
  return cause.isMishandling() && (cause.code || cause.op);
}

std::string placeOf(const Cause &cause) {
  if (cause.code)
    return *cause.code;
  // These two kinds have only one step that could be meant.
  if (!cause.step || cause.kind == Kind::AcceptsInvalid ||
      cause.kind == Kind::ShapeInference)
    return "";
  return nameOf(*cause.step);
}

/// The guilty operator, or else all that reduction has left, in their order.
std::string operatorsOf(const Cause &cause, const Finding &finding) {
  constexpr const char *kAnyRegion = "region";
  if (cause.op) {
    std::optional<Op> op = parseOp(*cause.op);
    return !cause.code && op && infoOf(*op).family == Family::Control &&
                   cause.kind == Kind::LoweringMissing
               ? kAnyRegion
               : *cause.op;
  }
  std::vector<std::string> names;
  for (const Node &node : finding.reduced.program.body.nodes) {
    // A pass tells other dialects' operations only from its own, and goes into
    // every region alike. What the region holds only gives it work.
    Family family = infoOf(node.op).family;
    if (family == Family::Control)
      return kAnyRegion;
    std::string name =
        family == Family::Foreign ? "non-tosa" : nameOf(node.op).str();
    if (!isConstant(node.op) && !llvm::is_contained(names, name))
      names.push_back(name);
  }
  // The operator that a diagnostic is about says more than those around it.
  const std::string &named = finding.failure.op;
  if (cause.kind == Kind::InvalidIR &&
      (llvm::is_contained(names, named) || named == nameOf(Op::Const) ||
       named == "variable"))
    return named;
  return llvm::join(names, "+");
}

Marks triggerOf(const Cause &cause, const Finding &finding) {
  Marks marks = cause.unusual;
  // Only code that asks for the rank tells a hidden one from a hidden size, and
  // that code dies of it.
  if (isFatal(cause.kind) && marks.contains(mark::kUnranked))
    marks.erase(mark::kDynamic);
  else if (marks.erase(mark::kUnranked) != 0)
    marks.insert(mark::kDynamic);
  // Code that breaks on one of these does so whatever else is unusual.
  if (cause.isMishandling())
    for (const char *form : {mark::kEncoded, mark::kResource, mark::kQuantized,
                             mark::kUnsigned, mark::kRuntimeParameter})
      if (marks.contains(form)) {
        marks = {form};
        break;
      }
  marks.insert(finding.reduced.options.begin(), finding.reduced.options.end());
  // A rule or a diagnostic says by itself what it takes.
  bool isRun = comparesValues(finding.reduced.oracle);
  if (!isRun && !cause.isBreakage)
    return cause.kind == Kind::AcceptsInvalid ? Marks() : marks;
  const Program &program = finding.reduced.program;
  // Which operands are constant decides which branch of a fold is taken.
  if (hasWrongValues(cause) ||
      (cause.code == kFold && marks.contains(mark::kDynamic)))
    marks.merge(constnessOf(program, cause.op.value_or("")));
  if (cause.isMishandling())
    return marks;
  marks.merge(settingsOf(program, cause.op.value_or("")));
  // Outside any pattern, the dialect of a constant only moves a wild access.
  if (isFatal(cause.kind) && !cause.code)
    marks.erase("arith");
  if (hasWrongValues(cause)) {
    marks.merge(arithmeticOf(program, cause.op.value_or("")));
    marks.merge(specialValuesOf(finding.reduced));
    marks.merge(largeSizesOf(program));
    // A repeated argument does not count: returning an argument at all is the
    // plainer trigger.
    const Graph &body = program.body;
    if (finding.isOfBackEnd && llvm::any_of(body.results, [&](ValueId id) {
          return llvm::count(body.results, id) > 1 &&
                 !llvm::is_contained(body.arguments, id);
        }))
      marks.insert(mark::kRepeatedResult);
  }
  return marks;
}

std::string detailOf(const Cause &cause, const Finding &finding) {
  const Failure &failure = finding.failure;
  const Symptom &symptom =
      finding.blame.effect ? finding.blame.effect->symptom : failure.symptom;
  // A result of the wrong rank is one more result of the wrong shape.
  if (cause.kind == Kind::AcceptsInvalid)
    return failure.rule == "result.rank" ? "result.shape" : failure.rule;
  if (hasWrongValues(cause))
    return nameOf(symptom);
  // An unusual form trips one check after another, each in its own words. But
  // the words are all that places a fault in a whole pass, or in a shared
  // check.
  bool isWholePass = cause.kind == Kind::InvalidIR &&
                     !isNamedAsMishandling(cause) &&
                     !cause.unusual.contains(mark::kIllegal);
  bool isSharedCheck = cause.kind == Kind::RejectsValid && cause.op == "";
  if (!cause.unusual.empty() && !isWholePass && !isSharedCheck)
    return "";
  if (cause.kind == Kind::Crash && !cause.code) {
    // A build with assertions says more, but has the same frames.
    std::string function = innermostOwnFunction(failure.stack);
    return function.empty() ? cause.detail.value_or("") : function;
  }
  if (isFatal(cause.kind) || cause.kind == Kind::LoweringMissing)
    return "";
  // Which of a pattern's new operators is the first to leave the specification
  // depends on attributes.
  if (cause.code && symptom.sort == Symptom::NoLongerConforming)
    return nameOf(Symptom(symptom.sort));
  return nameOf(symptom);
}

/// Below TOSA the program's operators only gave the pass something to work on,
/// and many would do. So the pass's own evidence names the cause.
std::vector<std::string> partsBelowTosa(const Cause &cause,
                                        const Finding &finding) {
  const Failure &failure = finding.failure;
  const Pass &pass = finding.reduced.passes.back();
  // Patterns that are plain functions all have the name of this pass.
  bool hasName = cause.code && cause.code != stock::kCanonicalize;
  std::string place = hasName ? *cause.code : nameOf(finding.blame.step);
  // One pattern serves all the operations of Linalg.
  llvm::StringRef op = finding.blame.op;
  std::string subject = !cause.code                 ? ""
                        : op.starts_with("linalg.") ? "linalg"
                                                    : op.str();
  Marks marks;
  std::string detail;
  if (cause.kind == Kind::Miscompile) {
    if (!cause.code)
      subject = llvm::join(loopKindsOf(finding.reduced.program), "+");
    detail = failure.symptom == Symptom::Undefined
                 ? wordingOf(llvm::StringRef(failure.message).split(':').first)
                 : nameOf(failure.symptom);
  } else if (cause.kind == Kind::InvalidIR) {
    detail = (cause.code ? "" : failure.op + " ") + nameOf(failure.symptom);
  } else if (cause.kind == Kind::Crash && !cause.code) {
    detail = innermostOwnFunction(failure.stack);
  }
  if (!cause.code && cause.kind == Kind::Miscompile)
    for (llvm::StringRef option : chosenOptionsOf(pass))
      marks.insert(option.split('=').first.str());
  return {nameOf(cause.kind).str(), place, subject, llvm::join(marks, "+"),
          detail};
}

} // namespace

Marks triggerOf(const Finding &finding) {
  return triggerOf(causeOf(finding), finding);
}

std::string signatureOf(const Finding &finding) {
  Cause cause = causeOf(finding);
  std::vector<std::string> parts;
  if (isPlacedByMessage(cause))
    parts = {nameOf(cause.kind).str(), placeOf(cause),
             innermostOwnFunction(finding.failure.stack), *cause.detail};
  else if (isBelowTosa(finding))
    parts = partsBelowTosa(cause, finding);
  else
    parts = {
        isNamedAsMishandling(cause) ? "mishandled" : nameOf(cause.kind).str(),
        placeOf(cause), operatorsOf(cause, finding),
        llvm::join(triggerOf(cause, finding), "+"), detailOf(cause, finding)};
  for (std::string &part : parts)
    part = shortened(slug(part));
  llvm::erase(parts, "");
  return llvm::join(parts, "/");
}

} // namespace tosafuzz
