#include "support/Files.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

#include <fcntl.h>
#include <filesystem>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace tosafuzz {
namespace {

llvm::Error errorAbout(llvm::StringRef path, std::error_code code) {
  return code ? llvm::createFileError(path, code) : llvm::Error::success();
}

fs::path withoutFinalSlash(llvm::StringRef path) {
  llvm::StringRef trimmed = path.rtrim('/');
  return (trimmed.empty() ? path : trimmed).str();
}

fs::file_status statusOf(llvm::StringRef path) {
  std::error_code ignored;
  return fs::status(path.str(), ignored);
}

std::error_code writeAll(int descriptor, llvm::StringRef contents) {
  while (!contents.empty()) {
    ssize_t count = llvm::sys::RetryAfterSignal(
        -1, write, descriptor, contents.data(), contents.size());
    if (count < 0)
      return llvm::errnoAsErrorCode();
    contents = contents.drop_front(count);
  }
  return {};
}

std::error_code openAndWrite(const std::string &path, llvm::StringRef contents,
                             bool executable) {
  int descriptor = llvm::sys::RetryAfterSignal(-1, open, path.c_str(),
                                               O_WRONLY | O_CREAT | O_TRUNC |
                                                   O_NOCTTY | O_CLOEXEC,
                                               executable ? 0777 : 0666);
  if (descriptor < 0)
    return llvm::errnoAsErrorCode();
  std::error_code code = writeAll(descriptor, contents);
  if (close(descriptor) != 0 && !code)
    code = llvm::errnoAsErrorCode();
  return code;
}

std::error_code writeThrough(const std::string &path, llvm::StringRef contents,
                             bool executable) {
  // With `--junit /dev/stdout >log`, opening the path would empty the log.
  struct stat target{};
  if (stat(path.c_str(), &target) == 0)
    for (int stream : {STDOUT_FILENO, STDERR_FILENO})
      if (struct stat own{}; fstat(stream, &own) == 0 &&
                             own.st_dev == target.st_dev &&
                             own.st_ino == target.st_ino) {
        llvm::outs().flush();
        return writeAll(stream, contents);
      }
  return openAndWrite(path, contents, executable);
}

std::error_code replace(const std::string &path, fs::file_status old,
                        llvm::StringRef contents, bool executable) {
  std::string temporary =
      joinPath(parentFolderOf(path), "." + std::to_string(getpid()) + ".tmp");
  std::error_code code = openAndWrite(temporary, contents, executable);
  std::error_code ignored;
  if (!code && fs::exists(old) && !executable)
    fs::permissions(temporary, old.permissions(), ignored);
  if (!code)
    fs::rename(temporary, path, code);
  if (code)
    fs::remove(temporary, ignored);
  return code;
}

} // namespace

std::string joinPath(llvm::StringRef folder, llvm::StringRef name) {
  if (folder.empty() || name.empty())
    return (folder + name).str();
  return fs::path(folder.str()) / name.ltrim('/').str();
}

std::string fileNameOf(llvm::StringRef path) {
  return withoutFinalSlash(path).filename();
}

std::string parentFolderOf(llvm::StringRef path) {
  return withoutFinalSlash(path).parent_path();
}

std::string absolutePath(llvm::StringRef path) {
  std::error_code code;
  fs::path absolute = fs::absolute(path.empty() ? "." : path.str(), code);
  return code ? path.str() : absolute.string();
}

bool pathExists(llvm::StringRef path) { return fs::exists(statusOf(path)); }

bool isFolder(llvm::StringRef path) { return fs::is_directory(statusOf(path)); }

bool isRegularFile(llvm::StringRef path) {
  return fs::is_regular_file(statusOf(path));
}

bool isExecutableFile(llvm::StringRef path) {
  return isRegularFile(path) && access(path.str().c_str(), X_OK) == 0;
}

llvm::Expected<std::string> readFile(llvm::StringRef path) {
  auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer)
    return llvm::createFileError(path, buffer.getError());
  return (*buffer)->getBuffer().str();
}

llvm::Error writeFile(llvm::StringRef path, llvm::StringRef contents,
                      bool executable) {
  std::error_code code;
  fs::file_status old = fs::symlink_status(path.str(), code);
  if (fs::exists(old) && !fs::is_regular_file(old))
    return errorAbout(path, writeThrough(path.str(), contents, executable));
  if (!fs::exists(old))
    if (llvm::Error error = makeFolders(parentFolderOf(path)))
      return error;
  code = replace(path.str(), old, contents, executable);
  // A file in a read-only folder, or one that is mounted into a container, can
  // be written but not replaced.
  if (fs::exists(old) && (code == std::errc::permission_denied ||
                          code == std::errc::read_only_file_system ||
                          code == std::errc::device_or_resource_busy))
    code = writeThrough(path.str(), contents, executable);
  return errorAbout(path, code);
}

llvm::Error checkWritable(llvm::StringRef path) {
  if (isFolder(path) || path.ends_with("/"))
    return errorAbout(path, std::make_error_code(std::errc::is_a_directory));
  std::string existing = path.str();
  while (!existing.empty() && !pathExists(existing))
    existing = parentFolderOf(existing);
  if (existing.empty())
    existing = ".";
  if (existing != path && !isFolder(existing))
    return errorAbout(path, std::make_error_code(std::errc::not_a_directory));
  if (access(existing.c_str(), W_OK) != 0)
    return errorAbout(path, llvm::errnoAsErrorCode());
  return llvm::Error::success();
}

llvm::Expected<std::vector<std::string>> listFolder(llvm::StringRef path) {
  std::vector<std::string> entries;
  std::error_code code;
  for (fs::directory_iterator entry(path.str(), code), end;
       !code && entry != end; entry.increment(code))
    if (!entry->path().filename().native().starts_with("."))
      entries.push_back(entry->path());
  if (code)
    return llvm::createFileError(path, code);
  llvm::sort(entries);
  return entries;
}

llvm::Error makeFolders(llvm::StringRef path) {
  std::error_code code;
  if (!path.empty())
    fs::create_directories(path.str(), code);
  return errorAbout(path, code);
}

llvm::Error removePath(llvm::StringRef path) {
  std::error_code code;
  fs::remove_all(withoutFinalSlash(path), code);
  return errorAbout(path, code);
}

llvm::Error renamePath(llvm::StringRef from, llvm::StringRef to) {
  std::error_code code;
  fs::rename(from.str(), to.str(), code);
  return errorAbout((from + "' to '" + to).str(), code);
}

} // namespace tosafuzz
