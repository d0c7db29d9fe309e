#include "support/TemporaryFolder.h"

#include "support/Files.h"
#include "support/Wire.h"

#include "llvm/Support/Errno.h"

#include <cstdlib>
#include <filesystem>
#include <thread>

namespace fs = std::filesystem;

namespace tosafuzz {
namespace {

/// The helper's one message.
struct Created {
  std::string path;
  int error = 0;
};

/// A command may leave a read-only folder, whose entries cannot be removed.
void makeRemovable(const fs::path &folder) {
  std::error_code code;
  if (!fs::is_directory(fs::symlink_status(folder, code)))
    return;
  fs::permissions(folder, fs::perms::owner_all, code);
  for (fs::directory_iterator entry(folder, code), end; !code && entry != end;
       entry.increment(code))
    makeRemovable(entry->path());
}

void removeFolder(const std::string &folder) {
  if (!llvm::errorToBool(removePath(folder)))
    return;
  makeRemovable(folder);
  llvm::consumeError(removePath(folder));
}

void createThenRemove(std::string path, Socket &owner) {
  int error = mkdtemp(path.data()) ? 0 : errno;
  owner.send(toWire(Created{path, error}));
  if (error != 0)
    return;
  std::string message;
  bool asked = owner.receive(message);
  removeFolder(path);
  // The owner was killed. Its command is being killed at this moment too, and
  // until then may write here.
  for (int round = 0; !asked && round < 4; ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    removeFolder(path);
  }
}

} // namespace

llvm::Expected<TemporaryFolder>
TemporaryFolder::create(llvm::StringRef prefix) {
  std::error_code code;
  fs::path parent = fs::temp_directory_path(code);
  if (!code)
    parent = fs::absolute(parent, code);
  if (code)
    return llvm::createStringError("cannot use the folder in TMPDIR: " +
                                   code.message());
  std::string pattern = parent / (prefix + "-XXXXXX").str();
  llvm::Expected<ChildProcess> remover = ChildProcess::fork(
      [&](Socket &owner) { createThenRemove(pattern, owner); },
      {.whenParentEnds = ChildProcess::WhenParentEnds::CleanUp});
  if (!remover)
    return remover.takeError();
  std::string message;
  remover->socket.receive(message);
  llvm::Expected<Created> created = parseWire<Created>(message);
  if (!created)
    return llvm::createFileError(pattern, created.takeError());
  if (created->error != 0)
    return llvm::createStringError("cannot make a folder in '" +
                                   parent.string() +
                                   "': " + llvm::sys::StrError(created->error));
  return TemporaryFolder(std::move(*remover), std::move(created->path));
}

void TemporaryFolder::remove(llvm::StringRef name) const {
  removeFolder(joinPath(folder, name));
}

TemporaryFolder::~TemporaryFolder() {
  if (!remover.exists())
    return;
  remover.socket.send("remove");
  // Someone may have killed the helper.
  if (!remover.wait().succeeded())
    removeFolder(folder);
}

} // namespace tosafuzz
