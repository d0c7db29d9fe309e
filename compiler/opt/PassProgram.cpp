#include "compiler/opt/PassProgram.h"

namespace tosafuzz {

Passes PassProgram::theirPasses(llvm::ArrayRef<Pass> ours) const {
  return ours.vec();
}

void PassProgram::probeDifferences(
    llvm::function_ref<bool(llvm::StringRef)> accepts) {
  if (accepts(draftProbe()))
    newestSpec = kSpec1_1Draft;
  llvm::StringMap<bool> differs;
  for (const Difference &difference : allDifferences()) {
    if (difference.probe.empty())
      continue;
    auto [known, isNew] = differs.try_emplace(difference.probe);
    if (isNew)
      known->second =
          !accepts(difference.probe) &&
          accepts(toTheirSpelling(difference.probe, allDifferences()));
    if (known->second)
      differences.push_back(difference);
  }
}

} // namespace tosafuzz
