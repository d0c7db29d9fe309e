#include "support/process/Usage.h"

#include "support/process/Descriptor.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

#include <chrono>
#include <filesystem>
#include <string>
#include <sys/resource.h>

namespace tosafuzz {
namespace {

std::string procPath(int pid, const std::string &name) {
  return "/proc/" + std::to_string(pid) + "/" + name;
}

/// Empty if the process is gone.
std::string readProc(const std::string &path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  std::array<char, 2048> buffer;
  for (ssize_t size = 0;
       (size = read(file.get(), buffer.data(), buffer.size())) > 0;)
    text.append(buffer.data(), size);
  return text;
}

/// The number in a field of a line, counting from 0; or 0.
uint64_t numberInField(llvm::StringRef line, int index) {
  for (line = line.ltrim(); index > 0; --index)
    line = line.split(' ').second;
  uint64_t number = 0;
  return line.consumeInteger(10, number) ? 0 : number;
}

void appendChildren(const std::string &threadFolder, std::vector<int> &pids) {
  std::string list = readProc(threadFolder + "/children");
  int child = 0;
  for (llvm::StringRef rest = list; !rest.consumeInteger(10, child);
       rest = rest.ltrim())
    pids.push_back(child);
}

/// The CPU time of the children that another process has waited for.
double endedChildrenSecondsOf(int pid) {
  std::string stat = readProc(procPath(pid, "stat"));
  // `cutime` and `cstime`, counted from the end of the name, which may have
  // spaces in it.
  llvm::StringRef fields = llvm::StringRef(stat).rsplit(')').second;
  return double(numberInField(fields, 13) + numberInField(fields, 14)) /
         double(sysconf(_SC_CLK_TCK));
}

uint64_t residentBytes(int pid) {
  return numberInField(readProc(procPath(pid, "statm")), 1) * getpagesize();
}

uint64_t proportionalBytes(int pid) {
  std::string summary = readProc(procPath(pid, "smaps_rollup"));
  if (summary.empty())
    return residentBytes(pid);
  return numberInField(llvm::StringRef(summary).split("\nPss:").second, 0) *
         1024;
}

uint64_t sumOver(llvm::ArrayRef<int> pids, uint64_t (*measure)(int)) {
  return llvm::sum_of(llvm::map_range(pids, measure), uint64_t(0));
}

} // namespace

std::vector<int> childrenOf(int pid) {
  std::vector<int> children;
  std::error_code code;
  for (std::filesystem::directory_iterator thread(procPath(pid, "task"), code),
       end;
       !code && thread != end; thread.increment(code))
    appendChildren(thread->path(), children);
  return children;
}

std::vector<int> descendantsOf(int pid) {
  std::vector<int> found = childrenOf(pid);
  // Without a bound, a program that keeps forking would keep this going.
  constexpr size_t kMaxFound = 4096;
  for (size_t next = 0; next < found.size() && found.size() < kMaxFound; ++next)
    llvm::append_range(found, childrenOf(found[next]));
  return found;
}

double ownCpuSeconds(int pid) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(pid, &clock) == 0)
    clock_gettime(clock, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

double endedChildrenSeconds() {
  rusage ended{};
  getrusage(RUSAGE_CHILDREN, &ended);
  return ended.ru_utime.tv_sec + ended.ru_stime.tv_sec +
         (ended.ru_utime.tv_usec + ended.ru_stime.tv_usec) * 1e-6;
}

double treeCpuSeconds(int pid) {
  double seconds = endedChildrenSecondsOf(pid);
  // What a program's further threads start is counted once it has ended.
  std::vector<int> children;
  appendChildren(procPath(pid, "task/" + std::to_string(pid)), children);
  for (int child : children)
    seconds += ownCpuSeconds(child) + treeCpuSeconds(child);
  return seconds;
}

double cpuSeconds() {
  int self = getpid();
  double seconds = ownCpuSeconds(self) + endedChildrenSeconds();
  std::vector<int> children;
  appendChildren(procPath(self, "task/" + std::to_string(self)), children);
  for (int child : children) {
    seconds += ownCpuSeconds(child);
    // A helper that runs programs leads a session. A sandbox's child does not,
    // and has no children to ask about.
    if (getsid(child) == child)
      seconds += treeCpuSeconds(child);
  }
  return seconds;
}

uint64_t memoryBytes(int pid) {
  return proportionalBytes(pid) +
         sumOver(descendantsOf(pid), proportionalBytes);
}

bool useMoreMemoryThan(llvm::ArrayRef<int> pids, uint64_t bytes) {
  return sumOver(pids, residentBytes) > bytes &&
         sumOver(pids, proportionalBytes) > bytes;
}

double wallSeconds() {
  auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double>(now).count();
}

} // namespace tosafuzz
