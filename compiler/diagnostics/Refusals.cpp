#include "compiler/diagnostics/Refusals.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {

bool isAboutUnknownOperation(llvm::StringRef message) {
  return message.contains("unregistered dialect") ||
         message.contains("unregistered operation");
}

bool isAboutAnchor(llvm::StringRef message) {
  return message.contains("on a PassManager intended to run on") ||
         message.contains("trying to schedule a pass on");
}

bool citesDeclaration(llvm::StringRef message) {
  static constexpr llvm::StringLiteral kWordings[] = {
      "op operand #",           "op result #",
      "failed to verify that",  "op requires the same",
      "op requires compatible", "op requires a ",
      "op requires an ",        "non-scalar"};
  return llvm::any_of(kWordings, [&](llvm::StringRef wording) {
    return message.contains(wording);
  });
}

bool isFromSharedCheck(llvm::StringRef message) {
  return citesDeclaration(message) || message.contains("broadcast compatible");
}

bool isAboutSpelling(llvm::StringRef diagnostic) {
  static constexpr llvm::StringLiteral kWordings[] = {
      "unregistered operation",
      "unregistered dialect",
      "is unknown",
      "unknown attribute",
      "unknown  type",
      "unknown type",
      "invalid properties",
      "nvalid attribute",
      "requires attribute",
      "elements hex data size",
      "expected non-function type",
      "operands, but found"};
  return llvm::any_of(kWordings, [&](llvm::StringRef wording) {
    return diagnostic.contains(wording);
  });
}

bool isAboutTypes(llvm::StringRef message) { return message.contains("type"); }

bool isFailedLegalization(llvm::StringRef message) {
  return message.starts_with("failed to legalize");
}

bool isAboutRoundTrip(llvm::StringRef errors) {
  return errors.contains("roundtrip") || errors.contains("round-trip");
}

bool isAboutForeignSyntax(llvm::StringRef message) {
  return message.starts_with("Dialect `");
}

llvm::StringRef customOperationIn(llvm::StringRef message) {
  return message.split("custom op '").second.split('\'').first;
}

bool isAboutQuantizationAttribute(llvm::StringRef message) {
  return message.contains("_quant");
}

std::vector<std::string> typesFoundIn(llvm::StringRef message) {
  llvm::SmallVector<llvm::StringRef> names;
  llvm::SplitString(
      message.split("profile or extension, got (").second.split(')').first,
      names, ", ");
  return {names.begin(), names.end()};
}

} // namespace tosafuzz
