#include "tools/flags/PipelineProbe.h"

#include "compiler/diagnostics/Refusals.h"
#include "compiler/opt/GenericText.h"
#include "passes/Catalog.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_ostream.h"

namespace tosafuzz {
namespace {

constexpr llvm::StringLiteral kFunction = "func.func";
/// MLIR's anchor for every operation that a pass can run on.
constexpr llvm::StringLiteral kAnyAnchor = "any";
constexpr double kProbeSeconds = 5;

/// Runs the passes on a function that returns its argument.
Job trivialJob(Passes passes) {
  Job job{.passes = std::move(passes), .timeoutSeconds = kProbeSeconds};
  ValueId value = job.program.addValue({Element::I32, {2}});
  job.program.body = {{value}, {}, {value}};
  return job;
}

/// Why the compiler cannot run the pass as it is written, or nothing.
std::optional<std::string> whyUnusable(Compiler &compiler, const Pass &pass) {
  Compilation result = compiler.run(trivialJob({pass}));
  if (result.status == Status::Unsupported ||
      result.status == Status::ToolError || isAboutAnchor(result.message))
    return result.message;
  return std::nullopt;
}

/// An anchor has a region, so the compiler refuses one without. How it does so
/// tells whether it has the operation.
bool hasOperation(Compiler &compiler, llvm::StringRef name) {
  Compilation result =
      compiler.run({.text = ("\"" + name + "\"() : () -> ()").str()});
  return result.status != Status::Done &&
         !isAboutUnknownOperation(result.message);
}

/// Whether a module in generic form has these operations, each directly inside
/// the one before. The printer indents by two for each level.
bool hasNest(llvm::StringRef module, llvm::ArrayRef<llvm::StringRef> anchors) {
  size_t matched = 0;
  for (const OperationText &operation : scanOperations(module)) {
    size_t depth = operation.line.find_first_not_of(' ') / 2;
    if (depth == 0 || depth > matched + 1)
      continue;
    llvm::StringRef wanted = anchors[depth - 1];
    bool matches = wanted == kAnyAnchor ? operation.line.ends_with("({")
                                        : operation.name == wanted;
    matched = matches ? depth : depth - 1;
    if (matched == anchors.size())
      return true;
  }
  return false;
}

llvm::Error checkAnchors(Compiler &compiler, const Pass &pass,
                         llvm::ArrayRef<Pass> earlier) {
  std::vector<llvm::StringRef> anchors = pass.anchors();
  if (anchors.empty() || anchors == std::vector<llvm::StringRef>{kFunction})
    return llvm::Error::success();
  std::string neverRuns = "'" + pass.text() + "' would never run";
  for (llvm::StringRef anchor : anchors)
    if (anchor != kAnyAnchor && !hasOperation(compiler, anchor))
      return llvm::createStringError(
          neverRuns + ": the compiler has no operation '" + anchor +
          "'; a function is '" + kFunction + "'");

  Job job = trivialJob(earlier.vec());
  job.trace = true;
  std::vector<std::string> texts = compiler.run(job).texts;
  if (!texts.empty() && hasNest(texts.back(), anchors))
    return llvm::Error::success();
  // The passes of the table make no new anchors. Any other may, for some
  // programs only: it might outline each convolution into a `gpu.module`.
  if (llvm::all_of(earlier, [](const Pass &other) {
        return findPass(other.name()) != nullptr;
      }))
    return llvm::createStringError(
        neverRuns + ": a program is a module of '" + kFunction +
        "' operations, and no earlier pass makes what this is nested under");
  llvm::errs() << "tosafuzz: warning: '" << pass.text()
               << "' runs only where an earlier pass makes what it is nested "
                  "under\n";
  return llvm::Error::success();
}

} // namespace

llvm::Expected<Passes> probePipeline(Compiler &compiler, Passes passes) {
  for (auto [index, pass] : llvm::enumerate(passes)) {
    if (llvm::Error error = checkAnchors(
            compiler, pass, llvm::ArrayRef(passes).take_front(index)))
      return error;
    std::optional<std::string> why = whyUnusable(compiler, pass);
    if (!why)
      continue;
    Pass nested = (kFunction + "(" + pass.text() + ")").str();
    if (!pass.anchors().empty() || !isAboutAnchor(*why) ||
        whyUnusable(compiler, nested))
      return llvm::createStringError(*why);
    pass = std::move(nested);
  }
  // The first real job is to find a process that no probe has touched.
  compiler.restart();
  return passes;
}

} // namespace tosafuzz
