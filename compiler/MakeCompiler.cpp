// Chooses between the linked MLIR and the user's programs.

#include "compiler/External.h"

namespace tosafuzz {

llvm::Expected<std::unique_ptr<Compiler>>
makeCompiler(const CompilerOptions &options) {
  if (!options.opt.empty() && !options.run.empty())
    return llvm::createStringError(
        "--opt and --run each name the compiler under test; give only one");
  if (!options.opt.empty())
    return makeOptCompiler(options);
  if (!options.run.empty())
    return makeRunCompiler(options);
  return makeLinkedCompiler(options);
}

} // namespace tosafuzz
