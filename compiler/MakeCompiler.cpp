// Chooses between the linked MLIR and the user's programs.

#include "compiler/External.h"

namespace tosafuzz {

llvm::Expected<std::unique_ptr<Compiler>>
makeCompiler(const CompilerOptions &options) {
  switch (options.spec.kind) {
  case CompilerKind::Opt:
    return makeOptCompiler(options);
  case CompilerKind::Run:
    return makeRunCompiler(options);
  case CompilerKind::Linked:
    break;
  }
  return makeLinkedCompiler(options);
}

} // namespace tosafuzz
