// Fuzzes what we do to a user's MLIR text, before MLIR's parser and after it.
// There is no sandbox here, since the sanitizers must see each fault.

#include "compiler/mlir/IR.h"
#include "compiler/mlir/Registry.h"
#include "compiler/mlir/reader/FileText.h"
#include "compiler/mlir/reader/Function.h"
#include "compiler/opt/Versions.h"
#include "tests/fuzz/Exercise.h"

using namespace tosafuzz;

static constexpr unsigned kMaxBracketDepth = 64;

static void importPart(mlir::MLIRContext &context, llvm::StringRef text) {
  FirstError ignored(context);
  mlir::OwningOpRef<mlir::ModuleOp> module =
      parseModule(context, toOurSpelling(text));
  if (!module)
    return;
  for (mlir::Operation &function : *module->getBody()) {
    if (nameOf(&function) != "func.func" || function.getNumRegions() != 1 ||
        function.getRegion(0).empty())
      continue;
    Source source = readFunction(&function, "input", /*seed=*/0);
    if (!source.error.empty())
      continue;
    if (llvm::Error error = checkStructure(source.program))
      llvm::reportFatalInternalError(std::move(error));
    testing::exercise(source.program, {}, source.target.value_or(Target()));
  }
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  static std::unique_ptr<mlir::MLIRContext> context = makeContext();
  context->allowUnregisteredDialects();
  llvm::StringRef bytes(data, size);
  std::optional<std::string> text = llvm::expectedToOptional(decodeText(bytes));
  if (!text || isBytecode(bytes))
    return 0;
  for (FilePart part : splitParts(*text))
    if (lineNestedPast(part.text, kMaxBracketDepth) == 0)
      importPart(*context, part.text);
  return 0;
}
