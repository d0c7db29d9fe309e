#include "passes/PassSet.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {

const PassSet &PassSet::linked() {
  static const PassSet kLinked([](const PassInfo &row) { return !row.isNew; });
  return kLinked;
}

PassSet::PassSet(llvm::function_ref<bool(const PassInfo &)> isThere) {
  for (const PassInfo &row :
       llvm::concat<const PassInfo>(allPasses(), optimizerPasses()))
    if (bool isFirst = &row == findPass(row.name());
        (isFirst || row.isNew) && !isThere(row))
      lacking.insert(isFirst ? row.name() : llvm::StringRef(row.text));
  // It is no row, since no pipeline draws it.
  if (!isThere({.text = stock::kValidate}))
    lacking.insert(stock::kValidate);
}

bool PassSet::hasAll(llvm::ArrayRef<Pass> passes) const {
  return llvm::all_of(passes,
                      [&](const Pass &pass) { return has(pass.name()); });
}

} // namespace tosafuzz
