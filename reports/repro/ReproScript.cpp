#include "reports/repro/ReproScript.h"

#include "compiler/Compilers.h"
#include "compiler/adapters/Install.h"
#include "reports/render/Describe.h"
#include "reports/render/Template.h"
#include "support/Files.h"
#include "support/Quoting.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace tosafuzz {

/// The section of the template that checks for this evidence.
static llvm::StringRef sectionFor(const Finding &finding, Evidence evidence) {
  switch (evidence) {
  case Evidence::Crash:
    return "crash";
  case Evidence::Hang:
    return "hang";
  case Evidence::Error:
    return finding.failure.kind == Kind::RejectsValid ? "refusal" : "error";
  case Evidence::RoundTrip:
    return "round_trip";
  case Evidence::Accepted:
    return "accepted";
  case Evidence::HasLine:
    return "has_line";
  case Evidence::LacksLine:
    return "lacks_line";
  case Evidence::Run:
    return "run";
  case Evidence::SameOutput:
    return "same_output";
  case Evidence::BackEnd:
    return "back_end";
  case Evidence::None:
    return "cannot_show";
  }
  llvm_unreachable("unknown evidence");
}

/// Whether it is an mlir-opt among the other tools of a build of MLIR.
static bool isStockOpt(llvm::StringRef opt) {
  std::string folder = parentFolderOf(opt);
  return fileNameOf(opt) == "mlir-opt" && !folder.empty() &&
         pathExists(joinPath(folder, "mlir-runner"));
}

std::string stockOptOf(const CompilerOptions &options) {
  return options.spec.isExternal() ? optProgramOf(options.spec)
                                   : joinPath(MLIR_BIN, "mlir-opt");
}

static std::string secondsOf(const CompilerOptions &options) {
  constexpr double kMinSeconds = 5;
  return std::to_string(
      std::lround(std::max(options.timeoutSeconds, kMinSeconds)));
}

static std::string backEndScript(const Finding &finding,
                                 const Reproducer &reproducer,
                                 const CompilerOptions &options) {
  const ShippedCompiler *shipped =
      findShippedCompiler(options.spec.commandIf(CompilerKind::Shipped));
  return renderTemplate(
      "repro-back-end.sh",
      {{"summary", summaryOf(finding)},
       {"compiler", finding.compiler},
       {"bin", shipped ? joinPath(environmentOf(*shipped), "bin") : ""},
       {"seconds", secondsOf(options)},
       {"has_wrong_results", !finding.failure.wrong.empty()},
       {"commands", reproducer.commands}});
}

std::string reproScript(const Finding &finding, const Reproducer &reproducer,
                        const CompilerOptions &options) {
  if (reproducer.evidence == Evidence::BackEnd)
    return backEndScript(finding, reproducer, options);
  // A stock `--opt` only says where the tools are, so that MLIR_BIN can try
  // another build of them. Any other stays under test.
  std::string opt = optProgramOf(options.spec);
  bool stock = isStockOpt(opt);
  return renderTemplate(
      "repro.sh",
      {{sectionFor(finding, reproducer.evidence), true},
       {"summary", summaryOf(finding)},
       {"compiler", finding.compiler},
       {"why", oneLine(reproducer.whyNotShown)},
       {"bin", stock ? parentFolderOf(opt) : MLIR_BIN},
       {"opt", stock ? "" : opt},
       {"pipeline", reproducer.pipeline},
       {"seconds", secondsOf(options)},
       {"program", reproducer.hidden.empty() ? "repro.mlir" : "hidden.mlir"},
       {"line", reproducer.line},
       {"may_refuse",
        finding.failure.beyondSpec && finding.failure.kind == Kind::InvalidIR},
       {"message", llvm::StringRef(finding.failure.message).split('\n').first},
       {"has_schedule", !reproducer.schedule.empty()},
       {"runs", !reproducer.driver.empty()},
       {"lowering", reproducer.lowering},
       {"codegen", reproducer.codegen},
       {"storage_types", kToStorageTypes},
       {"signless", kToSignless},
       {"runtime", llvm::join(reproducer.runtime, " ")},
       {"level", finding.reduced.optLevel},
       {"blames_tested_pass",
        llvm::is_contained(
            llvm::map_range(finding.reduced.passes, std::mem_fn(&Pass::name)),
            finding.blame.step.pass)},
       {"lowering_is_trusted", finding.reduced.oracle == Oracle::Rewrite}});
}

} // namespace tosafuzz
