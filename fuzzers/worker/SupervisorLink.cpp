#include "fuzzers/worker/SupervisorLink.h"

#include "support/process/Usage.h"

namespace tosafuzz {

static constexpr double kReportSeconds = 0.5;

static const char *nameOf(Purpose purpose) {
  switch (purpose) {
  case Purpose::Fresh:
    return "fresh";
  case Purpose::Restarts:
    return "restarts";
  case Purpose::Triage:
    return "triage";
  }
  llvm_unreachable("unknown purpose");
}

double SupervisorLink::charge(Purpose purpose, const Case *testCase) {
  Meter::Lap lap = meter.lap();
  tally.stats.cpuSeconds += lap.cpuSeconds;
  tally.stats.cpuSplit[nameOf(purpose)] += lap.cpuSeconds;
  if (purpose == Purpose::Fresh && testCase)
    tally.countTime(*testCase, lap.cpuSeconds);
  return lap.cost;
}

void SupervisorLink::report() {
  progress.stats = toJson(tally.take(), /*indented=*/false);
  channel.send(std::exchange(progress, {}));
  lastReport = wallSeconds();
}

void SupervisorLink::finish() {
  onFinish();
  charge(slot.key ? Purpose::Triage : Purpose::Restarts);
  report();
  channel.flush(/*wait=*/true);
  slot.finished = true;
  // libFuzzer has no way to return, and takes `exit` for a failure.
  std::_Exit(0);
}

void SupervisorLink::poll() {
  ++slot.heartbeat;
  if (slot.stop)
    finish();
  if (wallSeconds() < lastReport + kReportSeconds)
    return;
  report();
  for (Message &message : channel.receive())
    onMessage(message);
}

void SupervisorLink::hold(llvm::StringRef bytes, std::optional<uint64_t> key) {
  slot.unreported.reset();
  slot.key = key;
  slot.size = bytes.size() <= kMaxCaseBytes ? bytes.size() : 0;
  std::copy_n(bytes.begin(), slot.size, slot.bytes);
}

} // namespace tosafuzz
