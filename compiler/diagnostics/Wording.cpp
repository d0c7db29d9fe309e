#include "compiler/diagnostics/Wording.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include <regex>

namespace tosafuzz {

std::string wordingOf(llvm::StringRef diagnostic) {
  constexpr size_t kMaxWords = 12;
  llvm::StringRef rest = diagnostic.split('\n').first;
  if (rest.starts_with("'") && rest.contains("' op "))
    rest = rest.split("' op ").second;
  // What is in quotes or brackets is a type, a name or a value.
  std::string plain;
  int depth = 0;
  bool quoted = false;
  for (auto [index, c] : llvm::enumerate(rest)) {
    bool apostrophe = !quoted && index > 0 && llvm::isAlpha(rest[index - 1]);
    if ((c == '\'' && !apostrophe) || c == '"')
      quoted = !quoted;
    else if (llvm::StringRef("([{").contains(c) ||
             (c == '<' && index > 0 && llvm::isAlpha(rest[index - 1])))
      ++depth;
    else if (llvm::StringRef(")]}>").contains(c) && depth > 0)
      --depth;
    else if (!quoted && depth == 0)
      plain += c;
  }
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(plain, words, " \t,:;");
  llvm::erase_if(words, [](llvm::StringRef word) {
    return !llvm::all_of(word.rtrim('.'), [](char c) {
      return llvm::isAlpha(c) || c == '_' || c == '-' || c == '\'';
    }) || llvm::none_of(word, llvm::isAlpha);
  });
  words.truncate(std::min(words.size(), kMaxWords));
  return llvm::join(words, " ");
}

std::string gistOf(llvm::StringRef message) {
  static const std::regex kEnding(
      R"(^(signal \d+( \([^)]*\))?|exit status \d+|a report of a fault|it failed$)(: )?)");
  static const std::regex kParticulars(
      R"(\S*/\S*|\S+\.\w+:\d+\S*|\w+<[^ ]*>|\btosa\.\w+|[%#@^]\w+|\b\w*\d\w*\b)");
  static const std::regex kSeparators("[^A-Za-z_]+");
  // The matcher recurses, so its input must be short.
  constexpr size_t kMaxBytes = 400;
  std::string text = message.split('\n').first.take_front(kMaxBytes).str();
  text = std::regex_replace(text, kEnding, "");
  text = std::regex_replace(text, kParticulars, " ");
  return llvm::StringRef(std::regex_replace(text, kSeparators, " "))
      .trim()
      .str();
}

bool isFromTosaVerifier(llvm::StringRef diagnostic) {
  return diagnostic.starts_with("'tosa.") && diagnostic.contains("' op ");
}

} // namespace tosafuzz
