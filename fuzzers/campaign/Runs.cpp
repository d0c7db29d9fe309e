#include "fuzzers/campaign/Runs.h"

#include "support/Files.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <set>

namespace tosafuzz {

static std::vector<std::string> commandsIn(const std::string &name,
                                           const Stats &file) {
  return file.summedRuns.empty() ? std::vector{name} : file.summedRuns;
}

static llvm::Expected<Stats> readRun(llvm::StringRef path) {
  llvm::Expected<std::string> text = readFile(path);
  if (!text)
    return text.takeError();
  return parseStats(*text);
}

void Runs::warn(const std::string &warning) const {
  if (!llvm::is_contained(warnings, warning))
    warnings.push_back(warning);
}

Runs::Files Runs::read() const {
  Files files;
  for (const std::string &path : llvm::expectedToOptional(listFolder(folder))
                                     .value_or(std::vector<std::string>())) {
    if (llvm::Expected<Stats> run = readRun(path))
      files[fileNameOf(path)] = std::move(*run);
    else
      warn("passing over the damaged '" + path +
           "': " + toString(run.takeError()));
  }
  return files;
}

/// A merge, or a kill in the middle of pruning, leaves a command both in a sum
/// and in a file of its own. Of two files that overlap, the larger sum stays.
Runs::Files Runs::withoutRepeats(Files files) const {
  std::vector<std::string> names(llvm::make_first_range(files).begin(),
                                 llvm::make_first_range(files).end());
  llvm::sort(names, [&](const auto &a, const auto &b) {
    return std::pair(files[b].summedRuns.size(), a) <
           std::pair(files[a].summedRuns.size(), b);
  });
  std::set<std::string> counted;
  for (const std::string &name : names) {
    std::vector<std::string> commands = commandsIn(name, files[name]);
    size_t repeats = llvm::count_if(
        commands, [&](const auto &each) { return counted.contains(each); });
    if (repeats == 0) {
      counted.insert(commands.begin(), commands.end());
      continue;
    }
    files.erase(name);
    if (repeats != commands.size())
      warn("the totals leave out " + std::to_string(commands.size() - repeats) +
           " old runs, which '" + joinPath(folder, name) +
           "' sums with runs that are already counted");
  }
  return files;
}

llvm::Error Runs::write(llvm::StringRef name, const Stats &run) const {
  return writeFile(joinPath(folder, name), toJson(run, /*indented=*/false));
}

void Runs::addTo(Stats &sum) const {
  for (const auto &[name, run] : withoutRepeats(read()))
    sum.add(run);
}

llvm::Error Runs::absorb(const Runs &other) const {
  Files ours = read();
  for (const auto &[name, theirs] : other.read())
    // The same run may have been merged before, while it was under way.
    if (!ours.contains(name) || ours[name].seconds < theirs.seconds)
      if (llvm::Error error = write(name, theirs))
        return error;
  return llvm::Error::success();
}

llvm::Error Runs::prune() const {
  Files all = read();
  Files kept = withoutRepeats(all);
  if (kept.size() > kKept + 1) {
    Stats sum;
    while (kept.size() > kKept) {
      auto oldest = kept.extract(kept.begin());
      sum.add(oldest.mapped());
      llvm::append_range(sum.summedRuns,
                         commandsIn(oldest.key(), oldest.mapped()));
    }
    // This name sorts before any time.
    uint64_t hash = llvm::xxh3_64bits(llvm::join(sum.summedRuns, " "));
    if (llvm::Error error =
            write("0-sum-" + llvm::utohexstr(hash, true) + ".json", sum))
      return error;
  }
  for (const auto &[name, run] : all)
    if (!kept.contains(name))
      if (llvm::Error error = removePath(joinPath(folder, name)))
        return error;
  return llvm::Error::success();
}

llvm::Error
Runs::renameHits(const std::map<std::string, std::string> &renamed) const {
  if (renamed.empty())
    return llvm::Error::success();
  for (auto &[name, run] : read()) {
    for (const auto &[signature, count] : std::exchange(run.hits, {})) {
      auto found = renamed.find(signature);
      run.hits[found == renamed.end() ? signature : found->second] += count;
    }
    if (llvm::Error error = write(name, run))
      return error;
  }
  return llvm::Error::success();
}

} // namespace tosafuzz
