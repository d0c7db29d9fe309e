#include "support/process/Cpus.h"

#include "support/Files.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>
#include <fstream>
#include <sched.h>
#include <thread>

namespace tosafuzz {
namespace {

std::vector<std::string> linesOf(const std::string &path) {
  std::vector<std::string> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);)
    lines.push_back(line);
  return lines;
}

bool listsCpu(llvm::StringRef names) {
  return llvm::is_contained(llvm::split(names, ','), "cpu");
}

/// Version 2 has "150000 100000" or "max 100000" in one file. Version 1 has the
/// two numbers in two files, and -1 for no quota.
std::optional<double> quotaIn(const std::string &folder, bool isVersion2) {
  double quota = 0;
  double period = 0;
  if (isVersion2) {
    std::ifstream(joinPath(folder, "cpu.max")) >> quota >> period;
  } else {
    std::ifstream(joinPath(folder, "cpu.cfs_quota_us")) >> quota;
    std::ifstream(joinPath(folder, "cpu.cfs_period_us")) >> period;
  }
  if (quota <= 0 || period <= 0)
    return std::nullopt;
  return quota / period;
}

/// From "0::/a/b" in version 2, or "3:cpu,cpuacct:/a/b" in version 1.
std::string ownCgroup(llvm::StringRef root, bool isVersion2) {
  for (llvm::StringRef line : linesOf(joinPath(root, "proc/self/cgroup"))) {
    auto [controllers, path] = line.split(':').second.split(':');
    if (isVersion2 ? controllers.empty() : listsCpu(controllers))
      return path.str();
  }
  return "";
}

} // namespace

std::optional<double> cgroupCpuQuota(llvm::StringRef root) {
  std::optional<double> lowest;
  // "30 24 0:26 /docker/1f /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu" says
  // that the cgroup /docker/1f is mounted at /sys/fs/cgroup/cpu.
  for (llvm::StringRef line : linesOf(joinPath(root, "proc/self/mountinfo"))) {
    llvm::SmallVector<llvm::StringRef> mount;
    llvm::SmallVector<llvm::StringRef> system;
    line.split(" - ").first.split(mount, ' ');
    line.split(" - ").second.split(system, ' ');
    if (mount.size() < 5 || system.size() < 3)
      continue;
    bool isVersion2 = system[0] == "cgroup2";
    if (!isVersion2 && !(system[0] == "cgroup" && listsCpu(system[2])))
      continue;
    std::string cgroup = ownCgroup(root, isVersion2);
    llvm::StringRef below = cgroup;
    if (!below.consume_front(mount[3]))
      below = "";
    std::string folder = joinPath(root, mount[4]);
    // The first name is empty, for the mounted cgroup itself.
    std::string names = "/" + below.str();
    for (llvm::StringRef name : llvm::split(names, '/')) {
      folder = joinPath(folder, name);
      if (std::optional<double> quota = quotaIn(folder, isVersion2))
        lowest = std::min(*quota, lowest.value_or(*quota));
    }
  }
  return lowest;
}

unsigned availableCpus() {
  cpu_set_t allowed;
  double count = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : std::thread::hardware_concurrency();
  count = std::min(count, std::ceil(cgroupCpuQuota().value_or(count)));
  return std::max(static_cast<unsigned>(count), 1U);
}

} // namespace tosafuzz
