// A program under construction. Every node is evaluated as it is added, so the
// program is legal and predictable at each step, and a step that would break
// that is undone.

#pragma once

#include "generators/Policy.h"
#include "generators/grow/TensorValues.h"
#include "tosa/eval/Evaluator.h"

#include <deque>

namespace tosafuzz {

using MaybeValue = std::optional<ValueId>;

class Builder {
public:
  Builder(Oracle oracle, const GeneratorOptions &options, const Style &style,
          Random &random);
  Builder(const Builder &) = delete;
  Builder &operator=(const Builder &) = delete;

  const Oracle oracle;
  const GeneratorOptions &options;
  Style style;
  Random &random;
  /// The types and variables so far. Nodes arrive in it with `finish`.
  Program program;
  /// Fresh values are small and finite, and no earlier value is reused.
  bool tame = false;

  // What is known of a value that is in scope.
  Element element(ValueId id) const { return program.types[id].element; }
  Shape shape(ValueId id) const { return evaluator[id].shape(); }
  int64_t rank(ValueId id) const { return evaluator[id].shape().size(); }
  const Allowed &allowed(ValueId id) const { return evaluator[id]; }
  /// The node that defines it, or null for an argument.
  const Node *producer(ValueId id) const { return facts[id].producer; }
  /// Its producer if that is `op`, and then only with policy::kEchoProducer.
  const Node *echo(ValueId id, Op op);

  /// A tensor in scope that `fits`, most often the latest.
  MaybeValue pick(llvm::function_ref<bool(ValueId)> fits);
  MaybeValue pick();

  // Fresh values.
  int64_t drawSize();
  Shape drawShape(int64_t rank);
  Tensor drawValues(Element element, const Shape &shape,
                    const Domain &domain = {});
  Tensor drawValues(Element element, const Shape &shape, const Domain &domain,
                    Flavor flavor);
  ValueId argument(const Tensor &values);
  /// A constant in one of its forms.
  ValueId constant(const Tensor &values);
  /// An argument or a constant.
  ValueId leaf(const Tensor &values);
  /// A constant, unless the style has run-time parameters.
  ValueId parameter(const Tensor &values);
  /// Declares the variable under a new name, and gives that.
  std::string addVariable(Variable variable);

  /// Adds a node with new results of the given types, and gives the first.
  /// Nothing if it is illegal, unpredictable, too large or too loose.
  MaybeValue emit(Node node, llvm::ArrayRef<Element> results);
  /// Adds a node whose results are declared already. Only its legality and
  /// predictability count.
  bool adopt(Node node);

  /// Runs `step`, and undoes all that it did unless it gives a value.
  MaybeValue attempt(llvm::function_ref<MaybeValue()> step);
  /// Attempts `step` a few times, the last ones tame.
  MaybeValue retry(llvm::function_ref<MaybeValue()> step);

  /// Builds a region whose arguments start as copies of `arguments`. `body`
  /// gets them and gives the region's results, or nothing to fail. Writes to
  /// variables take effect only when the node that holds the region is added.
  std::optional<Graph>
  region(const ValueIds &arguments, bool isolated,
         llvm::function_ref<std::optional<ValueIds>(const ValueIds &)> body);
  unsigned nesting() const { return scopes.size() - 1; }
  unsigned operators() const { return operatorsAdded; }

  /// The case so far, without passes. It returns `results` and what nothing
  /// uses. The builder is spent.
  Case finish(ValueIds results = {});
  /// Whether to keep the values: they are tight, or among the few that need not
  /// be.
  bool keepsSharp(llvm::ArrayRef<ValueId> values);

private:
  struct Facts {
    const Node *producer = nullptr;
    bool loose = false;
  };
  struct Scope {
    /// A deque, so that Facts::producer stays valid.
    std::deque<Node> nodes;
    /// The first of `visible` that its nodes may use.
    size_t firstVisible = 0;
    /// Whether its nodes may use the function's arguments.
    bool seesArguments = true;
  };

  bool isLoose(llvm::ArrayRef<ValueId> values) const;
  void append(Node node);
  void define(ValueId id, Facts known);

  Evaluator evaluator;
  /// Its state when the first variable was declared.
  std::optional<Evaluator> beforeVariables;
  std::vector<Tensor> inputs;
  std::vector<Facts> facts;
  std::deque<Scope> scopes;
  /// The tensors that later nodes may take as data, oldest first.
  std::vector<ValueId> visible;
  unsigned operatorsAdded = 0;
  bool steeredAway = false;
};

} // namespace tosafuzz
