// The corpus entries that a worker has yet to run: the folder's at the start,
// and later those that other workers add.

#pragma once

#include "fuzzers/search/Explorer.h"
#include "fuzzers/worker/SupervisorLink.h"

#include <deque>

namespace tosafuzz {

/// A case between the mutator and the test.
struct Prepared {
  Candidate candidate;
  std::string bytes;
  /// The corpus file that it came from.
  std::string path;
  /// Further sets of inputs for the same compilation.
  std::vector<std::vector<Tensor>> moreInputs;
};

class CorpusReplay {
public:
  CorpusReplay(SupervisorLink &link, const SearchOptions &search)
      : link(link), search(search) {}

  void addFile(std::string path) { left.push_back({.path = std::move(path)}); }
  void addBytes(std::string bytes) {
    left.push_back({.bytes = std::move(bytes)});
  }

  /// The next entry that the search admits. Damaged ones are reported.
  std::optional<Prepared> next();

private:
  SupervisorLink &link;
  const SearchOptions &search;
  std::deque<Prepared> left;
};

} // namespace tosafuzz
