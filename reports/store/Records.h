// What finding folders and regression entries share on disk: a versioned JSON
// record, in a folder that is replaced as a whole.

#pragma once

#include "oracles/Verdict.h"
#include "support/Json.h"

#include <map>

namespace tosafuzz {

/// Parses a record of at most the given format version and hands it to `take`,
/// whose complaints about missing or ill-typed fields become the error.
llvm::Error readRecord(llvm::StringRef path, int newestVersion,
                       llvm::function_ref<void(Json &)> take);

std::string toText(const Json &record);

/// The "kind" field, for `take`.
Kind kindIn(const Json &record);

/// By name. Those that end in ".sh" are executable.
using FolderContents = std::map<std::string, std::string>;

/// A reader, or a writer that is killed, sees the old folder or the new one.
llvm::Error replaceFolder(llvm::StringRef folder, const FolderContents &files);

} // namespace tosafuzz
