#include "fuzzers/campaign/FindingSet.h"

#include "oracles/Oracles.h"
#include "support/Files.h"
#include "triage/Triage.h"

#include "compiler/Compilers.h"
#include "triage/Recheck.h"
#include <filesystem>

namespace fs = std::filesystem;

namespace tosafuzz {

FindingSet FindingSet::load(std::string parent) {
  FindingSet set;
  std::vector<std::string> folders;
  if (pathExists(parent))
    if (llvm::Error error = listFolder(parent).moveInto(folders))
      set.unreadable.push_back(toString(std::move(error)));
  for (const std::string &folder : folders) {
    llvm::Expected<StoredFinding> stored = readFinding(folder);
    if (stored)
      set.bySignature[stored->finding.signature] = *stored;
    else
      set.unreadable.push_back(toString(stored.takeError()));
  }
  set.parent = std::move(parent);
  return set;
}

llvm::Expected<bool> FindingSet::add(Finding finding, Sightings sightings,
                                     const CompilerOptions &compiler,
                                     Compiler *running) {
  bool isNew = true;
  if (auto old = bySignature.find(finding.signature);
      old != bySignature.end()) {
    const StoredFinding &stored = old->second;
    auto flaws = [](const Finding &each) {
      return std::tuple(each.flaky, each.failure.beyondSpec, each.ops.size());
    };
    isNew = stored.sightings.fixed;
    std::set<std::string> names(finding.formerSignatures.begin(),
                                finding.formerSignatures.end());
    names.insert(stored.finding.formerSignatures.begin(),
                 stored.finding.formerSignatures.end());
    if (!isNew && flaws(finding) >= flaws(stored.finding)) {
      if (names.size() == stored.finding.formerSignatures.size())
        return false;
      finding = stored.finding;
    }
    finding.formerSignatures.assign(names.begin(), names.end());
    sightings.hits = stored.sightings.hits;
    sightings.firstSeenSeconds = stored.sightings.firstSeenSeconds;
  }
  llvm::Expected<std::string> folder =
      writeFinding(parent, finding, sightings, compiler, running);
  if (!folder)
    return folder.takeError();
  bySignature[finding.signature] = {
      *folder, finding, sightings, kSignatureVersion, {.spec = compiler.spec}};
  return isNew;
}

llvm::Error FindingSet::adopt(const StoredFinding &other) {
  // What this folder thought before the merge is older than what comes in.
  bool isFirst = adopted.insert(other.finding.signature).second;
  if (auto own = bySignature.find(other.finding.signature);
      own != bySignature.end()) {
    Sightings joined = own->second.sightings;
    joined.known = other.sightings.known || (!isFirst && joined.known);
    joined.fixed = other.sightings.fixed && (isFirst || joined.fixed);
    joined.firstSeenSeconds =
        std::min(joined.firstSeenSeconds, other.sightings.firstSeenSeconds);
    return update(own->second, joined);
  }
  StoredFinding copy = other;
  copy.folder = joinPath(parent, fileNameOf(other.folder));
  std::string temporary = joinPath(parent, ".copy.tmp");
  std::error_code code;
  fs::create_directories(parent, code);
  if (!code)
    fs::copy(other.folder, temporary, fs::copy_options::recursive, code);
  if (!code)
    fs::rename(temporary, copy.folder, code);
  if (code) {
    std::error_code ignored;
    fs::remove_all(temporary, ignored);
    return llvm::createFileError(copy.folder, code);
  }
  bySignature[other.finding.signature] = std::move(copy);
  return llvm::Error::success();
}

llvm::Error FindingSet::update(StoredFinding &stored,
                               const Sightings &sightings) {
  auto fields = [](const Sightings &each) {
    return std::tuple(each.known, each.hits, each.firstSeenSeconds, each.fixed);
  };
  if (fields(sightings) == fields(stored.sightings))
    return llvm::Error::success();
  stored.sightings = sightings;
  return updateSightings(stored.folder, sightings);
}

llvm::Error FindingSet::updateHits(const Stats::Counts &hits) {
  for (auto &[signature, stored] : bySignature) {
    Sightings sightings = stored.sightings;
    if (auto count = hits.find(signature); count != hits.end())
      sightings.hits = std::max(sightings.hits, count->second);
    if (llvm::Error error = update(stored, sightings))
      return error;
  }
  return llvm::Error::success();
}

bool FindingSet::failsOn(const FailOn &policy) const {
  return llvm::any_of(bySignature, [&](const auto &entry) {
    return policy.failsOn(entry.second);
  });
}

bool FindingSet::hasStaleSignatures() const {
  return llvm::any_of(bySignature, [](const auto &entry) {
    return entry.second.signatureVersion != kSignatureVersion &&
           !entry.second.sightings.fixed;
  });
}

llvm::Expected<std::map<std::string, std::string>>
FindingSet::recheck(Compiler &compiler, const CompilerOptions &options) {
  std::map<std::string, std::string> renamed;
  std::vector<StoredFinding> stale;
  for (auto &[signature, stored] : bySignature) {
    if (!canSpeakFor(options.spec.kind, stored.compiler.spec.kind))
      continue;
    auto [presence, outcome] = tosafuzz::recheck(compiler, stored.finding);
    Sightings sightings = stored.sightings;
    // Good runs say little of a flaky finding.
    if (outcome.failure)
      sightings.fixed = false;
    else if (presence == Presence::Gone && !stored.finding.flaky)
      sightings.fixed = true;
    if (llvm::Error error = update(stored, sightings))
      return error;
    // An older recipe may have blamed another step, so the kind has to do.
    if (outcome.failure &&
        (presence == Presence::There ||
         outcome.failure->kind == stored.finding.failure.kind) &&
        stored.signatureVersion != kSignatureVersion) {
      stale.push_back(stored);
      stale.back().finding.failure = *outcome.failure;
    }
  }

  for (const StoredFinding &old : stale)
    bySignature.erase(old.finding.signature);
  for (const StoredFinding &old : stale) {
    std::vector<Finding> found =
        triage(compiler, old.finding.reduced, old.finding.failure,
               {.findAll = false, .linked = linkedBeside(compiler).get()});
    if (found.empty()) {
      bySignature.try_emplace(old.finding.signature, old);
      continue;
    }
    found[0].original = old.finding.original;
    // Several old findings may be one now, and it answers to all their names.
    std::vector<std::string> &names = found[0].formerSignatures;
    names = old.finding.formerSignatures;
    if (old.finding.signature != found[0].signature)
      names.push_back(old.finding.signature);
    if (llvm::Error error =
            add(found[0], old.sightings, options, &compiler).takeError())
      return error;
    if (std::string folder = bySignature[found[0].signature].folder;
        folder != old.folder)
      for (const auto &[name, text] : notesIn(old.folder))
        if (llvm::Error error = writeFile(joinPath(folder, name), text))
          return error;
    renamed[old.finding.signature] = found[0].signature;
  }
  // Only now, since a new name may be the old name of another.
  for (const StoredFinding &old : stale) {
    std::error_code code;
    if (!bySignature.contains(old.finding.signature))
      fs::remove_all(old.folder, code);
    if (code)
      return llvm::createFileError(old.folder, code);
  }
  return renamed;
}

} // namespace tosafuzz
