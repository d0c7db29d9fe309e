#include "compiler/mlir/Text.h"

#include "compiler/mlir/Export.h"
#include "compiler/mlir/IR.h"
#include "compiler/mlir/Registry.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/Config/llvm-config.h"

namespace tosafuzz {

/// A context costs more than a program does, but never frees its attributes.
static constexpr size_t kBytesPerContext = size_t(4) << 20;

Printer::Printer() = default;
Printer::~Printer() = default;

std::string Printer::print(const Program &program,
                           const PrintOptions &options) {
  if (!context || printedBytes > kBytesPerContext) {
    context = makeContext();
    printedBytes = 0;
  }

  FirstError ignored(*context);
  mlir::OwningOpRef module =
      exportProgram(*context, program, {options.inputs, options.expected});
  std::string text =
      options.generic ? genericText(*module) : customText(*module);
  printedBytes += text.size();
  return text;
}

std::string printProgram(const Program &program, const PrintOptions &options) {
  return Printer().print(program, options);
}

static std::string reprinted(llvm::StringRef text, bool generic) {
  std::unique_ptr<mlir::MLIRContext> context = makeContext();
  FirstError ignored(*context);
  mlir::OwningOpRef module = parseModule(*context, text);
  if (!module)
    return text.str();
  return generic ? genericText(*module) : customText(*module);
}

std::string inCustomSyntax(llvm::StringRef text) {
  return reprinted(text, /*generic=*/false);
}

std::string inGenericSyntax(llvm::StringRef text) {
  return reprinted(text, /*generic=*/true);
}

std::string linkedVersion() { return LLVM_VERSION_STRING; }

} // namespace tosafuzz
