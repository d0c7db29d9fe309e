// The text of repro.sh: settings, the helpers of templates/, and a check.
// Whatever varies enters as the quoted value of a setting, and never as code.

#include "passes/Pipeline.h"
#include "reports/render/Describe.h"
#include "reports/render/Quoting.h"
#include "reports/repro/Reproducer.h"
#include "support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <cmath>

namespace tosafuzz {

static constexpr llvm::StringLiteral kStart =
#include "templates/repro-start.sh.inc"
    ;
static constexpr llvm::StringLiteral kRun =
#include "templates/repro-run.sh.inc"
    ;

static constexpr llvm::StringLiteral kCrashCheck = R"sh(
passes
# A stale pointer shows more surely when freed memory is overwritten.
if [ $ended = ok ]; then export MALLOC_PERTURB_=165; passes; fi
case $ended in
crash) there "$opt crashes." ;;
hang) unsure "$opt runs out of time or memory." ;;
ok) compile "$tmp/out" "$tmp/again" || unsure "$opt does not crash, but what it prints does not read back." ;;
error) refused || unsure "$opt cannot read $program." ;;
esac
gone "$opt does not crash."
)sh";

static constexpr llvm::StringLiteral kHangCheck = R"sh(
# shellcheck disable=SC3045
ulimit -v 5000000
passes
case $ended in
hang) there "$opt runs out of time or memory." ;;
crash) unsure "$opt crashes." ;;
error) refused || unsure "$opt cannot read $program." ;;
esac
gone "$opt ends."
)sh";

static constexpr llvm::StringLiteral kRefusalCheck = R"sh(
passes && gone "the program is accepted."
[ $ended = error ] || unsure "$opt ends in a $ended."
refused || unsure "$opt cannot read $program."
there "a legal program is refused."
)sh";

static constexpr llvm::StringLiteral kErrorCheck = R"sh(
readable
passes || there "the passes fail on a legal program."
compile "$tmp/out" "$tmp/again" || there "the passes' output does not read back."
try "$tmp/out" "$tmp/custom" "$opt" || there "the passes' output does not print."
compile "$tmp/custom" "$tmp/again" || there "the passes' output does not read back."
gone "the passes give valid IR."
)sh";

static constexpr llvm::StringLiteral kRoundTripCheck = R"sh(
readable
passes || unsure "the passes fail."
for form in --mlir-print-op-generic=false --mlir-print-op-generic --emit-bytecode; do
  try "$program" "$tmp/printed" "$opt" "--pass-pipeline=$pipeline" "$form" ||
    there "printing with $form fails."
  compile "$tmp/printed" "$tmp/again" || there "what $form prints does not read back."
  diff "$tmp/out" "$tmp/again" || there "what $form prints reads back differently."
done
gone "text and bytecode read back the same."
)sh";

static constexpr llvm::StringLiteral kAcceptedCheck = R"sh(
passes && there "an illegal program is accepted."
[ $ended = error ] || unsure "$opt ends in a $ended."
refused || unsure "$opt cannot read $program."
gone "the program is refused."
)sh";

static constexpr llvm::StringLiteral kHasLineCheck = R"sh(
readable
passes || there "the passes fail on a legal program."
grep -E -- "$line" "$tmp/out" && there "the output has the line above."
gone "no line of the output matches $line"
)sh";

static constexpr llvm::StringLiteral kLacksLineCheck = R"sh(
readable
passes || there "the passes fail on a legal program."
grep -E -- "$line" "$tmp/out" && gone "the output has the line above."
there "no line of the output matches $line"
)sh";

static constexpr llvm::StringLiteral kCompile = R"sh(
readable
passes || unsure "the passes fail."
)sh";

static constexpr llvm::StringLiteral kUnchangedCheck = R"sh(
cmp -s "$tmp/in" "$tmp/out" && ! as_recorded &&
  gone "the passes leave the program as it is.")sh";

/// The lowering is then not under test, and its own faults must not count.
static constexpr llvm::StringLiteral kControlRun = R"sh(
if [ $ran = wrong ] && ! as_recorded; then
  echo 'Without the passes:'
  execute "$tmp/in"
  [ $ran = right ] || unsure "the lowering alone does not give allowed results."
  ran=wrong
fi)sh";

static constexpr llvm::StringLiteral kRunCheck = R"sh(
case $ran in
wrong) there "the compiled program does not give the results that TOSA allows." ;;
right) gone "the results are allowed." ;;
esac
unsure "stock tools cannot run the passes' output."
)sh";

static constexpr llvm::StringLiteral kSameOutputCheck = R"sh(
as_recorded || gone "the passes no longer give wrong.mlir. 'tosafuzz repro' judges what they give.")sh";

static constexpr llvm::StringLiteral kTryRunning = R"sh(
execute "$tmp/out"
[ $ran != wrong ] || there "the compiled program does not give the results that TOSA allows.")sh";

static constexpr llvm::StringLiteral kSameOutputVerdict = R"sh(
printf 'Stock tools cannot show this bug. %s\n' "$why"
there "the passes still give wrong.mlir, which tosafuzz judged wrong."
)sh";

static std::string runCheckFor(const Finding &finding) {
  std::string check = kCompile.rtrim().str();
  if (llvm::is_contained(
          llvm::map_range(finding.reduced.passes, std::mem_fn(&Pass::name)),
          finding.blame.step.pass))
    check += kUnchangedCheck;
  check += "\nexecute \"$tmp/out\"";
  if (finding.reduced.oracle == Oracle::Rewrite)
    check += kControlRun;
  return check + kRunCheck.str();
}

static std::string checkFor(const Finding &finding,
                            const Reproducer &reproducer) {
  switch (reproducer.evidence) {
  case Evidence::Crash:
    return kCrashCheck.str();
  case Evidence::Hang:
    return kHangCheck.str();
  case Evidence::Error:
    return (finding.failure.kind == Kind::RejectsValid ? kRefusalCheck
                                                       : kErrorCheck)
        .str();
  case Evidence::RoundTrip:
    return kRoundTripCheck.str();
  case Evidence::Accepted:
    return kAcceptedCheck.str();
  case Evidence::HasLine:
    return kHasLineCheck.str();
  case Evidence::LacksLine:
    return kLacksLineCheck.str();
  case Evidence::Run:
    return runCheckFor(finding);
  case Evidence::SameOutput:
    return (kCompile.rtrim() + kSameOutputCheck +
            (reproducer.driver.empty() ? "" : kTryRunning.str()) +
            kSameOutputVerdict)
        .str();
  case Evidence::None:
    return R"(printf 'Stock tools cannot show this bug. %s\n' "$why" )"
           "\n"
           "echo \"Rerun it with 'tosafuzz repro'.\"\nexit 125\n";
  }
  llvm_unreachable("unknown evidence");
}

static std::string setting(llvm::StringRef name, llvm::StringRef value) {
  return name.str() + "=" + shellWord(value) + "\n";
}

/// An `--opt` that is a stock mlir-opt only says where the tools are, so that
/// MLIR_BIN can try another build of them. Any other stays under test.
static std::string toolSettings(llvm::StringRef opt) {
  llvm::StringRef folder = llvm::sys::path::parent_path(opt);
  bool stock = llvm::sys::path::filename(opt) == "mlir-opt" &&
               !folder.empty() &&
               llvm::sys::fs::exists(joinPath(folder, "mlir-runner"));
  return setting("bin", stock ? folder : MLIR_BIN) +
         R"sh([ -x "$bin/mlir-opt" ] || bin=$(dirname -- "$(realpath -- "$(command -v mlir-opt)")")
bin=${MLIR_BIN:-$bin}
)sh" + (stock || opt.empty() ? "opt=$bin/mlir-opt\n" : setting("opt", opt)) +
         "opt=${MLIR_OPT:-$opt}\n";
}

/// An asset starts with a line for its own check by shellcheck.
static std::string helpers(llvm::StringRef asset) {
  return "\n" + asset.split('\n').second.str();
}

std::string reproScript(const Finding &finding, const Reproducer &reproducer,
                        const CompilerOptions &options) {
  constexpr double kMinSeconds = 5;
  std::string script =
      "#!/bin/sh\n# Bug: " + oneLine(summaryOf(finding)) +
      "\n# Found by tosafuzz in: " + oneLine(finding.compiler) + R"(
#
# Exits 1 while the bug is there, 0 when it is gone, and 125 when it cannot
# tell, as `git bisect run` expects. MLIR_BIN names the folder of mlir-opt and
# mlir-runner, and MLIR_OPT another program to run the passes under test.
# shellcheck disable=SC2016,SC2317,SC2329
set -u
)";
  if (!reproducer.whyNotShown.empty())
    script += setting("why", oneLine(reproducer.whyNotShown));
  if (reproducer.evidence == Evidence::None)
    return script + checkFor(finding, reproducer);

  bool runs = !reproducer.driver.empty();
  script += toolSettings(options.spec.commandIf(CompilerKind::Opt));
  script += setting("pipeline", reproducer.pipeline);
  script += setting("seconds", std::to_string(std::lround(std::max(
                                   options.timeoutSeconds, kMinSeconds))));
  script += R"(program=$(dirname -- "$0")/)";
  script += reproducer.hidden.empty() ? "repro.mlir\n" : "hidden.mlir\n";
  if (!reproducer.line.empty())
    script += setting("line", reproducer.line);
  if (runs)
    script += setting("lowering", reproducer.lowering) +
              setting("codegen", reproducer.codegen) +
              setting("storage_types", kToStorageTypes) +
              setting("signless", kToSignless) +
              setting("runtime", llvm::join(reproducer.runtime, " ")) +
              setting("level", std::to_string(finding.reduced.optLevel));
  return script + helpers(kStart) + (runs ? helpers(kRun) : "") +
         checkFor(finding, reproducer);
}

} // namespace tosafuzz
