// A regression corpus as Markdown, one row per root cause.

#include "reports/render/Quoting.h"
#include "reports/store/Replay.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

namespace tosafuzz {

static constexpr llvm::StringLiteral kMarker =
    "<!-- `tosafuzz replay --page` writes the rest of this page. -->";

static std::string linkOf(llvm::StringRef link) {
  bool isUrl = (link.starts_with("https://") || link.starts_with("http://")) &&
               link.find_first_of(" \t\r\n<>()|\\") == llvm::StringRef::npos;
  if (!isUrl)
    return markdownText(link);
  return "[" + markdownText(link.rtrim('/').rsplit('/').second) + "](" +
         link.str() + ")";
}

/// The entries that share a summary: one root cause, met in several ways.
using Cause = llvm::SmallVector<const Regression *, 1>;

static std::string rowOf(const Cause &cause) {
  const Regression &entry = *cause.front();
  auto idOf = [](const Regression *each) {
    return markdownCode(llvm::StringRef(each->folder).rsplit('-').second);
  };
  llvm::SmallVector<std::string> statuses;
  for (const Expectation &status : entry.statuses)
    statuses.push_back((status.open ? "open in " : "fixed in ") +
                       markdownText(status.compiler));
  llvm::SmallSetVector<llvm::StringRef, 4> ops(entry.ops.begin(),
                                               entry.ops.end());
  return llvm::formatv("| {0} | {1} | {2}{3} | {4} | {5} | {6} |\n",
                       markdownCode(nameOf(entry.blamed)),
                       llvm::join(llvm::map_range(ops, markdownCode), ", "),
                       markdownText(entry.summary),
                       entry.beyondSpec ? " (beyond spec)" : "",
                       llvm::join(statuses, ", "), linkOf(entry.link),
                       llvm::join(llvm::map_range(cause, idOf), " "));
}

std::string withFindingsTable(llvm::StringRef page,
                              std::vector<Regression> entries) {
  std::ranges::sort(entries, {}, [](const Regression &entry) {
    return std::tuple(entry.flaky, entry.kind, nameOf(entry.blamed), entry.ops,
                      entry.signature);
  });
  llvm::MapVector<llvm::StringRef, Cause> causes;
  for (const Regression &entry : entries)
    causes[entry.summary].push_back(&entry);
  std::string counts, sections;
  for (Kind kind : allKinds()) {
    size_t count = 0;
    std::string rows;
    for (const Cause &cause : llvm::make_second_range(causes))
      if (cause.front()->kind == kind) {
        ++count;
        rows += rowOf(cause);
      }
    if (count == 0)
      continue;
    counts += llvm::formatv("| [{0}](#{0}) | {1} |\n", nameOf(kind), count);
    sections += llvm::formatv("\n## {0}\n\n| Pass | Operators | What goes "
                              "wrong | Status | Upstream | Entry |\n"
                              "|-|-|-|-|-|-|\n{1}",
                              nameOf(kind), rows);
  }
  llvm::StringRef prose = page.split(kMarker).first.rtrim();
  return llvm::formatv(
      "{0}{1}{2}\n\n| Kind | Root causes |\n|-|-:|\n{3}| All | {4} |\n{5}",
      prose, prose.empty() ? "" : "\n\n", kMarker, counts, causes.size(),
      sections);
}

} // namespace tosafuzz
