#include "fuzzers/worker/CorpusReplay.h"

#include "corpus/CaseReader.h"
#include "support/Files.h"

namespace tosafuzz {

std::optional<Prepared> CorpusReplay::next() {
  while (!left.empty()) {
    Prepared replay = std::move(left.front());
    left.pop_front();
    if (!replay.path.empty()) {
      // Another worker may have had it pruned.
      std::optional<std::string> bytes =
          expectedToOptional(readFile(replay.path));
      if (!bytes)
        continue;
      replay.bytes = std::move(*bytes);
    }
    link.hold(replay.bytes);
    llvm::Expected<Case> parsed = parseCase(replay.bytes);
    if (!parsed) {
      link.channel.send(DeadEntry{replay.path, toString(parsed.takeError())});
    } else if (search.admits(*parsed) && replay.bytes.size() <= kMaxCaseBytes) {
      replay.candidate = {std::move(*parsed), Origin::Replay};
      return replay;
    }
  }
  return std::nullopt;
}

} // namespace tosafuzz
