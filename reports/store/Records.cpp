#include "reports/store/Records.h"

#include "support/Files.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <nlohmann/json.hpp>

#include <csignal>
#include <fcntl.h>
#include <unistd.h>

namespace fs = llvm::sys::fs;

namespace tosafuzz {

llvm::Error readRecord(llvm::StringRef path, int newestVersion,
                       llvm::function_ref<void(Record &)> take) {
  llvm::Expected<std::string> text = readFile(path);
  if (!text)
    return text.takeError();
  std::string problem;
  try {
    Record record = Record::parse(*text);
    int version = record.at("version");
    if (version <= newestVersion) {
      take(record);
      return llvm::Error::success();
    }
    problem = "its format is version " + std::to_string(version) +
              ", which needs a newer tosafuzz";
  } catch (const Record::exception &error) {
    problem = llvm::StringRef(error.what()).split("] ").second;
  } catch (const std::invalid_argument &error) {
    problem = error.what();
  }
  return llvm::createFileError(path, llvm::createStringError(problem));
}

std::string toText(const Record &record) {
  return record.dump(2, ' ', false, Record::error_handler_t::replace) + "\n";
}

Kind kindIn(const Record &record) {
  std::string name = record.at("kind");
  if (std::optional<Kind> kind = parseKind(name))
    return *kind;
  throw std::invalid_argument("unknown kind '" + name + "'");
}

static constexpr llvm::StringLiteral kStaging = ".staging-";

/// Removes what writers that were killed have left.
static void sweepStaging(llvm::StringRef parent) {
  std::error_code code;
  for (fs::directory_iterator entry(parent, code), end; !code && entry != end;
       entry.increment(code)) {
    llvm::StringRef name = fileNameOf(entry->path());
    pid_t writer = 0;
    if (name.consume_front(kStaging) && !name.getAsInteger(10, writer) &&
        (writer == getpid() || (kill(writer, 0) != 0 && errno == ESRCH)))
      std::ignore = fs::remove_directories(entry->path());
  }
}

llvm::Error replaceFolder(llvm::StringRef folder, const FolderContents &files) {
  llvm::StringRef parent = parentFolderOf(folder);
  sweepStaging(parent);
  std::string staging =
      joinPath(parent, kStaging.str() + std::to_string(getpid()));
  llvm::scope_exit cleanUp(
      [&] { std::ignore = fs::remove_directories(staging); });
  for (const auto &[name, contents] : files)
    if (llvm::Error error =
            writeFile(joinPath(staging, name), contents, name.ends_with(".sh")))
      return error;
  if (renameat2(AT_FDCWD, staging.c_str(), AT_FDCWD, folder.str().c_str(),
                RENAME_EXCHANGE) == 0)
    return llvm::Error::success();
  if (!pathExists(folder)) {
    std::error_code code = fs::rename(staging, folder);
    return code ? llvm::createFileError(folder, code) : llvm::Error::success();
  }
  // Network file systems cannot exchange folders, so go file by file.
  for (const auto &[name, contents] : files)
    if (std::error_code code =
            fs::rename(joinPath(staging, name), joinPath(folder, name)))
      return llvm::createFileError(folder, code);
  return llvm::Error::success();
}

} // namespace tosafuzz
