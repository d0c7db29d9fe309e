#include "reports/store/Records.h"

#include "support/Files.h"

#include "llvm/ADT/ScopeExit.h"

#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <unistd.h>

namespace tosafuzz {

llvm::Error readRecord(llvm::StringRef path, int newestVersion,
                       llvm::function_ref<void(Json &)> take) {
  llvm::Expected<std::string> text = readFile(path);
  if (!text)
    return text.takeError();
  llvm::Error error = readJson(*text, [&](Json &record) {
    int version = record.at("version");
    if (version > newestVersion)
      throw std::invalid_argument("its format is version " +
                                  std::to_string(version) +
                                  ", which needs a newer tosafuzz");
    take(record);
  });
  return error ? llvm::createFileError(path, std::move(error))
               : llvm::Error::success();
}

std::string toText(const Json &record) { return jsonText(record, 2) + "\n"; }

Kind kindIn(const Json &record) {
  std::string name = record.at("kind");
  if (std::optional<Kind> kind = parseKind(name))
    return *kind;
  throw std::invalid_argument("unknown kind '" + name + "'");
}

static constexpr llvm::StringLiteral kStaging = ".staging-";

/// Removes what writers that were killed have left.
static void sweepStaging(llvm::StringRef parent) {
  std::error_code code;
  for (std::filesystem::directory_iterator entry(parent.str(), code), end;
       !code && entry != end; entry.increment(code)) {
    std::string file = entry->path().filename();
    llvm::StringRef name = file;
    pid_t writer = 0;
    if (name.consume_front(kStaging) && !name.getAsInteger(10, writer) &&
        (writer == getpid() || (kill(writer, 0) != 0 && errno == ESRCH)))
      consumeError(removePath(entry->path().string()));
  }
}

llvm::Error replaceFolder(llvm::StringRef folder, const FolderContents &files) {
  std::string parent = parentFolderOf(folder);
  sweepStaging(parent);
  std::string staging =
      joinPath(parent, kStaging.str() + std::to_string(getpid()));
  llvm::scope_exit cleanUp([&] { consumeError(removePath(staging)); });
  for (const auto &[name, contents] : files)
    if (llvm::Error error =
            writeFile(joinPath(staging, name), contents, name.ends_with(".sh")))
      return error;
  if (renameat2(AT_FDCWD, staging.c_str(), AT_FDCWD, folder.str().c_str(),
                RENAME_EXCHANGE) == 0)
    return llvm::Error::success();
  if (!pathExists(folder))
    return renamePath(staging, folder);
  // Network file systems cannot exchange folders, so go file by file.
  for (const auto &[name, contents] : files)
    if (llvm::Error error =
            renamePath(joinPath(staging, name), joinPath(folder, name)))
      return error;
  return llvm::Error::success();
}

} // namespace tosafuzz
