#include "tools/flags/Command.h"

#include "compiler/Compilers.h"
#include "compiler/mlir/reader/FileText.h"
#include "passes/Pipeline.h"
#include "support/Files.h"
#include "tools/flags/PipelineProbe.h"
#include "tosa/io/TargetFile.h"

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
    bool isLinked = kind == CompilerKind::Shipped && command == kLinkedName;
    spec.kind = isLinked ? CompilerKind::Linked : kind;
    spec.command = isLinked ? "" : command;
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
  baselineName =
      addCompilerFlag(app, "--baseline", CompilerKind::Shipped, baselineSpec,
                      "Report only what this other compiler does not get "
                      "wrong too")
          ->type_name("NAME")
          ->group(group);
  addCompilerFlag(app, "--baseline-opt", CompilerKind::Opt, baselineSpec,
                  "The same for an mlir-opt-like program")
      ->type_name("PATH")
      ->group(group)
      ->excludes(baselineName);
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
  if (!baselineSpec.isExternal() && (!baselineName || baselineName->empty()))
    return std::nullopt;
  return CompilerOptions{.spec = baselineSpec,
                         .timeoutSeconds = options.timeoutSeconds,
                         .extension = options.extension,
                         .memoryBytes = options.memoryBytes};
}

llvm::Expected<std::unique_ptr<Compiler>> CompilerFlags::makeBaseline() const {
  if (!baseline())
    return nullptr;
  return makeCompiler(*baseline());
}

template <typename Range>
static CLI::IsMember oneOf(const Range &values,
                           std::vector<std::string> names = {}) {
  for (auto value : values)
    names.emplace_back(nameOf(value));
  return CLI::IsMember(names, CLI::ignore_case);
}

void OracleFlags::addTo(CLI::App &app, CompilerOptions &compiler) {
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
  addTargetTo(app, &compiler);
}

static llvm::Expected<Restrictions> readTarget(const std::string &path) {
  std::string text;
  if (llvm::Error error = readFile(path).moveInto(text))
    return error;
  if (llvm::Error error = decodeText(text).moveInto(text))
    return llvm::createFileError(path, std::move(error));
  llvm::Expected<Restrictions> restrictions = parseTarget(text);
  if (!restrictions)
    return llvm::createFileError(path, restrictions.takeError());
  if (restrictions->name.empty())
    restrictions->name = fileNameOf(path);
  return restrictions;
}

void OracleFlags::addTargetTo(CLI::App &app, CompilerOptions *compiler) {
  const std::string group = "The target";
  auto store = [this, compiler](const std::string &path) {
    llvm::Expected<Restrictions> read = readTarget(path);
    if (!read)
      throw CLI::ValidationError("--target", llvm::toString(read.takeError()));
    restrictions = std::make_shared<Restrictions>(std::move(*read));
    if (compiler)
      compiler->restrictions = restrictions;
  };
  app.add_option_function<std::string>(
         "--target", store,
         "A back end's operators, types, sizes and attribute ranges")
      ->type_name("FILE")
      ->group(group);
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
  app.add_option_function<std::string>(
         "--spec", [this](const std::string &name) { spec = name; },
         "Its version of the specification (default: 1.0)")
      ->type_name("VERSION")
      ->transform(oneOf(allSpecVersions()))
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

/// Why the oracle cannot be put to the compiler, or nothing.
static std::string whyNot(Oracle oracle, const Compiler &compiler) {
  const OracleInfo &info = infoOf(oracle);
  if (!compiler.capabilities().showsSteps)
    return info.needsSteps ? "has no effect with --run or a back end, which "
                             "shows only a program's results"
                           : "";
  return compiler.passes().has(info.needsPass)
             ? ""
             : "needs the pass " + info.needsPass.str() + ", which " +
                   compiler.id() + " lacks";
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
  Target wanted = target();
  if (wanted.version > compiler.capabilities().newestSpec)
    return llvm::createStringError(
        "--spec " + nameOf(wanted.version) + ": " + compiler.id() +
        " takes only TOSA " + nameOf(compiler.capabilities().newestSpec) +
        "; `tosafuzz compilers` lists those that take more");
  if ((wanted.features & ~featuresIn(wanted.version)) != 0)
    return llvm::createStringError(
        "--extensions: int64 and shape need --spec 1.1-draft");
  OracleChoice choice;
  for (Oracle oracle : allOracles()) {
    bool named = llvm::is_contained(oracleNames, nameOf(oracle));
    // A user's pipeline takes the place of the oracle's passes.
    std::string why =
        pipeline && comparesValues(oracle) && compiler.capabilities().showsSteps
            ? ""
            : whyNot(oracle, compiler);
    if (named && !why.empty())
      return llvm::createStringError("--oracle " + nameOf(oracle) + " " + why);
    if (named || (oracleNames.empty() && why.empty()))
      choice.oracles.push_back(oracle);
  }
  if (choice.oracles.empty())
    return llvm::createStringError(compiler.id() +
                                   " has none of the passes that the oracles "
                                   "need; name its own with --passes");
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
  if (restrictions)
    base = restrictions->target;
  if (spec) {
    SpecVersion version = *parseSpecVersion(*spec);
    base.features |= featuresIn(version) & ~featuresIn(base.version);
    base.features &= featuresIn(version);
    base.version = version;
  }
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
