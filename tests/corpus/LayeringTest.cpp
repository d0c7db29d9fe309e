// Holds every include to the table in docs/architecture.md.

#include "tests/support/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <map>

using namespace tosafuzz::testing;

TEST(Layering, FoldersIncludeOnlyWhatTheyMayUse) {
  const std::map<std::string, std::vector<std::string>> mayUse = {
      {"tosa", {}},
      {"corpus", {"tosa"}},
      {"generators", {"tosa", "corpus"}},
      {"compiler", {"tosa", "mlir"}},
      {"oracles", {"tosa", "corpus", "compiler"}},
      {"reports", {"tosa", "corpus", "generators", "compiler", "oracles"}},
      {"fuzzers",
       {"tosa", "corpus", "generators", "compiler", "oracles", "reports"}},
      {"tools",
       {"tosa", "corpus", "generators", "compiler", "oracles", "reports",
        "fuzzers"}}};
  int includes = 0;
  for (const auto &[folder, allowed] : mayUse)
    for (const auto &entry :
         std::filesystem::recursive_directory_iterator(sourcePath(folder))) {
      if (entry.path().extension() != ".h" &&
          entry.path().extension() != ".cpp")
        continue;
      std::string text = contentsOf(entry.path().string());
      for (llvm::StringRef line : llvm::split(text, '\n')) {
        if (!line.consume_front("#include "))
          continue;
        ++includes;
        std::string used = line.drop_front().split('/').first.str();
        bool isOurs =
            mayUse.contains(used) || used == "mlir" || used == "tests";
        EXPECT_TRUE(!isOurs || used == folder ||
                    llvm::is_contained(allowed, used))
            << entry.path() << " includes " << line.str();
      }
    }
  EXPECT_GT(includes, 100);
}
