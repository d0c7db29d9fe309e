// Chooses the evidence for each kind of failure.

#include "reports/repro/Reproducer.h"

#include "compiler/mlir/Text.h"
#include "compiler/opt/Translate.h"
#include "compiler/run/BackEnd.h"
#include "oracles/Oracles.h"
#include "oracles/Retyping.h"
#include "oracles/Verifier.h"
#include "passes/Lowering.h"
#include "passes/Pipeline.h"
#include "passes/Schedules.h"
#include "reports/render/Describe.h"
#include "reports/repro/Driver.h"
#include "reports/repro/PassInput.h"
#include "reports/repro/ReproScript.h"
#include "reports/repro/RunTest.h"
#include "support/Quoting.h"
#include "tosa/io/Npy.h"
#include "tosa/spec/Legality.h"
#include "tosa/spec/TrueShapes.h"
#include "triage/Cause.h"

#include "llvm/Support/Regex.h"

namespace tosafuzz {
namespace {

constexpr llvm::StringLiteral kInferShapes = "func.func(tosa-infer-shapes)";

constexpr llvm::StringLiteral kScheduleFile = "schedule.mlir";

bool usesFp8(const Program &program) {
  return llvm::any_of(program.types, [](const Type &type) {
    return isFloat(type.element) && bitWidth(type.element) == 8;
  });
}

/// The program with less said about the results of one operator.
Program withHiddenResults(Program program, std::optional<Op> op, bool ranked) {
  walk(program.body, [&](Node &node) {
    if (node.op != op)
      return;
    for (ValueId id : node.results) {
      Type &type = program.types[id];
      if (type.element == Element::Index)
        continue;
      type.ranked &= ranked;
      type.shape.assign(type.ranked ? type.shape.size() : 0, kDynamic);
    }
  });
  return program;
}

/// Matches the end of the generic form of a node with such a result.
std::string resultPattern(const Node &node, const Type &type) {
  return (node.regions.empty() ? "[.]" + nameOf(node.op).str() + "\".*"
                               : std::string("[}][)] .*")) +
         " -> .*" + llvm::Regex::escape(toString(type));
}

class Planner {
public:
  Planner(Compiler &compiler, const Finding &finding,
          const CompilerOptions &options)
      : compiler(compiler), finding(finding), failure(finding.failure),
        testCase(finding.reduced), options(options), passes(passesOf(finding)) {
  }

  Reproducer plan() {
    if (testCase.oracle == Oracle::Shapes && failure.step != Stage::Verify)
      passes = {kInferShapes.str()};
    Passes lowering = passesToLLVM(usesFp8(testCase.program));
    // The failure may be in a pass that was added to reach machine code.
    auto added = llvm::find_if(lowering, [&](const Pass &pass) {
      return pass.name() == failure.step.pass;
    });
    if (failure.pass < 0 && added != lowering.end() &&
        failure.kind != Kind::Miscompile)
      passes.insert(passes.end(), lowering.begin(), added + 1);

    result.evidence = chooseEvidence();
    Invocation invocation =
        respellFor(options, {textOf(testCase.program),
                             withLibrary(passes, kScheduleFile)});
    result.schedule = libraryOf(passes);
    if (!result.schedule.empty() && options.spec.isExternal())
      result.schedule =
          inSyntaxOf(stockOptOf(options), inGenericSyntax(result.schedule));
    if (isBelowTosa(finding))
      isolateLastPass();
    result.program = invocation.text;
    result.pipeline = joinPipeline(invocation.passes);
    size_t split = llvm::count_if(loweringSteps(), [](const PassInfo &step) {
      return step.lowers.starts_with("tosa.");
    });
    result.lowering = joinPipeline(llvm::ArrayRef(lowering).take_front(split));
    // Without signs, the casts between unsigned and signless types do nothing.
    lowering.insert(lowering.begin() + split, "reconcile-unrealized-casts");
    result.codegen = joinPipeline(llvm::ArrayRef(lowering).drop_front(split));
    result.runtime = {"c_runner_utils"};
    if (usesFp8(testCase.program))
      result.runtime.emplace_back("apfloat_wrappers");
    if (!finding.isOfBackEnd)
      quoteCommand();
    if (result.evidence == Evidence::Run && testCase.text.empty())
      result.runTest =
          makeRunTest(finding, result,
                      result.passInput.empty() ? result.transcript.program
                                               : inOwnSyntax(testCase.program),
                      stockOptOf(options));
    result.script = reproScript(finding, result, options);
    return std::move(result);
  }

private:
  std::string textOf(const Program &program) const {
    return testCase.text.empty()
               ? printProgram(program, {.inputs = testCase.inputs})
               : testCase.text;
  }

  /// The program as its compiler's maintainers write it, without the inputs.
  std::string shownProgram() {
    if (!result.passInput.empty())
      return result.passInput;
    if (!testCase.text.empty())
      return result.program;
    return inOwnSyntax(hiddenProgram ? *hiddenProgram : withSharedConstants());
  }

  /// Only a program that prints and parses again is safe to print so.
  std::string inOwnSyntax(const Program &program) {
    std::string text = respellFor(options, {printProgram(program)}).text;
    if (compiler.run({.program = program, .finish = Finish::RoundTrip})
            .status != Status::Done)
      return text;
    return inOwnSyntax(text);
  }

  std::string inOwnSyntax(const std::string &text) const {
    return options.spec.isExternal() ? inSyntaxOf(stockOptOf(options), text)
                                     : inCustomSyntax(text);
  }

  /// The program with one copy of each constant, if it then fails just alike.
  Program withSharedConstants() {
    Case shared = testCase;
    std::vector<Node> &nodes = shared.program.body.nodes;
    for (size_t later = nodes.size(); later-- > 0;) {
      const Node &node = nodes[later];
      auto first = llvm::find_if(nodes, [&](const Node &other) {
        return isConstant(other.op) && other.op == node.op &&
               other.attrs == node.attrs &&
               shared.program.types[other.results[0]] ==
                   shared.program.types[node.results[0]];
      });
      if (first >= nodes.begin() + later)
        continue;
      replaceUses(shared.program.body, node.results[0], first->results[0]);
      nodes.erase(nodes.begin() + later);
    }
    if (shared == testCase || failure.kind == Kind::Hang || finding.flaky)
      return testCase.program;
    renumber(shared.program);
    std::optional<Failure> now = judgeCase(compiler, shared).failure;
    return now && now->message == failure.message ? shared.program
                                                  : testCase.program;
  }

  void quoteCommand() {
    Transcript &transcript = result.transcript;
    transcript.program = llvm::StringRef(shownProgram()).rtrim().str() + "\n";
    if (!passes.empty() && failure.step != Stage::Verify)
      transcript.flags.push_back("--pass-pipeline=" +
                                 shellWord(result.passInput.empty()
                                               ? result.pipeline
                                               : result.passAlone));
    if (result.evidence == Evidence::RoundTrip)
      transcript.flags.emplace_back("--verify-roundtrip");
    if (failure.kind == Kind::Hang)
      return;
    auto run = [&] {
      runQuotedCommand(transcript, stockOptOf(options), result.schedule,
                       options.timeoutSeconds);
    };
    run();
    // Some invalid IR shows only when it is read back.
    if (transcript.end == Transcript::End::Succeeds &&
        (result.evidence == Evidence::Error ||
         result.evidence == Evidence::RoundTrip)) {
      transcript.readsBack = true;
      run();
    }
    // What misused memory leads to may differ in each run, and is not quoted.
    if (finding.flaky || causeOf(finding).isBreakage) {
      Transcript first = transcript;
      run();
      if (transcript != first) {
        transcript.end = Transcript::End::NotRun;
        transcript.printed.clear();
      }
    }
  }

  void isolateLastPass() {
    llvm::ArrayRef<Pass> all = testCase.passes;
    Compilation before = compiler.run({.program = testCase.program,
                                       .passes = all.drop_back(),
                                       .trace = true});
    // An outside compiler's trace may end early.
    if (before.status != Status::Done || before.texts.size() != all.size())
      return;
    result.passInput =
        inOwnSyntax(options.spec.isExternal()
                        ? respellFor(options, {before.texts.back()}).text
                        : before.texts.back());
    if (failure.kind == Kind::Crash || failure.kind == Kind::InvalidIR)
      if (std::optional<std::string> shrunk =
              shrinkPassInput(compiler, result.passInput, all.back())) {
        result.passInput = inOwnSyntax(*shrunk);
        result.isShrunk = true;
      }
    result.passAlone = joinPipeline(withLibrary(all.back(), kScheduleFile));
  }

  Evidence chooseEvidence() {
    if (!compiler.capabilities().showsSteps)
      return byOwnCommands();
    if (failure.step == Stage::RoundTrip)
      return Evidence::RoundTrip;
    if (failure.kind == Kind::Miscompile || failure.step == Stage::Jit ||
        failure.step == Stage::Run || failure.step == Stage::Interpret)
      return byRunning();
    switch (failure.kind) {
    case Kind::Crash:
      return Evidence::Crash;
    case Kind::Hang:
      return Evidence::Hang;
    case Kind::AcceptsInvalid:
      return Evidence::Accepted;
    case Kind::ShapeInference:
      return byInferredType();
    case Kind::LoweringMissing:
      result.line = "\"tosa[.]";
      if (parseOp(failure.op))
        result.line += llvm::Regex::escape(failure.op) + "\"";
      return Evidence::HasLine;
    case Kind::InvalidIR:
      return byInvalidOutput();
    default:
      return Evidence::Error;
    }
  }

  Evidence byOwnCommands() {
    Job job = firstJobOfValues(testCase);
    job.trace = true;
    Compilation run = compiler.run(job);
    // A target may have given the program its sizes.
    job.program = run.program.value_or(job.program);
    result.runFiles = filesOf(job);
    result.transcript.program = result.runFiles["program.mlir"];
    Evaluation expected = evaluate(testCase.program, testCase.inputs);
    for (const WrongResult &wrong : failure.wrong) {
      std::string suffix = "-" + std::to_string(wrong.result) + ".npy";
      if (run.results && wrong.result < run.results->size())
        result.runFiles["wrong" + suffix] = toNpy((*run.results)[wrong.result]);
      if (wrong.result < expected.results.size())
        result.runFiles["expected" + suffix] =
            toNpy(expected.results[wrong.result].representative());
    }
    if (run.texts.empty()) {
      result.whyNotShown = "The back end states no commands of its own. The "
                           "folder `run` has what it was given.";
      return Evidence::None;
    }
    result.commands = run.texts.front();
    std::string &shown = result.transcript.program;
    // Commands that read the .tosa file leave the text to human readers.
    if (!stockOptOf(options).empty())
      shown = inOwnSyntax(shown);
    else if (llvm::StringRef(result.commands).contains("program.tosa") &&
             unusualFormsOf(job.program).empty())
      shown = inCustomSyntax(shown);
    return Evidence::BackEnd;
  }

  /// What MLIR's verifier lets pass, its validator may not.
  Evidence byInvalidOutput() {
    auto succeeds = [&](Passes some) {
      return compiler
                 .run({.program = testCase.program,
                       .text = testCase.text,
                       .passes = std::move(some),
                       .reparse = true})
                 .status == Status::Done;
    };
    if (!succeeds(passes))
      return Evidence::Error;
    Passes validation = validationPasses(testCase.target);
    Passes both = passes;
    llvm::append_range(both, validation);
    if (!succeeds(validation) || succeeds(both))
      return byOutput("MLIR's own checks do not tell the passes' output from "
                      "the legal program.");
    passes = std::move(both);
    return Evidence::Error;
  }

  Compilation compile(const Program &program, Finish finish) {
    return compiler.run({.program = program,
                         .inputs = retypedInputs(testCase),
                         .passes = passes,
                         .finish = finish,
                         .optLevel = testCase.optLevel});
  }

  bool recordOutput() {
    Compilation traced = compiler.run(
        {.text = textOf(testCase.program), .passes = passes, .trace = true});
    if (traced.status == Status::Done && !traced.texts.empty())
      result.wrongOutput = respellFor(options, {traced.texts.back()}).text;
    return !result.wrongOutput.empty();
  }

  Evidence byOutput(std::string why) {
    result.whyNotShown = std::move(why);
    return recordOutput() ? Evidence::SameOutput : Evidence::None;
  }

  /// Whether machine code has one of the faults that the driver looks for.
  bool showsFault(std::vector<Tensor> actual) const {
    restoreResultTypes(testCase, actual);
    Evaluation reference = evaluate(testCase.program, testCase.inputs);
    if (reference.stop)
      return false;
    for (const WrongResult &now :
         judgeResults(testCase.program, testCase.inputs, reference, actual)
             .wrong)
      for (const WrongResult &then : failure.wrong)
        if (now.result == then.result &&
            (!now.typeMismatch.empty() ||
             std::ranges::find_first_of(
                 now.elements, then.elements, {}, &WrongElement::index,
                 &WrongElement::index) != now.elements.end()))
          return true;
    return false;
  }

  Evidence byRunning() {
    result.driver = makeDriver(testCase, failure.wrong);
    if (result.driver.empty())
      return byOutput("The program has no results to compare.");
    if (failure.kind == Kind::Miscompile && failure.wrong.empty() &&
        failure.step != Stage::Run)
      return byOutput("The passes' output has undefined behaviour, which "
                      "machine code need not show.");
    Compilation run = compile(testCase.program, Finish::Execute);
    if (run.results
            ? showsFault(*run.results)
            : run.step == Stage::Run ||
                  (run.step == Stage::Jit && run.status == Status::Crashed)) {
      recordOutput();
      return Evidence::Run;
    }
    result.driver.clear();
    if (run.results)
      return byOutput("The passes' output is wrong, but the stock lowering "
                      "happens to give allowed values for it.");
    return byOutput("Stock MLIR cannot run the passes' output (" +
                    nameOf(run.step) + ": " + run.message + ").");
  }

  /// The evidence in what the pass makes of `program`, or None.
  Evidence inferredTypeIn(const Program &program) {
    Compilation inferred = compile(program, Finish::Import);
    if (inferred.status == Status::InvalidIR ||
        inferred.status == Status::PassFailed)
      return Evidence::Error;
    if (!inferred.program)
      return Evidence::None;
    const Program &output = *inferred.program;
    std::optional<std::vector<Shape>> truth =
        llvm::expectedToOptional(trueShapes(output, argumentShapes(testCase)));
    Evidence evidence = Evidence::None;
    walk(output.body, [&](const Node &node) {
      if (!truth || evidence != Evidence::None)
        return;
      for (ValueId id : node.results) {
        Type type = output.types[id];
        if (!type.admits((*truth)[id])) {
          evidence = Evidence::HasLine;
        } else if (failure.symptom == Symptom::InferenceFailed &&
                   !type.isStatic() && nameOf(node.op) == failure.op) {
          evidence = Evidence::LacksLine;
          type = {type.element, (*truth)[id], true, type.quantized};
        } else {
          continue;
        }
        result.line = resultPattern(node, type);
      }
    });
    return evidence;
  }

  /// The pass keeps a declared size that the inference contradicts.
  Evidence byInferredType() {
    Evidence evidence = inferredTypeIn(testCase.program);
    for (bool ranked : {true, false}) {
      if (evidence != Evidence::None)
        return evidence;
      Program hidden =
          withHiddenResults(testCase.program, parseOp(failure.op), ranked);
      evidence = inferredTypeIn(hidden);
      if (evidence != Evidence::None) {
        result.hidden = respellFor(options, {textOf(hidden)}).text;
        hiddenProgram = std::move(hidden);
      }
    }
    if (evidence == Evidence::None)
      result.whyNotShown = "tosa-infer-shapes drops what the operator's "
                           "inferReturnTypeComponents says of this program.";
    return evidence;
  }

  Compiler &compiler;
  const Finding &finding;
  const Failure &failure;
  const Case &testCase;
  const CompilerOptions &options;
  Passes passes;
  std::optional<Program> hiddenProgram;
  Reproducer result;
};

} // namespace

Reproducer makeReproducer(Compiler &compiler, const Finding &finding,
                          const CompilerOptions &options) {
  return Planner(compiler, finding, options).plan();
}

} // namespace tosafuzz
