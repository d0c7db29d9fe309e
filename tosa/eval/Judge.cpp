#include "tosa/eval/Judge.h"

namespace tosafuzz {
namespace {

constexpr size_t kShownElements = 8;

bool overlap(const Allowed &allowed, const Allowed &actual, int64_t index,
             bool lenient) {
  if (!isFloat(allowed.element())) {
    IntRange a = allowed.rangeAt(index), b = actual.rangeAt(index);
    return a.low <= b.high && b.low <= a.high;
  }
  const Format &format = formatOf(allowed.element());
  FloatSet set = allowed.setAt(index).rounded(format);
  return (lenient ? set.withEitherZero() : set)
      .intersects(actual.setAt(index).rounded(format));
}

Mismatch mismatchAt(const Allowed &allowed, int64_t index) {
  if (!isFloat(allowed.element()))
    return Mismatch::Values;
  FloatSet set = allowed.setAt(index).rounded(formatOf(allowed.element()));
  if (!set.isSingle() || !set.may(FloatSet::NonFinite))
    return Mismatch::Values;
  return set.may(FloatSet::NaN) ? Mismatch::LostNaN : Mismatch::LostInfinity;
}

std::string typeOf(const Allowed &value) {
  return toString(Type{value.element(), value.shape()});
}

/// Finds the elements that `strict` excludes, and `lenient` too if it is given.
/// The message cites the strict set.
std::vector<WrongResult> findWrong(llvm::ArrayRef<Allowed> strict,
                                   llvm::ArrayRef<Allowed> lenient,
                                   llvm::ArrayRef<Allowed> actual) {
  std::vector<WrongResult> all;
  for (size_t r = 0; r < std::max(strict.size(), actual.size()); ++r) {
    if (r >= strict.size() || r >= actual.size()) {
      all.push_back({r, r < strict.size() ? "is missing" : "is surplus"});
      continue;
    }
    const Allowed &allowed = strict[r], &given = actual[r];
    if (allowed.element() != given.element() ||
        allowed.shape() != given.shape()) {
      all.push_back(
          {r, "is " + typeOf(given) + ", but must be " + typeOf(allowed)});
      continue;
    }
    if (allowed.exact() && given.exact() && *allowed.exact() == *given.exact())
      continue;
    WrongResult wrong{r};
    // A value that the type holds needs no rounding to be found in a set.
    const Tensor *values = isFloat(given.element()) ? given.exact() : nullptr;
    auto isMember = [&](int64_t i) {
      return allowed.setAt(i).intersects(FloatSet::of(values->floatAt(i)));
    };
    for (int64_t i = 0, size = allowed.size(); i < size; ++i) {
      if ((values && isMember(i)) || overlap(allowed, given, i, false) ||
          (!lenient.empty() && overlap(lenient[r], given, i, true)))
        continue;
      if (++wrong.count == 1)
        wrong.mismatch = mismatchAt(allowed, i);
      if (wrong.elements.size() < kShownElements)
        wrong.elements.push_back({i, allowed.describe(i), given.describe(i)});
    }
    if (wrong.count != 0)
      all.push_back(std::move(wrong));
  }
  return all;
}

} // namespace

Judgement judgeResults(const Program &program, llvm::ArrayRef<Tensor> inputs,
                       const Evaluation &reference,
                       llvm::ArrayRef<Allowed> rewritten) {
  Judgement judgement;
  for (const Allowed &result : reference.results) {
    judgement.compared += result.size();
    judgement.tight += result.tightCount();
  }
  std::vector<WrongResult> strictly =
      findWrong(reference.results, {}, rewritten);
  if (strictly.empty())
    return judgement;
  // Wider sets may leave a REQUIRE or a branch open. That excuses nothing.
  Evaluation lenient = evaluate(program, inputs, {.lenient = true});
  judgement.wrong =
      findWrong(reference.results,
                lenient.stop ? reference.results : lenient.results, rewritten);
  judgement.disputed = judgement.wrong.empty();
  if (judgement.disputed)
    llvm::copy_if(strictly, std::back_inserter(judgement.wrongSigns),
                  [&](const WrongResult &wrong) {
                    int64_t index = wrong.elements.front().index;
                    const Allowed &allowed = reference.results[wrong.result];
                    return isFloat(allowed.element()) &&
                           allowed.setAt(index).must(FloatSet::Zeros) &&
                           rewritten[wrong.result].setAt(index).must(
                               FloatSet::Zeros);
                  });
  return judgement;
}

Judgement judgeResults(const Program &program, llvm::ArrayRef<Tensor> inputs,
                       const Evaluation &reference,
                       llvm::ArrayRef<Tensor> actual) {
  std::vector<Allowed> exact(actual.begin(), actual.end());
  return judgeResults(program, inputs, reference, exact);
}

std::string toString(const WrongResult &wrong) {
  std::string text = "result " + std::to_string(wrong.result);
  if (wrong.elements.empty())
    return text + " " + wrong.typeMismatch;
  const WrongElement &first = wrong.elements.front();
  text += ": element [" + std::to_string(first.index) + "] is " + first.actual +
          ", but must be " + first.allowed;
  if (wrong.count > 1)
    text += " (" + std::to_string(wrong.count) + " elements are wrong)";
  return text;
}

} // namespace tosafuzz
