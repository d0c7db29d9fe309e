#include "compiler/Text.h"

#include "compiler/Export.h"
#include "compiler/IR.h"
#include "compiler/Registry.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/Config/llvm-config.h"

namespace tosafuzz {

std::string printProgram(const Program &program, const PrintOptions &options) {
  std::unique_ptr<mlir::MLIRContext> context = makeContext();
  FirstError ignored(*context);
  mlir::OwningOpRef module =
      exportProgram(*context, program, {options.inputs, options.expected});
  return options.generic ? genericText(*module) : customText(*module);
}

std::string linkedVersion() { return LLVM_VERSION_STRING; }

} // namespace tosafuzz
