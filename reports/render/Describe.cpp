#include "reports/render/Describe.h"

#include "reports/render/Diff.h"
#include "support/Quoting.h"
#include "tosa/spec/Legality.h"
#include "tosa/spec/TrueShapes.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {

Shape coordinatesOf(int64_t index, llvm::ArrayRef<int64_t> shape) {
  Shape coordinates(shape.size());
  for (size_t axis = shape.size(); axis-- > 0;) {
    int64_t size = std::max<int64_t>(shape[axis], 1);
    coordinates[axis] = index % size;
    index /= size;
  }
  return coordinates;
}

std::string bracketed(llvm::ArrayRef<int64_t> numbers) {
  return "[" + llvm::join(llvm::map_range(numbers, llvm::itostr), ", ") + "]";
}

Passes passesOf(const Finding &finding) {
  return finding.failure.passes.empty() ? finding.reduced.passes
                                        : finding.failure.passes;
}

/// "pad and conv2d".
static std::string subjectOf(const Finding &finding) {
  constexpr size_t kMaxNamed = 3;
  llvm::SmallSetVector<llvm::StringRef, 4> ops(finding.ops.begin(),
                                               finding.ops.end());
  if (ops.size() > kMaxNamed && !finding.blame.op.empty())
    return finding.blame.op;
  if (ops.empty())
    return finding.reduced.program.variables.empty() ? "a constant"
                                                     : "a variable";
  std::string last = ops.pop_back_val().str();
  return ops.empty() ? last : llvm::join(ops, ", ") + " and " + last;
}

static std::string cut(llvm::StringRef text) {
  constexpr size_t kMaxLength = 110;
  llvm::StringRef line = text.trim().split('\n').first;
  if (line.size() <= kMaxLength)
    return oneLine(line);
  return oneLine(line.take_front(kMaxLength).rsplit(' ').first) + " ...";
}

std::string summaryOf(const Finding &finding) {
  const Failure &failure = finding.failure;
  std::string subject = subjectOf(finding);
  std::string detail =
      failure.message.empty() ? "" : ": " + cut(failure.message);
  switch (failure.kind) {
  case Kind::Miscompile:
    if (failure.wrong.empty())
      return "Miscompile of " + subject + detail;
    if (const WrongResult &wrong = failure.wrong.front();
        !wrong.elements.empty())
      return "Wrong value from " + subject + ": " +
             wrong.elements.front().actual + " instead of " +
             wrong.elements.front().allowed;
    return "Wrong shape from " + subject + ": " +
           cut(failure.wrong.front().typeMismatch);
  case Kind::Crash:
    return "Crash on " + subject + detail;
  case Kind::Hang:
    return "Out of time or memory on " + subject;
  case Kind::InvalidIR:
    return "Invalid IR from " + subject + detail;
  case Kind::RejectsValid:
    return "Legal " + subject + " refused" + detail;
  case Kind::AcceptsInvalid:
    return "Illegal " + subject + " accepted" +
           (failure.rule.empty() ? detail : ", which breaks " + failure.rule);
  case Kind::ShapeInference:
    return failure.symptom == Symptom::WrongSize ||
                   failure.symptom == Symptom::WrongRank
               ? cut(failure.message)
               : "Shape inference of " + subject + " goes wrong" + detail;
  case Kind::LoweringMissing:
    return "No lowering for " + subject + detail;
  }
  llvm_unreachable("unknown kind");
}

std::string culpritOf(const Blame &blame) {
  std::string pass = markdownCode(nameOf(blame.step));
  std::string op = markdownCode(blame.op);
  if (blame.step == Stage::Run && !blame.pattern.empty())
    return "the phase " + markdownCode(blame.pattern);
  if (blame.pattern.empty())
    return op.empty() ? pass : pass + ", on " + op;
  if (blame.pattern == "fold")
    return "the fold of " + (op.empty() ? "an operator" : op) + ", in " + pass;
  return "the pattern " + markdownCode(blame.pattern) +
         (op.empty() ? "" : " on " + op) + ", in " + pass;
}

std::vector<std::string> caveatsOf(const Finding &finding) {
  std::vector<std::string> caveats;
  if (finding.failure.beyondSpec) {
    std::string reason =
        checkProgram(finding.reduced.program, finding.reduced.target).reason;
    caveats.push_back("The dialect allows the program, although the "
                      "specification does not know it" +
                      (reason.empty() ? "." : ": " + reason + "."));
  }
  if (finding.flaky)
    caveats.emplace_back("The failure does not recur on every run.");
  if (!finding.failure.note.empty())
    caveats.push_back(finding.failure.note);
  return caveats;
}

std::vector<MismatchRow> mismatchesOf(const Finding &finding) {
  std::vector<MismatchRow> mismatches;
  if (finding.failure.wrong.empty())
    return mismatches;
  const Program &program = finding.reduced.program;
  std::optional<std::vector<Shape>> shapes = llvm::expectedToOptional(
      trueShapes(program, argumentShapes(finding.reduced)));
  for (const WrongResult &wrong : finding.failure.wrong) {
    if (!shapes || wrong.result >= program.body.results.size())
      continue;
    ValueId value = program.body.results[wrong.result];
    const Shape &shape = (*shapes)[value];
    std::string result = "result " + std::to_string(wrong.result);
    if (!wrong.typeMismatch.empty())
      mismatches.push_back({result,
                            toString(Type{program.types[value].element, shape}),
                            wrong.typeMismatch});
    for (const WrongElement &element : wrong.elements)
      mismatches.push_back(
          {shape.empty()
               ? result
               : result + " " + bracketed(coordinatesOf(element.index, shape)),
           element.allowed, element.actual});
    if (int64_t more = wrong.count - std::ssize(wrong.elements);
        more > 0 && !wrong.elements.empty())
      mismatches.push_back({"and " + std::to_string(more) + " more"});
  }
  return mismatches;
}

std::vector<std::string> guiltyStep(const Blame &blame) {
  if (blame.after.empty())
    return {};
  return diffLines(blame.before, blame.after);
}

} // namespace tosafuzz
