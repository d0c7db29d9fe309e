#include "support/Files.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"

namespace fs = llvm::sys::fs;

namespace tosafuzz {

std::string joinPath(llvm::StringRef folder, llvm::StringRef name) {
  llvm::SmallString<128> path(folder);
  if (!name.empty())
    llvm::sys::path::append(path, name);
  return std::string(path);
}

llvm::Expected<std::string> readFile(llvm::StringRef path) {
  auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer)
    return llvm::createFileError(path, buffer.getError());
  return (*buffer)->getBuffer().str();
}

static std::error_code writeAndRename(llvm::StringRef temporary,
                                      llvm::StringRef path,
                                      llvm::StringRef contents,
                                      bool executable) {
  int descriptor = -1;
  if (std::error_code code =
          fs::openFileForWrite(temporary, descriptor, fs::CD_CreateAlways,
                               fs::OF_None, executable ? 0777 : 0666))
    return code;
  llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
  stream << contents;
  stream.close();
  std::error_code code = stream.error();
  stream.clear_error();
  return code ? code : fs::rename(temporary, path);
}

llvm::Error writeFile(llvm::StringRef path, llvm::StringRef contents,
                      bool executable) {
  llvm::StringRef folder = llvm::sys::path::parent_path(path);
  if (!folder.empty())
    if (std::error_code code = fs::create_directories(folder))
      return llvm::createFileError(folder, code);
  std::string temporary = joinPath(
      folder,
      "." + std::to_string(llvm::sys::Process::getProcessId()) + ".tmp");
  std::error_code code = writeAndRename(temporary, path, contents, executable);
  if (!code)
    return llvm::Error::success();
  std::ignore = fs::remove(temporary);
  return llvm::createFileError(path, code);
}

llvm::Expected<std::vector<std::string>> listFolder(llvm::StringRef path) {
  std::vector<std::string> entries;
  std::error_code code;
  for (fs::directory_iterator entry(path, code), end; !code && entry != end;
       entry.increment(code))
    if (!llvm::sys::path::filename(entry->path()).starts_with("."))
      entries.push_back(entry->path());
  if (code)
    return llvm::createFileError(path, code);
  llvm::sort(entries);
  return entries;
}

} // namespace tosafuzz
