#include "tools/flags/OptNotice.h"

#include "compiler/opt/OptProgram.h"
#include "oracles/Verifier.h"
#include "passes/Catalog.h"

#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {

void listUntestedPasses(const Compiler &compiler,
                        const CompilerOptions &options) {
  std::vector<std::string> untested = tosaPassesOf(options);
  llvm::erase_if(untested, findPass);
  for (const Pass &pass : validationPasses({}))
    llvm::erase(untested, pass.name());
  if (!untested.empty())
    llvm::errs() << "tosafuzz: note: these passes of " << options.spec.command
                 << " (" << compiler.id()
                 << ") go untested unless --passes names them: "
                 << llvm::join(untested, ", ") << "\n";
}

} // namespace tosafuzz
