// The reference evaluator: which results does the specification allow?

#pragma once

#include "tosa/eval/Allowed.h"
#include "tosa/ir/Program.h"
#include "tosa/spec/Rule.h"

#include <functional>

#include "llvm/ADT/BitVector.h"

namespace tosafuzz {

/// Past these limits an evaluation is Unsupported, before it allocates.
inline constexpr int64_t kMaxTensorElements = int64_t{1} << 26;
inline constexpr int64_t kMaxOperatorSteps = int64_t{1} << 35;
inline constexpr int kMaxRegionDepth = 256;

/// Why an evaluation gave no results.
struct Stop {
  enum class Cause : uint8_t {
    /// A REQUIRE is broken.
    Unpredictable,
    /// The true shapes or run-time operands break an ERROR_IF, or contradict a
    /// declared type.
    Illegal,
    /// Past a limit of the evaluator, or a condition may be both true and
    /// false.
    Unsupported,
  };
  Cause cause = Cause::Unsupported;
  /// Its rule is null for Unsupported.
  Violation violation;
  std::string message;
};

struct EvalOptions {
  /// Keep every value in Evaluation::values, rather than freeing each after its
  /// last use.
  bool keepValues = false;
  /// Also allow what only a loose reading of the specification does: see
  /// "Disputed results" in docs/judging.md.
  bool lenient = false;
  /// Follow one conforming implementation, which rounds each operator to
  /// nearest and flushes nothing, so that every set is a single value.
  bool nominal = false;
  /// Of all loops together.
  int64_t maxLoopIterations = 100'000;
  int64_t maxOperatorSteps = kMaxOperatorSteps;
  /// For a program of elementwise operators, whose tensors have as many rows as
  /// this has bits. A broken REQUIRE then only sets the bit of its row.
  llvm::BitVector *unpredictableRows = nullptr;
  /// Called with the share of the work that is done.
  std::function<void(double)> progress;
};

struct Evaluation {
  std::optional<Stop> stop;
  std::vector<Allowed> results;
  /// With `keepValues`, by ValueId: the latest value, or nothing where it never
  /// ran.
  std::vector<std::optional<Allowed>> values;
};

/// Evaluates a program that checkProgram finds legal.
Evaluation evaluate(const Program &program, llvm::ArrayRef<Tensor> inputs,
                    const EvalOptions &options = {});

/// Evaluates node by node, for code that builds a program as it goes. Copying
/// it is a cheap checkpoint.
class Evaluator {
public:
  /// The program must outlive this, and may grow in the meantime.
  explicit Evaluator(const Program &program, EvalOptions options = {});

  void bind(ValueId id, Allowed value);
  const Allowed &operator[](ValueId id) const;

  /// Checks a node's rules on the true shapes, evaluates it, regions included,
  /// and binds its results. It reads only the element types of the declared
  /// results, so their shapes can be filled in afterwards.
  std::optional<Stop> step(const Node &node);

private:
  class Run;
  friend Evaluation evaluate(const Program &, llvm::ArrayRef<Tensor>,
                             const EvalOptions &);

  const Program *program;
  EvalOptions options;
  std::vector<std::optional<Allowed>> values;
  /// What was last written, in the order of Program::variables.
  std::vector<std::optional<Allowed>> variables;
};

} // namespace tosafuzz
