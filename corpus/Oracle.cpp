#include "corpus/Oracle.h"

#include "support/Enums.h"

namespace tosafuzz {

static constexpr OracleInfo kOracles[] = {
#define ORACLE(Enumerator, Judge, ...) {__VA_ARGS__},
#include "corpus/Oracles.def"
};

const OracleInfo &infoOf(Oracle oracle) {
  return kOracles[static_cast<size_t>(oracle)];
}

llvm::ArrayRef<Oracle> allOracles() {
  static constexpr auto kAll = enumerators<Oracle, std::size(kOracles)>();
  return kAll;
}

llvm::StringRef nameOf(Oracle oracle) { return infoOf(oracle).name; }

std::optional<Oracle> parseOracle(llvm::StringRef name) {
  return findByName(allOracles(), name);
}

} // namespace tosafuzz
