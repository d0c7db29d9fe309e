// `tosafuzz gen`: writes generated programs, with their inputs, as MLIR text.

#include "compiler/mlir/Text.h"
#include "generators/Generator.h"
#include "support/Files.h"
#include "tools/flags/Command.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/raw_ostream.h"

#include <CLI/CLI.hpp>

namespace tosafuzz {
namespace {

struct Flags {
  std::string out;
  uint64_t count = 0;
  uint64_t seed = 0;
  GeneratorOptions generator;
  std::vector<SizeClass> sizes;
  OracleFlags target;
};

int run(const Flags &flags) {
  GeneratorOptions options = flags.generator;
  options.target = flags.target.target();
  for (uint64_t index = 0; index < flags.count; ++index) {
    // A seed of its own makes each program independent of the count.
    Random random(mixBits(flags.seed, index));
    if (!flags.sizes.empty())
      options.sizes = random.pick(flags.sizes);
    Case testCase = generateCase(Oracle::Lowering, options, random);
    std::string path =
        joinPath(flags.out, llvm::formatv("{0:6}.mlir", index).str());
    if (llvm::Error error = writeFile(
            path, printProgram(testCase.program, {.inputs = testCase.inputs})))
      return reportError(std::move(error));
  }
  llvm::outs() << "Wrote " << flags.count << " programs to " << flags.out
               << "\n";
  return kExitPass;
}

} // namespace

Command addGenCommand(CLI::App &app, const Extension & /*extension*/) {
  CLI::App *command =
      app.add_subcommand("gen", "Write generated programs as .mlir files");
  command->footer("Example:\n  tosafuzz gen --out programs --count 100 --ops "
                  "conv2d,pad --types f32");
  auto flags = std::make_shared<Flags>();
  command->add_option("--out", flags->out, "The folder to write to")
      ->type_name("DIR")
      ->required();
  command->add_option("--count", flags->count, "How many")
      ->type_name("N")
      ->transform(wholeNumber())
      ->required();
  command
      ->add_option("--seed", flags->seed,
                   "The same seed gives the same programs")
      ->type_name("S")
      ->transform(wholeNumber());
  addFocusFlags(*command, flags->generator.ops, flags->generator.types);
  addSizesFlag(*command, flags->sizes, "The size classes (default: tiny)");
  flags->target.addTargetTo(*command);
  return {command, [flags] { return run(*flags); }};
}

} // namespace tosafuzz
