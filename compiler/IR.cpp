#include "compiler/IR.h"

#include "mlir/IR/SymbolTable.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {

static std::string textOf(mlir::Operation *operation,
                          mlir::OpPrintingFlags flags) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  operation->print(stream, flags.assumeVerified());
  return text;
}

std::string genericText(mlir::Operation *operation) {
  return textOf(operation, mlir::OpPrintingFlags().printGenericOpForm());
}

std::string customText(mlir::Operation *operation) {
  return textOf(operation, {});
}

mlir::OwningOpRef<mlir::ModuleOp> parseModule(mlir::MLIRContext &context,
                                              llvm::StringRef bytes) {
  // The lexer needs a terminator, and bytecode needs alignment.
  std::string copy = bytes.str();
  return mlir::parseSourceString<mlir::ModuleOp>(
      copy, mlir::ParserConfig(&context, /*verifyAfterParse=*/false));
}

mlir::Operation *entryOf(mlir::Operation *module) {
  return mlir::SymbolTable::lookupSymbolIn(module, "main");
}

unsigned lineOf(mlir::Location location) {
  auto place = location->findInstanceOf<mlir::FileLineColRange>();
  return place ? place.getStartLine() : 0;
}

FirstError::FirstError(mlir::MLIRContext &context)
    : ScopedDiagnosticHandler(&context) {
  setHandler([this](mlir::Diagnostic &diagnostic) {
    if (message.empty() &&
        diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error) {
      message = diagnostic.str();
      line = lineOf(diagnostic.getLocation());
    }
  });
}

std::string FirstError::op() const {
  llvm::StringRef rest = message;
  while (!(rest = rest.split('\'').second).empty()) {
    auto [quoted, after] = rest.split('\'');
    if (quoted.contains('.') && llvm::all_of(quoted, [](char c) {
          return llvm::isAlnum(c) || c == '.' || c == '_';
        }))
      return quoted.str();
    rest = after;
  }
  return "";
}

} // namespace tosafuzz
