// Holds the source tree to the layout in docs/architecture.md.

#include "tests/helpers/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <gtest/gtest.h>

#include "llvm/Support/Regex.h"
#include <filesystem>
#include <map>

using namespace tosafuzz::testing;

namespace {

/// Each folder, with those that it may include.
const std::map<std::string, std::string> kMayUse = {
    {"support", ""},
    {"tosa", "support"},
    {"passes", "support tosa"},
    {"corpus", "support tosa passes"},
    {"generators", "support tosa passes corpus"},
    {"compiler", "support tosa passes"},
    {"oracles", "support tosa passes corpus compiler"},
    {"triage", "support tosa passes corpus generators compiler oracles"},
    {"reports",
     "support tosa passes corpus generators compiler oracles triage"},
    {"fuzzers",
     "support tosa passes corpus generators compiler oracles triage reports"},
    {"tools", "support tosa passes corpus generators compiler oracles triage "
              "reports fuzzers"}};

/// The headers and sources of the product, relative to the source tree.
std::vector<std::filesystem::path> sourceFiles() {
  std::vector<std::filesystem::path> files;
  for (const std::string &folder : llvm::make_first_range(kMayUse))
    for (const auto &entry :
         std::filesystem::recursive_directory_iterator(sourcePath(folder)))
      if (entry.path().extension() == ".h" ||
          entry.path().extension() == ".cpp")
        files.push_back(entry.path().lexically_relative(sourcePath("")));
  return files;
}

/// The first component of each included path: "tosa", "mlir".
std::vector<std::string> foldersIncludedBy(const std::filesystem::path &file) {
  std::vector<std::string> folders;
  std::string text = contentsOf(sourcePath(file.string()));
  for (llvm::StringRef line : llvm::split(text, '\n'))
    if (line.consume_front("#include "))
      folders.push_back(line.drop_front().split('/').first.str());
  return folders;
}

} // namespace

TEST(Layering, FoldersIncludeOnlyWhatTheyMayUse) {
  int includes = 0;
  for (const std::filesystem::path &file : sourceFiles()) {
    std::string folder = *file.begin();
    for (const std::string &used : foldersIncludedBy(file)) {
      if (!kMayUse.contains(used) && used != "tests")
        continue;
      ++includes;
      EXPECT_TRUE(
          used == folder ||
          llvm::is_contained(llvm::split(kMayUse.at(folder), ' '), used))
          << file << " includes " << used;
    }
  }
  EXPECT_GT(includes, 100);
}

TEST(Layering, OnlyOneFolderIncludesMlir) {
  int includes = 0;
  for (const std::filesystem::path &file : sourceFiles())
    if (llvm::is_contained(foldersIncludedBy(file), "mlir")) {
      ++includes;
      EXPECT_TRUE(file.string().starts_with("compiler/mlir/")) << file;
    }
  EXPECT_GT(includes, 10);
}

TEST(Layering, NoStageOrSymptomIsComparedWithALiteral) {
  llvm::Regex comparison(
      R"re((stage|step|symptom|\.pass)\)? [!=]= "|nameOf\([a-z.>-]*(step|symptom)\) [!=]= ")re");
  ASSERT_TRUE(comparison.match(R"(failure.symptom == "shape")"));
  for (const std::filesystem::path &file : sourceFiles())
    EXPECT_FALSE(comparison.match(contentsOf(sourcePath(file.string()))))
        << file;
}

TEST(Layering, NoFolderHasMoreThanTwentySources) {
  std::map<std::string, int> counts;
  for (const std::filesystem::path &file : sourceFiles())
    counts[file.parent_path()] += file.extension() == ".cpp" ? 1 : 0;
  EXPECT_GT(counts.size(), kMayUse.size());
  for (const auto &[folder, count] : counts)
    EXPECT_LE(count, 20) << folder;
}
