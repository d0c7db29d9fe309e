// What finding folders and regression entries share on disk: a versioned JSON
// record, in a folder that is replaced as a whole.

#pragma once

#include "oracles/Verdict.h"

#include <nlohmann/json_fwd.hpp>

#include <map>

namespace tosafuzz {

using Record = nlohmann::ordered_json;

/// Parses a record of at most the given format version and hands it to `take`,
/// whose complaints about missing or ill-typed fields become the error.
llvm::Error readRecord(llvm::StringRef path, int newestVersion,
                       llvm::function_ref<void(Record &)> take);

std::string toText(const Record &record);

/// The "kind" field, for `take`.
Kind kindIn(const Record &record);

/// By name. Those that end in ".sh" are executable.
using FolderContents = std::map<std::string, std::string>;

/// A reader, or a writer that is killed, sees the old folder or the new one.
llvm::Error replaceFolder(llvm::StringRef folder, const FolderContents &files);

} // namespace tosafuzz
