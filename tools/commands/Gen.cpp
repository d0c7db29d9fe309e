// `tosafuzz gen`: writes generated programs, with their inputs, as MLIR text.

#include "compiler/mlir/Text.h"
#include "generators/Generator.h"
#include "support/Files.h"
#include "tools/flags/Command.h"
#include "tosa/io/TosaFile.h"
#include "tosa/spec/Legality.h"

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
  std::string format = "mlir";
};

bool usesOtherDialects(const Legality &legality) {
  return llvm::any_of(legality.departures, [](const Departure &departure) {
    return departure.kind == Departure::Kind::OtherDialect ||
           departure.kind == Departure::Kind::QuantizedType;
  });
}

/// A `.tosa` file has no place for inputs, and holds only what the
/// specification knows.
std::string drawFile(const Flags &flags, const GeneratorOptions &options,
                     Random &random) {
  constexpr int kAttempts = 100;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    Case drawn = generateCase(Oracle::Lowering, options, random);
    Legality legality = checkProgram(drawn.program, options.target);
    // Arm's tools for the draft have no dialect but TOSA's own.
    if (options.target.version != kSpec1_0 && usesOtherDialects(legality))
      continue;
    if (flags.format == "mlir")
      return printProgram(drawn.program, {.inputs = drawn.inputs});
    if (legality.conformance == Conformance::Conforming)
      if (auto bytes = llvm::expectedToOptional(toTosaFile(drawn.program)))
        return *bytes;
  }
  return "";
}

int run(const Flags &flags) {
  GeneratorOptions options = flags.generator;
  options.target = flags.target.target();
  options.restrictions = flags.target.restrictions;
  for (uint64_t index = 0; index < flags.count; ++index) {
    // A seed of its own makes each program independent of the count.
    Random random(mixBits(flags.seed, index));
    if (!flags.sizes.empty())
      options.sizes = random.pick(flags.sizes);
    std::string bytes = drawFile(flags, options, random);
    if (bytes.empty())
      return reportError(llvm::createStringError(
          "--format tosa: these flags leave only programs beyond the "
          "specification"));
    std::string name = llvm::formatv("{0:6}.{1}", index, flags.format);
    if (llvm::Error error = writeFile(joinPath(flags.out, name), bytes))
      return reportError(std::move(error));
  }
  llvm::outs() << "Wrote " << flags.count << " programs to " << flags.out
               << "\n";
  return kExitPass;
}

} // namespace

Command addGenCommand(CLI::App &app, const Extension & /*extension*/) {
  CLI::App *command = app.add_subcommand(
      "gen", "Write generated programs as .mlir or .tosa files");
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
  command->add_option("--format", flags->format, "MLIR, or TOSA's FlatBuffers")
      ->check(CLI::IsMember({"mlir", "tosa"}))
      ->capture_default_str();
  addFocusFlags(*command, flags->generator.ops, flags->generator.types);
  addSizesFlag(*command, flags->sizes, "The size classes (default: tiny)");
  flags->target.addTargetTo(*command);
  return {command, [flags] { return run(*flags); }};
}

} // namespace tosafuzz
