#include "tools/flags/Command.h"

#include "compiler/Compilers.h"
#include "passes/Pipeline.h"
#include "tools/flags/PipelineProbe.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <CLI/CLI.hpp>

namespace tosafuzz {

int worstStatus(int first, int second) {
  if (first == kExitPass || second == kExitPass)
    return std::max(first, second);
  return std::min(first, second);
}

int reportError(llvm::Error error, int status) {
  llvm::errs() << "tosafuzz: error: " << llvm::toString(std::move(error))
               << "\n";
  return status;
}

CLI::Option *addCompilerFlag(CLI::App &app, const std::string &name,
                             CompilerKind kind, CompilerSpec &spec,
                             const std::string &help) {
  auto store = [&spec, kind](const std::string &command) {
    spec.kind = kind;
    spec.command = command;
  };
  return app.add_option_function<std::string>(name, store, help)
      ->transform(notEmpty());
}

void CompilerFlags::addTo(CLI::App &app) {
  const std::string group = "The compiler under test";
  std::vector<CLI::Option *> earlier;
  for (const CompilerInfo &info : externalCompilers()) {
    CLI::Option *flag = addCompilerFlag(app, "--" + info.name.str(), info.kind,
                                        options.spec, info.help.str())
                            ->type_name(info.argument.str())
                            ->group(group);
    for (CLI::Option *other : earlier)
      flag->excludes(other);
    earlier.push_back(flag);
  }
  app.add_option("--baseline-opt", baselineOpt,
                 "Report only what this other program does not get wrong too")
      ->type_name("PATH")
      ->transform(notEmpty())
      ->group(group);
  app.add_option(
         "--compiler-id", options.spec.id,
         "The compiler's name in reports and corpora (default: its version)")
      ->type_name("NAME")
      ->transform(printableText())
      ->group(group);
  app.add_option("--timeout", options.timeoutSeconds,
                 "CPU seconds after which one compilation counts as a hang")
      ->type_name("SECONDS")
      ->transform(duration())
      ->capture_default_str()
      ->group(group);
  app.add_option("--memory-limit", options.memoryBytes,
                 "The memory after which one compilation counts as a hang, or "
                 "none (default 4G)")
      ->type_name("SIZE")
      ->transform(memorySize())
      ->group(group);
}

std::optional<CompilerOptions> CompilerFlags::baseline() const {
  if (baselineOpt.empty())
    return std::nullopt;
  return CompilerOptions{.spec = {CompilerKind::Opt, baselineOpt},
                         .timeoutSeconds = options.timeoutSeconds,
                         .extension = options.extension,
                         .memoryBytes = options.memoryBytes};
}

llvm::Expected<std::unique_ptr<Compiler>> CompilerFlags::makeBaseline() const {
  if (baselineOpt.empty())
    return nullptr;
  return makeCompiler(*baseline());
}

template <typename Range>
static CLI::IsMember oneOf(const Range &values,
                           std::vector<std::string> names = {}) {
  for (auto value : values)
    names.push_back(nameOf(value).str());
  return CLI::IsMember(names, CLI::ignore_case);
}

void OracleFlags::addTo(CLI::App &app) {
  app.add_option("--oracle", oracleNames, "The oracles to use (default: all)")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(oneOf(allOracles()));
  app.add_option_function<std::string>(
         "--passes", [this](const std::string &text) { pipeline = text; },
         "Put just this pipeline under test, in mlir-opt's syntax")
      ->type_name("PIPELINE")
      ->transform(notEmpty());
  addTargetTo(app);
}

void OracleFlags::addTargetTo(CLI::App &app) {
  const std::string group = "The target";
  using Names = std::vector<std::string>;
  app.add_option_function<Names>(
         "--profile", [this](const Names &names) { profiles = names; },
         "Its profiles (default: both)")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(oneOf(allFeatures().take_while(isProfile)))
      ->group(group);
  app.add_option_function<Names>(
         "--extensions", [this](const Names &names) { extensions = names; },
         "Its extensions (default: all)")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(oneOf(allFeatures().drop_while(isProfile), {"none"}))
      ->group(group);
  app.add_option_function<std::string>(
         "--level", [this](const std::string &name) { level = name; },
         "Its level (default: 8k)")
      ->type_name("LEVEL")
      ->transform(oneOf(std::array{Level::EightK, Level::None}))
      ->group(group);
}

template <typename T>
static void addNamesFlag(CLI::App &app, const std::string &flag,
                         std::vector<T> &values,
                         std::optional<T> (*parse)(llvm::StringRef),
                         const std::string &noun) {
  auto store = [=, &values](const std::vector<std::string> &names) {
    for (const std::string &name : names) {
      if (!parse(name))
        throw CLI::ValidationError(flag,
                                   "there is no " + noun + " '" + name + "'");
      values.push_back(*parse(name));
    }
  };
  app.add_option_function<std::vector<std::string>>(
         flag, store, "Generate only these " + noun + "s, as MLIR names them")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void addFocusFlags(CLI::App &app, std::vector<Op> &ops,
                   std::vector<Element> &types) {
  addNamesFlag(app, "--ops", ops, parseOp, "operator");
  addNamesFlag(app, "--types", types, parseElement, "element type");
}

void addSizesFlag(CLI::App &app, std::vector<SizeClass> &sizes,
                  const std::string &help) {
  auto store = [&sizes](const std::vector<std::string> &names) {
    for (SizeClass each : allSizeClasses())
      if (llvm::is_contained(names, nameOf(each)))
        sizes.push_back(each);
  };
  app.add_option_function<std::vector<std::string>>("--sizes", store, help)
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(oneOf(allSizeClasses()));
}

static bool canAsk(Oracle oracle, const Capabilities &capabilities) {
  return capabilities.showsSteps || !infoOf(oracle).needsSteps;
}

static llvm::Expected<Passes> usablePipeline(llvm::StringRef text,
                                             llvm::ArrayRef<Oracle> oracles,
                                             Compiler &compiler) {
  if (!compiler.capabilities().showsSteps)
    return llvm::createStringError(
        "it has no effect with --run, whose command chooses its own passes");
  if (llvm::none_of(oracles, comparesValues))
    return llvm::createStringError("it has no effect with --oracle " +
                                   nameOf(oracles.front()) +
                                   ", which chooses its own passes");
  llvm::Expected<Passes> passes = splitPipeline(text);
  if (!passes)
    return passes.takeError();
  if (passes->empty())
    return llvm::createStringError("the pipeline has no pass");
  return probePipeline(compiler, std::move(*passes));
}

llvm::Expected<OracleChoice> OracleFlags::choose(Compiler &compiler) const {
  OracleChoice choice;
  for (Oracle oracle : allOracles()) {
    bool named = llvm::is_contained(oracleNames, nameOf(oracle));
    bool possible = canAsk(oracle, compiler.capabilities());
    if (named && !possible)
      return llvm::createStringError(
          "--oracle " + nameOf(oracle) +
          " has no effect with --run, which shows only a program's results");
    if (named || (oracleNames.empty() && possible))
      choice.oracles.push_back(oracle);
  }
  if (!pipeline)
    return choice;
  // One oracle that compares values is enough, since the level of the
  // pipeline's output decides how that is run.
  if (oracleNames.empty())
    choice.oracles = {Oracle::Rewrite};
  if (llvm::Error error = usablePipeline(*pipeline, choice.oracles, compiler)
                              .moveInto(choice.passes))
    return llvm::createStringError("--passes: " +
                                   llvm::toString(std::move(error)));
  return choice;
}

Target OracleFlags::target(Target base) const {
  for (Feature feature : allFeatures())
    if (const auto &names = isProfile(feature) ? profiles : extensions) {
      base.features &= ~featuresOf({feature});
      if (llvm::is_contained(*names, nameOf(feature)))
        base.features |= featuresOf({feature});
    }
  if (level)
    base.level = *parseLevel(*level);
  return base;
}

} // namespace tosafuzz
