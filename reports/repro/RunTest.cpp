#include "reports/repro/RunTest.h"

#include "compiler/mlir/Text.h"
#include "compiler/opt/Versions.h"
#include "reports/render/Describe.h"
#include "support/Files.h"
#include "support/TemporaryFolder.h"
#include "support/process/Process.h"
#include "tosa/eval/Evaluator.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

namespace tosafuzz {
namespace {

/// With more input elements than this, the test is no longer a few lines.
constexpr int64_t kMaxElements = 96;

/// "dense<[1, 2]> : tensor<2xi32>".
std::string literalOf(const Tensor &tensor) {
  Program holder;
  holder.body.nodes.push_back(makeConstant(holder, tensor));
  return llvm::StringRef(printProgram(holder))
      .split("values = ")
      .second.split("}>")
      .first.str();
}

/// Calls `@main` on the inputs, and names its results `%out0` and so on.
std::vector<std::string> callOf(const Case &testCase) {
  const Program &program = testCase.program;
  std::vector<std::string> lines, operands, from, results, to;
  for (auto [index, input, id] :
       llvm::enumerate(testCase.inputs, program.body.arguments)) {
    std::string name = "%in" + std::to_string(index);
    lines.push_back(name + " = arith.constant " + literalOf(input));
    from.push_back(toString(program.types[id]));
    if (program.types[id] != input.type()) {
      lines.push_back(llvm::formatv("{0}_cast = tensor.cast {0} : {1} to {2}",
                                    name, toString(input.type()), from.back()));
      name += "_cast";
    }
    operands.push_back(name);
  }
  for (auto [index, id] : llvm::enumerate(program.body.results)) {
    results.push_back("%out" + std::to_string(index));
    to.push_back(toString(program.types[id]));
  }
  lines.push_back(llvm::formatv("{0} = call @main({1}) : ({2}) -> ({3})",
                                llvm::join(results, ", "),
                                llvm::join(operands, ", "),
                                llvm::join(from, ", "), llvm::join(to, ", ")));
  return lines;
}

/// Lines that end by printing one number, and a regular expression for what
/// they print if the result is right.
struct Check {
  std::vector<std::string> lines;
  std::string expected;
};

/// Prints `%element`, or whether it is allowed.
std::optional<Check> checkOfElement(const Allowed &allowed, int64_t index) {
  Element element = allowed.element();
  std::string type = nameOf(element).str();
  if (!isFloat(element)) {
    IntRange range = allowed.rangeAt(index);
    if (!range.isSingle())
      return std::nullopt;
    return Check{{"vector.print %element : " + type},
                 std::to_string(range.low)};
  }
  FloatSet set = allowed.setAt(index).rounded(formatOf(element));
  std::vector<std::string> lines;
  std::string value = element == Element::F64 ? "%element" : "%wide";
  if (element != Element::F64)
    lines.push_back("%wide = arith.extf %element : " + type + " to f64");
  if (set.must(FloatSet::Zeros) || (set.isSingle() && !set.hasInterval())) {
    lines.push_back("vector.print " + value + " : f64");
    return Check{lines, set.may(FloatSet::Zeros) ? "-?0"
                        : set.may(FloatSet::NaN)
                            ? "-?nan"
                            : formatFloat(element, set.single())};
  }
  if (set.may(FloatSet::NonFinite))
    return std::nullopt;
  for (auto [name, bound] :
       {std::pair("least", set.min()), {"most", set.max()}})
    lines.push_back(
        llvm::formatv("%{0} = arith.constant {1:e16} : f64", name, bound));
  lines.insert(lines.end(),
               {"%above = arith.cmpf oge, " + value + ", %least : f64",
                "%below = arith.cmpf ole, " + value + ", %most : f64",
                "%allowed = arith.andi %above, %below : i1",
                "vector.print %allowed : i1"});
  return Check{lines, "1"};
}

/// Checks the first wrong element of a result, or else the number of its
/// elements.
std::optional<Check> checkOf(const Program &program, const WrongResult &wrong,
                             const Allowed &allowed) {
  std::string result = "%out" + std::to_string(wrong.result);
  std::string type =
      toString(program.types[program.body.results[wrong.result]]);
  std::vector<std::string> lines, indices;
  auto addIndex = [&](int64_t index) {
    std::string name = "%c" + std::to_string(index);
    if (!llvm::is_contained(indices, name))
      lines.push_back(
          llvm::formatv("{0} = arith.constant {1} : index", name, index));
    indices.push_back(name);
  };
  if (wrong.elements.empty()) {
    std::string count;
    for (size_t axis = 0; axis < allowed.shape().size(); ++axis) {
      addIndex(axis);
      std::string size = "%size" + std::to_string(axis);
      lines.push_back(llvm::formatv("{0} = tensor.dim {1}, {2} : {3}", size,
                                    result, indices.back(), type));
      if (axis > 0)
        lines.push_back(llvm::formatv("%count{0} = arith.muli {1}, {2} : index",
                                      axis, count, size));
      count = axis > 0 ? "%count" + std::to_string(axis) : size;
    }
    lines.push_back("vector.print " + count + " : index");
    return Check{lines, std::to_string(allowed.size())};
  }
  int64_t index = wrong.elements.front().index;
  llvm::for_each(coordinatesOf(index, allowed.shape()), addIndex);
  lines.push_back(llvm::formatv("%element = tensor.extract {0}[{1}] : {2}",
                                result, llvm::join(indices, ", "), type));
  std::optional<Check> check = checkOfElement(allowed, index);
  if (check)
    check->lines.insert(check->lines.begin(), lines.begin(), lines.end());
  return check;
}

/// What the test prints, or nothing if a tool fails on it.
std::optional<std::string> printedBy(const std::string &test,
                                     const Reproducer &reproducer,
                                     const std::string &opt, int level) {
  auto folder =
      llvm::expectedToOptional(TemporaryFolder::create("tosafuzz-report"));
  if (!folder)
    return std::nullopt;
  std::string schedule = joinPath(folder->path(), "schedule.mlir");
  if (llvm::errorToBool(writeFile(schedule, reproducer.schedule)))
    return std::nullopt;
  std::string pipeline = llvm::join(
      llvm::split(reproducer.pipeline, "=schedule.mlir"), "=" + schedule);
  std::vector<std::string> libraries;
  libraries.reserve(reproducer.runtime.size());
  for (const std::string &name : reproducer.runtime)
    libraries.push_back(joinPath(MLIR_BIN, "../lib/libmlir_" + name + ".so"));
  std::string stock = joinPath(MLIR_BIN, "mlir-opt");
  std::string text = test;
  for (const std::vector<std::string> &command :
       {std::vector<std::string>{opt, "--mlir-print-op-generic",
                                 "--pass-pipeline=" + pipeline},
        {stock, "--pass-pipeline=" + reproducer.lowering},
        {stock, "--pass-pipeline=" + reproducer.codegen},
        {joinPath(MLIR_BIN, "mlir-runner"), "-O" + std::to_string(level), "-e",
         "test", "-entry-point-result=void",
         "-shared-libs=" + llvm::join(libraries, ",")}}) {
    ProcessResult process =
        runProcess(command, {.input = text,
                             .environment = {"LLVM_DISABLE_SYMBOLIZATION=1"}});
    if (!process.succeeded())
      return std::nullopt;
    text = toOurSpelling(process.out);
  }
  return llvm::StringRef(text).trim().str();
}

} // namespace

std::optional<RunTest> makeRunTest(const Finding &finding,
                                   const Reproducer &reproducer,
                                   llvm::StringRef program,
                                   const std::string &opt) {
  const Case &testCase = finding.reduced;
  llvm::ArrayRef<WrongResult> wrong = finding.failure.wrong;
  size_t moduleEnd = program.find("\n}");
  if (wrong.empty() || moduleEnd == llvm::StringRef::npos ||
      llvm::any_of(testCase.inputs, [](const Tensor &input) {
        return std::ssize(input.words()) > kMaxElements;
      }))
    return std::nullopt;
  Evaluation reference = evaluate(testCase.program, testCase.inputs);
  if (wrong.front().result >= reference.results.size())
    return std::nullopt;
  std::optional<Check> check = checkOf(testCase.program, wrong.front(),
                                       reference.results[wrong.front().result]);
  if (!check)
    return std::nullopt;

  std::vector<std::string> lines = callOf(testCase);
  llvm::append_range(lines, check->lines);
  std::string pattern = "^" + check->expected + "$";
  lines.insert(lines.end() - 1, "// CHECK: {{" + pattern + "}}");
  std::string text = program.take_front(moduleEnd).str() +
                     "\n  func.func @test() {\n    " +
                     llvm::join(lines, "\n    ") + "\n    return\n  }" +
                     program.drop_front(moduleEnd).str();
  std::optional<std::string> printed =
      printedBy(text, reproducer, opt, testCase.optLevel);
  if (!printed || llvm::Regex(pattern).match(*printed))
    return std::nullopt;
  return RunTest{std::move(text), std::move(*printed)};
}

} // namespace tosafuzz
