#include "tests/commands/Campaigns.h"

#include "support/Files.h"

#include <csignal>
#include <fstream>
#include <gtest/gtest.h>
#include <thread>

namespace tosafuzz::testing {

static Arguments campaign(const std::string &folder, const char *ops,
                          const char *types, const Arguments &more) {
  Arguments arguments = {"fuzz",    "--out",         folder, "--oracle",
                         "rewrite", "--ops",         ops,    "--types",
                         types,     "--from-scratch"};
  llvm::append_range(arguments, more);
  if (!llvm::is_contained(more, "--fail-on"))
    llvm::append_range(arguments, Arguments{"--fail-on", "miscompile"});
  if (!llvm::is_contained(more, "--seed"))
    llvm::append_range(arguments, Arguments{"--seed", "1"});
  return arguments;
}

Arguments buggyCampaign(const std::string &folder, const Arguments &more) {
  return campaign(folder, "mul", "i8", more);
}

Arguments cleanCampaign(const std::string &folder, const Arguments &more) {
  return campaign(folder, "bitwise_and,bitwise_or", "i32", more);
}

Json objectIn(const std::string &folder, llvm::StringRef file) {
  return Json::parse(contentsOf(joinPath(folder, file)));
}

int64_t casesIn(const std::string &folder) {
  if (!pathExists(joinPath(folder, "stats.json")))
    return 0;
  Json stats = objectIn(folder, "stats.json");
  int64_t sum = 0;
  for (int64_t count : stats.at("cases"))
    sum += count;
  return sum;
}

std::vector<std::string> namesIn(const std::string &folder,
                                 llvm::StringRef sub) {
  std::vector<std::string> names =
      llvm::expectedToOptional(listFolder(joinPath(folder, sub)))
          .value_or(Arguments());
  for (std::string &name : names)
    name = fileNameOf(name);
  return names;
}

std::map<std::string, Json> findingsIn(const std::string &folder) {
  std::map<std::string, Json> findings;
  for (const std::string &name : namesIn(folder, "findings")) {
    Json finding = objectIn(folder, "findings/" + name + "/finding.json");
    findings[finding.at("signature")] = finding;
  }
  return findings;
}

bool eventually(llvm::function_ref<bool()> condition) {
  for (int tries = 0; tries < 6000; ++tries) {
    if (condition())
      return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return false;
}

BackgroundTool::BackgroundTool(const Arguments &arguments,
                               const std::string &log) {
  std::string tool = buildPath("bin/tosafuzz");
  std::vector<llvm::StringRef> words = {tool};
  llvm::append_range(words, arguments);
  consumeError(removePath(log));
  process = llvm::sys::ExecuteNoWait(tool, words, std::nullopt, {"", log, log});
}

BackgroundTool::~BackgroundTool() { stop(SIGKILL); }

std::vector<int> BackgroundTool::descendants() const {
  std::vector<int> family = {process.Pid};
  for (size_t i = 0; i < family.size(); ++i) {
    std::string pid = std::to_string(family[i]);
    std::ifstream children("/proc/" + pid + "/task/" + pid + "/children");
    for (int child = 0; children >> child;)
      family.push_back(child);
  }
  return {family.begin() + 1, family.end()};
}

int BackgroundTool::stop(int signal) {
  if (process.Pid <= 0)
    return -1;
  kill(process.Pid, signal);
  return llvm::sys::Wait(std::exchange(process, {}), std::nullopt).ReturnCode;
}

} // namespace tosafuzz::testing
