// The compiler under test, behind an interface that includes nothing of MLIR.
// A crash or a hang of the compiler is one more kind of result.

#pragma once

#include "compiler/Step.h"
#include "passes/Pass.h"
#include "passes/PassSet.h"
#include "tosa/ir/Program.h"
#include "tosa/spec/Target.h"

#include <functional>
#include <memory>

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace tosafuzz {

/// What to do with the IR that the passes leave.
enum class Finish : uint8_t {
  Nothing,
  /// Read it back into Compilation::program.
  Import,
  /// Run it in the interpreter, which leaves TOSA operators to the reference.
  Interpret,
  /// Lower it the rest of the way, compile it with the JIT, and run it.
  Execute,
  /// The first of Import, Interpret and Execute that the IR allows.
  AtItsLevel,
  /// Print it as custom text, generic text and bytecode, and read each back.
  /// A difference or a failure is Status::InvalidIR.
  RoundTrip,
  /// Ask each operator's inferReturnTypeComponents: Compilation::inferred.
  InferTypes,
};

/// A pass of our own for Job::passes. It only folds operations, in order, and
/// records each fold as a Rewrite named "fold".
inline constexpr llvm::StringLiteral kFoldPass = "tosafuzz-fold";

struct Job {
  Program program;
  /// If not empty, the IR to start from instead of `program`, at any level.
  std::string text;
  std::vector<Tensor> inputs;
  /// As in Case::passes. The IR is verified before them and after each.
  Passes passes;
  Finish finish = Finish::Nothing;
  unsigned optLevel = 0;
  /// Stop with Status::PassFailed, before finishing, if TOSA is left.
  bool forbidTosa = false;
  /// Also require that the IR after each pass prints and parses again.
  bool reparse = false;
  /// Without it, Finish::Import can read IR that the verifier would refuse.
  bool verify = true;
  /// Fill Compilation::texts, and record every Rewrite with its IR.
  bool trace = false;
  /// Skip the rewrite patterns with these names.
  std::vector<std::string> disabledPatterns;
  /// Skip every pattern of the last pass, and list in Compilation::rewrites
  /// those that it would have tried on a TOSA operator.
  bool listPatterns = false;
  /// If not 0, a shorter timeout than the compiler's own.
  double timeoutSeconds = 0;
  /// For Finish::Execute with Capabilities::takesMoreInputs: further sets of
  /// inputs of the same shapes, for a program without variables.
  std::vector<std::vector<Tensor>> moreInputs;
  /// As in Case::options.
  std::vector<std::string> options;
};

enum class Status : uint8_t {
  Done,
  /// The input does not parse or verify.
  Refused,
  /// A pass reported failure.
  PassFailed,
  /// A pass left IR that does not verify, or does not parse again.
  InvalidIR,
  Crashed,
  /// Out of time or of memory.
  Hung,
  /// The interpreter met undefined behaviour.
  Undefined,
  /// We cannot read or run the result, or the compiler lacks the pass.
  Unsupported,
  /// A fault of this tool or its set-up, or a compiler that was stopped from
  /// outside. It says nothing about the compiler under test.
  ToolError,
};

/// A pattern or a fold that changed the IR.
struct Rewrite {
  /// Into Job::passes.
  int pass = 0;
  /// The pattern's class, without namespaces: "PointwiseConverter<AddOp>".
  std::string name;
  /// The operation that it was applied to: "tosa.add".
  std::string op;
  /// With Job::trace, the module just before and just after, in generic form.
  std::string before;
  std::string after;
};

/// What an operator's shape inference said of one of its results.
struct InferredType {
  ValueId value = 0;
  bool failed = false;
  Type type;
};

inline constexpr size_t kMaxOutputBytes = size_t(64) << 10;

struct Compilation {
  Status status = Status::Done;
  /// Where it stopped: an index into Job::passes, -1 before the first, or
  /// their number while finishing.
  int pass = -1;
  Step step;
  /// The pattern and the operation that a crash or a hang interrupted, or the
  /// operation that a diagnostic is about.
  std::string pattern;
  std::string op;
  /// The first error, without its location; or the signal; or the reason.
  std::string message;
  /// All that an outside compiler said when it failed. Past kMaxOutputBytes,
  /// the middle is left out.
  std::string output;
  /// For a crash, the compiler's own functions, innermost first, demangled and
  /// without parameters. None is of this tool, the C library or signal
  /// handling.
  std::vector<std::string> stack;

  std::optional<Program> program;
  std::optional<std::vector<Tensor>> results;
  /// One set for each of Job::moreInputs.
  std::vector<std::vector<Tensor>> moreResults;
  /// The numbers that the passes' output compares with, shifts by or clamps to,
  /// each as an i64 or an f64 of rank 0.
  std::vector<Tensor> constants;
  std::vector<InferredType> inferred;
  /// Attributes that a pass put on an operator which does not define them, as
  /// "tosa.add: name".
  std::vector<std::string> strayAttributes;

  /// Without Job::trace, only those applied to TOSA operators.
  std::vector<Rewrite> rewrites;
  /// The operators that a pattern was tried on, whether or not it matched.
  std::vector<Op> triedOps;
  /// With Job::trace, the IR before the first pass and after each pass that
  /// ended, in generic form.
  std::vector<std::string> texts;
  /// Into Job::passes: those that are known to have changed nothing.
  std::vector<int> idlePasses;
  /// Hashes for the fuzzer: pattern by operator by type.
  std::vector<uint32_t> features;
  /// The CPU time of the passes alone, and of the whole job.
  double passSeconds = 0;
  double cpuSeconds = 0;
};

struct Restrictions;

/// What a compiler can do. Oracles and triage ask this, and never which kind of
/// compiler they have.
struct Capabilities {
  /// It takes Job::passes and Job::text, and shows the IR between passes.
  /// Without that it is a black box that can only do Finish::Execute.
  bool showsSteps = true;
  /// It obeys Job::disabledPatterns. An outside compiler answers
  /// Status::Unsupported for a pattern that it has no way to skip.
  bool disablesPatterns = true;
  /// It takes kFoldPass.
  bool foldsAlone = true;
  /// Each job costs a process of its own, unless it is part of a batch.
  bool isExternal = false;
  /// How many jobs are worth handing to `prefetch`, and whether they may differ
  /// in their passes.
  size_t batchSize = 1;
  bool mixesPipelines = true;
  /// It obeys Job::moreInputs.
  bool takesMoreInputs = true;
  /// It takes every version of the specification up to this one.
  SpecVersion newestSpec = kSpec1_0;
  /// Without it, Finish::Execute only compiles, and gives no results.
  bool executes = true;
  /// The options of a back end. A case has at most one of each group.
  std::vector<std::vector<std::string>> optionGroups;
  /// If set, it takes only the programs inside them.
  std::shared_ptr<const Restrictions> restrictions;
};

class Compiler {
public:
  virtual ~Compiler() = default;

  virtual Compilation run(const Job &job) = 0;

  virtual Capabilities capabilities() const { return {}; }

  virtual const PassSet &passes() const { return PassSet::linked(); }

  /// Says which jobs `run` will be asked for next.
  virtual void prefetch(llvm::ArrayRef<Job> /*jobs*/) {}

  /// Makes the next job run in a fresh process.
  virtual void restart() = 0;

  /// Names it for reports and regression entries: "22.1.8", or `--compiler-id`.
  virtual std::string id() const = 0;
};

/// Adds a user's dialects to each context. Passes register themselves globally.
using Extension = std::function<void(mlir::DialectRegistry &)>;

class Coverage;

enum class CompilerKind : uint8_t {
  Linked,
  /// An mlir-opt-like program that runs the passes: `--opt`.
  Opt,
  /// A command that compiles and runs whole programs: `--run`.
  Run,
  /// A program that speaks the protocol of docs/adapters.md: `--adapter`.
  Adapter,
  /// One that we know how to install, by its name: `--compiler`.
  Shipped,
};

/// Which compiler is meant.
struct CompilerSpec {
  CompilerKind kind = CompilerKind::Linked;
  /// The program, the command line or the name; empty for the linked MLIR.
  std::string command;
  /// If not empty, replaces the compiler's own Compiler::id.
  std::string id;

  bool isExternal() const { return kind != CompilerKind::Linked; }
  /// The command if the compiler is of that kind, and else nothing.
  std::string commandIf(CompilerKind wanted) const {
    return kind == wanted ? command : "";
  }
};

struct CompilerOptions {
  CompilerSpec spec;
  double timeoutSeconds = 10;
  Extension extension;
  /// If set, the blocks that this compiler's jobs reach are recorded there.
  Coverage *coverage = nullptr;
  /// A job that takes more is Status::Hung. It covers every process that an
  /// outside compiler starts. 0 is no limit.
  uint64_t memoryBytes = uint64_t(4) << 30;
  /// The user's `--target`. It replaces the one that an adapter states.
  std::shared_ptr<const Restrictions> restrictions;
};

} // namespace tosafuzz
