#include "fuzzers/search/Features.h"

#include "corpus/Traits.h"
#include "support/Random.h"
#include "tosa/spec/Operators.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/Support/xxhash.h"

#include <cmath>

namespace tosafuzz {
namespace {

enum class Aspect : uint8_t { Compiler, Form, Values, Rule, Failure };

enum ValueClass : uint8_t { Zero, Tiny, Lowest, Highest, NotANumber, Ordinary };

/// So that a user's large weights cost no more than a generated tensor.
constexpr size_t kScannedElements = 64;

ValueClass classOf(Element element, int64_t word) {
  if (!isFloat(element))
    return word == 0                ? Zero
           : word == minOf(element) ? Lowest
           : word == maxOf(element) ? Highest
                                    : Ordinary;
  auto value = std::bit_cast<double>(word);
  if (std::isnan(value))
    return NotANumber;
  if (std::isinf(value))
    return value < 0 ? Lowest : Highest;
  if (value == 0)
    return Zero;
  return std::ilogb(value) <
                 llvm::APFloat::semanticsMinExponent(semanticsOf(element))
             ? Tiny
             : Ordinary;
}

/// One bit per ValueClass.
unsigned classesIn(const Tensor &tensor) {
  unsigned classes = 0;
  for (int64_t word : tensor.words().take_front(kScannedElements))
    classes |= 1U << classOf(tensor.element(), word);
  return classes;
}

struct Collector {
  const Case &testCase;
  std::vector<uint64_t> features;

  void add(Aspect aspect, std::initializer_list<uint64_t> words) {
    uint64_t hash = mixBits(static_cast<uint64_t>(testCase.oracle),
                            static_cast<uint64_t>(aspect));
    for (uint64_t word : words)
      hash = mixBits(hash, word);
    features.push_back(hash);
  }

  void addOperands() {
    const Program &program = testCase.program;
    std::vector<const Node *> defining = definitions(program);
    std::vector<unsigned> classes(program.types.size());
    for (auto [id, input] : llvm::zip(program.body.arguments, testCase.inputs))
      classes[id] = classesIn(input);

    walk(program.body, [&](const Node &node) {
      if (isConstant(node.op)) {
        const Tensor *values = node.attrs.tensor(Attr::Values);
        if (values && !node.results.empty())
          classes[node.results[0]] = classesIn(*values);
        return;
      }
      auto op = static_cast<uint64_t>(node.op);
      for (auto [index, id] : llvm::enumerate(node.operands)) {
        if (program.types[id].element == Element::Index)
          continue;
        uint64_t position = infoOf(node.op).variadic ? 0 : index;
        add(Aspect::Form,
            {op, position, static_cast<uint64_t>(formOf(defining[id]))});
        for (unsigned each = Zero; each < Ordinary; ++each)
          if ((classes[id] >> each & 1) != 0)
            add(Aspect::Values, {op, isFloat(program.types[id].element), each});
      }
    });
  }
};

} // namespace

std::vector<uint64_t> semanticFeatures(const Case &testCase,
                                       const Outcome &outcome) {
  Collector collector{testCase};
  // `codegen` applies the same patterns to the same operands as `lowering`, and
  // its entries are too dear to keep for that.
  if (testCase.oracle != Oracle::Codegen &&
      testCase.oracle != Oracle::Optimizer)
    for (uint32_t feature : outcome.features)
      collector.add(Aspect::Compiler, {feature});
  if (testCase.oracle == Oracle::Rewrite || testCase.oracle == Oracle::Lowering)
    collector.addOperands();
  if (!outcome.brokenRule.empty())
    collector.add(Aspect::Rule,
                  {llvm::xxh3_64bits(outcome.brokenRule), outcome.refused});
  if (outcome.failure)
    collector.add(Aspect::Failure,
                  {static_cast<uint64_t>(outcome.failure->kind),
                   llvm::xxh3_64bits(outcome.failure->op)});
  return std::move(collector.features);
}

} // namespace tosafuzz
