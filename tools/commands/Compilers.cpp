// `tosafuzz compilers`: lists the compilers that `--compiler` names, and
// installs them.

#include "compiler/Compilers.h"
#include "compiler/adapters/Install.h"
#include "compiler/mlir/Text.h"
#include "support/Json.h"
#include "tools/flags/Command.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <CLI/CLI.hpp>

namespace tosafuzz {

namespace {

struct Flags {
  bool json = false;
  std::vector<std::string> names;
};

/// What the compiler says that it can do, which takes starting it.
llvm::Error addCapabilities(const CompilerSpec &spec, Json &line) {
  llvm::Expected<std::unique_ptr<Compiler>> compiler = makeCompiler({spec});
  if (!compiler)
    return compiler.takeError();
  llvm::Expected<OracleChoice> choice = OracleFlags().choose(**compiler);
  if (!choice)
    return choice.takeError();
  Capabilities can = (*compiler)->capabilities();
  Json &fields = line["capabilities"];
  for (Oracle oracle : choice->oracles)
    fields["oracles"].push_back(nameOf(oracle).str());
  for (SpecVersion version : allSpecVersions())
    if (version <= can.newestSpec)
      fields["specs"].push_back(nameOf(version));
  fields["shows_steps"] = can.showsSteps;
  fields["batch"] = can.batchSize;
  return llvm::Error::success();
}

void print(const Json &line) {
  auto listOf = [&](const char *key) {
    return llvm::join(
        line.at("capabilities").at(key).get<std::vector<std::string>>(), ", ");
  };
  llvm::outs() << llvm::formatv(
      "{0,-16} {1,-10} {2,-14} {3}\n", line.at("name").get<std::string>(),
      line.at("version").get<std::string>(),
      line.at("installed") == true ? "installed" : "not installed",
      line.at("summary").get<std::string>());
  if (line.contains("capabilities"))
    llvm::outs().indent(43) << "oracles: " << listOf("oracles") << "; TOSA "
                            << listOf("specs") << "\n";
}

int list(bool json) {
  int status = kExitPass;
  auto show = [&](const CompilerSpec &spec, Json line) {
    if (line.at("installed") == true)
      if (llvm::Error error = addCapabilities(spec, line))
        status = reportError(std::move(error));
    if (json)
      llvm::outs() << jsonText(line) << "\n";
    else
      print(line);
  };
  show({}, {{"name", kLinkedName},
            {"version", linkedVersion()},
            {"installed", true},
            {"summary", "The MLIR that is part of tosafuzz"}});
  for (const ShippedCompiler &shipped : shippedCompilers())
    show({CompilerKind::Shipped, shipped.name.str()},
         {{"name", shipped.name},
          {"version", shipped.version()},
          {"installed", isInstalled(shipped)},
          {"summary", shipped.summary},
          {"folder", environmentOf(shipped)}});
  return status;
}

int installAll(llvm::ArrayRef<std::string> names) {
  int status = kExitPass;
  for (const std::string &name : names) {
    const ShippedCompiler *shipped = findShippedCompiler(name);
    // The linked MLIR is always there.
    if (!shipped)
      continue;
    if (!isInstalled(*shipped))
      llvm::errs() << "Installing " << shipped->wheels << "\n";
    if (llvm::Error error = install(*shipped))
      status = reportError(std::move(error));
    else
      llvm::outs() << name << " " << shipped->version() << " is in "
                   << environmentOf(*shipped) << "\n";
  }
  return status;
}

} // namespace

Command addCompilersCommand(CLI::App &app, const Extension & /*extension*/) {
  auto flags = std::make_shared<Flags>();
  CLI::App *command = app.add_subcommand(
      "compilers", "List the compilers that --compiler names, or install some");
  command->add_flag("--json", flags->json, "Print one JSON object for each");
  std::vector<std::string> names{kLinkedName.str()};
  for (const ShippedCompiler &shipped : shippedCompilers())
    names.push_back(shipped.name.str());
  command->add_subcommand("install", "Put their pinned wheels in your cache")
      ->add_option("NAME", flags->names, "The compilers")
      ->required()
      ->check(CLI::IsMember(names));
  command->footer(
      R"(Installing needs python3 with venv, and a package index. The cache is
$XDG_CACHE_HOME/tosafuzz, or else ~/.cache/tosafuzz.

Examples:
  tosafuzz compilers install torch-mlir
  tosafuzz fuzz --out main --compiler torch-mlir --baseline linked)");
  return {command, [flags] {
            return flags->names.empty() ? list(flags->json)
                                        : installAll(flags->names);
          }};
}

} // namespace tosafuzz
