// `tosafuzz target`: writes a back end's target file.

#include "compiler/Compilers.h"
#include "support/Files.h"
#include "tools/flags/Command.h"
#include "tools/flags/Values.h"
#include "tosa/io/TargetFile.h"
#include "triage/check/Probe.h"

#include <CLI/CLI.hpp>

namespace tosafuzz {
namespace {

struct Flags {
  std::string out;
  double seconds = 600;
  uint64_t seed = 0;
  CompilerFlags compiler;
  OracleFlags target;
};

/// An operator takes one line, so that the file is easy to edit.
std::string layOut(Json target) {
  std::string operators;
  for (const auto &[name, limits] : target["operators"].items())
    operators += (operators.empty() ? "\n    " : ",\n    ") + jsonText(name) +
                 ": " + jsonText(limits);
  target.erase("operators");
  std::string text = "{\n";
  for (const auto &[name, value] : target.items())
    text += "  " + jsonText(name) + ": " + jsonText(value) + ",\n";
  return text + "  \"operators\": {" + operators + "\n  }\n}\n";
}

int run(const Flags &flags) {
  if (!flags.out.empty())
    if (llvm::Error error = checkWritable(flags.out))
      return reportError(std::move(error));
  auto compiler = makeCompiler(flags.compiler.options);
  if (!compiler)
    return reportError(compiler.takeError());
  Capabilities capabilities = (*compiler)->capabilities();
  if (capabilities.showsSteps)
    return reportError(llvm::createStringError(
        "name a back end, with --run, --adapter or --compiler"));
  Restrictions target = capabilities.restrictions
                            ? *capabilities.restrictions
                            : probeTarget(**compiler, flags.target.target(),
                                          flags.seconds, flags.seed);
  if (target.operators.empty())
    return reportError(
        llvm::createStringError(
            "the back end took none of the operators that were tried"),
        kExitUnjudged);
  std::string text = layOut(toJson(target));
  if (flags.out.empty())
    llvm::outs() << text;
  else if (llvm::Error error = writeFile(flags.out, text))
    return reportError(std::move(error));
  return kExitPass;
}

} // namespace

Command addTargetCommand(CLI::App &app, const Extension &extension) {
  auto flags = std::make_shared<Flags>();
  flags->compiler.options.extension = extension;
  CLI::App *command = app.add_subcommand(
      "target", "Print a back end's target file, or draft one by probing it");
  command->add_option("--out", flags->out, "Write it here")->type_name("FILE");
  command
      ->add_option("--time", flags->seconds,
                   "Probe for at most so long (default 10m)")
      ->type_name("DURATION")
      ->transform(duration());
  command
      ->add_option("--seed", flags->seed, "Draws the programs that are tried")
      ->type_name("S")
      ->transform(wholeNumber());
  flags->target.addTargetTo(*command, &flags->compiler.options);
  flags->compiler.addTo(*command);
  for (const char *flag : {"--baseline", "--baseline-opt"})
    command->remove_option(command->get_option(flag));
  command->footer(R"(Examples:
  tosafuzz target --run ./compile-and-run --profile pro_int --out npu.json
  tosafuzz target --compiler vela)");
  return {command, [flags] { return run(*flags); }};
}

} // namespace tosafuzz
