// Inputs for a program that someone else wrote: sizes for what its types hide,
// and values that suit the operators that take them.

#include "generators/grow/Inputs.h"

#include "generators/Generator.h"
#include "generators/grow/TensorValues.h"
#include "tosa/eval/Evaluator.h"
#include "tosa/spec/Legality.h"
#include "tosa/spec/TrueShapes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

namespace tosafuzz {
namespace {

/// Up to here a program is a test, which deserves edge values; past it a model,
/// in which one NaN would wash out every result.
constexpr size_t kTestOperators = 8;
constexpr int64_t kTestElements = 1024;
constexpr int kShapeAttempts = 2000;

using Given = llvm::ArrayRef<std::optional<Tensor>>;

/// Sizes worth trying for a hidden one, the likeliest first.
std::vector<int64_t> candidateSizes(const Program &program, Given given) {
  llvm::SetVector<int64_t> sizes;
  for (auto [id, input] : llvm::zip_equal(program.body.arguments, given))
    if (input)
      for (auto [stated, size] :
           llvm::zip(program.types[id].shape, input->shape()))
        if (stated == kDynamic)
          sizes.insert(size);
  sizes.insert_range(llvm::ArrayRef<int64_t>{2, 1, 3, 4});
  for (const Type &type : program.types)
    sizes.insert_range(type.shape);
  for (int64_t size = 5; size <= 33; ++size)
    sizes.insert(size);
  sizes.insert_range(llvm::ArrayRef<int64_t>{64, 128, 224, 256, 513});
  sizes.remove(kDynamic);
  return {sizes.begin(), sizes.end()};
}

/// The true shape of every value, for a choice of the hidden sizes that agrees
/// with every declared type.
llvm::Expected<std::vector<Shape>> solveShapes(const Program &program,
                                               Given given, Random &random) {
  std::vector<int64_t> sizes = candidateSizes(program, given);
  std::string failure;
  for (size_t attempt = 0; attempt < kShapeAttempts; ++attempt) {
    // First one size everywhere, then that with a batch of 1, then any mix.
    size_t round = attempt / sizes.size();
    size_t reach = 1 + random.below(sizes.size());
    bool drewASize = false;
    std::vector<Shape> arguments;
    for (auto [id, input] : llvm::zip_equal(program.body.arguments, given)) {
      const Type &type = program.types[id];
      Shape &shape =
          arguments.emplace_back(input ? input->shape() : type.shape);
      if (!input && !type.ranked) {
        shape.assign(attempt < 7 ? (attempt + 2) % 7 : random.below(7),
                     kDynamic);
        drewASize = true;
      }
      for (auto [axis, size] : llvm::enumerate(shape)) {
        if (size != kDynamic)
          continue;
        drewASize = true;
        size = round >= 2                ? sizes[random.below(reach)]
               : round == 1 && axis == 0 ? 1
                                         : sizes[attempt % sizes.size()];
      }
    }
    llvm::Expected<std::vector<Shape>> shapes = trueShapes(program, arguments);
    std::string problem = shapes ? "" : llvm::toString(shapes.takeError());
    if (shapes)
      for (auto [type, shape] : llvm::zip(program.types, *shapes))
        if (problem.empty() && drewASize && !type.admits(shape))
          problem = "a value would not have its type " + toString(type);
    if (problem.empty())
      return shapes;
    if (!drewASize)
      return llvm::createStringError(problem);
    if (failure.empty())
      failure = problem;
  }
  return llvm::createStringError(
      "found no sizes for the hidden dimensions that make the program legal (" +
      failure + "); give the inputs");
}

/// What each value's users ask of it, seen through the layout operators.
std::vector<Domain> domainsOf(const Program &program,
                              llvm::ArrayRef<Shape> shapes) {
  std::vector<const Node *> nodes;
  walk(program.body, [&](const Node &node) { nodes.push_back(&node); });
  std::vector<Domain> domains(program.types.size());
  for (const Node *node : llvm::reverse(nodes)) {
    if (node->results.empty())
      continue;
    ValueId result = node->results[0];
    for (auto [index, id] : llvm::enumerate(node->operands)) {
      Element element = program.types[id].element;
      bool passesOn = infoOf(node->op).family == Family::Layout ||
                      node->op == Op::Identity ||
                      (node->op == Op::Cast && !isFloat(element));
      Domain asked = passesOn ? domains[result]
                              : domainOf(*node, index, element,
                                         program.types[result].element,
                                         shapes[node->operands[0]]);
      Domain &domain = domains[id];
      domain.low = std::max(domain.low, asked.low);
      domain.high = std::max(domain.low, std::min(domain.high, asked.high));
      domain.noNan |= asked.noNan;
      domain.noZero |= asked.noZero;
      domain.distinct |= asked.distinct;
    }
  }
  return domains;
}

/// Whether any input could break a REQUIRE. If not, no evaluation is needed.
bool hasRequirements(const Program &program) {
  bool any = false;
  walk(program.body, [&](const Node &node) {
    for (auto [index, id] : llvm::enumerate(node.operands))
      any |= operandInfo(node.op, index).role == Role::Parameter &&
             llvm::is_contained(program.body.arguments, id);
    if (isConstant(node.op) || infoOf(node.op).family == Family::Layout)
      return;
    any |= node.op == Op::Pow || infoOf(node.op).family == Family::Indexing ||
           llvm::any_of(node.results, [&](ValueId id) {
             return !isFloat(program.types[id].element);
           });
  });
  return any;
}

/// The later the attempt, the tamer the values.
Tensor drawInput(Element element, const Shape &shape, Domain domain,
                 bool isTest, int attempt, Random &random) {
  Flavor flavor = Flavor::Natural;
  if (isTest && attempt < 8)
    flavor = random.pick(
        {Flavor::Sprinkled, Flavor::Sprinkled, Flavor::Ramp, Flavor::Wide});
  else if (attempt > 0 && attempt != 8)
    flavor = Flavor::Small;
  if (attempt > 1 && flavor == Flavor::Small && attempt % 2 == 0 &&
      !domain.distinct && domain.high >= 1)
    domain.low = std::max<int64_t>(domain.low, random.below(2));
  // An index or a shift uses its whole range.
  if (!isFloat(element) && domain.high != Domain().high && attempt % 2 == 0)
    flavor = Flavor::Wide;
  return drawTensor(element, shape, flavor, domain, random);
}

} // namespace

llvm::Expected<std::vector<Tensor>> drawInputs(const Program &program,
                                               Given given, Random &random) {
  std::vector<Tensor> inputs;
  if (llvm::all_of(given,
                   [](const auto &input) { return input.has_value(); })) {
    for (const std::optional<Tensor> &input : given)
      inputs.push_back(*input);
    return inputs;
  }
  llvm::Expected<std::vector<Shape>> shapes =
      solveShapes(program, given, random);
  if (!shapes)
    return shapes.takeError();
  int64_t largest = 0;
  for (const Shape &shape : *shapes)
    largest = std::max(largest, elementCount(shape));
  if (largest > kMaxTensorElements)
    return llvm::createStringError(
        "a tensor of " + llvm::Twine(largest) +
        " elements is too large: the evaluator's limit is " +
        llvm::Twine(kMaxTensorElements));
  bool isSmall = largest <= kTestElements;
  bool isTest = isSmall && operatorCount(program) <= kTestOperators;
  std::vector<Domain> domains = domainsOf(program, *shapes);

  // If every attempt is unpredictable, the last one lets the caller say why.
  int attempts = !hasRequirements(program) ? 1 : isSmall ? 32 : 4;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    inputs.clear();
    for (auto [id, input] : llvm::zip_equal(program.body.arguments, given))
      inputs.push_back(input
                           ? *input
                           : drawInput(program.types[id].element, (*shapes)[id],
                                       domains[id], isTest, attempt, random));
    if (attempt + 1 < attempts &&
        !evaluate(program, inputs, {.nominal = !isSmall}).stop)
      break;
  }
  return inputs;
}

llvm::Expected<std::vector<Tensor>>
placeholderInputs(const Program &program, Given given, Random &random) {
  llvm::Expected<std::vector<Shape>> shapes =
      solveShapes(program, given, random);
  if (!shapes)
    return shapes.takeError();
  std::vector<Tensor> inputs;
  for (auto [id, input] : llvm::zip_equal(program.body.arguments, given))
    inputs.push_back(
        input.value_or(splatOf(program.types[id].element, (*shapes)[id], 0)));
  return inputs;
}

std::vector<Domain> argumentDomains(const Case &testCase) {
  const Program &program = testCase.program;
  std::vector<Domain> domains = domainsOf(
      program,
      llvm::expectedToOptional(trueShapes(program, argumentShapes(testCase)))
          .value_or(std::vector<Shape>(program.types.size())));
  std::vector<Domain> ofArguments;
  for (ValueId id : program.body.arguments)
    ofArguments.push_back(domains[id]);
  return ofArguments;
}

} // namespace tosafuzz
