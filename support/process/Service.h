// A user's program that stays alive, and answers on its standard output what it
// is sent on its standard input, line by line. It has the limits of Process.h,
// and nothing that it starts outlives it.

#pragma once

#include "support/process/Process.h"

#include <deque>

namespace tosafuzz {

class Service {
public:
  static llvm::Expected<std::unique_ptr<Service>>
  start(llvm::ArrayRef<std::string> arguments, const ProcessOptions &options);

  /// The line is written while `readLine` waits, so neither end can block the
  /// other.
  void send(llvm::StringRef line);

  /// Nothing if the program ends, or takes more than so much CPU time for the
  /// line. It is gone then, and `ending` says how.
  std::optional<std::string> readLine(double cpuSeconds);

  /// What it has written to standard error since this was last asked.
  std::string takeErrors();
  const ProcessResult &ending() const { return result; }

private:
  /// Waits briefly. False once the program has ended.
  bool exchange();
  std::nullopt_t giveUp(std::string why);
  std::nullopt_t collectEnding();

  /// Starts the program, polls its limits, and kills all that it leaves.
  ChildProcess helper;
  Descriptor input;
  Descriptor output;
  Descriptor errors;
  std::string unsent;
  std::string partialLine;
  std::deque<std::string> lines;
  ProcessResult result;
};

} // namespace tosafuzz
