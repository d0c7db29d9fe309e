#include "passes/Pipeline.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

namespace tosafuzz {

static bool flatten(llvm::StringRef text, const std::string &prefix,
                    const std::string &suffix, Passes &passes) {
  auto parts = splitOutside(text, ',');
  if (!parts)
    return false;
  for (llvm::StringRef part : *parts) {
    size_t open = part.find_first_of("({");
    if (open == llvm::StringRef::npos || part[open] == '{') {
      passes.emplace_back(prefix + part.str() + suffix);
      continue;
    }
    llvm::StringRef anchor = part.take_front(open).trim();
    bool outermost = prefix.empty() && anchor == "builtin.module";
    if (!part.ends_with(")") ||
        !flatten(part.slice(open + 1, part.size() - 1),
                 outermost ? "" : prefix + anchor.str() + "(",
                 outermost ? "" : suffix + ")", passes))
      return false;
  }
  return true;
}

/// What flags that were pasted from an mlir-opt command line mean:
/// `--pass-pipeline=...`, `--cse` or `--canonicalize="top-down=false"`.
static llvm::Expected<std::vector<std::string>>
pipelinesInFlags(llvm::StringRef text) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);

  // The user's own shell may have taken the quotes away, so a word without a
  // dash goes on with the value before it.
  std::vector<std::pair<llvm::StringRef, std::string>> flags;
  for (llvm::StringRef word : words) {
    if (word.starts_with("-") || flags.empty()) {
      auto [name, value] = word.ltrim('-').split('=');
      flags.emplace_back(name, value.str());
      continue;
    }
    auto &[name, value] = flags.back();
    if (value.empty() && name != "pass-pipeline" && name != "p")
      return llvm::createStringError("'" + word + "' is no flag of a pass");
    value += (value.empty() ? "" : " ") + word.str();
  }
  std::vector<std::string> pipelines;
  for (const auto &[name, value] : flags)
    if (name == "pass-pipeline" || name == "p")
      pipelines.push_back(value);
    else
      pipelines.push_back(name.str() +
                          (value.empty() ? "" : "{" + value + "}"));
  return pipelines;
}

llvm::Expected<Passes> splitPipeline(llvm::StringRef text) {
  Passes passes;
  std::vector<std::string> pipelines{text.str()};
  if (text.ltrim().starts_with("-"))
    if (llvm::Error error = pipelinesInFlags(text).moveInto(pipelines))
      return error;
  for (const std::string &pipeline : pipelines)
    if (!flatten(pipeline, "", "", passes))
      return llvm::createStringError("the brackets of the pipeline '" + text +
                                     "' do not match");
  return passes;
}

std::string joinPipeline(llvm::ArrayRef<Pass> passes) {
  // Neighbours under `func.func` share one anchor, as people write them.
  constexpr llvm::StringLiteral kAnchor = "func.func(";
  std::string text;
  bool nested = false;
  for (const Pass &entry : passes) {
    llvm::StringRef pass = entry.text();
    bool wasNested = std::exchange(nested, pass.starts_with(kAnchor));
    if (nested && wasNested) {
      text.pop_back();
      pass.consume_front(kAnchor);
    }
    text += (text.empty() ? "" : ",") + pass.str();
  }
  return "builtin.module(" + text + ")";
}

} // namespace tosafuzz
