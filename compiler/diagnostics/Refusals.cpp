#include "compiler/diagnostics/Refusals.h"

namespace tosafuzz {

bool isAboutUnknownOperation(llvm::StringRef message) {
  return message.contains("unregistered dialect") ||
         message.contains("unregistered operation");
}

bool isAboutAnchor(llvm::StringRef message) {
  return message.contains("on a PassManager intended to run on") ||
         message.contains("trying to schedule a pass on");
}

} // namespace tosafuzz
