#include "tests/fuzz/Exercise.h"

#include "tosa/eval/Evaluator.h"
#include "tosa/spec/Legality.h"
#include "tosa/spec/TrueShapes.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz::testing {

/// Real sizes would only slow the fuzzer down.
static constexpr int64_t kMaxElements = 4096;

void exercise(const Program &program, std::vector<Tensor> inputs,
              const Target &target) {
  if (!checkProgram(program, target).isLegal())
    return;
  for (ValueId id : llvm::drop_begin(program.body.arguments, inputs.size())) {
    Type type = program.types[id];
    llvm::replace(type.shape, kDynamic, int64_t(1));
    inputs.push_back(isFloat(type.element)
                         ? Tensor::ofFloats(type.element, type.shape, 1.0)
                         : Tensor::ofInts(type.element, type.shape, {1}));
  }
  std::vector<Shape> argumentShapes;
  argumentShapes.reserve(inputs.size());
  for (const Tensor &input : inputs)
    argumentShapes.push_back(input.shape());
  auto shapes = llvm::expectedToOptional(trueShapes(program, argumentShapes));
  if (shapes && llvm::all_of(*shapes, [](const Shape &shape) {
        return elementCount(shape) <= kMaxElements;
      }))
    evaluate(program, inputs, {.maxLoopIterations = 16});
}

} // namespace tosafuzz::testing
