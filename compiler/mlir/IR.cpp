#include "compiler/mlir/IR.h"

#include "support/Random.h"

#include "mlir/IR/SymbolTable.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {

static std::string textOf(mlir::Operation *operation,
                          mlir::OpPrintingFlags flags) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  // Versions of MLIR pack booleans into hex in different ways.
  auto holdsBooleans = [](mlir::Operation *each) {
    auto values = each->getAttrOfType<mlir::DenseElementsAttr>("values");
    return values && !values.isSplat() && values.getElementType().isInteger(1)
               ? mlir::WalkResult::interrupt()
               : mlir::WalkResult::advance();
  };
  if (operation->walk(holdsBooleans).wasInterrupted())
    flags.printLargeElementsAttrWithHex(-1);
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

uint64_t fingerprintOf(mlir::Operation *operation) {
  uint64_t hash = operation->hashProperties();
  auto add = [&](const void *pointer) {
    hash = mixBits(hash, reinterpret_cast<uintptr_t>(pointer));
  };
  add(operation);
  add(operation->getName().getAsOpaquePointer());
  add(operation->getRawDictionaryAttrs().getAsOpaquePointer());
  if (operation->getBlock()) {
    add(operation->getPrevNode());
    add(operation->getNextNode());
  }
  for (mlir::Value operand : operation->getOperands())
    add(operand.getAsOpaquePointer());
  for (mlir::Value result : operation->getResults()) {
    add(result.getType().getAsOpaquePointer());
    add(result.use_empty() ? nullptr : &*result.use_begin());
  }
  for (mlir::Region &region : operation->getRegions())
    for (mlir::Block &block : region)
      for (mlir::Type type : block.getArgumentTypes())
        add(type.getAsOpaquePointer());
  return hash;
}

uint64_t fingerprintOfAll(mlir::Operation *root) {
  uint64_t hash = 0;
  root->walk([&](mlir::Operation *operation) {
    hash = mixBits(hash, fingerprintOf(operation));
  });
  return hash;
}

bool fitsItsType(mlir::DenseIntOrFPElementsAttr constant) {
  mlir::Type element = constant.getElementType();
  if (constant.isSplat() || !element.isIntOrIndexOrFloat())
    return true;
  uint64_t bits = element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
  uint64_t count = constant.getNumElements();
  return constant.getRawData().size() ==
         (bits == 1 ? llvm::divideCeil(count, 8)
                    : count * llvm::divideCeil(bits, 8));
}

unsigned lineOf(mlir::Location location) {
  if (llvm::isa<mlir::UnknownLoc>(location))
    return 0;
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
