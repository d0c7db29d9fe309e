#include "reports/store/ReplayAll.h"

#include "compiler/Compilers.h"
#include "support/Wire.h"
#include "support/process/ChildProcess.h"
#include "support/process/Usage.h"

#include <poll.h>

namespace tosafuzz {
namespace {

ReplayResult replayFolder(Compiler &compiler, Compiler *baseline,
                          const ReplayOptions &options,
                          llvm::StringRef folder) {
  llvm::Expected<Regression> entry = readRegression(folder);
  if (!entry)
    return {.detail = llvm::toString(entry.takeError())};
  if (options.retarget)
    if (std::string why =
            whyOutside(options.retarget(entry->reduced.target), entry->reduced);
        !why.empty())
      return {.result = Replayed::OutsideTarget, .detail = why};
  return replayEntry(compiler, *entry, baseline);
}

/// A worker's life: it is sent a folder's path, and answers with the result.
void serve(Socket &parent, const CompilerOptions &compilerOptions,
           const ReplayOptions &options) {
  std::unique_ptr<Compiler> compiler, baseline;
  std::string trouble =
      llvm::toString(makeCompiler(compilerOptions).moveInto(compiler));
  if (options.baseline)
    trouble +=
        llvm::toString(makeCompiler(*options.baseline).moveInto(baseline));
  for (std::string folder; parent.receive(folder);) {
    double start = wallSeconds();
    ReplayResult result =
        trouble.empty()
            ? replayFolder(*compiler, baseline.get(), options, folder)
            : ReplayResult{.detail = trouble};
    result.folder = folder;
    result.seconds = wallSeconds() - start;
    parent.send(toWire(result));
  }
}

struct Worker {
  ChildProcess process;
  /// The index of the folder that it is working on.
  std::optional<size_t> task;
};

} // namespace

std::vector<ReplayResult> replayAll(llvm::ArrayRef<std::string> folders,
                                    const CompilerOptions &compiler,
                                    unsigned jobs,
                                    const ReplayOptions &options) {
  std::vector<ReplayResult> results;
  for (const std::string &folder : folders)
    results.push_back(
        {folder, Replayed::Unjudged, "its worker gave no result"});
  size_t next = 0;
  auto assign = [&](Worker &worker) {
    for (; !worker.task && next < folders.size(); ++next) {
      if (!worker.process.exists())
        if (llvm::Error error =
                ChildProcess::fork(
                    [&](Socket &parent) { serve(parent, compiler, options); },
                    {})
                    .moveInto(worker.process)) {
          results[next].detail = llvm::toString(std::move(error));
          continue;
        }
      worker.process.socket.send(folders[next]);
      worker.task = next;
    }
  };
  auto collect = [&](Worker &worker) {
    std::string reply;
    ReplayResult &result = results[*std::exchange(worker.task, std::nullopt)];
    // A worker that dies takes only its own entry with it.
    if (worker.process.socket.receive(reply))
      result = fromWire<ReplayResult>(reply);
    else
      worker.process.stop();
  };

  std::vector<Worker> workers(jobs);
  while (true) {
    llvm::for_each(workers, assign);
    std::vector<pollfd> sockets;
    sockets.reserve(workers.size());
    for (const Worker &worker : workers)
      sockets.push_back(
          {worker.task ? worker.process.socket.get() : -1, POLLIN});
    if (llvm::none_of(workers,
                      [](const Worker &each) { return each.task.has_value(); }))
      return results;
    poll(sockets.data(), sockets.size(), /*timeout=*/-1);
    for (auto [worker, socket] : llvm::zip(workers, sockets))
      if (socket.revents != 0)
        collect(worker);
  }
}

} // namespace tosafuzz
