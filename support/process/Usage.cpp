#include "support/process/Usage.h"

#include "support/process/Process.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <chrono>

#include <fcntl.h>
#include <string>
#include <sys/resource.h>
#include <unistd.h>

namespace tosafuzz {

/// The start of a file below /proc/PID, or nothing.
static std::string readProc(int pid, const std::string &name) {
  std::string path = "/proc/" + std::to_string(pid) + "/" + name;
  int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return "";
  char buffer[1024];
  ssize_t size = read(descriptor, buffer, sizeof(buffer));
  close(descriptor);
  return {buffer, static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

static llvm::SmallVector<int> childrenOf(int pid) {
  std::string list = readProc(pid, "task/" + std::to_string(pid) + "/children");
  llvm::SmallVector<int> children;
  int child = 0;
  for (llvm::StringRef rest = list; !rest.consumeInteger(10, child);
       rest = rest.ltrim())
    children.push_back(child);
  return children;
}

double ownCpuSeconds(int pid) { return cpuSecondsOf(pid); }

double cpuSeconds() {
  rusage ended{};
  getrusage(RUSAGE_CHILDREN, &ended);
  double seconds = ended.ru_utime.tv_sec + ended.ru_stime.tv_sec +
                   (ended.ru_utime.tv_usec + ended.ru_stime.tv_usec) * 1e-6;
  int self = getpid();
  for (int child : childrenOf(self))
    seconds += ownCpuSeconds(child);
  return seconds + ownCpuSeconds(self);
}

uint64_t memoryBytes(int pid) {
  std::string summary = readProc(pid, "smaps_rollup");
  llvm::StringRef rest =
      llvm::StringRef(summary).split("\nPss:").second.ltrim();
  uint64_t kilobytes = 0;
  uint64_t bytes = rest.consumeInteger(10, kilobytes) ? 0 : kilobytes * 1024;
  for (int child : childrenOf(pid))
    bytes += memoryBytes(child);
  return bytes;
}

double wallSeconds() {
  auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double>(now).count();
}

} // namespace tosafuzz
