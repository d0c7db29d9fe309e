#include "reports/store/Statuses.h"

#include "compiler/adapters/Shipped.h"
#include "compiler/mlir/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/VersionTuple.h"

namespace tosafuzz {

llvm::StringRef nameOf(BugState state) {
  static constexpr llvm::StringLiteral kNames[] = {"open", "fixed",
                                                   "cannot-tell"};
  return kNames[static_cast<size_t>(state)];
}

std::optional<BugState> parseBugState(llvm::StringRef name) {
  for (BugState state : {BugState::Open, BugState::Fixed, BugState::CannotTell})
    if (nameOf(state) == name)
      return state;
  return std::nullopt;
}

std::string toString(const BugStatus &status) {
  return (status.state == BugState::CannotTell
              ? "cannot tell with "
              : nameOf(status.state).str() + " in ") +
         status.compiler;
}

/// The release that "22.1.8" or "23.0.0git" names.
static std::optional<llvm::VersionTuple> releaseOf(llvm::StringRef compiler) {
  llvm::StringRef digits = compiler.take_front(
      std::min(compiler.size(), compiler.find_first_not_of("0123456789.")));
  llvm::VersionTuple version;
  if (!digits.contains('.') || version.tryParse(digits))
    return std::nullopt;
  return version;
}

/// Greater for a newer compiler, and nothing for one that is no newer than the
/// linked MLIR. A release that a user has recorded is taken for the newest.
static std::optional<llvm::VersionTuple> newnessOf(llvm::StringRef compiler) {
  if (const ShippedCompiler *shipped = shippedCompilerOfId(compiler))
    return shipped->mainOf == 0
               ? std::nullopt
               : std::optional(llvm::VersionTuple(0, shipped->mainOf));
  std::optional<llvm::VersionTuple> release = releaseOf(compiler);
  return release > releaseOf(linkedVersion()) ? release : std::nullopt;
}

void Statuses::set(llvm::StringRef compiler, BugState state) {
  llvm::erase_if(all, [&](const BugStatus &status) {
    return status.compiler == compiler;
  });
  all.push_back({compiler.str(), state});
}

std::optional<BugState> Statuses::of(llvm::StringRef compiler) const {
  const ShippedCompiler *shipped = shippedCompilerOfId(compiler);
  std::optional<llvm::VersionTuple> wanted = releaseOf(compiler), nearest;
  std::optional<BugState> byRelease, last, byName;
  for (const auto &[recorded, state] : all) {
    if (recorded == compiler)
      return state;
    if (state == BugState::CannotTell)
      continue;
    if (const ShippedCompiler *other = shippedCompilerOfId(recorded)) {
      if (other == shipped)
        byName = state;
      continue;
    }
    last = state;
    std::optional<llvm::VersionTuple> release = releaseOf(recorded);
    if (!wanted || !release)
      continue;
    // Nothing is known of a release that precedes all those recorded.
    byRelease = byRelease.value_or(BugState::Open);
    if (*release <= *wanted && release >= nearest) {
      nearest = release;
      byRelease = state;
    }
  }
  if (byName || (shipped && shipped->mainOf == 0))
    return byName;
  if (last)
    return byRelease.value_or(*last);
  std::optional<BugStatus> main = newnessOf(compiler) ? onMain() : std::nullopt;
  return main ? std::optional(main->state) : std::nullopt;
}

std::optional<BugStatus> Statuses::onMain() const {
  std::optional<BugStatus> newest;
  for (const BugStatus &status : all)
    if (status.state != BugState::CannotTell &&
        newnessOf(status.compiler) >
            (newest ? newnessOf(newest->compiler) : std::nullopt))
      newest = status;
  return newest;
}

} // namespace tosafuzz
