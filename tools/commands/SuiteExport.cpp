// `tosafuzz suite export`: writes a test suite for a machine without tosafuzz.

#include "reports/store/Regressions.h"
#include "reports/store/SuiteFolder.h"
#include "tools/commands/SuiteJudge.h"
#include "tools/flags/Values.h"
#include "tosa/eval/Evaluator.h"
#include "tosa/io/TargetFile.h"

#include "llvm/Support/FormatVariadic.h"

#include <CLI/CLI.hpp>

namespace tosafuzz {
namespace {

struct Flags {
  std::string out;
  uint64_t count = 2000;
  uint64_t mostBytes = uint64_t(256) << 20;
  uint64_t seed = 0;
  std::vector<std::string> corpora;
  GeneratorOptions generator;
  OracleFlags target;
};

/// The programs of the corpora that a device can run.
llvm::Expected<std::vector<Case>>
regressionsInside(const Flags &flags, const Restrictions &target) {
  std::vector<Case> cases;
  for (const std::string &corpus : flags.corpora) {
    llvm::Expected<std::vector<std::string>> folders = listRegressions(corpus);
    if (!folders)
      return folders.takeError();
    for (const std::string &folder : *folders) {
      llvm::Expected<Regression> entry = readRegression(folder);
      if (!entry)
        return entry.takeError();
      if (Case &own = entry->reduced; comparesValues(own.oracle) &&
                                      whyOutside(target, own.program).empty() &&
                                      !evaluate(own.program, own.inputs).stop)
        cases.push_back(std::move(own));
    }
  }
  return cases;
}

llvm::Error fill(SuiteWriter &writer, const Flags &flags,
                 const GeneratorOptions &options,
                 std::vector<Case> regressions) {
  // One test may take several times its share of what is left of the budget.
  constexpr uint64_t kShares = 8;
  constexpr unsigned kMostPassedOver = 200;
  llvm::Error error = llvm::Error::success();
  unsigned passedOver = 0;
  auto take = [&](SuiteTest test) {
    if (error || writer.count() >= flags.count)
      return false;
    uint64_t left = flags.mostBytes - writer.bytes;
    uint64_t parts = (flags.count - writer.count() + kShares - 1) / kShares;
    bool added = false;
    // The first test of a row is small, and matters most.
    uint64_t most = test.purpose == "row" ? left : left / parts;
    if (whyOutside(*options.restrictions, test.testCase.program).empty())
      error = writer.add(std::move(test), most).moveInto(added);
    passedOver = added ? 0 : passedOver + 1;
    return !error && writer.count() < flags.count &&
           passedOver < kMostPassedOver;
  };
  for (Case &testCase : regressions)
    take({std::move(testCase), "regression"});
  drawSuite(options, flags.seed, flags.count, take);
  if (error)
    return error;
  if (writer.count() == 0)
    return llvm::createStringError("no test fits the target and --max-size");
  return writer.finish();
}

int run(const Flags &flags) {
  GeneratorOptions options = flags.generator;
  options.target = flags.target.target();
  Restrictions target = flags.target.restrictions
                            ? *flags.target.restrictions
                            : restrictionsOf(options.target);
  target.target = options.target;
  // Each test must also fit a `.tosa` file.
  target.departures.clear();
  options.restrictions = std::make_shared<Restrictions>(target);
  llvm::Expected<std::vector<Case>> regressions =
      regressionsInside(flags, target);
  if (!regressions)
    return reportError(regressions.takeError());
  llvm::Expected<SuiteWriter> writer = SuiteWriter::create(
      flags.out, target, flags.target.restrictions != nullptr);
  if (!writer)
    return reportError(writer.takeError());
  if (llvm::Error error =
          fill(*writer, flags, options, std::move(*regressions)))
    return reportError(std::move(error));
  llvm::outs() << llvm::formatv("Wrote {0:N} tests, {1:F1} MiB, to {2}\n",
                                writer->count(),
                                double(writer->bytes) / (1 << 20), flags.out);
  return kExitPass;
}

Command addExportCommand(CLI::App &suite) {
  auto flags = std::make_shared<Flags>();
  CLI::App *command =
      suite.add_subcommand("export", "Write a fixed suite for a target");
  command->add_option("--out", flags->out, "A new folder")
      ->type_name("DIR")
      ->required();
  command->add_option("--count", flags->count, "At most so many tests")
      ->type_name("N")
      ->transform(wholeNumber(1, 100'000))
      ->capture_default_str();
  command
      ->add_option("--max-size", flags->mostBytes,
                   "At most so many bytes (default 256M)")
      ->type_name("SIZE")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false));
  command
      ->add_option("--seed", flags->seed, "The same seed gives the same suite")
      ->type_name("S")
      ->transform(wholeNumber());
  command
      ->add_option("--corpus", flags->corpora,
                   "Also the programs of this regression corpus")
      ->type_name("DIR")
      ->check(CLI::ExistingDirectory)
      ->allow_extra_args(false);
  addFocusFlags(*command, flags->generator.ops, flags->generator.types);
  flags->target.addTargetTo(*command);
  return {command, [flags] { return run(*flags); }};
}

} // namespace

Command addSuiteCommand(CLI::App &app, const Extension & /*extension*/) {
  CLI::App *suite = app.add_subcommand(
      "suite",
      "Write tests for a device without tosafuzz, and judge its results");
  suite->require_subcommand(1);
  suite->footer(R"(Example:
  tosafuzz suite export --out suite --target npu.json
  for test in suite/*/; do ./compile-and-run "$test"; done
  tosafuzz suite judge suite)");
  return {suite, [exporting = addExportCommand(*suite),
                  judging = addSuiteJudgeCommand(*suite)] {
            return exporting.app->parsed() ? exporting.run() : judging.run();
          }};
}

} // namespace tosafuzz
