// What std::filesystem lacks: whole-file reads and writes, and errors that name
// the file. For a folder that is always removed, see TemporaryFolder.h.

#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace tosafuzz {

/// `name` below `folder`, even if `name` starts with a slash.
std::string joinPath(llvm::StringRef folder, llvm::StringRef name);
/// "c.txt" for "a/b/c.txt", and "b" for "a/b/".
std::string fileNameOf(llvm::StringRef path);
/// "a/b" for "a/b/c.txt", "a" for "a/b/", and "" for "c.txt".
std::string parentFolderOf(llvm::StringRef path);

/// The same path from the root. Symbolic links and ".." stay as they are.
std::string absolutePath(llvm::StringRef path);

/// These follow symbolic links, and are false of a path that cannot be reached.
bool pathExists(llvm::StringRef path);
bool isFolder(llvm::StringRef path);
bool isRegularFile(llvm::StringRef path);
bool isExecutableFile(llvm::StringRef path);

/// Reads a file, or standard input for "-".
llvm::Expected<std::string> readFile(llvm::StringRef path);

/// Creates the parent folders and writes the file.
///
/// A regular file is replaced atomically and keeps its permissions, so neither
/// a reader nor a killed writer sees half of it. The temporary file's name
/// starts with a dot. Anything else that exists is written through and stays
/// what it is: a symbolic link, a FIFO, a device, or a shell's `>(...)`.
llvm::Error writeFile(llvm::StringRef path, llvm::StringRef contents,
                      bool executable = false);

/// Fails if `writeFile` would, as far as can be told without opening or
/// creating anything. It lets a command refuse an output before its work.
llvm::Error checkWritable(llvm::StringRef path);

/// The paths of a folder's entries, sorted, without those that start with a
/// dot.
llvm::Expected<std::vector<std::string>> listFolder(llvm::StringRef path);

/// Creates a folder and its parents, unless they exist.
llvm::Error makeFolders(llvm::StringRef path);
/// Removes a file, or a folder with all that is in it, if it exists. A symbolic
/// link is removed and not followed.
llvm::Error removePath(llvm::StringRef path);
llvm::Error renamePath(llvm::StringRef from, llvm::StringRef to);

} // namespace tosafuzz
