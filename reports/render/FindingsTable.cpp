#include "reports/render/FindingsTable.h"

#include "compiler/adapters/Shipped.h"
#include "reports/render/Template.h"
#include "support/Quoting.h"

#include "triage/Family.h"
#include "triage/Inherited.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

#include <map>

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
using SameSummary = llvm::SmallVector<const Regression *, 1>;

/// The compiler that the cause is counted for. The wheels that are views of
/// LLVM's main count as one, and only for what no release is known to have.
static std::string foundIn(const SameSummary &cause) {
  std::string name;
  for (const Regression *entry : cause)
    for (const BugStatus &status : entry->statuses.all) {
      const ShippedCompiler *shipped = shippedCompilerOfId(status.compiler);
      if (!shipped)
        return status.compiler;
      if (status.state == BugState::Open)
        name = shipped->mainOf != 0 ? "LLVM's main" : status.compiler;
    }
  return name.empty() ? cause.front()->statuses.all.front().compiler : name;
}

static TemplateData rowOf(const SameSummary &cause) {
  const Regression &entry = *cause.front();
  auto idOf = [](const Regression *each) {
    return markdownCode(llvm::StringRef(each->folder).rsplit('-').second);
  };
  llvm::SmallVector<std::string> statuses;
  for (const BugStatus &status : entry.statuses.all)
    if (statuses.empty() || !shippedCompilerOfId(status.compiler))
      statuses.push_back(toString(status));
  std::optional<BugStatus> onMain = entry.statuses.onMain();
  llvm::SmallSetVector<llvm::StringRef, 4> ops(entry.ops.begin(),
                                               entry.ops.end());
  return {{"priority", entry.priority},
          {"kind", nameOf(entry.kind)},
          {"step", nameOf(entry.blamed)},
          {"ops", llvm::join(llvm::map_range(ops, markdownCode), ", ")},
          {"summary", entry.summary},
          {"beyond_spec", entry.beyondSpec},
          {"statuses", llvm::join(statuses, ", ")},
          {"on_main", onMain ? toString(*onMain) : "cannot tell"},
          {"link", linkOf(entry.link)},
          {"ids", llvm::join(llvm::map_range(cause, idOf), " ")}};
}

/// The family of the causes that a maintainer may fairly call intended.
static constexpr llvm::StringLiteral kArguable = "arguable";

/// The counts of the causes that are counted for one compiler.
static TemplateData countsOf(llvm::StringRef compiler,
                             std::vector<const Regression *> causes) {
  auto setApart = [&](llvm::StringRef family) {
    return std::erase_if(causes, [&](const Regression *cause) {
      return cause->family == family;
    });
  };
  size_t arguable = setApart(kArguable);
  size_t inherited = setApart(kInheritedFamily);
  llvm::StringSet<> families;
  size_t silent = 0, beyondSpec = 0, live = 0;
  for (const Regression *cause : causes) {
    families.insert(cause->family);
    silent += cause->kind == Kind::Miscompile;
    beyondSpec += cause->beyondSpec;
    std::optional<BugStatus> onMain = cause->statuses.onMain();
    live += onMain && onMain->state == BugState::Open;
  }
  return {{"compiler", compiler},        {"causes", causes.size()},
          {"families", families.size()}, {"silent", silent},
          {"beyond_spec", beyondSpec},   {"live", live},
          {"arguable", arguable},        {"inherited", inherited}};
}

std::string withFindingsTable(llvm::StringRef page,
                              std::vector<Regression> entries) {
  sortByFamily(entries);
  llvm::MapVector<llvm::StringRef, SameSummary> causes;
  for (const Regression &entry : entries)
    causes[entry.summary].push_back(&entry);
  llvm::MapVector<llvm::StringRef, TemplateData> rowsByFamily;
  std::map<std::string, std::vector<const Regression *>> byCompiler;
  for (const SameSummary &cause : llvm::make_second_range(causes)) {
    rowsByFamily[cause.front()->family].push_back(rowOf(cause));
    byCompiler[foundIn(cause)].push_back(cause.front());
  }
  TemplateData compilers;
  for (const auto &[compiler, found] : byCompiler)
    compilers.push_back(countsOf(compiler, found));
  TemplateData families;
  for (const auto &[family, rows] : rowsByFamily)
    families.push_back({{"family", family},
                        {"priority", rows.front().at("priority")},
                        {"count", rows.size()},
                        {"causes", rows}});
  llvm::StringRef prose = page.split(kMarker).first.rtrim();
  return (prose + (prose.empty() ? "" : "\n\n") + kMarker + "\n\n").str() +
         renderTemplate("findings-table.md", {{"compilers", compilers},
                                              {"families", families},
                                              {"total", causes.size()}});
}

} // namespace tosafuzz
