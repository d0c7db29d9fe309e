#include "Sketch.h"

namespace tosafuzz::testing {

Type type(llvm::StringRef text) {
  Type parsed;
  parsed.ranked = !text.consume_front("*x");
  while (!parseElement(text)) {
    auto [size, rest] = text.split('x');
    parsed.shape.push_back(size == "?" ? kDynamic : std::stoll(size.str()));
    text = rest;
  }
  parsed.element = *parseElement(text);
  return parsed;
}

Tensor tensor(llvm::StringRef typeText, const std::vector<double> &values) {
  Type parsed = type(typeText);
  if (isFloat(parsed.element))
    return Tensor::ofFloats(parsed.element, parsed.shape, values);
  return Tensor::ofInts(parsed.element, parsed.shape,
                        {values.begin(), values.end()});
}

Tensor shapeOf(const std::vector<int64_t> &entries) {
  return Tensor::ofInts(Element::Index, {std::ssize(entries)}, entries);
}

Attributes attrs(const std::vector<Attribute> &entries) {
  Attributes all;
  for (const Attribute &entry : entries)
    all.set(entry.key, entry.value);
  return all;
}

ValueId Sketch::value(llvm::StringRef typeText) {
  return program.addValue(type(typeText));
}

ValueId Sketch::argument(llvm::StringRef typeText) {
  return program.body.arguments.emplace_back(value(typeText));
}

ValueId Sketch::input(const Tensor &values) {
  inputs.push_back(values);
  return program.body.arguments.emplace_back(program.addValue(values.type()));
}

ValueId Sketch::constant(const Tensor &values) {
  return program.body.nodes.emplace_back(makeConstant(program, values))
      .results[0];
}

ValueId Sketch::add(Op op, llvm::StringRef resultType, ValueIds operands,
                    const std::vector<Attribute> &attributes) {
  Node node{op, std::move(operands), {}, attrs(attributes)};
  for (unsigned i = 0; i < infoOf(op).results.value_or(1); ++i)
    node.results.push_back(value(resultType));
  program.body.results = node.results;
  program.body.nodes.push_back(node);
  return node.results.empty() ? 0 : node.results[0];
}

std::string Sketch::check() const {
  Legality legality = checkProgram(program, target);
  if (!legality.isLegal())
    return legality.violations.front().rule->name.str();
  return legality.conformance == Conformance::Conforming ? "conforming"
                                                         : "beyond";
}

std::string Sketch::run(const EvalOptions &options) const {
  if (!checkProgram(program, target).isLegal())
    return check();
  Evaluation evaluation = evaluate(program, inputs, options);
  if (evaluation.stop) {
    const Violation &violation = evaluation.stop->violation;
    if (!violation.rule)
      return "unsupported";
    return (violation.certain ? "" : "maybe ") + violation.rule->name.str();
  }
  std::string text;
  for (const Allowed &result : evaluation.results) {
    text += text.empty() ? "" : "; ";
    for (size_t i = 0; i < result.shape().size(); ++i)
      text += std::to_string(result.shape()[i]) +
              (i + 1 == result.shape().size() ? " " : "x");
    for (int64_t i = 0; i < result.size(); ++i)
      text += (i ? ", " : "[") + result.describe(i);
    text += "]";
  }
  return text;
}

std::string Sketch::judge(const std::vector<double> &actual) const {
  Evaluation reference = evaluate(program, inputs);
  if (reference.stop)
    return reference.stop->message;
  const Allowed &result = reference.results[0];
  Tensor given = tensor(nameOf(result.element()), actual);
  Judgement judgement =
      judgeResults(program, inputs, reference, given.reshaped(result.shape()));
  if (!judgement.wrong.empty())
    return "wrong";
  return judgement.disputed ? "disputed" : "pass";
}

Sketch sketch(Op op, llvm::StringRef resultElement,
              const std::vector<Tensor> &operands,
              const std::vector<Attribute> &attributes) {
  Sketch made;
  ValueIds ids;
  for (const Tensor &operand : operands)
    ids.push_back(made.constant(operand));
  made.add(op, "*x" + resultElement.str(), ids, attributes);
  return made;
}

} // namespace tosafuzz::testing
