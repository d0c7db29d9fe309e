// `tosafuzz fuzz`: runs or resumes a campaign.

#include "compiler/Compilers.h"
#include "compiler/adapters/Shipped.h"
#include "compiler/opt/Translate.h"
#include "corpus/CaseReader.h"
#include "fuzzers/campaign/Campaign.h"
#include "fuzzers/campaign/CampaignFolder.h"
#include "fuzzers/campaign/Display.h"
#include "generators/grow/Inputs.h"
#include "reports/store/DataFolder.h"
#include "reports/store/Regressions.h"
#include "support/Files.h"
#include "tools/flags/Command.h"
#include "tools/flags/OptNotice.h"
#include "tosa/spec/Legality.h"
#include "tosa/spec/Restrictions.h"

#include "llvm/Support/Threading.h"
#include "llvm/Support/raw_ostream.h"

#include "support/process/Cpus.h"
#include <CLI/CLI.hpp>
#include <random>

namespace tosafuzz {
namespace {

constexpr double kDefaultSeconds = 600;

struct FuzzFlags {
  std::string out;
  std::optional<uint64_t> seed;
  std::vector<std::string> known, failOn, startFrom;
  double minJudged = FailOn().minJudged;
  bool fromScratch = false;
  bool noFeedback = false;
  CompilerFlags compiler;
  OracleFlags oracle;
  /// What needs no translation is parsed straight into it.
  CampaignOptions campaign;
};

llvm::Error applyLimits(const FuzzFlags &flags, CampaignOptions &options) {
  if (!options.seconds && !options.runs)
    options.seconds = kDefaultSeconds;
  if (options.jobs == 0)
    options.jobs = availableCpus();
  options.seed = flags.seed.value_or(std::random_device()());
  if (llvm::Error error = FailOn::parse(flags.failOn).moveInto(options.policy))
    return error;
  options.policy.minJudged = options.runs == 0 ? 0 : flags.minJudged;
  return llvm::Error::success();
}

llvm::Error applyFocus(const FuzzFlags &flags, GeneratorOptions &generator) {
  generator.target = flags.oracle.target(
      generator.restrictions ? generator.restrictions->target : Target());
  if (sweepLength(generator) == 0)
    return llvm::createStringError(
        "no operator is left by --ops, --types and the target");
  return llvm::Error::success();
}

llvm::Expected<Case> startingCase(const Source &source, const Target &target,
                                  Random &random) {
  if (!source.error.empty())
    return llvm::createStringError(source.error);
  Legality legality = checkProgram(source.program, target);
  if (!legality.isLegal())
    return llvm::createStringError(toString(legality.violations.front()));
  if (operatorCount(source.program) == 0)
    return llvm::createStringError("it has no TOSA operator");
  Case start{.program = source.program, .target = target};
  if (llvm::Error error = drawInputs(source.program, source.inputs, random)
                              .moveInto(start.inputs))
    return error;
  return start;
}

/// Lit tests are full of deliberate errors, so those are only passed over.
llvm::Error readStarts(const FuzzFlags &flags, CampaignOptions &options) {
  std::vector<Case> &starts = options.search.starts;
  Random random(options.seed);
  for (const std::string &path : flags.startFrom) {
    llvm::Expected<std::string> bytes = readFile(path);
    if (!bytes)
      return bytes.takeError();
    if (looksLikeCase(*bytes)) {
      if (llvm::Error error = parseCase(*bytes).moveInto(starts.emplace_back()))
        return llvm::createFileError(path, std::move(error));
      continue;
    }
    for (const Source &source :
         readSourcesThrough(options.compiler, *bytes, path,
                            {.seed = options.seed,
                             .extension = options.compiler.extension,
                             .readsPrivate = true})) {
      if (llvm::Expected<Case> start =
              startingCase(source, options.search.generator.target, random))
        starts.push_back(std::move(*start));
      else
        llvm::errs() << "tosafuzz: warning: not starting from "
                     << source.location << ": "
                     << llvm::toString(start.takeError()) << "\n";
    }
  }
  if (starts.empty() && !flags.startFrom.empty())
    return llvm::createStringError(
        "--start-from: the files hold no legal TOSA program");
  return llvm::Error::success();
}

llvm::Expected<CampaignOptions> campaignOptions(const FuzzFlags &flags,
                                                Compiler &compiler) {
  CampaignOptions options = flags.campaign;
  options.compiler = flags.compiler.options;
  llvm::Expected<OracleChoice> choice = flags.oracle.choose(compiler);
  if (!choice)
    return choice.takeError();
  options.search.oracles = choice->oracles;
  options.search.generator.passes = choice->passes;
  options.search.generator.available = &compiler.passes();
  if (!options.search.sizes.empty() &&
      llvm::none_of(choice->oracles, comparesValues))
    return llvm::createStringError("--sizes has no effect with --oracle " +
                                   nameOf(choice->oracles.front()) +
                                   ", which runs no program");
  Capabilities capabilities = compiler.capabilities();
  options.search.isBlackBox = !capabilities.showsSteps;
  options.search.generator.restrictions = capabilities.restrictions;
  options.search.generator.optionGroups = capabilities.optionGroups;
  options.search.feedback = !flags.noFeedback;
  options.baseline = flags.compiler.baseline();
  if (llvm::Error error = flags.compiler.makeBaseline().takeError())
    return error;
  if (llvm::Error error = applyLimits(flags, options))
    return error;
  if (llvm::Error error = applyFocus(flags, options.search.generator))
    return error;
  if (llvm::Error error = readStarts(flags, options))
    return error;

  std::vector<std::string> corpora = flags.known;
  if (!flags.fromScratch) {
    corpora.push_back(shippedRegressions());
    options.seeds = shippedSeeds();
  }
  if (llvm::Error error = knownBugs(compiler, corpora).moveInto(options.known))
    return error;
  return options;
}

int runFuzz(const FuzzFlags &flags) {
  auto compiler = makeCompiler(flags.compiler.options);
  if (!compiler)
    return reportError(compiler.takeError());
  if (!flags.oracle.pipeline)
    listUntestedPasses(**compiler, flags.compiler.options);
  llvm::Expected<CampaignOptions> options = campaignOptions(flags, **compiler);
  if (!options)
    return reportError(options.takeError());
  llvm::Expected<CampaignFolder> folder = CampaignFolder::open(flags.out);
  if (!folder)
    return reportError(folder.takeError());
  llvm::Expected<CampaignResult> result =
      runCampaign(*folder, **compiler, *options);
  if (!result)
    return reportError(result.takeError(),
                       folder->findings.failsOn(options->policy)
                           ? kExitFinding
                           : kExitUnjudged);

  int status = kExitPass;
  FailOn policy = options->policy;
  if (result->interrupted && result->stats.caseCount() == 0)
    policy.minJudged = 0;
  if (llvm::Error error = policy.checkHealth(result->stats))
    status = reportError(std::move(error), kExitUnjudged);
  if (llvm::Error error = folder->checkComplete(policy))
    status = reportError(std::move(error), kExitUnjudged);
  return folder->findings.failsOn(policy) ? kExitFinding : status;
}

} // namespace

Command addFuzzCommand(CLI::App &app, const Extension &extension) {
  auto flags = std::make_shared<FuzzFlags>();
  flags->compiler.options.extension = extension;
  CLI::App *fuzz = app.add_subcommand("fuzz", "Run or resume a campaign");
  fuzz->add_option("--out", flags->out,
                   "The campaign's folder; the same one resumes it")
      ->required()
      ->type_name("DIR");
  fuzz->add_option("--time", flags->campaign.seconds,
                   "How long to run: 90s, 1h30m, 2d (default 10m)")
      ->transform(duration())
      ->type_name("DURATION");
  fuzz->add_option("--runs", flags->campaign.runs,
                   "Stop after this many cases; one job and the same seed then "
                   "repeat exactly")
      ->transform(wholeNumber())
      ->type_name("N");
  fuzz->add_option("--jobs", flags->campaign.jobs,
                   "Worker processes, or 0 for one per CPU that is ours to use "
                   "(default 1)")
      ->transform(wholeNumber(0, 4096))
      ->type_name("N");
  fuzz->add_option("--seed", flags->seed, "Random unless given")
      ->transform(wholeNumber())
      ->type_name("S");
  GeneratorOptions &generator = flags->campaign.search.generator;
  addFocusFlags(*fuzz, generator.ops, generator.types);
  addSizesFlag(*fuzz, flags->campaign.search.sizes,
               "Generate only these size classes (default: a mix that suits "
               "each oracle)");
  fuzz->add_option("--start-from", flags->startFrom,
                   "Try the programs in these files, then mutate around them")
      ->type_name("FILE");
  fuzz->add_flag(
      "--from-scratch", flags->fromScratch,
      "Use neither the shipped seeds nor the shipped known findings");
  fuzz->add_option("--known", flags->known,
                   "A regression corpus whose open entries are not new")
      ->type_name("DIR");
  fuzz->add_option(
          "--fail-on", flags->failOn,
          "The new findings that give exit status 1: kinds, flaky, all or none "
          "(default: every kind but lowering-missing)")
      ->delimiter(',')
      ->type_name("KINDS");
  fuzz->add_option(
          "--min-judged", flags->minJudged,
          "Exit with 3 if a smaller share of the cases could be judged "
          "(default 0.25)")
      ->transform(shareOfOne())
      ->type_name("SHARE");
  fuzz->add_flag("--stop-at-first", flags->campaign.stopAtFirst,
                 "Stop at the first finding that --fail-on covers");
  fuzz->add_flag("--no-feedback", flags->noFeedback,
                 "Only generate, keeping no corpus: a control for experiments");
  flags->oracle.addTo(*fuzz, flags->compiler.options);
  // A generated case takes milliseconds, and each hang costs a whole timeout.
  flags->compiler.options.timeoutSeconds = 2;
  flags->compiler.addTo(*fuzz);
  fuzz->get_option("--timeout")
      ->default_str("2, or 10 with a back end or a compiler of your own");
  fuzz->footer(R"(Examples:
  tosafuzz fuzz --out campaign --time 10m --jobs 0
  tosafuzz fuzz --out pads --ops pad,slice --oracle rewrite --time 1m
  tosafuzz fuzz --out nightly --opt build/bin/mlir-opt --known our-regressions
  tosafuzz fuzz --out main --compiler torch-mlir --baseline linked
  tosafuzz fuzz --out change --opt new/mlir-opt --baseline-opt old/mlir-opt

Exit status: 0 nothing new, 1 a new finding, 2 bad usage, 3 too little judged
or failures left untriaged.)");
  return {fuzz, [flags, fuzz] {
            // Someone else's compiler may be a debug build, or a whole tool
            // chain.
            CompilerOptions &compiler = flags->compiler.options;
            const ShippedCompiler *shipped = findShippedCompiler(
                compiler.spec.commandIf(CompilerKind::Shipped));
            if (fuzz->count("--timeout") == 0 && compiler.spec.isExternal() &&
                !(shipped && shipped->mainOf != 0))
              compiler.timeoutSeconds = CompilerOptions().timeoutSeconds;
            return runFuzz(*flags);
          }};
}

} // namespace tosafuzz
