#include "fuzzers/campaign/Campaign.h"

#include "compiler/mlir/LinkedCompiler.h"
#include "fuzzers/campaign/Recorder.h"
#include "fuzzers/campaign/SelfCheck.h"
#include "fuzzers/campaign/WorkerProcess.h"
#include "reports/render/HtmlReport.h"
#include "support/process/Usage.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include "llvm/Support/xxhash.h"
#include <unistd.h>

namespace tosafuzz {
namespace {

/// How long a worker gets to send its last counts before it is killed.
constexpr double kGraceSeconds = 2;
/// How long past `--time` the triage of failures with a new key may go on.
constexpr double kOvertimeSeconds = 5;
/// Workers that may fail one after another before a single case is counted.
constexpr unsigned kMaxFailuresInARow = 25;
/// A folder with this many cases per oracle has had its opening sweep.
constexpr uint64_t kOpeningCases = 3000;

/// A periodic task that puts itself off so as to take a small share of a core.
struct PeriodicTask {
  double interval = 0;
  double share = 0;
  double due = 0;

  llvm::Error runIfDue(double now, llvm::function_ref<llvm::Error()> task) {
    if (now < due)
      return llvm::Error::success();
    double before = ownCpuSeconds(getpid());
    llvm::Error error = task();
    due = now + std::max(interval, (ownCpuSeconds(getpid()) - before) / share);
    return error;
  }
};

class Supervisor {
public:
  Supervisor(CampaignFolder &folder, Compiler &compiler,
             const CampaignOptions &options)
      : folder(folder), compiler(compiler), options(options),
        recorder(folder, compiler, options, display), run(recorder.run),
        workers(options.jobs) {}

  llvm::Expected<CampaignResult> supervise();

private:
  llvm::Error prepare();
  llvm::Error loop();
  llvm::Error launch(unsigned index);
  llvm::Error serve(unsigned index);
  llvm::Error handleWorkerExit(WorkerProcess &worker,
                               const WorkerProcess::Ending &ending);
  llvm::Error saveUnreported(WorkerProcess &worker, unsigned index);
  void stop();
  void updateClocks();
  void sample();
  void show();

  CampaignFolder &folder;
  Compiler &compiler;
  const CampaignOptions &options;
  StopSignals signals;
  Display display;
  Recorder recorder;
  Stats &run;
  /// Null once a worker has finished.
  std::vector<std::unique_ptr<WorkerProcess>> workers;

  double started = wallSeconds();
  std::optional<double> stoppedAt;
  bool interrupted = false;
  uint64_t launches = 0;
  unsigned failuresInARow = 0;
  uint64_t casesAtLastFailure = 0;
};

llvm::Error Supervisor::prepare() {
  auto names = llvm::map_range(options.search.oracles,
                               [](Oracle oracle) { return nameOf(oracle); });
  display.say(
      llvm::formatv("{0} '{1}': compiler {2}, seed {3}, {4} job{5}, "
                    "oracles {6}",
                    folder.earlier.caseCount() == 0 ? "Starting" : "Resuming",
                    folder.path, compiler.id(), options.seed, options.jobs,
                    options.jobs == 1 ? "" : "s", llvm::join(names, ","))
          .str());

  // With the linked MLIR, since an external compiler may really get it wrong.
  std::unique_ptr<Compiler> linked = makeLinkedCompiler({});
  Oracle costliest = Oracle::Rewrite;
  for (Oracle oracle : options.search.oracles)
    if (comparesValues(oracle) && infoOf(oracle).cost > infoOf(costliest).cost)
      costliest = oracle;
  if (llvm::Error error = selfCheck(*linked, costliest))
    return error;
  display.say("Self-check passed: a crash and a wrong answer are noticed.");
  return recorder.open();
}

llvm::Error Supervisor::launch(unsigned index) {
  uint64_t casesSoFar = folder.earlier.caseCount();
  WorkerPlan plan{.index = index,
                  .seed =
                      mixBits(mixBits(options.seed, casesSoFar), launches++),
                  .corpus = folder.listCorpus(),
                  .memory = folder.memory};
  if (options.seconds)
    plan.deadline = started + *options.seconds;
  plan.prunes = index == 0 && folder.corpusIsMeasured;
  Stats::Counts earlier = folder.earlier.cases;
  plan.sweep = options.search.starts.empty() &&
               llvm::any_of(options.search.oracles, [&](Oracle oracle) {
                 std::string name = nameOf(oracle).str();
                 return earlier[name] + run.cases[name] < kOpeningCases;
               });
  if (options.runs) {
    uint64_t share =
        *options.runs / options.jobs + (index < *options.runs % options.jobs);
    plan.runs = share - std::min(share, recorder.casesOf[index]);
  }
  for (const auto &[key, waiting] : folder.waiting) {
    if (waiting.worker % options.jobs == index &&
        recorder.canTriage(waiting.failure))
      plan.waiting.push_back(waiting.failure);
    else
      plan.claimed.push_back(key);
  }
  return WorkerProcess::start(options, std::move(plan), signals)
      .moveInto(workers[index]);
}

/// Deals with a worker that ended before it was told to.
llvm::Error Supervisor::handleWorkerExit(WorkerProcess &worker,
                                         const WorkerProcess::Ending &ending) {
  ++run.workerRestarts;
  std::string message = "a worker " + ending.description;
  if (ending.cause == WorkerProcess::Ending::Cause::Failed) {
    ++run.toolErrors[message];
    WorkerSlot &slot = worker.slot;
    slot.unreported.reset();
    // The case is taken out of circulation, or the next worker would die too.
    llvm::StringRef bytes(slot.bytes, std::min(slot.size, kMaxCaseBytes));
    if (!bytes.empty()) {
      llvm::Expected<std::string> aside = folder.setAside(bytes);
      if (!aside)
        return aside.takeError();
      message += " on the case '" + *aside + "'";
      folder.removeEntry(folder.entryPath(bytes));
      if (slot.key)
        folder.removeWaiting(*slot.key);
    }
    message += ", which is a bug in tosafuzz";
    for (llvm::StringRef line : llvm::split(worker.output, '\n'))
      if (!line.empty() && !line.starts_with("WARNING: Failed to find") &&
          !line.starts_with("INFO:"))
        message += ("\n  " + line).str();
  }

  if (std::exchange(casesAtLastFailure, run.caseCount()) != run.caseCount())
    failuresInARow = 0;
  if (++failuresInARow == kMaxFailuresInARow)
    return llvm::createStringError("workers keep dying; the last time, " +
                                   message);
  display.warn(message);
  return llvm::Error::success();
}

/// Keeps a failure that a worker had met, but not yet reported, when it ended.
llvm::Error Supervisor::saveUnreported(WorkerProcess &worker, unsigned index) {
  worker.child.stop();
  const WorkerSlot &slot = worker.slot;
  std::string bytes(slot.bytes, std::min(slot.size, kMaxCaseBytes));
  if (!slot.unreported || bytes.empty())
    return llvm::Error::success();
  uint64_t key = llvm::xxh3_64bits(bytes);
  return recorder.record(
      WaitingFailure{
          .key = key, .group = key, .bytes = bytes, .kind = slot.unreported},
      index);
}

llvm::Error Supervisor::serve(unsigned index) {
  WorkerProcess &worker = *workers[index];
  std::optional<WorkerProcess::Ending> ending = worker.checkOn();
  for (Message &message : worker.channel.receive()) {
    double before = endedChildrenSeconds();
    if (llvm::Error error = std::visit(
            [&](const auto &body) { return recorder.record(body, index); },
            message))
      return error;
    // A finding's report runs the stock tools, to quote what they print.
    double reporting = endedChildrenSeconds() - before;
    run.cpuSeconds += reporting;
    run.cpuSplit["triage"] += reporting;
    if (auto *failure = std::get_if<WaitingFailure>(&message))
      failure->bytes.clear();
    else if (auto *resolution = std::get_if<Resolution>(&message))
      resolution->findings.clear();
    else if (!std::holds_alternative<NewEntry>(message))
      continue;
    for (const std::unique_ptr<WorkerProcess> &other : workers)
      if (other && other.get() != &worker)
        other->channel.send(message);
  }
  worker.channel.flush(/*wait=*/false);

  bool overdue = stoppedAt && run.seconds > *stoppedAt + kGraceSeconds;
  if (!ending && !overdue)
    return llvm::Error::success();
  bool unexpected =
      ending && ending->cause != WorkerProcess::Ending::Cause::Finished;
  if (unexpected)
    if (llvm::Error error = handleWorkerExit(worker, *ending))
      return error;
  if (llvm::Error error = saveUnreported(worker, index))
    return error;
  workers[index].reset();
  return unexpected && !stoppedAt ? launch(index) : llvm::Error::success();
}

void Supervisor::stop() {
  if (!stoppedAt)
    stoppedAt = run.seconds;
  for (const std::unique_ptr<WorkerProcess> &worker : workers)
    if (worker)
      worker->slot.stop = true;
}

void Supervisor::updateClocks() {
  run.seconds = wallSeconds() - started;
  double own = ownCpuSeconds(getpid());
  run.cpuSeconds += own - std::exchange(run.cpuSplit["supervisor"], own);
}

void Supervisor::sample() {
  uint64_t bytes = 0;
  for (const std::unique_ptr<WorkerProcess> &worker : workers)
    if (worker)
      bytes = std::max(bytes, memoryBytes(worker->child.pid()));
  if (bytes == 0 && !run.history.empty())
    bytes = run.history.back().workerBytes;
  run.peakWorkerBytes = std::max(run.peakWorkerBytes, bytes);
  run.addSample({run.seconds, folder.coverage.reached.size(),
                 folder.findings.bySignature.size(), run.caseCount(), bytes,
                 run.cpuSeconds, run.cpuSplit["fresh"]});
}

void Supervisor::show() {
  CampaignStatus status{run};
  if (options.seconds)
    status.secondsLeft = *options.seconds - run.seconds;
  if (options.runs)
    status.runsLeft = *options.runs - std::min(*options.runs, run.caseCount());
  status.quietSeconds = run.seconds - recorder.lastDiscovery;
  display.show(status, folder);
}

llvm::Error Supervisor::loop() {
  for (unsigned index = 0; index < options.jobs; ++index)
    if (llvm::Error error = launch(index))
      return error;

  PeriodicTask saving{.interval = 2, .share = 0.01, .due = 0.5};
  PeriodicTask reporting{.interval = 10, .share = 0.005, .due = 3};
  double nextShow = std::min(display.interval(), 2.0);
  while (llvm::any_of(workers, [](const auto &each) { return bool(each); })) {
    std::vector<pollfd> descriptors = {{signals.descriptor, POLLIN}};
    for (const std::unique_ptr<WorkerProcess> &worker : workers)
      if (worker)
        worker->addDescriptors(descriptors);
    poll(descriptors.data(), descriptors.size(), /*timeout=*/100);

    updateClocks();
    for (unsigned index = 0; index < options.jobs; ++index)
      if (workers[index])
        if (llvm::Error error = serve(index))
          return error;
    interrupted |= signals.take();
    if (interrupted || (options.stopAtFirst && recorder.failed) ||
        (options.seconds && run.seconds >= *options.seconds + kOvertimeSeconds))
      stop();

    if (llvm::Error error = saving.runIfDue(run.seconds, [&] {
          sample();
          return recorder.save();
        }))
      return error;
    if (llvm::Error error = reporting.runIfDue(
            run.seconds, [&] { return writeHtmlReport(folder.path); }))
      return error;
    if (run.seconds >= nextShow) {
      show();
      nextShow = run.seconds + display.interval();
    }
  }
  return llvm::Error::success();
}

llvm::Expected<CampaignResult> Supervisor::supervise() {
  if (llvm::Error error = prepare())
    return error;
  started = wallSeconds();
  llvm::Error error = loop();
  updateClocks();
  sample();
  workers.clear();
  if (error)
    consumeError(recorder.save());
  else
    error = recorder.save();
  if (!error)
    error = writeHtmlReport(folder.path);
  if (error) {
    display.say("Stopped early. What was saved is intact, and can be resumed.");
    return error;
  }
  if (interrupted)
    display.say("Interrupted. Everything is saved; the same command resumes.");
  display.summarize(folder, folder.totals(run));
  return CampaignResult{run, interrupted};
}

} // namespace

llvm::Expected<CampaignResult> runCampaign(CampaignFolder &folder,
                                           Compiler &compiler,
                                           const CampaignOptions &options) {
  return Supervisor(folder, compiler, options).supervise();
}

} // namespace tosafuzz
