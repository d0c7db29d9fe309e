// Keeps docs/operators.md current. With TOSAFUZZ_UPDATE_DOCS set it rewrites
// it.

#include "Programs.h"
#include "compiler/mlir/Text.h"
#include "generators/Generator.h"
#include "support/Files.h"
#include "tests/helpers/Paths.h"
#include "tosa/eval/Evaluator.h"
#include "tosa/spec/Legality.h"
#include "tosa/spec/TrueShapes.h"

#include "llvm/ADT/StringExtras.h"

#include <cstdlib>
#include <map>
#include <set>

namespace tosafuzz::testing {
namespace {

constexpr llvm::StringLiteral kPreface = R"(# Operators and types

Every operator that tosafuzz knows, with its element types written as
`operands->result`, or as one type where they are all the same. All are
evaluated. Unless it is marked, a row is also generated, and is lowered to
machine code by MLIR VERSION.

| Mark | Meaning |
|-|-|
| † | MLIR cannot compile and run one small static program of this row, whose data are arguments. A row that lowers may still give wrong results. |
| ‡ | It is not generated, and is only met in files and in the output of passes. |

`custom` and the block-scaled operators are not evaluated. The rows of `variable`
are those of `variable_read`. A quantized type counts as its storage type. What
only the draft of 1.1 has is [listed apart](draft.md).

A test writes this page: run
`TOSAFUZZ_UPDATE_DOCS=1 build/bin/compiler-tests --gtest_filter='OperatorTable.*'`.

| Operator | In TOSA 1.0.2 | Beyond the specification |
|-|-|-|
)";

Shape dataShape(Op op, size_t operand) {
  Family family = infoOf(op).family;
  if (family == Family::Convolution)
    return operand == 2 ? Shape{1} : Shape(op == Op::Conv3D ? 5 : 4, 2);
  if (family == Family::Pooling || family == Family::Image)
    return {2, 2, 2, 2};
  if (family == Family::Indexing && operand == 1)
    return {2, 1};
  return {2, op == Op::Scatter && operand == 2 ? 1 : 2, 2};
}

Tensor operandFor(Op op, const Row &row, size_t operand) {
  const OperandInfo &info = operandInfo(op, operand);
  Element element = row.operands[operand];
  auto filled = [&](const Shape &shape, int value) {
    return isFloat(element)
               ? Tensor::ofFloats(element, shape, static_cast<double>(value))
               : Tensor::ofInts(element, shape, {value});
  };
  bool scales = op == Op::Rescale || op == Op::ApplyScale;
  if (info.role == Role::Data)
    return filled(dataShape(op, operand), scales && operand == 2 ? 30 : 1);
  if (op == Op::Table)
    return filled({element == Element::I8 ? 256 : 513}, 1);
  if (info.role == Role::Parameter)
    return filled({1}, scales && operand == 2 ? 30 : info.name == "size");
  const std::map<llvm::StringRef, std::vector<int64_t>> shapes = {
      {"shape", {4, 2}},       {"padding", {0, 1, 0, 0, 0, 0}},
      {"scale", {2, 1, 2, 1}}, {"offset", {0, 0}},
      {"border", {0, 0}},      {"start", {0, 0, 0}}};
  std::vector<int64_t> entries = {1, 2, 1};
  if (shapes.contains(info.name))
    entries = shapes.at(info.name);
  return Tensor::ofInts(element, {std::ssize(entries)}, entries);
}

AttrValue attributeFor(Op op, const Row &row, Attr attr) {
  size_t axes = op == Op::Conv3D ? 3 : 2;
  switch (attr) {
  case Attr::AccType:
    return *row.accumulator;
  case Attr::Axis:
    return int64_t{1};
  case Attr::Kernel:
    return Shape{2, 2};
  case Attr::Dilation:
  case Attr::Stride:
    return Shape(axes, 1);
  case Attr::OutPad:
  case Attr::Pad:
    return Shape(2 * axes, 0);
  case Attr::MinVal:
  case Attr::MaxVal:
    return Tensor::ofWords(row.result, {}, {0});
  case Attr::Values:
    return Tensor::ofWords(row.result, {2}, {0});
  case Attr::Mode:
    return row.result == row.operands[0] ? "NEAREST_NEIGHBOR" : "BILINEAR";
  case Attr::Name:
    return "state";
  case Attr::Perms:
    return Shape{2, 0, 1};
  case Attr::Scale32:
    return true;
  case Attr::InputUnsigned:
    return isUnsigned(row.operands[0]);
  case Attr::OutputUnsigned:
    return isUnsigned(row.result);
  case Attr::Reassociation:
    return op == Op::TensorExpandShape ? Shape{1, 1, 2} : Shape{1, 2};
  case Attr::StaticOutputShape:
    return Shape{2, 2, 2, 1};
  case Attr::StaticOffsets:
  case Attr::StaticSizes:
  case Attr::StaticStrides:
    return Shape{1, 1, 1};
  default:
    if (infoOf(attr).kind == AttrKind::Flag)
      return false;
    return Attributes().text(attr).str();
  }
}

/// One operator of the given row, whose data operands are arguments.
Job probe(Op op, const Row &row) {
  const OpInfo &info = infoOf(op);
  Job job;
  Program &program = job.program;
  Node node{op};
  auto addOperand = [&](const Tensor &values, bool isArgument) {
    if (isArgument) {
      job.inputs.push_back(values);
      program.body.arguments.push_back(program.addValue(values.type()));
    } else {
      program.body.nodes.push_back(makeConstant(program, values));
    }
    node.operands.push_back(program.types.size() - 1);
  };
  for (Attr attr : info.attrs)
    node.attrs.set(attr, attributeFor(op, row, attr));
  for (size_t i = 0; i < row.operands.size(); ++i) {
    Tensor values = operandFor(op, row, i);
    if (op == Op::Rescale && i == 1 && row.operands[0] == Element::I48) {
      node.attrs.set(Attr::Scale32, false);
      values = Tensor::ofInts(Element::I16, {1}, {1});
    }
    addOperand(values, operandInfo(op, i).role == Role::Data);
  }
  if (info.family == Family::Variable) {
    Tensor initial = Tensor::ofWords(row.result, dataShape(op, 0), {0});
    program.variables.push_back({"state", initial.type(), initial});
  }
  // Each region passes on one boolean that is false.
  Element result = info.regions == 0 ? row.result : Element::Bool;
  for (size_t i = 0; info.regions != 0 && i < info.operands.size(); ++i)
    addOperand(Tensor::ofInts(result, {}, {0}), true);
  for (unsigned i = 0; i < info.regions; ++i) {
    ValueId argument = program.addValue({result});
    node.regions.push_back({{argument}, {}, {argument}});
  }
  for (unsigned i = 0; i < info.results.value_or(1); ++i)
    node.results.push_back(program.addValue(
        {result, op == Op::TensorExtractSlice ? Shape{1, 1, 1} : Shape()}));
  if (result != Element::Index)
    program.body.results = node.results;
  program.body.nodes.push_back(node);
  std::vector<Shape> shapes;
  shapes.reserve(job.inputs.size());
  for (const Tensor &input : job.inputs)
    shapes.push_back(input.shape());
  EXPECT_EQ(llvm::toString(updateShapes(program, shapes)), "");
  return job;
}

/// Checks that a row is evaluated and that MLIR's verifier accepts it.
bool isLowered(Op op, const Row &row) {
  SCOPED_TRACE(nameOf(op).str() + " " + toString(op, row));
  Job job = probe(op, row);
  EXPECT_EQ(rowOf(job.program, job.program.body.nodes.back()), &row);
  EXPECT_TRUE(checkProgram(job.program).isLegal());
  std::optional<Stop> stop = evaluate(job.program, job.inputs).stop;
  EXPECT_FALSE(stop) << stop->message;
  job.finish = Finish::Execute;
  Compilation compilation = linked().run(job);
  EXPECT_NE(compilation.status, Status::Refused) << compilation.message;
  return compilation.status == Status::Done;
}

std::set<const Row *> generatedRows() {
  std::set<const Row *> rows;
  Random random(0);
  for (size_t i = 0, end = sweepLength({}); i < end; ++i)
    if (std::optional<Case> made = sweepCase(i, Oracle::Rewrite, {}, random))
      walk(made->program.body, [&](const Node &node) {
        rows.insert(rowOf(made->program, node));
        // These are made for whatever type is at hand, not row by row.
        const OpInfo &info = infoOf(node.op);
        if (info.family == Family::Shape || info.family == Family::Foreign)
          for (const Row &row : info.rows)
            rows.insert(&row);
      });
  return rows;
}

std::string label(Op op, const Row &row) {
  std::string text = toString(op, row), type = nameOf(row.result).str();
  auto [operands, result] = llvm::StringRef(text).split("->");
  bool uniform = llvm::all_of(llvm::split(operands, ','), [&](auto operand) {
    return operand.empty() || operand == type;
  });
  return uniform ? result.str() : text;
}

std::string page() {
  std::set<const Row *> generated = generatedRows();
  auto [before, after] = kPreface.split("VERSION");
  std::string text = before.str() + linkedVersion() + after.str();
  for (Op op : allOps()) {
    if (isNew(op))
      continue;
    std::vector<std::string> cells[2];
    for (const Row &row : infoOf(op).rows) {
      if (row.isNew)
        continue;
      std::string entry = "`" + label(op, row) + "`" +
                          (isLowered(op, row) ? "" : "†") +
                          (generated.contains(&row) ? "" : "‡");
      if (!llvm::is_contained(cells[row.isBeyondSpec()], entry))
        cells[row.isBeyondSpec()].push_back(entry);
    }
    text += "| `" + nameOf(op).str() + "` | " + llvm::join(cells[0], " ") +
            " | " + llvm::join(cells[1], " ") + " |\n";
  }
  return text;
}

TEST(OperatorTable, IsCurrent) {
  std::string path = sourcePath("docs/operators.md");
  if (std::getenv("TOSAFUZZ_UPDATE_DOCS")) {
    EXPECT_EQ(llvm::toString(writeFile(path, page())), "");
    return;
  }
  std::string written = contentsOf(path);
  if (!mentions(written, "MLIR " + linkedVersion() + "."))
    GTEST_SKIP() << "the page describes another version of MLIR";
  EXPECT_EQ(written, page()) << "set TOSAFUZZ_UPDATE_DOCS=1 to rewrite it";
}

} // namespace
} // namespace tosafuzz::testing
