// Which passes of the table a compiler has.

#pragma once

#include "passes/Catalog.h"

#include "llvm/ADT/StringSet.h"

namespace tosafuzz {

class PassSet {
public:
  /// Those that the linked MLIR has.
  static const PassSet &linked();
  /// Asks about each name once, and about each row that is new.
  explicit PassSet(llvm::function_ref<bool(const PassInfo &)> isThere);

  /// True of a name that is not in the table.
  bool has(llvm::StringRef name) const { return !lacking.contains(name); }
  bool has(const PassInfo &row) const {
    return has(row.name()) && !(row.isNew && lacking.contains(row.text));
  }
  bool hasAll(llvm::ArrayRef<Pass> passes) const;

private:
  llvm::StringSet<> lacking;
};

} // namespace tosafuzz
