// `tosafuzz promote`: adds findings to a regression corpus, or changes what
// their entries say.

#include "compiler/Compilers.h"
#include "compiler/adapters/Shipped.h"
#include "reports/store/DataFolder.h"
#include "reports/store/FindingFolder.h"
#include "reports/store/Regressions.h"
#include "support/Files.h"
#include "support/Quoting.h"
#include "tools/flags/Command.h"

#include "tools/flags/Values.h"
#include "llvm/ADT/StringMap.h"
#include <CLI/CLI.hpp>

namespace tosafuzz {
namespace {

struct PromoteFlags {
  std::vector<std::string> findings;
  std::string corpus;
  std::string aliasOf;
  std::string status = "open";
  std::optional<std::string> link;
  std::optional<std::string> summary;
  std::optional<std::string> family;
  CompilerFlags compiler;
};

/// The back end that the entry is about, if it is one that we ship. Each has a
/// folder of its own, since its signatures may also be another compiler's.
llvm::StringRef backEndOf(const Regression &entry) {
  const ShippedCompiler *shipped =
      shippedCompilerOfId(entry.statuses.all.front().compiler);
  return shipped && shipped->mainOf == 0 ? llvm::StringRef(shipped->name) : "";
}

/// The folder of the entry that answers to each signature. The corpus is read
/// once, however many findings go into it.
class CorpusIndex {
public:
  /// Empty if there is none.
  std::string find(llvm::StringRef corpus, llvm::StringRef backEnd,
                   llvm::StringRef signature) {
    if (!std::exchange(isRead, true))
      for (const std::string &folder :
           llvm::expectedToOptional(listRegressions(corpus))
               .value_or(std::vector<std::string>()))
        if (auto entry = llvm::expectedToOptional(readRegression(folder));
            entry && isRegressionEntry(folder))
          for (const std::string &name : namesOf(*entry))
            folders.try_emplace((backEndOf(*entry) + " " + name).str(), folder);
    return folders.lookup((backEnd + " " + signature).str());
  }

private:
  bool isRead = false;
  llvm::StringMap<std::string> folders;
};

/// The entry that stands for `given` in the corpus: the one that is there, or a
/// new one.
llvm::Expected<Regression> entryFor(const Regression &given, std::string corpus,
                                    CorpusIndex &index) {
  if (corpus.empty()) {
    if (isRegressionEntry(given.folder))
      return given;
    // An installation's data belongs to its package.
    if (dataFolder().empty() || !pathExists(joinPath(dataFolder(), "Case.h")))
      return llvm::createStringError("this tosafuzz has no checkout to add to; "
                                     "name a corpus with --to DIR");
    corpus = joinPath(dataFolder(), "regressions");
  }
  Regression entry = given;
  entry.folder = joinPath(
      backEndOf(given).empty() ? corpus : joinPath(corpus, backEndOf(given)),
      folderName(given.signature));
  if (isFindingFolder(entry.folder))
    return llvm::createStringError("'" + corpus +
                                   "' holds findings, not a regression corpus");
  if (isRegressionEntry(entry.folder))
    return readRegression(entry.folder);
  // An entry may have been renamed, or its signature renewed.
  std::vector<std::string> names = given.formerSignatures;
  names.insert(names.begin(), given.signature);
  for (const std::string &name : names)
    if (std::string folder = index.find(corpus, backEndOf(given), name);
        !folder.empty())
      return readRegression(folder);
  return entry;
}

llvm::Error refuseAlias(llvm::StringRef folder) {
  std::string parent = parentFolderOf(folder.rtrim('/'));
  std::string entry = parentFolderOf(parent);
  if (parent != aliasesFolder(entry) || !isRegressionEntry(entry))
    return llvm::Error::success();
  return llvm::createStringError(
      "'" + folder + "' is an alias; name its entry, '" + entry + "'");
}

llvm::Error addAlias(llvm::StringRef entryFolder, Regression alias) {
  if (!isRegressionEntry(entryFolder))
    return llvm::createStringError(
        "--alias-of: '" + entryFolder +
        "' is not a regression entry: it has no entry.json");
  if (llvm::Error error = refuseAlias(entryFolder))
    return error;
  llvm::Expected<Regression> entry = readRegression(entryFolder);
  if (!entry)
    return entry.takeError();
  if (llvm::is_contained(namesOf(*entry), alias.signature)) {
    llvm::outs() << entry->folder << " already answers to " << alias.signature
                 << '\n';
    return llvm::Error::success();
  }
  alias.folder =
      joinPath(aliasesFolder(entryFolder), folderName(alias.signature));
  alias.summary = entry->summary;
  if (llvm::Error error = writeRegression(alias))
    return error;
  llvm::outs() << "Added " << alias.folder << '\n';
  return llvm::Error::success();
}

llvm::Error promote(const PromoteFlags &flags, llvm::StringRef path,
                    const std::string &compiler, bool statusGiven,
                    CorpusIndex &index) {
  if (!isFindingFolder(path) && !isRegressionEntry(path))
    return llvm::createStringError(
        "'" + path + "' is not a finding: it has no finding.json");
  llvm::Expected<Regression> given = readRegression(path);
  if (!given)
    return given.takeError();
  if (!flags.aliasOf.empty())
    return addAlias(flags.aliasOf, std::move(*given));
  llvm::Expected<Regression> entry = entryFor(*given, flags.corpus, index);
  if (!entry)
    return entry.takeError();
  if (llvm::Error error = refuseAlias(entry->folder))
    return error;
  // Editing an entry's link or summary says nothing of its status.
  if (statusGiven || !compiler.empty() || isFindingFolder(path))
    entry->statuses.set(compiler.empty() ? given->statuses.all.back().compiler
                                         : compiler,
                        *parseBugState(flags.status));
  entry->link = oneLine(flags.link.value_or(entry->link));
  entry->summary = oneLine(flags.summary.value_or(entry->summary));
  entry->family = oneLine(flags.family.value_or(entry->family));
  bool existed = isRegressionEntry(entry->folder);
  if (llvm::Error error = writeRegression(*entry))
    return error;
  llvm::outs() << (existed ? "Updated " : "Added ") << entry->folder << ": "
               << toString(entry->statuses.all.back()) << '\n';
  return llvm::Error::success();
}

int runPromote(const PromoteFlags &flags, bool statusGiven) {
  const CompilerOptions &options = flags.compiler.options;
  std::string id = options.spec.id;
  if (id.empty() && (options.spec.isExternal())) {
    std::unique_ptr<Compiler> compiler;
    if (llvm::Error error = makeCompiler(options).moveInto(compiler))
      return reportError(std::move(error));
    id = compiler->id();
  }
  int status = kExitPass;
  CorpusIndex index;
  for (const std::string &path : flags.findings)
    if (llvm::Error error = promote(flags, path, id, statusGiven, index))
      status = reportError(std::move(error));
  return status;
}

} // namespace

Command addPromoteCommand(CLI::App &app, const Extension &extension) {
  auto flags = std::make_shared<PromoteFlags>();
  CLI::App *command =
      app.add_subcommand("promote", "Add a finding to the regression corpus");
  command
      ->add_option("FINDING", flags->findings,
                   "Finding folders, or regression entries to change")
      ->required();
  command->add_option(
      "--to", flags->corpus,
      "The corpus; by default the checkout's corpus/regressions");
  CLI::Option *status =
      command
          ->add_option("--status", flags->status,
                       "Whether the compiler has the bug (default: open)")
          ->check(CLI::IsMember({"open", "fixed", "cannot-tell"}));
  command->add_option("--link", flags->link,
                      "The upstream issue or pull request");
  command->add_option("--summary", flags->summary,
                      "What goes wrong, in a line");
  command
      ->add_option("--family", flags->family,
                   "The family that its findings are listed under")
      ->transform(notEmpty());
  command
      ->add_option("--alias-of", flags->aliasOf,
                   "Add it as another signature of this entry's cause")
      ->type_name("ENTRY")
      ->excludes("--to", "--status", "--link", "--summary", "--family");
  flags->compiler.addTo(*command);
  flags->compiler.options.extension = extension;
  command->footer(
      R"(The status is for the compiler that the finding was made with, unless
--compiler-id or another flag names another.

Examples:
  tosafuzz promote campaign/findings/NAME --to our-corpus
  tosafuzz promote campaign/findings/TWIN --alias-of our-corpus/NAME
  tosafuzz promote our-corpus/NAME --status fixed --compiler-id 23.1.0)");
  return {command,
          [flags, status] { return runPromote(*flags, status->count() > 0); }};
}

} // namespace tosafuzz
